import { BOM, lineEndOf } from "@palm/core/internal";

/** Lines that palm keeps between two comments, in a file of patterns that is otherwise the user's. */
export interface LineBlock {
  /** Follows `# palm:begin`. Its first word tells the block from another in the file. */
  title: string;
  /** Where a new block goes. A later line wins over an earlier one. */
  place: "first" | "last";
}

const END = "# palm:end";
/** What the end of a block records of the file, so that taking the block out gives back its bytes. */
const WAS_EMPTY = " (the file was empty)";
const WAS_UNENDED = " (the file had no last line end)";
const MARKER_OR_BLANK = /^(# palm:(begin|end)\b|([<=>|])\3{6}( |$)|$)/;

export function hasBlock(text = ""): boolean {
  return text.includes(END);
}

/**
 * The file's text with a block of these lines, and for none without one. Undefined stands for no file. `earlier` are
 * the lines that palm may have written before. Any other line in the block is the user's, and stays.
 */
export function withBlock(
  text: string | undefined,
  { title, place }: LineBlock,
  lines: readonly string[],
  earlier: readonly string[] = [],
): string | undefined {
  const known = new Set([...lines, ...earlier]);
  const mark = text?.startsWith(BOM) ? BOM : "";
  const body = text?.slice(mark.length) ?? "";
  const lineEnd = lineEndOf(body);
  const asText = (all: readonly string[]): string => all.map((line) => line + lineEnd).join("");
  // A merge can leave several blocks, or several ends to one.
  const block = new RegExp(
    String.raw`^# palm:begin ${title.split(" ", 1)[0]?.replace(/\W/g, "\\$&")} .*\r?\n(?:(?!# palm:begin).*\r?\n)*${END}.*(?:\r?\n|$)`,
    "gm",
  );
  const usersLines = (found: string): string =>
    asText(found.split(/\r?\n/).filter((line) => !MARKER_OR_BLANK.test(line) && !known.has(line)));
  const rest = body.replace(block, usersLines);
  const own = body.match(block)?.join("") ?? "";
  const wasEmpty = text === "" || body.includes(END + WAS_EMPTY);
  if (lines.length === 0) {
    const restored = own.includes(WAS_UNENDED) && body.endsWith(own) ? rest.replace(/\r?\n$/, "") : rest;
    return mark + restored || (wasEmpty ? "" : undefined);
  }
  const at = own ? body.search(block) : place === "first" ? 0 : rest.length;
  const isUnended = at > 0 && rest[at - 1] !== "\n";
  const remark = wasEmpty ? WAS_EMPTY : isUnended || own.includes(WAS_UNENDED) ? WAS_UNENDED : "";
  const written = asText([...(isUnended ? [""] : []), `# palm:begin ${title}`, ...lines, END + remark]);
  return mark + rest.slice(0, at) + written + rest.slice(at);
}

/** A path as a line of an ignore file. */
export function forIgnore(path: string): string {
  return path.replace(/[\\*?[]/g, "\\$&").replace(/[\r\n]| $/g, "?");
}
