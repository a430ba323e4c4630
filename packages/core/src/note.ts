import { groupBy } from "./collections";
import { type EntityKind, label } from "./entity";
import { type ErrorCode, FileError, type FilePosition, type PalmError } from "./errors";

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
  /** An entity has another name than in its source. */
  | "renamed"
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
  /** A higher layer has an entity of this name, or for a personal one the team has. */
  | "overridden"
  /** A baseline is new, or has changed in a way that no installed file shows. */
  | "baseline"
  /** What became of a patch. */
  | "patch"
  /** The MCP registry marks a server as deprecated or deleted. */
  | "deprecated"
  | "trusted"
  | "bridged"
  /** It calls or links to another entity, which is not installed. */
  | "needs"
  /** A file has a name that another system cannot hold. */
  | "not-portable"
  /** Git ignores a file that palm wrote. */
  | "git-ignored"
  | "hidden-unicode"
  | "block-size"
  | "loaded-twice"
  /** One instruction file makes a harness pass over another. */
  | "hidden-file"
  /** One file or folder serves several harnesses, so a switch reaches them all. */
  | "shared"
  /** A scan passed over a file. */
  | "unreadable"
  /** A link in a harness's folder leads nowhere. */
  | "dead-link"
  | "adopted"
  | "kept"
  /** Files go from an entity that stays. */
  | "pruned"
  | "backup"
  | "recovered"
  | "ref-saved"
  | "targets-detected"
  | "out-of-date";

/** A `warning` says that the author's or the user's intent is not met. Only a finding or a refusal can be an `error`. */
export type Level = "error" | "warning" | "info";

/** Something the user should know. palm loses nothing without one. A finding and a refusal are notes with other codes. */
export interface Note<Code extends string = NoteCode, Weight extends Level = "info" | "warning"> {
  code: Code;
  level: Weight;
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
  /** It was a warning, and `accept` in `palm.yaml` names it. */
  accepted?: boolean;
}

type Details = Omit<Note, "code" | "level" | "message">;

export function info(code: NoteCode, message: string, details: Details = {}): Note {
  return { code, level: "info", message, ...details };
}

export function warning(code: NoteCode, message: string, details: Details = {}): Note {
  return { code, level: "warning", message, ...details };
}

/** Marks a note that only lists its `fields`, and so can be told once for each. It stays out of JSON. */
export const LISTS_FIELDS = Symbol();

/** The keys that label an entity or pick its model. Any other key may be a limit or a part, so its loss is a warning. */
const COSMETIC_KEYS = new Set(
  [
    "name title displayName description argument-hint statusMessage nickname_candidates color icon emoji vibe",
    "author version license category tags keywords metadata examples",
    "model effort model_reasoning_effort temperature top_p",
  ].flatMap((keys) => keys.split(" ")),
);

/** A warning for the dropped keys that matter, and a cosmetic note for the others. */
export function droppedKeys(keys: readonly string[], details: Details = {}): Note[] {
  return [...groupBy(keys, (key) => (COSMETIC_KEYS.has(key) ? info : warning))].map(([note, fields]) => ({
    ...note("dropped-field", `Dropped: ${fields.join(", ")}.`, { ...details, fields }),
    [LISTS_FIELDS]: true,
  }));
}

/** At the level `info`, these codes tell how an entity was converted, and ask nothing of the user. */
const CONVERSION_CODES: readonly string[] = ["dropped-field", "repaired", "unsupported", "bridged"];

/** Whether a note is only for those who ask for detail. */
export function isMinor({ code, level, accepted }: Note<string, Level>): boolean {
  return level === "info" && (accepted === true || CONVERSION_CODES.includes(code));
}

/** Marks a note as a step to take in its target, and holds when that is needed. It stays out of JSON. */
export const STEP = Symbol();

export type StepNote = Note & { [STEP]: { kinds: readonly EntityKind[]; isOnce?: boolean } };

export function isStep(note: Note): note is StepNote {
  return STEP in note;
}

/** An error as a note, for when it refuses one entity and need not end the run. */
export function noteOf(error: PalmError): Note<ErrorCode, "error"> & Pick<PalmError, "next"> {
  const { code, message, hint, next } = error;
  const { path, line, word } = error instanceof FileError ? error.position : ({} as Partial<FilePosition>);
  const fields = word === undefined ? undefined : [word];
  return { code, level: "error", message, hint, next, path, line, fields };
}

export function notesAbout(entity: { kind: string; name: string }, notes: readonly Note[]): Note[] {
  return notes.map((note) => ({ ...note, entity: label(entity) }));
}
