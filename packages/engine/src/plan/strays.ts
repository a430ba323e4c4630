import { join } from "node:path";
import { groupBy, isAsset, isData, isLitter, unique } from "@palm/core/internal";
import type { Lock, LockEntry } from "@palm/lock";
import type { DiskView } from "../scope/disk-view";
import { pathInside } from "../scope/paths";
import { type Claim, rootOf } from "../workspace/claims";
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
  const folderOf = ({ locked }: Claim): string => (locked.type === "file" && locked.folder) || "";
  const byFolder = groupBy(claims, (claim) => folderOf(claim) && rootOf(claim));
  return [...byFolder].flatMap(([direct, inside]) => {
    const [{ owner, isProgram }] = inside;
    const folder = folderOf(inside[0]);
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

/** The real paths of the files that someone put into an entry's folders. */
export function addedFiles(
  { disk, lock }: { disk: DiskView; lock: Lock },
  { outputs, scripts }: LockEntry,
): string[] {
  const sharing = lock.entries.filter((other) => scripts !== undefined && other.scripts === scripts);
  const known = new Set(
    [...outputs, ...sharing.flatMap((other) => other.outputs)].map(({ path }) => disk.real(path)),
  );
  const folders = unique(
    outputs.flatMap((output) =>
      output.type === "file" && output.folder && !isData(output.path) ? [disk.real(output.folder)] : [],
    ),
  );
  return folders.flatMap((folder) => disk.filesBelow(folder, isLitter).filter((real) => !known.has(real)));
}

/** Whether a stray goes: a cache with its folder, and what appeared in a program when that is forced back. */
export function isDeleted(stray: Stray, { force, overwritten }: Permissions): boolean {
  if (isData(stray.path)) return false;
  return stray.isAbandoned
    ? /\/(__pycache__\/[^/]+\.pyc|\.DS_Store)$/.test(stray.path)
    : force && overwritten.has(stray.owner) && stray.isInProgram && !stray.isLitter;
}
