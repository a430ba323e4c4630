import { join } from "node:path";
import { groupBy, isAsset, isData, isLitter, label, unique } from "@palm/core/internal";
import type { LockEntry } from "@palm/lock";
import type { DiskView } from "../scope/disk-view";
import { folderOf, foldersOf } from "../scope/outputs";
import { pathInside } from "../scope/paths";
import { type Claim, rootOf } from "../workspace/claims";
import type { Workspace } from "../workspace/workspace";
import type { Permissions } from "./steps";

/** A file that palm did not write, in a folder that it did. */
export interface Stray {
  real: string;
  /** As a path in the scope. */
  path: string;
  /** As in a claim. */
  direct: string;
  owner: string;
  /** Whether the file is among a program's, where a script could load it. */
  isInProgram: boolean;
  /** Whether the run removes all else in its folder. */
  isAbandoned: boolean;
  isLitter: boolean;
}

/** Looks into the folders of programs, and into the skill folders of which every claim is `leaving`. */
export function findStrays(
  claims: readonly Claim[],
  disk: DiskView,
  leaving: readonly Claim[] = [],
): Stray[] {
  const [known, gone] = [new Set(claims.map(({ real }) => real)), new Set(leaving)];

  const byFolder = groupBy(claims, (claim) => (folderOf(claim.locked) ? rootOf(claim) : ""));
  return [...byFolder].flatMap(([direct, inside]) => {
    const [{ owner, isProgram }] = inside;
    const folder = folderOf(inside[0].locked) ?? "";
    const isInProgram = !isData(folder) && (isAsset(folder) || isProgram);
    const isAbandoned = inside.every((claim) => gone.has(claim));
    if (folder === "" || !(isInProgram || isAbandoned)) return [];
    const root = disk.real(direct);
    return disk
      .filesBelow(root)
      .filter((real) => !known.has(real))
      .map((real) => {
        const way = pathInside(root, real) ?? "";
        const place = { real, path: `${folder}/${way}`, direct: join(direct, way) };
        return { ...place, owner, isInProgram, isAbandoned, isLitter: way.split("/").some(isLitter) };
      });
  });
}

/** Whether a stray goes: a cache with its folder, and what appeared in a program when that is forced back. */
export function isDeleted(stray: Stray, { force, overwritten }: Permissions): boolean {
  if (isData(stray.path)) return false;
  return stray.isAbandoned
    ? /\/(__pycache__\/[^/]+\.pyc|\.DS_Store)$/.test(stray.path)
    : force && overwritten.has(stray.owner) && stray.isInProgram && !stray.isLitter;
}

/** The real paths of what the other members of an entry's plugin have in the folder that they share. */
export function filesOfSiblings({ lock, disk }: Workspace, owner: LockEntry): Set<string> {
  const siblings = lock.entries.filter(
    (entry) =>
      owner.scripts !== undefined && entry.scripts === owner.scripts && label(entry) !== label(owner),
  );
  return new Set(siblings.flatMap(({ outputs }) => outputs.map(({ path }) => disk.real(path))));
}

/** The real paths of the files that someone put into an entry's folders. */
export function addedFiles(workspace: Workspace, entry: LockEntry): string[] {
  const { disk } = workspace;
  const known = new Set([
    ...entry.outputs.map(({ path }) => disk.real(path)),
    ...filesOfSiblings(workspace, entry),
  ]);
  const folders = unique(foldersOf(entry.outputs.filter(({ path }) => !isData(path))).map(disk.real));
  return folders.flatMap((folder) => disk.filesBelow(folder, isLitter).filter((real) => !known.has(real)));
}
