import { canonicalJson, filled, groupBy, label, unique, uniqueBy } from "@palm/core/internal";
import type { Lock, LockEntry, Pin } from "@palm/lock";
import { isNewer } from "@palm/sources/internal";
import { claimsOf, conditionOf, type ScopeOnDisk } from "./claims";

/** What two locks that git could not merge leave open. */
export interface Merge {
  /** By source: each side's pin, where they differ. */
  rivals: ReadonlyMap<string, readonly Pin[]>;
}

/**
 * One lock out of the sides of a git conflict. Where both have an entry, the one that the merged files match
 * says what is on disk. A hash that either side trusted stays trusted, since it names one exact program.
 */
export function joinLocks(sides: readonly Lock[], workspace: ScopeOnDisk): { lock: Lock; merge: Merge } {
  const locked = sides.flatMap(({ entries }) => entries);
  const entries = [...groupBy(locked, label).values()].map((same) => {
    const share = (entry: LockEntry): number => intactShare(workspace, entry);
    const best = same.reduce((leader, other) => (share(other) > share(leader) ? other : leader));
    const trust = same.flatMap((other) => (other.source === best.source && other.trust) || []);
    return { ...best, trust: filled(unique(trust)) };
  });
  const sources = new Map<string, Pin>();
  const rivals = new Map<string, Pin[]>();
  for (const name of unique(sides.flatMap((side) => [...side.sources.keys()]))) {
    const pins = sides.flatMap((side) => side.sources.get(name) ?? []);
    const distinct = uniqueBy(pins, canonicalJson);
    sources.set(name, pins[0] as Pin);
    if (distinct.length > 1) rivals.set(name, distinct);
  }
  const shared = new Map(sides.flatMap((side) => [...side.shared]));
  const chains = groupBy(
    sides.flatMap(({ baselines = [] }) => baselines),
    ({ chain }) => chain.join("\n"),
  );
  // Of two commits that no tag puts in order, neither stays, and the baseline is read again.
  const baselines = [...chains.values()].flatMap(
    (same) =>
      same.find((one) =>
        same.every((other) => other.digest === one.digest || isNewer(one.pin?.tag, other.pin?.tag)),
      ) ?? [],
  );
  return { lock: { sources, entries, shared, baselines }, merge: { rivals } };
}

/** How much of an entry is on disk as it says, from 0 to 1. */
export function intactShare(workspace: ScopeOnDisk, entry: LockEntry): number {
  const claims = claimsOf(workspace, entry);
  return (
    claims.filter((claim) => conditionOf(claim, workspace.disk) === "intact").length /
    Math.max(1, claims.length)
  );
}
