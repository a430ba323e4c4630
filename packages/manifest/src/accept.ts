/** The codes of the warnings of `check`. An error cannot be accepted. @beta */
export const WARNING_CODES = [
  "foreign-program",
  "loaded-twice",
  "hidden-file",
  "block-size",
  "hidden-unicode",
  "hook-off",
  "incomplete",
  "outdated-render",
  "other-renderer",
  "unreadable",
  "dead-name",
  "dead-link",
  "unexpanded-variable",
] as const;

/** A warning that a team knows of, and that fails no check. */
export interface Acceptance {
  code: string;
  /** What it is about: an entry as `kind:name`, or else a file. */
  entry: string;
}
