import { attempt, BOM, PalmError, withoutBom } from "@palm/core/internal";
import { editDocument, read } from "./index";
import { replaceSpan, type Span } from "./lines";
import { applyChange, planEdits } from "./plan";
import type { DocumentOptions, KeyPath, ParsedText } from "./types";
import { sameValue } from "./values";

// A spelling is stored in the lock, so it holds no comment, and nothing else of the user's.
const SPELLING = /^\s*(?:[&!][\w!-]+(?:\s+|$)){0,2}(?:~|null|Null|NULL)?$/;

/** How the null at a path is written: `null`, `~` or nothing, in YAML with the blanks after the colon. */
export function spellingOfNull(text: string, path: KeyPath, options: DocumentOptions): string {
  const span = read(text, options).spanAt?.(path);
  const written = span && withoutBom(text).slice(span.start, span.end);
  return written !== undefined && SPELLING.test(written) ? written : " null";
}

/** Turns the empty brackets at a path back into a null. Anything else there is left alone. */
export function restoreNull(
  text: string,
  { path, spelling }: { path: KeyPath; spelling: string },
  options: DocumentOptions,
): string {
  const before = read(text, options);
  const span = emptyBrackets(text, before, path);
  if (!span || !SPELLING.test(spelling)) return text;
  const edited = (text.startsWith(BOM) ? BOM : "") + replaceSpan(withoutBom(text), span, spelling);
  const change = planEdits(before, [{ op: "set", path, value: null }], options.file);
  const after = attempt(() => read(edited, options));
  return after instanceof PalmError || !sameValue(after.value, applyChange(before.value, change))
    ? text
    : edited;
}

/** Takes out a root that is only empty brackets, and leaves the comments and blanks around it. */
export function withoutEmptyRoot(text: string, options: DocumentOptions): string {
  const isEmpty = emptyBrackets(text, read(text, options), []) !== undefined;
  return isEmpty ? editDocument(text, [{ op: "remove", path: [] }], options) : text;
}

function emptyBrackets(text: string, parsed: ParsedText, path: KeyPath): Span | undefined {
  const span = parsed.spanAt?.(path);
  return span && /^\s*[[{]\s*[\]}]$/.test(withoutBom(text).slice(span.start, span.end)) ? span : undefined;
}
