import { isAsset, label, quietly, toPointer, uniqueBy } from "@palm/core/internal";
import { exists } from "@palm/disk/internal";
import { type LockEntry, readLock } from "@palm/lock";
import { committedVersions } from "@palm/sources/internal";
import { takeInventory } from "../inventory/inventory";
import type { Built } from "../render/render-entry";
import { originOf } from "../resolve/origin";
import { foldersOf } from "../scope/outputs";
import { isInside } from "../scope/paths";
import {
  type Claim,
  claimsOf,
  conditionOf,
  findFragment,
  keyOf,
  namesPath,
  rootOf,
} from "../workspace/claims";
import { isMarkedAsOurs } from "../workspace/last-written";
import { declaredIn, type Wanted } from "../workspace/wanted";
import type { Workspace } from "../workspace/workspace";

/**
 * The outputs of built entries that the lock has lost, and that are palm's all the same. One that marks itself always is.
 * So are the others of an entry that `palm.yaml` asked for before this command, given a sign that palm installed it: the
 * whole record is lost, the render is in more than one place, or a committed lock lists it. A twin has none of these.
 */
export async function reclaimed(
  workspace: Workspace,
  built: readonly Built[],
  known: ReadonlySet<string>,
): Promise<Claim[]> {
  const { scope, disk, layers, lock, last } = workspace;
  const before = new Map(declaredIn(layers).map((wanted) => [wanted.key, wanted]));
  const wasAskedFor = ({ key, requiredBy, source }: Wanted): boolean => {
    const asked = before.get(key) ?? before.get(requiredBy?.key ?? "");
    // palm saves a git source's ref with the first install from it.
    const wasInstalled = asked?.source.ref !== undefined || originOf(scope, source).type !== "git";
    return wasInstalled && asked !== undefined && asked.entry.enabled !== false;
  };
  const adopted = new Set(lock.entries.flatMap(({ outputs }) => outputs.filter((one) => one.adopted)));
  const recorded = new Set(last.lock.entries.map(label));
  let committed: Promise<Set<string>> | undefined;

  const found = built.map(async ({ wanted, entry, outputs }) => {
    const unknown = claimsOf(workspace, entry, { outputs }).filter(
      (claim) => !known.has(keyOf(claim)) && !adopted.has(claim.locked),
    );
    const inPlace = unknown.filter((claim) => conditionOf(claim, disk) === "intact");
    const marked = inPlace.filter((claim) => isMarkedAsOurs(entry, claim, findFragment(claim, disk)?.value));
    if (workspace.isRebuilding) return inPlace;
    if (marked.length === inPlace.length || !wasAskedFor(wanted)) return marked;
    const places = new Set(inPlace.map((claim) => disk.realAnywhere(rootOf(claim))));
    // A definition in `palm.yaml` is often a copy of what the user's config already holds.
    const isCopied = originOf(scope, wanted.source).type === "inline";
    const isRecordLost = recorded.size === 0 && inPlace.length === unknown.length && !isCopied;
    if (isRecordLost || (!recorded.has(label(entry)) && (places.size > 1 || marked.length > 0)))
      return inPlace;
    committed ??= committedOutputs(workspace);
    const listed = await committed;
    return inPlace.filter(
      (claim) => marked.includes(claim) || listed.has(`${claim.locked.path} ${claim.locked.hash}`),
    );
  });
  return (await Promise.all(found)).flat();
}

/** What the project's committed locks list as palm's own, each by its path and hash. */
async function committedOutputs({ scope }: Workspace): Promise<Set<string>> {
  const texts =
    scope.name === "project" ? await committedVersions(scope.root, scope.lockPath, scope.context) : [];
  const entries = texts.flatMap((text) => quietly(() => readLock(text, scope.lockPath))?.entries ?? []);
  const outputs = entries.flatMap((entry) => entry.outputs);
  return new Set(outputs.filter(({ adopted }) => !adopted).map(({ path, hash }) => `${path} ${hash}`));
}

/**
 * Claims on the hooks and servers that no entry owns and that name a script which goes. One that equals an output
 * was only moved, and goes too. Any other is a conflict.
 */
export function danglingClaims(
  workspace: Workspace,
  {
    wanted,
    last,
    unlocked,
  }: { wanted: readonly Claim[]; last: readonly Claim[]; unlocked: readonly LockEntry[] },
): Claim[] {
  const { scope, disk } = workspace;
  const staying = new Set(wanted.map(keyOf));
  const folders = new Set(foldersOf(wanted.map(({ locked }) => locked)));
  const leaving = last.flatMap(({ owner, locked, real }) => {
    if (locked.type !== "file" || !locked.folder || !isAsset(locked.path) || staying.has(real)) return [];
    return { owner, path: folders.has(locked.folder) ? locked.path : locked.folder };
  });
  // Without its lock entry, an older command is known only by the folder that it names.
  const lost = unlocked.flatMap((entry) =>
    entry.scripts && isAsset(entry.scripts) && exists(disk.real(entry.scripts))
      ? { owner: label(entry), path: entry.scripts }
      : [],
  );
  const scripts = uniqueBy([...leaving, ...lost], ({ path }) => path);
  if (scripts.length === 0) return [];

  const claimed = [...wanted, ...last];
  const reals = new Set(claimed.flatMap(({ real, container }) => (container ? [] : real)));
  const taken = new Set(claimed.flatMap((claim) => `${claim.real}\n${findFragment(claim, disk)?.path}`));
  const hashes = new Set(claimed.map(({ locked }) => locked.hash));
  const { found, hidden } = takeInventory(workspace, [], { kinds: ["hook", "mcp"] });
  return uniqueBy([...found, ...hidden], ({ key }) => key).flatMap(({ inConfig, real }): Claim[] => {
    const isElsewhere = scope.name === "project" && !isInside(scope.root, real);
    if (!inConfig || isElsewhere || reals.has(real) || taken.has(`${real}\n${inConfig.entry.path}`))
      return [];
    const { container, entry } = inConfig;
    const script = scripts.find(({ path }) => namesPath(entry.value, path));
    const { id, hash } = entry;
    const locked = { type: "fragment", path: real, at: toPointer(container.at), id, hash } as const;
    const claim = { isProgram: true, real, direct: real, locked, container, subfolders: [] };
    return script ? [{ ...claim, owner: script.owner, isUsers: !hashes.has(hash) }] : [];
  });
}
