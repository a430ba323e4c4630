import { lineEndOf, toLf } from "@palm/core/internal";
import { diff3Merge } from "node-diff3";
import type { Texts } from "./format";

/** Lines that the user and upstream have both changed. A side that deleted the file has none. */
export interface Overlap {
  path: string;
  /** In upstream's file. */
  line: number;
  ours?: string[];
  theirs?: string[];
}

/** Merges the user's files with upstream's, as git does. Where they overlap, `texts` has the user's side. */
export function mergeTexts(base: Texts, ours: Texts, theirs: Texts): { texts: Texts; overlaps: Overlap[] } {
  const overlaps: Overlap[] = [];
  const merged = [...ours.keys()].map((path): [string, string | undefined] => {
    const [old, own, other] = [base, ours, theirs].map((texts) => linesOf(texts.get(path)));
    const isSame = (a?: string[], b?: string[]): boolean => a?.join("\n") === b?.join("\n");
    if (isSame(old, own) || isSame(own, other)) return [path, theirs.get(path)];
    if (isSame(old, other)) return [path, ours.get(path)];
    if (!own || !other) {
      overlaps.push({ path, line: 1, ours: own, theirs: other });
      return [path, ours.get(path)];
    }
    const lines = diff3Merge(own, old ?? [], other).flatMap(({ ok, conflict }) => {
      if (conflict) overlaps.push({ path, line: conflict.bIndex + 1, ours: conflict.a, theirs: conflict.b });
      return ok ?? conflict.a;
    });
    return [path, lines.join(lineEndOf(theirs.get(path) ?? ""))];
  });
  return { texts: new Map(merged), overlaps };
}

function linesOf(text: string | undefined): string[] | undefined {
  return text === undefined ? undefined : toLf(text).split("\n");
}

const MAX_LINES = 20;

/** Both sides of an overlap, for a message. */
export function describeOverlap({ path, line, ours, theirs }: Overlap, other = "upstream"): string {
  const side = (name: string, lines: string[] | undefined): string[] => {
    if (!lines?.length) return [`  ${name}: ${lines ? "no lines" : "no file"}`];
    const more = lines.length > MAX_LINES ? [`    and ${lines.length - MAX_LINES} more lines`] : [];
    return [`  ${name}:`, ...lines.slice(0, MAX_LINES).map((text) => `    | ${text}`), ...more];
  };
  return [`${path}:${line}`, ...side("yours", ours), ...side(other, theirs)].join("\n");
}
