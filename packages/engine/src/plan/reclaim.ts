import { isAsset, label, toPointer, uniqueBy } from "@palm/core/internal";
import { exists } from "@palm/disk/internal";
import type { LockEntry } from "@palm/lock/internal";
import { EMPTY_MANIFEST } from "@palm/manifest/internal";
import type { Built } from "../build/render-entry";
import { type Wanted, wantedBy } from "../build/wanted";
import { takeInventory } from "../inventory/inventory";
import { originOf } from "../resolve/origin";
import { type Claim, claimsOf, conditionOf, findFragment, keyOf, namesPath } from "../scope/claims";
import { isMarkedAsOurs } from "../scope/last-written";
import { pathInside } from "../scope/paths";
import type { Workspace } from "../scope/workspace";
/**
 * The outputs of a built entry that the lock has lost, and that are palm's all the same. The disk shows that in
 * one of two ways. The output marks itself. Or `palm.yaml` asked for the entry before this command, and the render
 * is already in place, wholly or in more than one place, where a hand-made twin would be in one of several.
 */
export function reclaimed(
  workspace: Workspace,
  built: readonly Built[],
  known: ReadonlySet<string>,
): Claim[] {
  const { scope, disk, manifest = EMPTY_MANIFEST, lock } = workspace;
  const before = new Map(wantedBy(manifest).map((wanted) => [wanted.key, wanted]));
  const wasAskedFor = ({ key, plugin, source }: Wanted, targets: readonly string[]): boolean => {
    const asked = before.get(key) ?? before.get(plugin?.key ?? "");
    // palm saves a git source's ref with the first install from it.
    const wasInstalled = asked?.source.ref !== undefined || originOf(scope, source).type !== "git";
    return wasInstalled && asked?.entry.enabled !== false && asked?.targets.join() === targets.join();
  };
  const adopted = new Set(lock.entries.flatMap(({ outputs }) => outputs.filter((one) => one.adopted)));
  return built.flatMap(({ wanted, entry, outputs }) => {
    const unknown = claimsOf(scope, disk, entry, { outputs }).filter(
      (claim) => !known.has(keyOf(claim)) && !adopted.has(claim.locked),
    );
    const inPlace = unknown.filter((claim) => conditionOf(claim, disk) === "intact");
    const places = new Set(
      inPlace.map(({ locked }) => (locked.type === "file" && locked.folder) || locked.path),
    );
    const isLost =
      (places.size > 1 || inPlace.length === unknown.length) &&
      inPlace.length > 0 &&
      wasAskedFor(wanted, entry.targets);
    return inPlace.filter(
      (claim) =>
        isLost || workspace.isRebuilding || isMarkedAsOurs(entry, claim, findFragment(claim, disk)?.value),
    );
  });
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
  const folders = new Set(wanted.map(({ locked }) => locked.type === "file" && locked.folder));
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
  const { found, hidden } = takeInventory(workspace, [], ["hook", "mcp"]);
  return uniqueBy([...found, ...hidden], ({ key }) => key).flatMap(({ spot, real }): Claim[] => {
    const isElsewhere = scope.name === "project" && pathInside(scope.root, real) === undefined;
    if (!spot || isElsewhere || reals.has(real) || taken.has(`${real}\n${spot.entry.path}`)) return [];
    const { container, entry } = spot;
    const script = scripts.find(({ path }) => namesPath(entry.value, path));
    const hash = hashes.has(entry.hash) ? entry.hash : "";
    const locked = { type: "fragment", path: real, at: toPointer(container.at), id: entry.id, hash } as const;
    return script
      ? [{ owner: script.owner, isProgram: true, real, direct: real, locked, container, subfolders: [] }]
      : [];
  });
}
