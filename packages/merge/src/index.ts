export {
  type DocumentFormat,
  type DocumentOptions,
  type Edit,
  editDocument,
  type KeyPath,
  parseDocument,
  valueAt,
} from "./documents";
export { jsonExtensionsIn } from "./documents/json/extensions";
export { hashOf, identityOf, type SharedEntry } from "./entries";
export { putFragments } from "./fragments";
export { openShared, type SharedFile } from "./shared-file";
export { applyForGood, applyToggle, type Toggle, undoToggles } from "./toggles";
