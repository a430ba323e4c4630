import { groupBy, label } from "@palm/core/internal";
import type { Outcome, Preview, Previewed } from "@palm/engine";
import { align, printLine, printTable, screenWidth, widthOf } from "../terminal";

const CELLS: Record<Outcome, readonly [sign: string, words: string]> = {
  unchanged: ["=", "unchanged"],
  converted: ["~", "converted"],
  lossy: ["!", "loses something"],
  skipped: ["-", "skipped"],
};

const LEGEND = Object.values(CELLS)
  .map((cell) => cell.join(" "))
  .join("   ");

/** With more entities than this, the short table joins rows. */
const MAX_ROWS = 10;
/** The first column of a table in signs keeps at least this width. */
const MIN_LABEL = 20;

/** A row or a column, which may stand for several entities or targets. */
interface Band<T> {
  title: string;
  members: readonly T[];
}

/** Prints entities by targets, and gives the number of lines. With `shown`, it joins rows, and the other targets share a column. */
export function printOutcomes({ items, targets }: Preview, shown?: readonly string[]): number {
  const rows = shown ? joinedRows(items, shown) : items.map(rowOf);
  const others = targets.filter((id) => shown && !shown.includes(id));
  const words = others.length === 0 && rows.length === items.length && inWords(rows, targets);
  if (words && align(words).every(({ length }) => length <= widthOf(process.stdout))) {
    printTable(words);
    return words.length;
  }
  const rest = others.length > 0 ? [{ title: `${others.length} more`, members: others }] : [];
  const lines = inSigns(rows, [...(shown ?? targets).map(columnOf), ...rest]);
  printLine(lines.join("\n"));
  return lines.length;
}

const rowOf = (item: Previewed): Band<Previewed> => ({ title: label(item), members: [item] });
const columnOf = (id: string): Band<string> => ({ title: id, members: [id] });

/** One row for each entity; or for those of a kind that fare alike; or for each kind. */
function joinedRows(items: readonly Previewed[], targets: readonly string[]): Band<Previewed>[] {
  if (items.length <= MAX_ROWS) return items.map(rowOf);
  const alike = groupBy(items, (item) => [item.kind, ...targets.map((id) => item.targets[id])].join());
  const groups = alike.size <= MAX_ROWS ? alike : groupBy(items, ({ kind }) => kind);
  return [...groups.values()].map((members) =>
    members.length === 1 ? rowOf(members[0]) : { title: `${members[0].kind} (${members.length})`, members },
  );
}

function cellOf(row: Band<Previewed>, column: Band<string>): (typeof CELLS)[Outcome][] {
  const outcomes = new Set<string | undefined>(
    row.members.flatMap((item) => column.members.map((id) => item.targets[id])),
  );
  return Object.entries(CELLS).flatMap(([outcome, cell]) => (outcomes.has(outcome) ? [cell] : []));
}

function inWords(rows: readonly Band<Previewed>[], targets: readonly string[]): string[][] {
  const wordsOf = (row: Band<Previewed>): string[] =>
    targets.flatMap((id) => cellOf(row, columnOf(id)).map(([, words]) => words));
  return [["entity", ...targets], ...rows.map((row) => [row.title, ...wordsOf(row)])];
}

/** As many tables, one below the other, as the columns need. */
function inSigns(rows: readonly Band<Previewed>[], columns: readonly Band<string>[]): string[] {
  const longest = Math.max("entity".length, ...rows.map(({ title }) => title.length));
  const widthOfAll = (some: readonly Band<string>[]): number =>
    some.reduce((sum, { title }) => sum + 2 + Math.max(title.length, Object.keys(CELLS).length), 0);
  const labelWidth = Math.min(longest, Math.max(MIN_LABEL, screenWidth() - widthOfAll(columns)));
  const tables: Band<string>[][] = [];
  for (const column of columns) {
    const last = tables.at(-1);
    if (last && labelWidth + widthOfAll([...last, column]) <= screenWidth()) last.push(column);
    else tables.push([column]);
  }
  const signsOf = (row: Band<Previewed>, column: Band<string>): string =>
    cellOf(row, column)
      .map(([sign]) => sign)
      .join("");
  const linesOf = (table: readonly Band<string>[]): string[] => {
    const [head = "", ...body] = align([
      table.map(({ title }) => title),
      ...rows.map((row) => table.map((column) => signsOf(row, column))),
    ]);
    // A long name gets a line of its own, so that none is cut.
    const labelled = (title: string, cells = ""): string[] =>
      title.length > labelWidth ? [title, ...labelled("", cells)] : [`${title.padEnd(labelWidth)}  ${cells}`];
    return [...labelled("entity", head), ...rows.flatMap(({ title }, index) => labelled(title, body[index]))];
  };
  return [...tables.flatMap((table) => [...linesOf(table), ""]), LEGEND];
}
