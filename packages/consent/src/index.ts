export { type ProgramId, pinOf } from "./allow";
export type { ProgramReview, Review, ReviewedCommand } from "./review";
export { formatReview, formatScripts, type ReviewStyle } from "./review-text";
