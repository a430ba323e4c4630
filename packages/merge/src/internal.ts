export { type Edit, editDocument, type KeyPath, parseDocument, valueAt } from "./documents";
export { type Entry, hashOf, identityOf } from "./entries";
export {
  type Edited,
  type FragmentChanges,
  type Memory,
  openShared,
  type SharedFile,
  type Slot,
} from "./shared-file";
export { applyForGood, applyToggle, type Toggle, type Toggled, undoToggles } from "./toggles";
