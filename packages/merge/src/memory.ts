import {
  BOM,
  type Container,
  filled,
  fromPointer,
  type Json,
  omit,
  quietly,
  toPointer,
  unique,
  uniqueBy,
  withoutBom,
} from "@palm/core/internal";
import { editDocument, read } from "./documents";
import { replaceSpan, type Span } from "./documents/lines";
import { applyChange, planEdits } from "./documents/plan";
import type { DocumentFormat, DocumentOptions, KeyPath, ParsedText } from "./documents/types";
import { sameValue, sizeOf, valueAt } from "./documents/values";

/** What a removal must know to give back the bytes that were there before. @beta */
export interface EditMemory {
  /** JSON Pointers to containers that the user had, empty or null. */
  keep?: string[];
  /** For those that were null, how that was written: `null`, `~` or nothing. */
  nulls?: Record<string, string>;
  /** Top-level keys that were added for the harness's sake, and JSON Pointers to shorthands that were written out. */
  added?: string[];
  /** The file was there, with no value in it. */
  blank?: boolean;
}

export interface DataFile {
  text: string;
  root: Json | undefined;
  options: DocumentOptions;
}

/** In the other formats a root goes with its last member, and leaves no brackets. */
const BRACKETED: readonly DocumentFormat[] = ["json", "jsonc", "json5", "yaml"];

/** The memory after `containers` are filled and the keys in `added` are added. */
export function updateMemory(
  memory: EditMemory,
  { text, root, options }: DataFile,
  { containers, added }: { containers: readonly Container[]; added: readonly string[] },
): EditMemory {
  const paths = pathsTo(containers);
  const empty = paths.filter((path) => path.length > 0 && sizeOf(valueAt(root, path)) === 0).map(toPointer);
  const nulls = Object.fromEntries(
    paths
      .filter((path) => valueAt(root, path) === null)
      .map((path) => [toPointer(path), spellingOfNull(text, path, options)]),
  );
  return {
    blank: memory.blank || text === "" || (root === undefined && BRACKETED.includes(options.format)),
    keep: unique([...(memory.keep ?? []), ...empty, ...Object.keys(nulls)]),
    nulls: filled({ ...omit(memory.nulls ?? {}, empty), ...nulls }),
    added: unique([...(memory.added ?? []), ...added]),
  };
}

/** Where taking from `containers` left empty brackets that the user never wrote, puts back what was there. */
export function restoreEmpties(
  text: string,
  { blank, nulls = {} }: EditMemory,
  { containers, options }: { containers: readonly Container[]; options: DocumentOptions },
): string {
  // A harness whose YAML file is a list cannot load one without a list.
  const needsRoot =
    options.format === "yaml" && containers.some(({ at, holds }) => at.length === 0 && holds !== "keys");
  if (needsRoot || containers.length === 0) return text;
  const touched = new Set(pathsTo(containers).map(toPointer));
  const restored = Object.entries(nulls)
    .filter(([pointer]) => touched.has(pointer))
    .reduce((rest, [pointer, spelling]) => restoreNull(rest, fromPointer(pointer), spelling, options), text);
  return blank ? withoutEmptyRoot(restored, options) : restored;
}

/** The containers, and every map on the way to them from the root. */
export function pathsTo(containers: readonly Container[]): KeyPath[] {
  const paths = containers.flatMap(({ at }) => [[], ...at.map((_, index) => at.slice(0, index + 1))]);
  return uniqueBy(paths, toPointer);
}

// A spelling is stored in the lock, so it holds no comment, and nothing else of the user's.
const SPELLING = /^\s*(?:[&!][\w!-]+(?:\s+|$)){0,2}(?:~|null|Null|NULL)?$/;

/** How the null at a path is written: `null`, `~` or nothing, in YAML with the blanks after the colon. */
function spellingOfNull(text: string, path: KeyPath, options: DocumentOptions): string {
  const span = read(text, options).spanAt?.(path);
  const written = span && withoutBom(text).slice(span.start, span.end);
  return written !== undefined && SPELLING.test(written) ? written : " null";
}

/** Turns the empty brackets at a path back into a null. Anything else there is left alone. */
function restoreNull(text: string, path: KeyPath, spelling: string, options: DocumentOptions): string {
  const before = read(text, options);
  const span = emptyBrackets(text, before, path);
  if (!span || !SPELLING.test(spelling)) return text;
  const edited = (text.startsWith(BOM) ? BOM : "") + replaceSpan(withoutBom(text), span, spelling);
  const change = planEdits(before, [{ op: "set", path, value: null }], options.file);
  const after = quietly(() => read(edited, options));
  return after && sameValue(after.value, applyChange(before.value, change)) ? edited : text;
}

/** Takes out a root that is only empty brackets, and leaves the comments and blanks around it. */
function withoutEmptyRoot(text: string, options: DocumentOptions): string {
  const isEmpty = emptyBrackets(text, read(text, options), []) !== undefined;
  return isEmpty ? editDocument(text, [{ op: "remove", path: [] }], options) : text;
}

function emptyBrackets(text: string, parsed: ParsedText, path: KeyPath): Span | undefined {
  const span = parsed.spanAt?.(path);
  return span && /^\s*[[{]\s*[\]}]$/.test(withoutBom(text).slice(span.start, span.end)) ? span : undefined;
}
