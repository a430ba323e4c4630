import { lineAt } from "./text";

/** Lines that git could not merge, with their markers. */
export interface Hunk {
  /** Of its first marker, from 1. */
  line: number;
  start: number;
  end: number;
  text: string;
  /** Undefined where someone has deleted a part of the markers. */
  sides?: Record<Side, string>;
}

export type Side = "ours" | "theirs";

/** Markers have seven signs, unless `conflict-marker-size` asks for more. Only a whole set shows that. */
function markerSize(text: string): number {
  const size = /^<{8,200}(?= )/m.exec(text)?.[0].length ?? 7;
  const has = (sign: string): boolean => text.includes(`\n${sign.repeat(size)}`);
  return has("=") && has(">") && !/^<{7} /m.test(text) ? size : 7;
}

/** Whether git has left the markers of a failed merge in a text. */
export function hasConflictMarkers(text: string): boolean {
  return hunksIn(text).length > 0;
}

export function hunksIn(text: string): Hunk[] {
  if (!text.includes("<<<<<<<") && !text.includes(">>>>>>>")) return [];
  const size = markerSize(text);
  const edges = [
    ...text.matchAll(new RegExp(String.raw`^(?:<{${size}}|>{${size}})(?: .*)?(?:\r?\n|$)`, "gm")),
  ];
  const isOpener = (index: number): boolean => edges[index]?.[0].startsWith("<") ?? false;
  return edges.flatMap((edge, index) => {
    if (!isOpener(index) && isOpener(index - 1)) return [];
    const closer = isOpener(index) && !isOpener(index + 1) ? edges[index + 1] : undefined;
    const [start, end] = [edge.index, (closer ?? edge).index + (closer ?? edge)[0].length];
    const sides = closer && sidesOf(text.slice(start + edge[0].length, closer.index), size);
    return { line: lineAt(text, start), start, end, text: text.slice(start, end), sides };
  });
}

function sidesOf(inner: string, size: number): Hunk["sides"] {
  const lines = inner.split(/(?<=\n)/);
  const rules = lines.flatMap((line, index) => (line.trimEnd() === "=".repeat(size) ? index : []));
  // In Markdown, the same seven signs underline a heading of seven letters.
  const rule = rules.find((index) => lines[index - 1]?.trim().length !== size) ?? rules[0];
  if (rule === undefined) return undefined;
  const base = lines.slice(0, rule).findIndex((line) => line.split(/\s/, 1)[0] === "|".repeat(size));
  return { ours: lines.slice(0, base === -1 ? rule : base).join(""), theirs: lines.slice(rule + 1).join("") };
}

/** The text with these hunks settled for one side. One with damaged markers stays as it is. */
export function sideOf(text: string, side: Side, hunks = hunksIn(text)): string {
  return hunks.reduceRight(
    (rest, hunk) => rest.slice(0, hunk.start) + (hunk.sides?.[side] ?? hunk.text) + rest.slice(hunk.end),
    text,
  );
}
