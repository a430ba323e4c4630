import { canonicalJson, isLicence, joinPath, label, PalmError, settled, uniqueBy } from "@palm/core/internal";
import { isFolder } from "@palm/disk/internal";
import { isFromRendererOne, type LockEntry, type LockedOutput } from "@palm/lock";
import { INLINE_SOURCE, type Source } from "@palm/manifest";
import { renderAgain } from "../../render/build";
import { outdatedBecause } from "../../render/outdated";
import { hasSameInputs } from "../../render/render-entry";
import { type Origin, originOf } from "../../resolve/origin";
import { sourceBreach } from "../../resolve/policy";
import { createSources } from "../../resolve/sources";
import { bridgeAt } from "../../scope/bridges";
import { type Scope, show } from "../../scope/scope";
import { byKey, lockedKey, RENDERER_REVISION, wantedIn } from "../../workspace/wanted";
import type { Workspace } from "../../workspace/workspace";
import { FORCED_INSTALL, finding, INSTALL, type Problem, updating } from "./finding";
import type { Claimed } from "./outputs";

/** Renders entries again and compares: always those from the working tree, and with `all` those from git too. */
export async function sourceFindings(
  workspace: Workspace,
  claimed: readonly Claimed[],
  all: boolean,
): Promise<Problem[]> {
  const { scope, lock } = workspace;
  const origins = originsOf(workspace);
  const lost = [...origins].flatMap(([name, origin]) => (isGone(origin) ? name : []));
  const entries = claimed.map(({ entry }) => entry);
  const forbidden = new Set(
    sourcesOf(workspace).flatMap((source) => (sourceBreach(workspace, source) ? source.name : [])),
  );
  const readable = entries.filter(({ source, enabled }) => {
    const origin = origins.get(source);
    const isAtHand =
      origin?.type === "git"
        ? all && origin.url === lock.sources.get(source)?.url
        : origin && !isGone(origin);
    // A source that the policy refuses has its finding, and is not fetched.

    return isAtHand && enabled !== false && !forbidden.has(source);
  });
  const { built, refusals } = await renderAgain(workspace, readable);
  const [locked, lockFile] = [byKey(lock), show(scope, scope.lockPath)];

  const compared = built.flatMap((item): Problem | [] => {
    const { wanted, entry: fresh } = item;
    const entry = locked.get(wanted.key) as LockEntry;
    const about = { entity: label(entry), fix: updating(entry), path: lockFile };
    if (hasSameInputs(entry, item))
      return all
        ? renderFinding(entry, isSameRender(scope, fresh, entry, lock.sources.has(entry.source)), about)
        : [];
    if (lock.sources.has(entry.source) || fresh.targets.join() !== entry.targets.join()) return [];
    const inSource = joinPath(entry.source, entry.path).replace(/^\.\//, "");
    const path = entry.source === INLINE_SOURCE ? show(scope, scope.manifestPath) : inSource;
    const message = `Its source, ${path}, or its options in palm.yaml changed since it was installed.`;
    return finding("source-changed", message, { ...about, path, fix: INSTALL });
  });
  const vanished = lost.map((path) => {
    const fix = { run: "remove", names: [path], all: true };
    return finding("source-changed", `The source ${path} is gone.`, { path, fix });
  });
  const refused = refusals.map(({ wanted, message }) => {
    const about = { entity: label(wanted.entry), path: lockFile, fix: INSTALL };
    return finding("source-changed", `It can no longer be installed. ${message}`, about);
  });
  return [...vanished, ...compared, ...refused];
}

function sourcesOf({ scope, manifest, layers }: Workspace): Source[] {
  const declared = manifest?.sources.filter(({ entries }) => !scope.isPersonal || entries.length > 0) ?? [];
  return uniqueBy(
    [...declared, ...[...wantedIn(layers).values()].map(({ source }) => source)],
    ({ name }) => name,
  );
}

function originsOf(workspace: Workspace): Map<string, Origin> {
  return new Map(sourcesOf(workspace).map((source) => [source.name, originOf(workspace.scope, source)]));
}

const isGone = (origin: Origin): boolean => origin.type === "folder" && !isFolder(origin.folder);

function renderFinding(entry: LockEntry, isSame: boolean, about: Pick<Problem, "fix">): Problem | [] {
  const [isCurrent, isOld] = [entry.renderer === RENDERER_REVISION, isFromRendererOne(entry)];
  if (isSame && (isCurrent || isOld)) return [];
  if (isCurrent)
    return finding(
      "render-differs",
      "The lock does not match what its source gives at the locked commit.",
      about,
    );
  // A revision number is as easy to edit as a hash, so it explains a difference and does not excuse it.
  const message = `It was written by renderer revision ${entry.renderer}, ${isSame ? "though this palm gives the same" : "and this palm gives other"} files.`;
  const details = { ...about, fix: isOld ? FORCED_INSTALL : about.fix };
  return { ...finding("other-renderer", message, details), level: isSame ? "warning" : "error" };
}

function isSameRender(scope: Scope, fresh: LockEntry, locked: LockEntry, isPinned: boolean): boolean {
  // Renderer 1 copied no licence from above a skill, and in a folder such a licence can change by itself.
  const counts = ({ path }: LockedOutput): boolean =>
    (isPinned && !isFromRendererOne(locked)) || !isLicence(path);
  // An adopted hook may differ from the render in its timeout.
  const adopted = new Set(
    locked.outputs.map((one) => locked.kind === "hook" && one.adopted && "id" in one && one.id),
  );
  const lineOf = (output: LockedOutput): string => {
    // A bridge may be of any version that palm has shipped, and a config may since have got a `.jsonc` sibling.
    if (bridgeAt(scope, output.path)) return output.path;
    if (output.type === "file") return `${output.path} ${output.hash} ${output.executable}`;
    return `${output.path.replace(/\.jsonc$/, ".json")} ${output.at} ${output.id} ${adopted.has(output.id) || output.hash}`;
  };
  const summary = ({ outputs, exec, members }: LockEntry): string =>
    canonicalJson([outputs.filter(counts).map(lineOf).sort(), exec?.hash, members]);
  return summary(fresh) === summary(locked);
}

/** The entries that an earlier palm rendered wrongly. They differ from today's render, which is no fault of the user's. */
export async function outdatedFindings(workspace: Workspace): Promise<Problem[]> {
  const { scope, lock } = workspace;
  const isRenderedFrom = async (entries: LockEntry[], readsIgnored: boolean): Promise<LockEntry[]> => {
    // A source that git ignores as a whole cannot be rendered without those files.
    const result = await settled(renderAgain(workspace, entries, createSources(scope, { readsIgnored })), [
      "E_SOURCE",
    ]);
    const built = result instanceof PalmError ? [] : result.built;
    const fresh = new Map(built.map((item) => [item.wanted.key, item]));
    return entries.filter((entry) => {
      const item = fresh.get(lockedKey(entry));
      return item && hasSameInputs(entry, item);
    });
  };
  const withIgnored = new Set<LockEntry>();
  for (const [name, origin] of originsOf(workspace)) {
    if (origin.type === "git" || isGone(origin)) continue;
    const old = lock.entries.filter((entry) => entry.source === name && isFromRendererOne(entry));
    const current = await isRenderedFrom(old, false);
    const others = old.filter((entry) => !current.includes(entry));
    for (const entry of await isRenderedFrom(others, true)) withIgnored.add(entry);
  }
  return lock.entries.flatMap((entry) => {
    const reason = withIgnored.has(entry)
      ? "It includes files that git ignores."
      : outdatedBecause(workspace, entry);
    const details = { entity: label(entry), fix: INSTALL };
    return reason ? finding("outdated-render", `An earlier palm rendered it. ${reason}`, details) : [];
  });
}
