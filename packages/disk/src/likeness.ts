import { decode } from "@palm/core/internal";

type Version = Uint8Array | undefined;

/**
 * Whether an edited file was made from `after` and not from `before`. It counts words, since a harness
 * that saves its config also lays it out anew.
 */
export function isMadeFrom(edited: Version, { before, after }: { before: Version; after: Version }): boolean {
  return distance(edited, after) < distance(edited, before);
}

function distance(one: Version, other: Version): number {
  const surplus = new Map<string, number>();
  const count = (bytes: Version, by: number): void => {
    for (const [word] of decode(bytes ?? new Uint8Array()).matchAll(/[\p{L}\p{N}]+/gu))
      surplus.set(word, (surplus.get(word) ?? 0) + by);
  };
  count(one, 1);
  count(other, -1);
  return [...surplus.values()].reduce((sum, difference) => sum + Math.abs(difference), 0);
}
