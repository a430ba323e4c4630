import { type Container, groupBy, type Json, type JsonObject } from "@palm/core/internal";
import type { Edit, KeyPath } from "./documents";
import { membersKey } from "./documents/containers";
import { sameValue, sizeOf, valueAt } from "./documents/values";

/** The placeholder that keeps the position of a removed group. */
export function emptyGroup(container: Container): JsonObject {
  return { [membersKey(container)]: [] };
}

interface ListChange {
  container: Container;
  /** The groups that are new to the list. */
  added: readonly Json[];
  /** The paths of the members that go. */
  taken: readonly KeyPath[];
}

/**
 * Changes a list of groups so that each one that stays keeps its position. A new group takes the first free
 * position, and free positions at the end go.
 */
export function keepingPositions(
  root: Json | undefined,
  { container, added, taken }: ListChange,
): { writes: Edit[]; removals: KeyPath[] } {
  const [at, members] = [container.at, membersKey(container)];
  const list = valueAt(root, at);
  const groups = Array.isArray(list) ? list : [];
  const empty = emptyGroup(container);
  const takenFrom = groupBy(taken, (path) => path[at.length]);
  const isFree = (group: Json, index: number): boolean =>
    sameValue(group, empty) || takenFrom.get(index)?.length === (sizeOf(valueAt(group, [members])) ?? -1);
  const free = groups.flatMap((group, index) => (isFree(group, index) ? index : []));
  const unused = new Set(free.slice(added.length));
  const lastUsed = groups.findLastIndex((_, index) => !unused.has(index));
  const placed = free
    .filter((index) => index <= lastUsed)
    .map((index, order) => ({ index, value: added[order] ?? empty }))
    .filter(({ index, value }) => !sameValue(groups[index], value));
  return {
    writes: [
      ...placed.map(({ index, value }): Edit => ({ op: "set", path: [...at, index], value })),
      ...added.slice(free.length).map((value): Edit => ({ op: "append", path: at, value })),
    ],
    removals: [
      ...[...takenFrom].flatMap(([index, paths]) => (free.includes(Number(index)) ? [] : paths)),
      ...free.filter((index) => index > lastUsed).map((index) => [...at, index]),
    ],
  };
}
