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
    const message = `${where}: the marker ${marker[0]} has lost its partner. Restore or delete it.`;
    throw new PalmError("E_PARSE", message);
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
  const text = source.slice(bom.length);
  // A last CR would pair with the first LF that is added, and so change the line ending that a removal finds.
  const eol = lineEndOf(`${text}\n`);
  const wrap = (id: string, inner: string): string =>
    `<!-- palm:begin ${id} -->\n${inner}\n<!-- palm:end ${id} -->`.replaceAll("\n", eol);

  // From the end, so that `head` is always a start of the text and the offsets hold.
  const present = parseBlocks(text, file);
  let [head, tail] = [text, ""];
  for (const { id, start, end } of present.toReversed().filter((block) => changes.has(block.id))) {
    const inner = changes.get(id);
    const [before, after] = [head.slice(0, start), head.slice(end) + tail];
    [head, tail] = inner === undefined ? closeGap(before, after, eol) : [before, wrap(id, inner) + after];
  }
  const ids = new Set(present.map(({ id }) => id));
  const added = [...changes].flatMap(([id, inner]) =>
    inner === undefined || ids.has(id) ? [] : wrap(id, inner),
  );
  return bom + withAppended(head + tail, added, eol);
}

function withAppended(text: string, blocks: readonly string[], eol: string): string {
  if (blocks.length === 0) return text;
  // The blocks go before the final line end, so that a file without one gets none.
  const ending = text === "" || text.endsWith(eol) ? eol : "";
  const head = text === "" ? [] : [text.slice(0, text.length - ending.length)];
  return [...head, ...blocks].join(eol + eol) + ending;
}

function closeGap(before: string, after: string, eol: string): [before: string, after: string] {
  if (before.endsWith(eol + eol)) return [before.slice(0, -2 * eol.length), after];
  return [before, after.replace(before === "" ? /^(\r?\n){1,2}/ : /^\r?\n/, "")];
}
