import { attempt, type Format, lineEndOf, PalmError, toLf } from "@palm/core/internal";
import { diff3Merge } from "node-diff3";
import type { EditMemory } from "./memory";
import { type EntryAddress, openShared, type SharedFile } from "./shared-file";

/** A file as two branches have it. `base` is what they started from: empty for a new file, and undefined if unknown. @beta */
export type MergeVersions = { ours: string; theirs: string; base?: string };

/** The text that two versions come to, or else pieces of what they disagree on. @beta */
export type Resolution = { text: string; isHollow?: boolean } | { disputed: string[] };

/** An entry that can be written again, with the hashes of the versions that were written. @beta */
export interface OwnEntry extends EntryAddress {
  hashes: readonly string[];
}

/**
 * Merges two versions of a shared file. Those of the `own` entries in which they differ are left out, for the caller to
 * write again. The rest is the user's, and merges only where at most one side has changed it.
 * @beta
 */
export function resolveShared(
  { ours, theirs, base }: MergeVersions,
  {
    format,
    file,
    own,
    memory,
  }: { format: Format; file: string; own: readonly OwnEntry[]; memory?: EditMemory },
): Resolution {
  const resolveWithout = (isLeftOut: (hashes: (string | undefined)[]) => boolean): Resolution => {
    const open = (text: string): SharedFile => openShared(text, format, file);
    const [left, right] = [open(ours), open(theirs)];
    const old = open(toLf(base ?? "").replaceAll("\n", lineEndOf(ours)));
    const differing = own.filter((entry) => isLeftOut([left, right].map((side) => side.find(entry)?.hash)));
    const without = (version: SharedFile): { text: string; isHollow: boolean } => {
      // An entry that someone edited on one side is theirs, and stays.
      const isAsWritten = (entry: OwnEntry): boolean =>
        [...entry.hashes, old.find(entry)?.hash].includes(version.find(entry)?.hash ?? "");
      const take = differing.filter(isAsWritten);
      const { text, isHollow } = version.edit({ put: [], take, memory });
      return { text, isHollow };
    };
    const [mine, other] = [without(left), without(right)];
    if (mine.text === other.text || (base === "" && other.isHollow)) return mine;
    if (base === "" && mine.isHollow) return other;
    const merged = base === undefined ? undefined : mergeLines(mine.text, without(old).text, other.text);
    if (merged === undefined) return { disputed: unsharedLines(mine.text, other.text) };
    open(merged);
    return { text: merged };
  };
  const resolution = attempt(() => {
    const first = resolveWithout(([left, right]) => left !== right);
    // The sides can also differ in where they have an entry.
    return "text" in first ? first : resolveWithout(() => true);
  });
  return resolution instanceof PalmError ? { disputed: [] } : resolution;
}

function mergeLines(...texts: [ours: string, base: string, theirs: string]): string | undefined {
  const [ours = [], base = [], theirs = []] = texts.map((text) => text.split("\n"));
  const regions = diff3Merge(ours, base, theirs);
  return regions.some(({ conflict }) => conflict)
    ? undefined
    : regions.flatMap(({ ok = [] }) => ok).join("\n");
}

/** The lines with words in them that only one of two texts has. */
function unsharedLines(...texts: [string, string]): string[] {
  const [left, right] = texts.map(
    (text) => new Set(text.split("\n").map((line) => line.trim().replace(/,$/, ""))),
  );
  return [...(left ?? []), ...(right ?? [])].filter(
    (line) => /[\p{L}\d]/u.test(line) && !(left?.has(line) && right?.has(line)),
  );
}
