import { BOM, lineAt, lineEndOf, PalmError, toLf } from "@palm/core/internal";

/** A run of Markdown between two marker lines. The offsets include the markers. */
export interface Block {
  id: string;
  text: string;
  start: number;
  end: number;
}

const MARKER = /(?<=^|^\uFEFF)<!-- palm:(begin|end) (\S+) -->(?=[ \t]*\r?$)/gm;

export function parseBlocks(text: string, file: string): Block[] {
  const blocks: Block[] = [];
  let open: RegExpExecArray | undefined;
  const fail = (marker: RegExpExecArray): never => {
    const where = `${file}:${lineAt(text, marker.index)}`;
    throw new PalmError(
      "E_PARSE",
      `${where}: the marker ${marker[0]} has lost its partner. Restore or delete it.`,
    );
  };
  for (const marker of text.matchAll(MARKER)) {
    const [line, edge, id = ""] = marker;
    if (edge === "begin") open = open ? fail(open) : marker;
    else if (!open || open[2] !== id) fail(open ?? marker);
    else {
      // Blank lines beside a marker are no edit: Markdown formatters add them.
      const inner = toLf(text.slice(open.index + open[0].length, marker.index));
      blocks.push({ id, text: blockValue(inner), start: open.index, end: marker.index + line.length });
      open = undefined;
    }
  }
  return open ? fail(open) : blocks;
}

/** A block's text in the form that is compared and hashed. */
export function blockValue(text: string): string {
  return text.trim();
}

/** Replaces, removes (for undefined) or appends the named blocks. Removing undoes appending, byte for byte. */
export function editBlocks(
  source: string,
  changes: ReadonlyMap<string, string | undefined>,
  file: string,
): string {
  const bom = source.startsWith(BOM) ? BOM : "";
  let text = source.slice(bom.length);
  const eol = lineEndOf(text);
  const wrap = (id: string, inner: string): string =>
    `<!-- palm:begin ${id} -->\n${inner}\n<!-- palm:end ${id} -->`.replaceAll("\n", eol);

  const present = parseBlocks(text, file);
  for (const { id, start, end } of present.toReversed().filter((block) => changes.has(block.id))) {
    const inner = changes.get(id);
    const [before, after] = [text.slice(0, start), text.slice(end)];
    text = inner === undefined ? closeGap(before, after, eol) : before + wrap(id, inner) + after;
  }
  for (const [id, inner] of changes) {
    if (inner === undefined || present.some((block) => block.id === id)) continue;
    // The block goes before the final line end, so that a file without one gets none.
    const ending = text === "" || text.endsWith(eol) ? eol : "";
    const head = text === "" ? "" : text.slice(0, text.length - ending.length) + eol + eol;
    text = head + wrap(id, inner) + ending;
  }
  return bom + text;
}

function closeGap(before: string, after: string, eol: string): string {
  if (before.endsWith(eol + eol)) return before.slice(0, -2 * eol.length) + after;
  return before + after.replace(before === "" ? /^(\r?\n){1,2}/ : /^\r?\n/, "");
}
