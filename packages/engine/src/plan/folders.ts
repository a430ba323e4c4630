import { basename, dirname, join } from "node:path";
import { ASSETS, foldersAbove, parentOf, sortBy, unique } from "@palm/core/internal";
import type { DiskView } from "../scope/disk-view";

/** The folders to remove if deleting these outputs empties them, innermost first. One that ends as any of `kept` stays. */
export function foldersToPrune(
  deleted: readonly { path: string; direct: string }[],
  disk: DiskView,
  kept: readonly string[],
): string[] {
  const isPrunable = (folder: string): boolean =>
    isBelowHarnessFolder(folder) && !kept.some((name) => folder.endsWith(`/${name}`));
  const folders = unique(
    deleted.flatMap(({ path, direct }) =>
      foldersAbove(path)
        .filter(isPrunable)
        .map((folder) => direct.slice(0, folder.length - path.length)),
    ),
  );
  // Removing the folder that a link leads to would leave the link dangling.
  const isLink = (folder: string): boolean =>
    disk.real(folder) !== join(disk.real(dirname(folder)), basename(folder));
  const linked = new Set(folders.filter(isLink).map(disk.real));
  const reals = unique(folders.map(disk.real)).filter((real) => !linked.has(real));
  return sortBy(reals, (real) => real).reverse();
}

/** A harness's own folder stays, since its presence means something to the harness. palm's own goes. */
function isBelowHarnessFolder(folder: string): boolean {
  return folder === parentOf(ASSETS.project) || /(?:^|\/)(?:\.[^/]+|<(?!home>)[^/]+>)\/./.test(folder);
}
