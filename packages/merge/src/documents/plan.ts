import { enforceLimit, isObject, type Json } from "@palm/core/internal";
import { missingItem, nameOf, wrongType } from "./errors";
import type { DocumentChange, Edit, KeyPath, NestedChange, ParsedText } from "./types";
import { copy, enforceNesting, isContainer, memberOf, membersOf, put, sameValue } from "./values";

type Write = Exclude<Edit, { op: "remove" }>;

/** Gathers edits into one tree, so that a format visits each container once. Undefined when nothing changes. */
export function planEdits(
  parsed: ParsedText,
  edits: readonly Edit[],
  file: string,
): DocumentChange | undefined {
  const isMissing = (value: Json | undefined) => value === undefined || parsed.isVacant?.(value) === true;

  const plan = (
    edit: Edit,
    depth: number,
    value: Json | undefined,
    before?: DocumentChange,
  ): DocumentChange | undefined => {
    const key = edit.path[depth];
    if (key === undefined && edit.op === "remove") return value === undefined ? before : { kind: "remove" };
    if (key === undefined && edit.op === "set") {
      return sameValue(value, edit.value) ? undefined : { kind: "replace", value: edit.value };
    }
    if (value === undefined || isMissing(value)) {
      if (edit.op === "remove") return before;
      const created = before?.kind === "replace" ? before.value : undefined;
      return { kind: "replace", value: build(edit, depth, created, file) };
    }
    const path = edit.path.slice(0, depth);
    requireContainer(value, key, path, file);
    if (before && before.kind !== "inside") {
      if (edit.op === "remove" && before.kind === "remove") return before;
      throw new Error(`An edit of ${file} lies inside ${nameOf(path)}, which is removed or replaced.`);
    }
    const inside: NestedChange = before ?? { kind: "inside", path, changes: new Map(), added: new Map() };
    const member = key === undefined ? undefined : memberOf(value, key);
    if (key !== undefined && member !== undefined) {
      const change = plan(edit, depth + 1, member, inside.changes.get(key));
      if (change) inside.changes.set(key, change);
      else inside.changes.delete(key);
    } else if (edit.op !== "remove") {
      if (typeof key === "number") throw missingItem(file, [...path, key]);
      if (key === undefined) inside.added.set(inside.added.size, edit.value);
      else inside.added.set(key, build(edit, depth + 1, inside.added.get(key), file));
    }
    return inside.changes.size + inside.added.size > 0 ? inside : undefined;
  };

  let root: DocumentChange | undefined;
  for (const edit of edits) root = plan(withOwnValue(edit, file), 0, parsed.value, root);
  return root;
}

/** The plain data after a change. Untouched parts are shared with `value`. */
export function applyChange(value: Json | undefined, change: DocumentChange | undefined): Json | undefined {
  if (!change) return value;
  if (change.kind === "remove") return undefined;
  if (change.kind === "replace") return change.value;
  const kept = (isContainer(value) ? membersOf(value) : []).flatMap(([key, member]) => {
    const after = applyChange(member, change.changes.get(key));
    return after === undefined ? [] : [[key, after] as const];
  });
  const members = [...kept, ...change.added];
  return Array.isArray(value) ? members.map(([, member]) => member) : Object.fromEntries(members);
}

// Later edits may add to a value that an earlier one created, so the caller's value is copied.
function withOwnValue(edit: Edit, file: string): Edit {
  if (edit.op === "remove") return edit;
  const depth = edit.path.length + Number(edit.op === "append");
  enforceLimit("nesting", depth, file);
  enforceNesting(edit.value, file, depth);
  return { ...edit, value: copy(edit.value) };
}

/** Applies an edit below `depth` to a value that the document does not hold yet. */
function build(edit: Write, depth: number, created: Json | undefined, file: string): Json {
  const key = edit.path[depth];
  if (key === undefined && edit.op === "set") return edit.value;
  const path = edit.path.slice(0, depth);
  const container = created ?? (typeof key === "string" ? {} : []);
  requireContainer(container, key, path, file);
  const member = key === undefined ? undefined : memberOf(container, key);
  if (typeof key === "number" && member === undefined) throw missingItem(file, [...path, key]);
  if (key === undefined && Array.isArray(container)) container.push(edit.value);
  if (key !== undefined && isContainer(container)) put(container, key, build(edit, depth + 1, member, file));
  return container;
}

function requireContainer(value: Json, key: string | number | undefined, path: KeyPath, file: string): void {
  const wantsMap = typeof key === "string";
  if (wantsMap ? isObject(value) : Array.isArray(value)) return;
  throw wrongType(file, path, wantsMap ? "a map" : "a list", value);
}
