import { type Container, isObject, type Json, toPointer, unique, uniqueBy } from "@palm/core/internal";
import { type DocumentOptions, type Edit, editDocument, parseDocument } from "./documents";
import { valueAt } from "./documents/values";
import type { DataFile } from "./memory";
import type { EditedFile, FragmentChanges } from "./shared-file";

// Some harnesses take a string for a map of one key: `"permission": "ask"` for `"permission": { "*": "ask" }`.

/** Whether a string stands where the container's top-level map would be. */
export function isShorthand(root: Json | undefined, { at, shorthand }: Container): boolean {
  return shorthand !== undefined && typeof valueAt(root, at.slice(0, 1)) === "string";
}

const longPath = ({ at: [top = ""], shorthand = "" }: Container): [string, string] => [top, shorthand];

/** Writes out the shorthands that new entries go into, and remembers each. Undefined when there is none. */
export function expandShorthands(
  { text, root, options }: DataFile,
  changes: FragmentChanges,
): { text: string; changes: FragmentChanges } | undefined {
  const short = changes.put.map(({ container }) => container).filter((one) => isShorthand(root, one));
  const paths = uniqueBy(short.map(longPath), toPointer);
  if (paths.length === 0) return undefined;
  const edits = paths.map(
    ([top, key]): Edit => ({ op: "set", path: [top], value: { [key]: valueAt(root, [top]) ?? null } }),
  );
  const added = unique([...(changes.memory?.added ?? []), ...paths.map(toPointer)]);
  return {
    text: editDocument(text, edits, options),
    changes: { ...changes, memory: { ...changes.memory, added } },
  };
}

/** Puts back each string that was written out, once it is alone in its map again. */
export function restoreShorthands(
  edited: EditedFile,
  { take }: FragmentChanges,
  options: DocumentOptions,
): EditedFile {
  const { added = [] } = edited.memory;
  const expanded = take
    .flatMap(({ container }) => (container.shorthand === undefined ? [] : [longPath(container)]))
    .filter((path) => added.includes(toPointer(path)));
  if (expanded.length === 0) return edited;
  const root = parseDocument(edited.text, options);
  const restored = uniqueBy(expanded, toPointer).filter(([top, key]) => {
    const map = valueAt(root, [top]);
    return isObject(map) && Object.keys(map).length === 1 && typeof map[key] === "string";
  });
  const edits = restored.map(
    (path): Edit => ({ op: "set", path: [path[0]], value: valueAt(root, path) ?? null }),
  );
  const gone = restored.map(toPointer);
  return {
    ...edited,
    text: editDocument(edited.text, edits, options),
    memory: { ...edited.memory, added: added.filter((key) => !gone.includes(key)) },
  };
}
