export { type MergeVersions, type OwnEntry, type Resolution, resolveShared } from "./conflicts";
export {
  type DocumentFormat,
  type DocumentOptions,
  type Edit,
  editDocument,
  type KeyPath,
  parseDocument,
  valueAt,
} from "./documents";
export { jsonExtensionsIn } from "./documents/json/parse";
export { reorderYaml } from "./documents/yaml/reorder";
export { hashOf, identityOf, type Placed, type SharedEntry } from "./entries";
export type { EditMemory } from "./memory";
export { inOrder } from "./order";
export {
  type EditedFile,
  type EntryAddress,
  type FragmentChanges,
  openShared,
  putFragments,
  type SharedFile,
} from "./shared-file";
export type { Splice } from "./splice";
export { type AppliedToggle, applyToggle, type Toggle, undoToggles } from "./toggles";
