export { type FileSystem, realFileSystem } from "./files";
export {
  exists,
  type FileState,
  fileState,
  filesBelow,
  isFolder,
  LINK_MODE,
  type Listed,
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
export { withTurn } from "./turn";
export { StalePlan } from "./verify";
