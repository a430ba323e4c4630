import { groupBy, type Json, toPointer, uniqueBy } from "@palm/core/internal";
import type { KeyPath } from "./documents";
import { sizeOf, valueAt } from "./documents/values";

/** Replaces removals that would empty a container by the removal of that container, except those in `keep`. */
export function withEmptiedParents(
  root: Json | undefined,
  paths: KeyPath[],
  keep: ReadonlySet<string>,
): KeyPath[] {
  const siblings = [...groupBy(paths, (path) => toPointer(path.slice(0, -1)))];
  const next = siblings.flatMap(([pointer, children]) => {
    const parent = children[0].slice(0, -1);
    const isEmptied =
      parent.length > 0 && !keep.has(pointer) && sizeOf(valueAt(root, parent)) === children.length;
    if (!isEmptied) return children;
    // A group without members is nothing, whatever its matcher says. No other container lies in a list.
    const isGroupList = typeof parent.at(-2) === "number";
    return [isGroupList ? parent.slice(0, -1) : parent];
  });
  const depth = (list: KeyPath[]): number => list.flat().length;
  return depth(next) < depth(paths) ? withEmptiedParents(root, next, keep) : paths;
}

/**
 * The same removals in rounds, from the entries up to the containers that they empty, so that comments between
 * entries do not go with a container. The deepest come first, so no round moves the paths of a later one.
 */
export function levelByLevel(entries: readonly KeyPath[], removals: readonly KeyPath[]): KeyPath[][] {
  const tops = new Set(removals.map(toPointer));
  const upFrom = (path: KeyPath): KeyPath[] =>
    tops.has(toPointer(path)) || path.length === 0 ? [] : [path, ...upFrom(path.slice(0, -1))];
  const all = uniqueBy([...entries.flatMap(upFrom), ...removals], toPointer);
  const deepestFirst = all.toSorted((a, b) => b.length - a.length);
  return [...groupBy(deepestFirst, ({ length }) => String(length)).values()];
}
