export { type FileSystem, isTemporaryName, realFileSystem, StalePlan } from "./files";
export { withLock } from "./lock";
export {
  exists,
  type FileState,
  type FolderEntry,
  fileState,
  filesBelow,
  isFolder,
  LINK_MODE,
  listFolder,
  modeOf,
  namesIn,
  readBytes,
  readLink,
  readText,
  stateOf,
  type TextFile,
} from "./read";
export { createRealPath } from "./real-path";
export { needsRecovery, type Recovery, recover } from "./recovery";
export { type ScopeState, saveLocal, scopeState } from "./state";
export { type Change, coalesce, commit, type Transaction } from "./transaction";
