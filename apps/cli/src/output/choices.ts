import { oneLine, printable, truncate } from "@palm/core/internal";
import { wrap } from "./terminal";

/** One row of a picker. */
export interface PickerRow {
  value: string;
  label: string;
  remark?: string;
}

/** What a picker shows just now. */
export interface PickerView {
  title: string;
  search: string;
  shown: readonly PickerRow[];
  total: number;
  focus: number;
  ticked: readonly string[];
  error?: string;
}

/** The title, the search, the focused row's description in full, the last line, and one for the terminal's focus. */
const FRAME_LINES = 6;

/** The choices that have every word of a search, and first those that have them in their names. */
export function matching(choices: readonly PickerRow[], search: string): PickerRow[] {
  const words = search.toLowerCase().split(/\s+/);
  const hasAll = (text: string): boolean => words.every((word) => text.toLowerCase().includes(word));
  const found = choices.filter(({ value, label, remark = "" }) => hasAll(`${value} ${label} ${remark}`));
  return [...found.filter(({ label }) => hasAll(label)), ...found.filter(({ label }) => !hasAll(label))];
}

/** A picker's lines, which fill a window and never pass its edges. Only the rows in view are worked on. */
export function pickerLines(
  view: PickerView,
  { columns, rows }: { columns: number; rows: number },
): string[] {
  const { title, search, shown, total, focus, ticked, error } = view;
  const height = Math.max(1, rows - FRAME_LINES);
  const first = Math.max(0, Math.min(focus - Math.floor(height / 2), shown.length - height));
  const inView = shown.slice(first, first + height);
  const width = Math.min(Math.max(0, ...inView.map(({ label }) => label.length)), Math.floor(columns / 2));
  const plain = (text = ""): string => printable(oneLine(text));
  const lines = inView.map(({ value, label, remark }, index) => {
    const marks = `${first + index === focus ? ">" : "│"} ${ticked.includes(value) ? "◼" : "◻"}`;
    return `${marks} ${plain(label).padEnd(width)}  ${plain(remark)}`.trimEnd();
  });
  const focused = plain(shown[focus]?.remark);
  const isCut = (lines[focus - first]?.length ?? 0) >= columns;
  const [start = "", ...more] = wrap(focused, columns - 3).split("\n");
  const rest = isCut ? [start, more.join(" ")].filter(Boolean) : [];
  const count = `${ticked.length} ticked, ${shown.length} of ${total} shown.`;
  return [
    `◆ ${plain(title)}`,
    `│ Search: ${plain(search)}`,
    ...(lines.length > 0 ? lines : ["│ Nothing matches."]),
    ...rest.map((text) => `│ ${text}`),
    `└ ${count} ${error ?? "Tab ticks, Enter goes on, Esc leaves."}`,
  ].map((line) => truncate(line, columns - 1));
}
