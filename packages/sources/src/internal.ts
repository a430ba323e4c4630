export {
  type Address,
  asGitSpellsIt,
  assertSafeRef,
  assertSafeUrl,
  type GitAddress,
  hostAndPath,
  isFolderAddress,
  isSameRepository,
  parseAddress,
  shorthand,
  withoutCredentials,
} from "./address";
export { cachedRecords, clearCache, openCache } from "./cache";
export { folderTree } from "./folder";
export { MissingCommit, RemoteError } from "./git/failures";
export { type StoppedMerge, stoppedMerge } from "./git/unmerged";
export {
  committedVersions,
  executablesInIndex,
  exposedDespite,
  gitFolders,
  headOf,
  ignoredByGit,
  remotesOf,
  visibleToGit,
} from "./git/work-tree";
export {
  defaultRef,
  isNewer,
  latestRelease,
  needsPackageNames,
  type Refs,
  rangesByPackage,
  resolveRef,
  splitPlace,
} from "./refs";
export { openRepository, type Repository } from "./repository";
export { getJson, type Service, serviceError } from "./service/get-json";
export { nextPageQuery } from "./service/paging";
export { isInAll, rangeIn, readTag, tagsOfPackage } from "./versions";
