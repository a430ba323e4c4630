import type { GitOptions } from "./git/run";
import type { Repository, RepositoryOptions } from "./repository";

export {
  type Address,
  assertSafeRef,
  assertSafeUrl,
  type GitAddress,
  isFolderAddress,
  isSameRepository,
  parseAddress,
  shorthand,
  withoutCredentials,
} from "./address";
export { clearCache } from "./cache";
export { folderTree } from "./folder";
export { defaultRef, isNewer, latestRelease, type Refs, resolveRef, splitRefAndRoot } from "./refs";
export type { Repository, RepositoryOptions };

/** Loads git support on first use, so that a run which needs no source does not pay for it. */
export async function openRepository(url: string, options: RepositoryOptions): Promise<Repository> {
  return (await import("./repository")).openRepository(url, options);
}

export async function ignoredByGit(
  root: string,
  paths: readonly string[],
  options: GitOptions,
): Promise<{ path: string; rule: string }[]> {
  return (await import("./git/ignored")).ignoredByGit(root, paths, options);
}
export { committedVersions, remotesOf } from "./git/work-tree";
