import { below, foldersAbove, groupBy, isAsset, pickBy, undotted, unique } from "@palm/core/internal";
import type { LockEntry, LockedFile } from "./lock";

// The members of a plugin often need the same hundreds of files. The lock lists those once, under `assets`, and each
// entry names the files and folders that it takes from that list.

/** A shorter list is easier to review beside its entry. */
const MIN_SHARED_FILES = 20;

/** Files of one asset folder, by their path in it. */
type Copies = ReadonlyMap<string, LockedFile>;

/** What an entry takes from its folder's list. */
export interface Share {
  files: Copies;
  /** The fewest files and folders that stand for just those. `.` is the whole list. */
  paths: string[];
}

/** In a skill's or agent's `exec`, its own files have the plain paths. */
export function pathInExec({ kind }: Pick<LockEntry, "kind">, path: string): string {
  return kind === "hook" || kind === "mcp" ? path : `../${path}`;
}

/** Reading adds a listed file to the entry's `exec` too, so one that is not there, such as a licence, stays its own. */
function copiesOf(entry: LockEntry): [string, LockedFile][] {
  const { scripts = "", outputs, exec } = entry;
  const trusted = new Set(exec?.files.map(({ path, hash, executable }) => `${path} ${hash} ${executable}`));
  return outputs
    .filter((output): output is LockedFile => output.type === "file" && output.folder === scripts)
    .map((file): [string, LockedFile] => [below(file.path, scripts), file])
    .filter(
      ([path, { hash, executable }]) =>
        !exec || trusted.has(`${pathInExec(entry, path)} ${hash} ${executable}`),
    );
}

/** The lists by asset folder, and each entry's share of its folder's. */
export function sharedAssetsOf(entries: readonly LockEntry[]): {
  lists: Map<string, Copies>;
  shares: Map<LockEntry, Share>;
} {
  const [lists, shares] = [new Map<string, Copies>(), new Map<LockEntry, Share>()];
  const members = entries.filter(({ plugin, scripts = "" }) => plugin && isAsset(scripts));
  for (const [folder, inFolder] of groupBy(members, ({ scripts = "" }) => scripts)) {
    const large = inFolder
      .map((entry) => ({ entry, copies: copiesOf(entry) }))
      .filter(({ copies }) => copies.length >= MIN_SHARED_FILES);
    const list = new Map(large.flatMap(({ copies }) => copies));
    if (list.size > 0) lists.set(folder, list);
    for (const { entry, copies } of large) {
      const isListed = ([path, { hash, executable }]: [string, LockedFile]): boolean =>
        list.get(path)?.hash === hash && list.get(path)?.executable === executable;
      const files = new Map(copies.filter(isListed));
      shares.set(entry, { files, paths: shortestPaths(files, list) });
    }
  }
  return { lists, shares };
}

function shortestPaths(taken: Copies, list: Copies): string[] {
  const partial = new Set([...list.keys()].filter((path) => !taken.has(path)).flatMap(foldersAbove));
  const widest = (path: string): string =>
    foldersAbove(path).findLast((folder) => !partial.has(folder)) ?? path;
  return unique([...taken.keys()].map((path) => widest(path) || ".")).sort();
}

/** The records of a list that an entry's `assets` stand for. */
export function takenFrom(
  list: Readonly<Record<string, string>>,
  paths: readonly string[],
): Record<string, string> {
  const named = new Set(paths.map(undotted));
  const isTaken = (path: string): boolean => [path, ...foldersAbove(path)].some((one) => named.has(one));
  return pickBy(list, (_, path) => isTaken(path));
}
