export { type Edit, editDocument, type KeyPath, parseDocument } from "./documents";
export { type Entry, hashOf, identityOf, valueAt } from "./entries";
export {
  type Edited,
  type FragmentChanges,
  type Memory,
  openShared,
  type SharedFile,
  type Slot,
} from "./shared-file";
export { applyForGood, applyToggle, type Toggle, type Toggled, undoToggles } from "./toggles";
