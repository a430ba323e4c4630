import { join } from "node:path";
import { groupBy, isAsset, isLitter, unique } from "@palm/core/internal";
import type { LockEntry } from "@palm/lock";
import type { DiskView } from "../scope/disk-view";
import { pathInside } from "../scope/paths";
import { type Claim, rootOf } from "../workspace/claims";
import type { Step } from "./steps";

/** A file that palm did not write, in a folder that it did. */
export interface Stray {
  real: string;
  /** As a path in the scope. */
  path: string;
  /** As in a claim. */
  direct: string;
  owner: string;
  /** It lies among a program's files, where a script could load it. */
  isInProgram: boolean;
  /** Its folder is on its way out. */
  isAbandoned: boolean;
  isLitter: boolean;
}

/** Looks into the folders of programs, and into skill folders that are being removed. */
export function findStrays(steps: readonly Pick<Step, "claim" | "isWanted">[], disk: DiskView): Stray[] {
  const known = new Set(steps.map(({ claim }) => claim.real));
  const folderOf = ({ locked }: Claim): string => (locked.type === "file" && locked.folder) || "";
  const byFolder = groupBy(steps, ({ claim }) => folderOf(claim) && rootOf(claim));
  return [...byFolder].flatMap(([direct, inside]) => {
    const folder = folderOf(inside[0].claim);
    const isInProgram = isAsset(folder) || inside[0].claim.isProgram;
    const isAbandoned = !inside.some(({ isWanted }) => isWanted);
    if (folder === "" || !(isInProgram || isAbandoned)) return [];
    const root = disk.real(direct);
    return disk
      .filesBelow(root)
      .filter((real) => !known.has(real))
      .map((real) => {
        const way = pathInside(root, real) ?? "";
        return {
          real,
          path: `${folder}/${way}`,
          direct: join(direct, way),
          owner: inside[0].claim.owner,
          isInProgram,
          isAbandoned,
          isLitter: way.split("/").some(isLitter),
        };
      });
  });
}

/** The real paths of the files that someone put into an entry's folders. */
export function addedFiles({ disk }: { disk: DiskView }, { outputs }: LockEntry): string[] {
  const known = new Set(outputs.map(({ path }) => disk.real(path)));
  const folders = unique(
    outputs.flatMap((output) => (output.type === "file" && output.folder ? [disk.real(output.folder)] : [])),
  );
  return folders.flatMap((folder) => disk.filesBelow(folder, isLitter).filter((real) => !known.has(real)));
}
