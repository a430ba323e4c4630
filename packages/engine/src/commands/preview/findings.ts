import {
  baseOf,
  droppedKeys,
  type Entity,
  groupBy,
  LISTS_FIELDS,
  lineAt,
  mainFileOf,
  type Note,
  type NoteCode,
  noteOf,
  offsetsOf,
  type PalmError,
  sortBy,
  unique,
} from "@palm/core/internal";
import { findSecrets } from "@palm/guard/internal";
import { isConfig } from "@palm/targets";
import { adviceFor, type NoteOrigin, RESOLVE_FIX } from "./fixes";

/** Something in a source that its author should know about. */
export interface PreviewFinding extends Required<Pick<Note, "message" | "path" | "line" | "fix">> {
  /**
   * `loss`: a target gets less, or more, than the source says. `rejected`: a harness, or palm, would not take the
   * source as it is written. `unresolved`: a text, command or script names something that cannot be found or installed.
   */
  type: "loss" | "rejected" | "unresolved";
  /** For an `unresolved` one that `check` would report after an install: its code there. */
  code?: "dead-name" | "dead-link" | "unexpanded-variable";
  /** `info` when the entity means the same without it, or it may be an example, so that it fails nothing. Otherwise absent. */
  level?: "info";
  /** The harness lacks the means, and palm knows no change to the source that would help. Otherwise absent. */
  harnessLimit?: true;
  /** As `kind:name`. Absent when it is about a file, and no one entity in it. */
  entity?: string;
  /** The targets that it is about. Empty when it is about all. */
  targets: string[];
}

const TYPES: Partial<Record<NoteCode, PreviewFinding["type"]>> = {
  "dropped-field": "loss",
  "skipped-target": "loss",
  widened: "loss",
  activation: "loss",
  unsupported: "loss",
  "block-size": "loss",
  repaired: "rejected",
  "hidden-unicode": "rejected",
  "not-portable": "rejected",
  unresolved: "unresolved",
};

/** The type of finding that a note gives. One that an author can do nothing about, such as a step in a harness, has none. */
export function findingTypeOf({ code, level, fields, fix }: Note): PreviewFinding["type"] | undefined {
  return level === "warning" || fields || fix ? TYPES[code] : undefined;
}

/** The text of a file in the source. */
export type TextOf = (path: string) => string;

/** One finding for each of the keys that a note is about. */
export function findingsOf(note: Note, conversion: NoteOrigin, textOf: TextOf): PreviewFinding[] {
  const { entity } = conversion;
  const type = findingTypeOf(note);
  if (!type) return [];
  const path = note.path ?? mainFileOf(entity);
  const text = textOf(path);
  const start = "transport" in entity ? Math.max(0, offsetOf(text, entity.name, 0)) : 0;
  const fields = note.fields ?? [];
  const lineOf = (keys: readonly string[]): number => {
    const offset = keys.map((key) => offsetOf(text, key, start)).find((at) => at !== -1);
    return offset === undefined ? (note.line ?? lineAt(text, start)) : lineAt(text, offset);
  };
  const base = {
    type,
    ...(note.level === "info" && { level: note.level }),
    entity: note.entity,
    targets: note.target ? [note.target] : [],
    path,
    ...adviceFor(note, conversion),
  };
  return LISTS_FIELDS in note
    ? fields.flatMap((key) =>
        droppedKeys([key]).map(({ message }) => ({ ...base, message, line: lineOf([key]) })),
      )
    : [{ ...base, message: note.message, line: lineOf(fields) }];
}

/** For something that cannot be installed at all. */
export function refusalOf(
  error: PalmError,
  subject: { entity?: string; path: string },
  textOf: TextOf,
): PreviewFinding {
  const { path = subject.path, line, fields: [word] = [] } = noteOf(error);
  const text = textOf(path);
  const [secret] = error.code === "E_SECRET" ? findSecrets(text) : [];
  const isScript = error.code === "E_NOT_FOUND" && word !== undefined;
  return {
    type: isScript ? "unresolved" : "rejected",
    entity: subject.entity,
    targets: [],
    message: error.message,
    path,
    line: line ?? secret?.line ?? lineAt(text, offsetOfWhole(text, word ?? "")),
    fix: isScript ? RESOLVE_FIX : "Mend it in the source. Until then palm refuses to install it.",
  };
}

/** The offset of a path, or else of its last part, where that does not merely begin a longer one. Failing that, 0. */
function offsetOfWhole(text: string, path: string): number {
  const wholeOffsets = (word: string): number[] =>
    offsetsOf(text, word).filter((at) => !/^[\w.-][\w./-]/.test(text.slice(at + word.length - 1)));
  return [path, baseOf(path)].filter(Boolean).flatMap(wholeOffsets)[0] ?? 0;
}

/** Where a word first stands as a key of JSON, YAML or TOML; failing that, anywhere. */
function offsetOf(text: string, dotted: string, from: number): number {
  const word =
    /^\w+(\.[\w*-]+)+$/.test(dotted) && !text.includes(dotted) ? (dotted.split(".").at(-1) ?? "") : dotted;
  const asKey = [`"${word}":`, `"${word}" :`, `\n${word}:`, ` ${word}:`, `\n${word} =`, `.${word}]`, word];
  const spelling = asKey.find((spelt) => text.includes(spelt, from));
  return spelling === undefined ? -1 : text.indexOf(spelling, from) + Number(spelling.startsWith("\n"));
}

/** What several targets have in common is one finding. */
export function mergeFindings(findings: readonly PreviewFinding[]): PreviewFinding[] {
  const groups = groupBy(findings, ({ entity, path, line, message, fix }) =>
    [entity, path, line, message, fix].join("\n"),
  );
  const all = [...groups.values()].map((same) => ({
    ...same[0],
    targets: unique(same.flatMap(({ targets }) => targets)),
  }));
  return sortBy(all, ({ path, line }) => `${path}\n${String(line).padStart(9)}`);
}

/** What is wrong with a source for every harness, though an install mends it. */
export function flawsIn(entity: Entity, textOf: TextOf): PreviewFinding[] {
  if (!isConfig(entity)) return [];
  const { path } = entity;
  // Several servers share a file, so a secret is reported for the file.
  return findSecrets(textOf(path)).map(({ line }) => ({
    type: "rejected",
    targets: [],
    path,
    line,
    message: "The file holds a secret, which palm replaces with a reference.",
    fix: "Revoke the secret, and write ${NAME} in its place.",
  }));
}
