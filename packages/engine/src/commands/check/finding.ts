import type { Level, NextCommand, Note } from "@palm/core/internal";
import type { LockEntry } from "@palm/lock";
import { type Acceptance, WARNING_CODES } from "@palm/manifest";

/** What a finding is about. Later versions may add codes. */
export type FindingCode =
  | "out-of-sync"
  | "policy"
  | "held"
  | "merge-conflict"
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
  | "dead-name"
  | "dead-link"
  | "unexpanded-variable"
  | "unset-variable";

/** One thing that `check` found. */
export interface Finding extends Note<FindingCode, Level> {
  /** A command, or else what to edit. */
  fix: string;
  /** Where `fix` keeps an edit: the command that discards it instead. */
  discard?: string;
  /** For a warning: the item of `accept` in `palm.yaml` with which it passes a strict check. */
  accept?: Acceptance;
}

/** A finding whose palm commands are not spelt yet. Where `fix` is text that holds a command, `hint` is that command. */
export type Problem = Omit<Finding, "fix" | "discard"> & { fix: string | NextCommand; discard?: NextCommand };

export const INSTALL: NextCommand = { run: "install" };
export const FORCED_INSTALL: NextCommand = { run: "install", force: true };

const LEVELS: Partial<Record<FindingCode, Level>> = {
  ...Object.fromEntries(WARNING_CODES.map((code) => [code, "warning"])),
  // It is a warning only for a file that palm did not write to.
  unreadable: "error",
  "unset-variable": "info",
  held: "info",
};

export function finding(
  code: FindingCode,
  message: string,
  details: Omit<Problem, "code" | "level" | "message">,
): Problem {
  return { code, level: LEVELS[code] ?? "error", message, ...details };
}

export const updating = ({ source }: LockEntry): NextCommand => ({ run: "update", names: [source] });
