import { hashOfText } from "@palm/consent";
import {
  baseOf,
  type Exec,
  type Hook,
  isAsset,
  isLicence,
  label,
  type Server,
  unique,
} from "@palm/core/internal";
import { exists, readBytes } from "@palm/disk/internal";
import { isFromRendererOne, type LockEntry } from "@palm/lock";
import {
  isConfig,
  POLICY_FILE,
  preApprovedBy,
  takes,
  wasGated,
  withFolderVariables,
  withoutConditions,
  withoutWindowsLines,
  withRendererOneWrapper,
} from "@palm/targets";
import { pasted, spell } from "../../hints";
import { isTrusted, lockedPrograms, sendsMore, unexplainedInText } from "../../render/locked-programs";
import { hasDefaults, isOldHook, withoutDefaults } from "../../render/outdated";
import { rootsOf, scriptsOf } from "../../scope/assets";
import { bridgeFiles, holdsShipped } from "../../scope/bridges";
import { folderOf, pathInFolder } from "../../scope/outputs";
import { locate, show } from "../../scope/scope";
import { hasCondition } from "../../workspace/claims";
import type { Workspace } from "../../workspace/workspace";
import { FORCED_INSTALL, finding, INSTALL, type Problem, updating } from "./finding";
import type { Claimed, InstalledText } from "./outputs";

/**
 * Whether what would run is what someone said yes to. The hashes of outputs prove nothing here, since
 * whoever edits a file can edit its hash; only `exec` and `trust` are what a reviewer reads.
 */
export function programFindings(
  workspace: Workspace,
  claimed: Claimed,
  texts: readonly InstalledText[],
): Problem[] {
  const { scope } = workspace;
  const { entry } = claimed;
  const entity = label(entry);
  // Where the lock was edited to match, nothing looks changed, and only rendering again helps.
  const isEdited = claimed.claims.some(hasCondition("changed", workspace.disk));
  const rewrite = isEdited ? FORCED_INSTALL : { ...updating(entry), force: true };
  const strangers = isConfig(entry)
    ? unexplainedConfigs(workspace, entry)
    : unexplainedMarkdown(workspace, entry, texts);
  const untrusted = finding("untrusted", "It runs code that no one has said yes to.", {
    entity,
    path: show(scope, scope.lockPath),
    fix: INSTALL,
  });
  if (!entry.exec) return strangers.length > 0 ? [{ ...untrusted, path: strangers[0], fix: rewrite }] : [];
  return [
    ...(isTrusted(entry) ? [] : [untrusted]),
    ...scriptFindings(workspace, claimed, entry.exec),
    ...strangers.map((path) =>
      finding("other-command", `${path} holds a command that is not the trusted one.`, {
        entity,
        path,
        fix: rewrite,
      }),
    ),
  ];
}

/** `isTrusted` has recomputed the hash from the lock's list of files, so what is left is to hold that list against the disk. */
function scriptFindings({ site, disk }: Workspace, { entry, claims }: Claimed, exec: Exec): Problem[] {
  const entity = label(entry);
  const fix = entry.scripts && !isAsset(entry.scripts) ? INSTALL : FORCED_INSTALL;
  const differs = (real: string): Problem =>
    finding("script-changed", `${disk.show(real)} is not the script that was trusted.`, {
      entity,
      path: disk.show(real),
      fix,
    });
  const scripts = scriptsOf(entry).flatMap(({ inScope, hash, executable }) => {
    const real = disk.real(inScope);
    const state = disk.state(real);
    const path = disk.show(real);
    if (state.type !== "file")
      return [finding("script-missing", `${path} is missing.`, { entity, path, fix: INSTALL })];
    return state.hash === hash && (state.executable ?? executable) === executable ? [] : [differs(real)];
  });

  const trusted = new Map(exec.files.map(({ path, hash }) => [path, hash]));
  const roots = rootsOf(site, entry);
  const inSkill = claims.filter(({ real, locked }) => {
    if (locked.type !== "file" || !locked.folder || isAsset(locked.path)) return false;
    const inside = pathInFolder(locked);
    // The licence that came from above the skill's folder is no part of the program.
    if (!trusted.has(inside) && !inside.includes("/") && isLicence(inside) && !locked.executable)
      return false;
    // palm may edit these two on their way, so they are compared by their commands.
    const bytes = inside === "SKILL.md" || inside === POLICY_FILE ? undefined : readBytes(real);
    const restore = (text: string): string => withFolderVariables(text, roots, locked.folder);
    const hashes = bytes && [undefined, restore].map((step) => hashOfText({ path: inside, bytes }, step));
    return hashes && !hashes.includes(trusted.get(inside) ?? "");
  });
  return [...scripts, ...inSkill.map(({ real }) => differs(real))];
}

/** What renderer 1 never asked about has a warning of its own. */
function unexplainedMarkdown(
  { site, lock }: Workspace,
  entry: LockEntry,
  texts: readonly InstalledText[],
): string[] {
  const { source, exec } = entry;
  const isOld = isFromRendererOne(entry);
  const needsYes = !isOld && takes(entry, "allowTools") && !exec && lock.sources.has(source);
  const isStranger = (file: InstalledText): boolean =>
    (needsYes && baseOf(file.path) === "SKILL.md" && preApprovedBy(file.text, file.path).length > 0) ||
    unexplainedInText(site, entry, { ...file, folder: folderOf(file.locked) }).some(
      (invocation) => !isOld || wasGated(invocation, file.text),
    );
  return texts.filter((file) => !isAsset(file.locked.path) && isStranger(file)).map(({ path }) => path);
}

// Consent does not depend on these, so a command is the trusted one under any of them.
const OPTIONS = [false, true].flatMap((loadOnce) =>
  [false, true].map((bridgeHooks) => ({ loadOnce, bridgeHooks })),
);

/** Renders the lock's `exec` for each target, and looks for anything else in the entries that palm owns. */
function unexplainedConfigs(workspace: Workspace, entry: LockEntry & Pick<Hook | Server, "kind">): string[] {
  const { configured, renders } = lockedPrograms(workspace, entry, entry.kind);
  // Where an old hook runs on other calls than today's would, it has the warning that it is outdated.
  const compared = isOldHook(entry) ? withoutConditions : String;
  const earlier = isOldHook(entry) ? withRendererOneWrapper : entry.kind === "hook" && withoutWindowsLines;
  const outputs = OPTIONS.flatMap((options) =>
    [...renders(options), ...(earlier ? renders(options, earlier) : [])].flat(),
  );
  // Renderer 1 left a variable's default out where the harness has no syntax for it.
  if (isFromRendererOne(entry) && hasDefaults(entry))
    outputs.push(...lockedPrograms(workspace, withoutDefaults(entry), entry.kind).renders({}).flat());
  const expected = new Set(outputs.flatMap(({ programs }) => programs.map(compared)));
  const strangers = configured.filter(
    (item) =>
      item.programs.some((one) => !expected.has(compared(one))) ||
      (!isFromRendererOne(entry) && sendsMore(entry, item)),
  );
  return unique(strangers.map(({ claim }) => show(workspace.scope, claim.locked.path)));
}

/** Whatever lies at a bridge's path must be one that palm has shipped, whether or not the lock lists it. */
export function bridgeFindings({ scope, disk }: Workspace): Problem[] {
  return bridgeFiles(scope.adapters).flatMap((bridge) => {
    const place = bridge.places[scope.name];
    const real = exists(locate(scope, place)) ? disk.real(place) : undefined;
    const path = show(scope, place);
    const hint = pasted(scope, ["rm", locate(scope, place)], spell(scope, INSTALL));
    const details = { path, fix: hint, hint };
    return real && !holdsShipped(bridge, real)
      ? [finding("other-command", `${path} is not a bridge that palm has shipped.`, details)]
      : [];
  });
}
