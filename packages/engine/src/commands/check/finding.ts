/** What a finding is about. Later versions may add codes. */
export type FindingCode =
  | "out-of-sync"
  | "missing"
  | "changed"
  | "source-changed"
  | "untrusted"
  | "script-missing"
  | "script-changed"
  | "other-command"
  | "git-ignored"
  | "secret"
  | "unreadable"
  | "render-differs"
  | "other-renderer"
  | "foreign-program"
  | "linked"
  | "incomplete"
  | "outdated-render"
  | "hook-off"
  | "loaded-twice"
  | "hidden-file"
  | "block-size"
  | "hidden-unicode"
  | "unset-variable";

/** One thing that `check` found. */
export interface Finding {
  code: FindingCode;
  level: "error" | "warning" | "info";
  message: string;
  /** A command, or else what to edit. */
  fix: string;
  /** As `kind:name`. */
  entity?: string;
  target?: string;
  path?: string;
  line?: number;
}

const LEVELS: Partial<Record<FindingCode, Finding["level"]>> = {
  "other-renderer": "warning",
  "foreign-program": "warning",
  incomplete: "warning",
  "outdated-render": "warning",
  "hook-off": "warning",
  "loaded-twice": "warning",
  "hidden-file": "warning",
  "block-size": "warning",
  "hidden-unicode": "warning",
  "unset-variable": "info",
};

export function finding(
  code: FindingCode,
  message: string,
  details: Omit<Finding, "code" | "level" | "message">,
): Finding {
  return { code, level: LEVELS[code] ?? "error", message, ...details };
}
