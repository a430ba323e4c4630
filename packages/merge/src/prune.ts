import { groupBy, type Json, toPointer } from "@palm/core";
import type { KeyPath } from "./documents";
import { sizeOf, valueAt } from "./entries";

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
    // A group without handlers is nothing, whatever its matcher says.
    const isGroupList = parent.at(-1) === "hooks" && typeof parent.at(-2) === "number";
    return [isGroupList ? parent.slice(0, -1) : parent];
  });
  const depth = (list: KeyPath[]): number => list.flat().length;
  return depth(next) < depth(paths) ? withEmptiedParents(root, next, keep) : paths;
}
