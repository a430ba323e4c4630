/** What a note is about. Later versions may add codes. */
export type NoteCode =
  /** A field has no place in a target's format. */
  | "dropped-field"
  /** A target gets nothing for this entity. */
  | "skipped-target"
  /** A target allows more than the source did. */
  | "widened"
  /** A target loads a rule at other times than the source declared. */
  | "activation"
  /** palm changed a file that a target would have dropped or misread. */
  | "repaired"
  /** A target treats the text differently, as with `$ARGUMENTS`. */
  | "unsupported"
  /** The user must do something in the harness. */
  | "manual-step"
  /** Files or entities that were not installed. */
  | "left-out"
  /** A secret or a placeholder became a reference. */
  | "secret"
  /** Variables that must be set where the harness runs. */
  | "export"
  /** A script reads a file that palm could not find. */
  | "unresolved"
  /** A skill lost the tools that it let the model use without asking. */
  | "pre-approved"
  | "trusted"
  | "bridged"
  /** It calls or links to another entity, which is not installed. */
  | "needs"
  /** A file has a name that another system cannot hold. */
  | "not-portable"
  | "hidden-unicode"
  | "block-size"
  | "loaded-twice"
  /** One instruction file makes a harness pass over another. */
  | "hidden-file"
  /** One file or folder serves several harnesses, so a switch reaches them all. */
  | "shared"
  /** A scan passed over a file. */
  | "unreadable"
  | "adopted"
  | "kept"
  /** Files go from an entity that stays. */
  | "pruned"
  | "backup"
  | "recovered"
  | "ref-saved"
  | "targets-detected"
  | "out-of-date";

/** Something the user should know about a run. palm loses nothing without one. */
export interface Note {
  code: NoteCode;
  level: "info" | "warning";
  message: string;
  /** The entity it is about, as `kind:name`. */
  entity?: string;
  target?: string;
  /** The file it is about, in the source or in the scope. */
  path?: string;
  /** In that file, where palm knows it. */
  line?: number;
  /** The keys or words in the source's file that it is about. */
  fields?: string[];
  /** What the source's author can do about it, where the code alone does not tell. */
  fix?: string;
  /** For a program that was left out: what `--allow-exec` would take for it. */
  pin?: string;
  /** A command that deals with it. */
  hint?: string;
}

type Details = Omit<Note, "code" | "level" | "message">;

export function info(code: NoteCode, message: string, details: Details = {}): Note {
  return { code, level: "info", message, ...details };
}

export function warning(code: NoteCode, message: string, details: Details = {}): Note {
  return { code, level: "warning", message, ...details };
}

/** The message of a note that only lists the keys that were dropped. */
export function sayDropped(keys: readonly string[]): string {
  return `Dropped: ${keys.join(", ")}.`;
}
