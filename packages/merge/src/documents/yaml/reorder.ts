import { BOM, lineEndOf, parseYaml, withoutBom } from "@palm/core/internal";
import { indentBefore, lineStart, replaceSpan } from "../lines";
import type { KeyPath } from "../types";
import { isBlock, locateBlock } from "./locate";

/**
 * Sorts the entries of the block map or list at a path by the rank of their key or position. Each takes the comments
 * above it along. A collection in brackets stays as it is.
 * @beta
 */
export function reorderYaml(
  source: string,
  path: KeyPath,
  { file, rank }: { file: string; rank(key: string | number): number },
): string {
  const text = withoutBom(source);
  const node: unknown = parseYaml(text, file, "failsafe").getIn(path, true);
  if (!isBlock(node)) return source;
  const { entries, stop, start: first } = locateBlock(text, node);
  if (indentBefore(text, first) === undefined) return source;
  // The comments at the top of a file are about the file.
  const start = path.length === 0 ? lineStart(text, first) : aboveComments(text, lineStart(text, first));
  const eol = lineEndOf(text);
  const pieces = entries.map(({ key, stop: end }, index) => {
    const previous = entries[index - 1];
    return { key, text: previous ? text.slice(previous.stop, end) : eol + text.slice(start, end) };
  });
  const sorted = pieces.toSorted((a, b) => rank(a.key) - rank(b.key)).map((piece) => piece.text);
  const reordered = replaceSpan(text, { start, end: stop }, sorted.join("").replace(/^\r?\n/, ""));
  return (source.startsWith(BOM) ? BOM : "") + reordered;
}

function aboveComments(text: string, offset: number): number {
  const above = lineStart(text, Math.max(0, offset - 1));
  return above < offset && text.slice(above, offset).trimStart().startsWith("#")
    ? aboveComments(text, above)
    : offset;
}
