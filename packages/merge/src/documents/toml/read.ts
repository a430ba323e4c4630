import { isObject, type Json, PalmError } from "@palm/core/internal";
import { nameOf, wrongType } from "../errors";
import { applyChange } from "../plan";
import type { DocumentChange, DocumentReader, KeyPath, NestedChange } from "../types";
import { isContainer, membersOf } from "../values";
import { editToml } from "./edit";
import { locatePlaces, type TomlPlace } from "./locate";
import { parseStatements, tableValue } from "./parse";

export const readToml: DocumentReader = (text, { file }) => {
  const statements = parseStatements(text, file);
  const value = statements.length === 0 ? undefined : tableValue(statements, file);
  return {
    value,
    splice(change) {
      const root = locatePlaces(statements);
      const inside = withinRoot(root, change, file);
      refuseNull(inside, file);
      return editToml(text, file, root, inside);
    },
    expected(change) {
      const root = locatePlaces(statements);
      const after = applyChange(value ?? {}, dropHeaderless(root, withinRoot(root, change, file)));
      return isObject(after) && Object.keys(after).length > 0 ? after : undefined;
    },
  };
};

/** The root has no text of its own, so a change to it is a change to its keys. */
function withinRoot(root: TomlPlace, change: DocumentChange, file: string): NestedChange {
  if (change.kind === "inside") return change;
  const value = change.kind === "replace" ? change.value : {};
  if (!isObject(value)) throw wrongType(file, [], "a map", value);
  const changes = new Map([...root.children.keys()].map((key) => [key, { kind: "remove" } as const]));
  return { kind: "inside", path: [], changes, added: new Map(Object.entries(value)) };
}

/** A table without a header, or a list of tables, exists only through its members and goes with the last. */
function dropHeaderless(place: TomlPlace, change: DocumentChange): DocumentChange {
  if (change.kind !== "inside" || place.pair) return change;
  const changes = new Map<string | number, DocumentChange>();
  for (const [key, inner] of change.changes) {
    const child = place.children.get(key);
    changes.set(key, child ? dropHeaderless(child, inner) : inner);
  }
  const isEmptied = [...place.children.keys()].every((key) => changes.get(key)?.kind === "remove");
  return isEmptied && change.added.size === 0 && !place.section ? { kind: "remove" } : { ...change, changes };
}

function refuseNull({ path, changes, added }: NestedChange, file: string): void {
  const check = (value: Json, at: KeyPath) => {
    if (value === null) {
      const message = `${file}: TOML has no null, so give ${nameOf(at)} a value or leave it out.`;
      throw new PalmError("E_PARSE", message);
    }
    if (isContainer(value)) for (const [key, member] of membersOf(value)) check(member, [...at, key]);
  };
  for (const [key, value] of added) check(value, typeof key === "string" ? [...path, key] : path);
  for (const [key, change] of changes) {
    if (change.kind === "replace") check(change.value, [...path, key]);
    if (change.kind === "inside") refuseNull(change, file);
  }
}
