import { groupBy, label } from "@palm/core/internal";
import { EMPTY_LOCK, type Lock, type LockEntry } from "@palm/lock/internal";
import { claimsOf, conditionOf } from "./claims";
import type { DiskView } from "./disk-view";
import type { Scope } from "./scope";

/**
 * One lock out of the sides of a git conflict. Where both have an entry, the one that the merged files
 * match wins. An entry is taken whole, so trust never moves to a program that it was not given for.
 */
export function joinLocks(sides: readonly Lock[], scope: Scope, disk: DiskView): Lock {
  if (sides.length < 2) return sides[0] ?? EMPTY_LOCK;
  const intactShare = (entry: LockEntry): number => {
    const claims = claimsOf(scope, disk, entry);
    return (
      claims.filter((claim) => conditionOf(claim, disk) === "intact").length / Math.max(1, claims.length)
    );
  };
  const all = sides.flatMap((side) =>
    side.entries.map((entry) => ({ side, entry, share: intactShare(entry) })),
  );
  const entries = [...groupBy(all, ({ entry }) => label(entry)).values()].map((same) => {
    return same.reduce((best, other) => (other.share > best.share ? other : best)).entry;
  });

  const pins = groupBy(
    sides.flatMap((side) => [...side.sources].map(([name, pin]) => ({ side, name, pin }))),
    ({ name }) => name,
  );
  const fit = ({ side, name }: { side: Lock; name: string }): number => {
    const own = all.filter((item) => item.side === side && item.entry.source === name);
    return own.reduce((sum, { share }) => sum + share, 0) / Math.max(1, own.length);
  };
  const sources = [...pins].map(
    ([name, same]) =>
      [name, same.reduce((best, other) => (fit(other) > fit(best) ? other : best)).pin] as const,
  );
  return { sources: new Map(sources), entries, shared: new Map(sides.flatMap(({ shared }) => [...shared])) };
}
