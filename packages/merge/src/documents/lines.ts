import { lineEndOf } from "@palm/core/internal";

export interface Span {
  start: number;
  end: number;
}

/** The column that new one-line values try not to pass. */
export const WIDTH = 100;

export function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1;
}

/** Where the line that holds `offset` stops, before its line break. */
export function lineStop(text: string, offset: number): number {
  const at = text.indexOf("\n", offset);
  if (at === -1) return text.length;
  return at > offset && text[at - 1] === "\r" ? at - 1 : at;
}

export function columnAt(text: string, offset: number): number {
  return offset - lineStart(text, offset);
}

/** The blanks before `offset` if they are all that precedes it on its line. Cheap on a very long line. */
export function indentBefore(text: string, offset: number): string | undefined {
  let at = offset;
  while (text[at - 1] === " " || text[at - 1] === "\t") at--;
  return at === 0 || text[at - 1] === "\n" ? text.slice(at, offset) : undefined;
}

export function indentOfLine(text: string, offset: number): string {
  return matchAt(/[ \t]*/y, text, lineStart(text, offset));
}

/** What a sticky pattern matches at `offset`, or "". */
export function matchAt(pattern: RegExp, text: string, offset: number): string {
  pattern.lastIndex = offset;
  return pattern.exec(text)?.[0] ?? "";
}

export function replaceSpan(text: string, { start, end }: Span, replacement: string): string {
  return text.slice(0, start) + replacement + text.slice(end);
}

/** Replaces the root value, or with no `replacement` takes it out. `root` is undefined in a text that has none. */
export function replaceRoot(text: string, root: Span | undefined, replacement: string | undefined): string {
  const eol = lineEndOf(text);
  if (!root) {
    if (text === "") return `${replacement}${eol}`;
    return text.endsWith("\n") ? `${text}${replacement}${eol}` : `${text}${eol}${replacement}`;
  }
  if (replacement !== undefined) return replaceSpan(text, root, replacement);
  const [before, after] = [text.slice(0, root.start), text.slice(root.end)];
  if (after === "") return before.replace(/\r?\n$/, "");
  return before + (columnAt(text, root.start) === 0 ? after.replace(/^\r?\n/, "") : after);
}
