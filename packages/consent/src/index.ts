export { type ProgramId, parsePins, pinOf, shortHash } from "./allow";
export { type Closure, isNeverInClosure } from "./closure/closure";
export { hashOfExec, OUTSIDE, sealed } from "./exec";
export { hashOfText } from "./plugin-files";
export { type Author, type Examined, type ExamineOptions, examine, type Program } from "./program";
export type { ProgramReview, Review, ReviewedCommand } from "./review";
export { promptHooksOf, reviewCommands } from "./review";
export { formatBriefReview, formatReview, formatScripts, type ReviewStyle } from "./review-text";
export { type InstalledFile, unexplainedIn, unsealed } from "./verify";
