export { type ProgramId, parsePins, pinOf, shortHash } from "./allow";
export { hashOfExec, OUTSIDE, sealed } from "./exec";
export { hashOfText, withPluginFolder } from "./plugin-files";
export { type Author, type Examined, examine, type Program } from "./program";
export {
  type ProgramReview,
  promptHooksOf,
  type Review,
  reviewCommands,
} from "./review";
export { formatReview, formatScripts } from "./review-text";
export { unexplainedIn, unsealed } from "./verify";
