export {
  type DocumentFormat,
  type DocumentOptions,
  type Edit,
  editDocument,
  type KeyPath,
  parseDocument,
} from "./documents";
export { putFragments } from "./fragments";
