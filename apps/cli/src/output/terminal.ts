import { styleText } from "node:util";
import { printable, truncate, unicodeEscape } from "@palm/core/internal";

type Stream = NodeJS.WriteStream;

const MARK_COLOURS = { "+": "green", "-": "red", "~": "cyan", "!": "yellow", x: "red", i: "blue" } as const;
export type Mark = keyof typeof MARK_COLOURS;

/** Every line passes through here, so nothing from a source can send the terminal a control character. */
export function printLine(text: string, mark?: Mark): void {
  const stream = streamFor(mark);
  const lead = mark === undefined ? "" : `${paint(stream, mark)} `;
  stream.write(`${lead}${printable(mark ? text.replaceAll("\n", "\n  ") : text)}\n`);
}

/** Prints sentences, broken between words to fit a terminal. A `command` below them stays whole, to be pasted. */
export function printMessage(message: string, mark: Mark, command?: string): void {
  const text = wrap(message, widthOf(streamFor(mark)) - `${mark} `.length);
  printLine(command ? `${text}\n${command}` : text, mark);
}

const streamFor = (mark: Mark | undefined): Stream =>
  mark === "!" || mark === "x" ? process.stderr : process.stdout;

/** A pipe has no edge, so its lines stay whole for `grep`. */
export function widthOf({ isTTY, columns }: Stream): number {
  return isTTY ? columns || 80 : Number.POSITIVE_INFINITY;
}

/** The width at which output is read. That of a pipe is taken to be 80. */
export function screenWidth(): number {
  return (process.stdout.isTTY && process.stdout.columns) || 80;
}

/** The lines that a text takes on the screen. */
export function heightOf(text: string): number {
  const width = screenWidth();
  const lines = wrap(text, width).split("\n");
  return lines.reduce((sum, { length }) => sum + Math.max(1, Math.ceil(length / width)), 0);
}

/** Breaks long lines at spaces. What follows a break keeps the line's indent, and gets `hang` more. */
export function wrap(text: string, width: number, hang = 0): string {
  const wrapLine = (line: string): string[] => {
    if (line.length <= width) return [line];
    const indent = line.length - line.trimStart().length;
    const [first = "", ...words] = line.slice(indent).split(" ");
    const lines = [line.slice(0, indent) + first];
    for (const word of words) {
      const longer = `${lines.at(-1)} ${word}`;
      if (longer.length <= width) lines[lines.length - 1] = longer;
      else if (word) lines.push(" ".repeat(indent + hang) + word);
    }
    return lines;
  };
  return text.split("\n").flatMap(wrapLine).join("\n");
}

/** Sentences, broken between words where they would pass the edge of a terminal. */
export function fit(text: string, stream: Stream = process.stdout, hang = 0): string {
  return wrap(text, widthOf(stream), hang);
}

/** `fit`, which also breaks a word that is wider than the terminal, so that nothing passes its edge or is cut off. */
export function fold(text: string, hang: number): string {
  const width = widthOf(process.stdout);
  const breakLine = (line: string): string[] => {
    const indent = " ".repeat(Math.min(line.length - line.trimStart().length, width - 1));
    return line.length <= width
      ? [line]
      : [line.slice(0, width), ...breakLine(indent + line.slice(width).trimStart())];
  };
  return wrap(text, width, hang).split("\n").flatMap(breakLine).join("\n");
}

/** For text that is not the command's data. */
export function printAside(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

export function printJson(document: object): void {
  // JSON escapes only the first 32 control characters by itself.
  const json = JSON.stringify(document, undefined, 2).replace(
    /[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g,
    unicodeEscape,
  );
  process.stdout.write(`${json}\n`);
}

function paint(stream: Stream, mark: Mark): string {
  const hasColour = stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== "dumb";
  return hasColour ? styleText(MARK_COLOURS[mark], mark, { validateStream: false }) : mark;
}

/** Rows as lines with their columns lined up. */
export function align(rows: readonly (readonly string[])[]): string[] {
  const MAX_PADDING = 40;
  const widths: number[] = [];
  for (const row of rows) {
    for (const [column, { length }] of row.entries())
      widths[column] = Math.max(widths[column] ?? 0, Math.min(length, MAX_PADDING));
  }
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join("  ")
      .trimEnd(),
  );
}

type Rows = readonly (readonly string[])[];

/** Tab-separated in a pipe. A terminal gets the first of `rows` and the `shorter` forms that fits, or the last, cut. */
export function printTable(rows: Rows, ...shorter: Rows[]): void {
  const { isTTY, columns } = process.stdout;
  const fits = (form: Rows): boolean => align(form).every(({ length }) => length <= widthOf(process.stdout));
  const forms = [rows, ...shorter];
  const last = forms.pop() ?? rows;
  const cells = (forms.find(fits) ?? last).map((row) => row.map((cell) => cell.replace(/[\t\n]/g, " ")));
  const lines = isTTY
    ? align(cells).map((line) => truncate(line, columns || 80))
    : cells.map((row) => row.join("\t"));
  if (lines.length > 0) printLine(lines.join("\n"));
}

/** Labelled values, leaving out those that have none. */
export function printFacts(facts: Readonly<Record<string, string | undefined>>): void {
  const rows = Object.entries(facts).flatMap(([name, value]) => (value ? [[`  ${name}`, value]] : []));
  const hang = Math.max(...rows.map(([name = ""]) => name.length));
  for (const line of align(rows)) printLine(fit(line, process.stdout, hang));
}
