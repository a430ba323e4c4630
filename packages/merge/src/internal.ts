export { type Edit, editDocument, type KeyPath, parseDocument, valueAt } from "./documents";
export { jsonExtensionsIn } from "./documents/json/extensions";
export { type Entry, hashOf, identityOf } from "./entries";
export {
  openShared,
  type SharedFile,
} from "./shared-file";
export { applyForGood, applyToggle, type Toggle, undoToggles } from "./toggles";
