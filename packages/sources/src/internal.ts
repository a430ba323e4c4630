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
export { type StoppedMerge, stoppedMerge } from "./git/unmerged";
export { committedVersions, executablesInIndex, ignoredByGit, remotesOf } from "./git/work-tree";
export { defaultRef, isNewer, latestRelease, type Refs, resolveRef, splitRefAndRoot } from "./refs";
export { openRepository, type Repository } from "./repository";
