import { isPlugin, label, type NextCommand, unique } from "@palm/core/internal";
import { isFromRendererOne, type LockEntry } from "@palm/lock";
import type { Manifest, Source } from "@palm/manifest";
import { isFolderKind } from "@palm/targets";
import { hasSamePatch } from "../../patches/files";
import { isIncomplete } from "../../render/locked-programs";
import { isOldHook } from "../../render/outdated";
import { decidingPaths, fileSwitches, hasMoved } from "../../render/placing";
import { isMisplaced } from "../../render/rule-placing";
import { hasOtherPlaces } from "../../render/taken-files";
import { originOf } from "../../resolve/origin";
import { isPinFor } from "../../resolve/pins";
import { show } from "../../scope/scope";
import { locationsFor } from "../../scope/site";
import { baselineOwning } from "../../workspace/layers";
import { byKey, hasInputs, isOff, lockedKey, type Wanted, wantedIn } from "../../workspace/wanted";
import type { Workspace } from "../../workspace/workspace";
import { finding, INSTALL, type Problem, updating } from "./finding";

/** Whether the lock is what the manifest asks for. */
export function manifestFindings(workspace: Workspace, { sources }: Manifest): Problem[] {
  const { scope, layers, lock } = workspace;
  const [wanted, locked] = [wantedIn(layers), byKey(lock)];
  const path = show(scope, scope.manifestPath);
  const disagree = (message: string, entity?: string, fix = INSTALL): Problem =>
    finding("out-of-sync", message, { path, fix, entity });
  const isMoved = (source: Source): boolean => {
    const [origin, pin] = [originOf(scope, source), lock.sources.get(source.name)];
    if (origin.type !== "git") return pin !== undefined;
    const fixed = baselineOwning(layers, source.name)?.locked.pin;
    if (pin && fixed && fixed.ref === pin.ref && fixed.commit !== pin.commit) return true;
    return (
      lock.entries.some((entry) => entry.source === source.name) && !isPinFor(pin, origin.url, source.ref)
    );
  };
  const entries = [...wanted.values()].flatMap((item) => {
    const entry = locked.get(item.key);
    if (!entry) return disagree("It is in palm.yaml, and not in the lock.", label(item.entry));
    const [message, fix] = disagreement(workspace, item, entry);
    if (message) return disagree(message, label(entry), fix);
    // A hook from renderer 1 that lacks one of today's handlers is outdated, which has its own finding.
    if (isOldHook(entry)) return [];
    if (entry.enabled === false || !isIncomplete(workspace, entry, item.options)) return [];
    const lacking = "The lock does not list the outputs that it was rendered to, so one may be missing.";
    return finding("incomplete", lacking, {
      path: show(scope, scope.lockPath),
      fix: INSTALL,
      entity: label(entry),
    });
  });
  const unwanted = lock.entries.filter((entry) => !wanted.has(lockedKey(entry)));
  return [
    ...sources
      .filter(isMoved)
      .map(({ name }) => disagree(`The lock has ${name} at another URL or ref than palm.yaml.`)),
    ...entries,
    ...unwanted.map((entry) => disagree("It is in the lock, and no longer in palm.yaml.", label(entry))),
  ];
}

function disagreement(
  workspace: Workspace,
  wanted: Wanted,
  entry: LockEntry,
): [message?: string, fix?: NextCommand] {
  const { scope, site, lock } = workspace;
  if (!isPlugin(entry) && (entry.enabled === false) !== isOff(wanted))
    return ["It is switched on in one of palm.yaml and the lock, and off in the other."];
  if (entry.enabled === false) return [];
  if (!isPlugin(entry) && !hasSamePatch(workspace, wanted, entry))
    return ["Its patch is not the one that it was installed with."];
  if (!isPlugin(entry) && hasOtherPlaces(workspace, wanted, entry))
    return ["It was placed when the team had other files."];
  // A harness may have no place for skills in this scope, or none yet.
  const hasFolder =
    isFolderKind(entry) && locationsFor(scope, { kind: entry.kind, name: "" }, wanted.targets).length > 0;
  if (hasFolder && !entry.outputs.some(({ path }) => path.endsWith("/SKILL.md")))
    return ["The lock lists no files for it.", updating(entry)];
  if (hasMoved(site, entry))
    return ["The project has moved in its repository, so its commands miss their files."];
  const was = decidingPaths(site, wanted).filter((path) => entry.switches?.includes(path));
  const is = fileSwitches(site, wanted);
  const files = unique([...was, ...is])
    .map((path) => show(scope, path))
    .join(", ");
  if (was.join() !== is.join())
    return [`It was placed before ${files} came or went, which changes what is read.`];
  const commit = lock.sources.get(entry.source)?.commit;
  if (entry.targets.join() !== wanted.targets.join() || (commit && !hasInputs(entry, wanted, commit)))
    return ["The lock has it with other targets or options than palm.yaml, or from another commit."];
  const moved =
    "Your own instruction files or skills changed since it was placed, so a harness may miss it or load it twice.";
  return !isFromRendererOne(entry) && isMisplaced(workspace, wanted, entry) ? [moved] : [];
}
