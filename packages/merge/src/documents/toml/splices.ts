import { lineStart, lineStop, matchAt, type Span } from "../lines";
import { endOf } from "./locate";
import type { Statement } from "./parse";

/**
 * Each line owns the break before it, which keeps a missing final newline missing.
 * The first line is given an imagined break, at this offset.
 */
export const TOP = -1;

export interface TomlSplice extends Span {
  text: string;
}

/** Splices at the same offset keep their order. */
export function applySplices(text: string, splices: readonly TomlSplice[], eol: string): string {
  const slice = (start: number, end: number) => {
    return (start === TOP && end > TOP ? eol : "") + text.slice(Math.max(start, 0), Math.max(end, 0));
  };
  let at = TOP;
  let result = "";
  for (const splice of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    result += slice(at, splice.start) + splice.text;
    at = splice.end;
  }
  return (result + slice(at, text.length)).replace(/^\r?\n/, "");
}

export function insertion(at: number, text: string): TomlSplice {
  return { start: at, end: at, text };
}

/** The offset of the line break before the line that holds `offset`. */
function breakBefore(text: string, offset: number): number {
  const start = lineStart(text, offset);
  return start - (text[start - 2] === "\r" ? 2 : 1);
}

/** The comment that ends a line or a header, with the blanks before it. */
export function commentOf(text: string, statement: Statement): string {
  const isPair = statement.type === "TOMLKeyValue";
  const keyEnd = statement.key.range[1];
  const end = isPair ? statement.range[1] : keyEnd + matchAt(/[ \t]*\]+/y, text, keyEnd).length;
  return matchAt(/[ \t]*#[^\r\n]*/y, text, end);
}

/** Takes out a statement's lines but not its comment. A section takes the empty line above it along. */
export function removal(text: string, statement: Statement): TomlSplice {
  const [start] = statement.range;
  const end = lineStop(text, endOf(statement));
  const comment = commentOf(text, statement).trimStart();
  if (comment) return { start, end, text: comment };
  const lead = breakBefore(text, start);
  const isSpaced = statement.type === "TOMLTable" && lead !== TOP && lineStart(text, lead) === lead;
  return { start: isSpaced ? breakBefore(text, lead) : lead, end, text: "" };
}

/** The end of the last line before `offset` that is not blank. */
export function lastLineBefore(text: string, offset: number): number {
  const { length } = text.slice(0, offset).trimEnd();
  return length === 0 ? TOP : lineStop(text, length);
}

/** The place for a first top-level key: above the first header and the comments that belong to it. */
export function aboveHeader(text: string, header: number): number {
  let start = lineStart(text, header);
  // A directive such as `#:schema` has to stay above every key.
  while (start > 0 && matchAt(/[ \t]*#(?!:)/y, text, lineStart(text, start - 1)))
    start = lineStart(text, start - 1);
  return lastLineBefore(text, start);
}
