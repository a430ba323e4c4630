import {
  type Container,
  type Fragment,
  isObject,
  type Json,
  lineAt,
  omit,
  own,
  PalmError,
} from "@palm/core/internal";
import { hashValue } from "@palm/core/internal/hash";
import { blockValue } from "./blocks";
import type { Edit, KeyPath } from "./documents";
import { valueAt } from "./documents/values";

/** Something found in a container, whoever wrote it. */
export interface SharedEntry {
  id: string;
  hash: string;
  value: Json;
  path: KeyPath;
}

export type Placed = Omit<Fragment, "type" | "path">;

const ID_LENGTH = 16;

/** What tells a fragment from its neighbours: its name, or without one a digest of its identifying keys. */
export function identityOf({ container, key, value }: Placed): string {
  if (container.holds === "blocks" || container.holds === "keys") return key ?? "";
  const isGroup = container.holds === "groups";
  const name =
    container.nameAt && valueAt(isGroup ? membersOf(value, container)[0] : value, container.nameAt);
  if (typeof name === "string" && name !== "") return name;
  const fields = isGroup ? flatten(value, container) : value;
  const identity =
    isObject(fields) && container.identity?.map((field) => meaningOf(field, own(fields, field)));
  return hashValue(identity || value)
    .slice("sha256:".length)
    .slice(0, ID_LENGTH);
}

/** A hash of the value alone, so that reformatting the file is no change. */
export function hashOf({ container, value }: Placed): string {
  if (container.holds === "blocks") return hashValue(blockValue(String(value)));
  if (!isObject(value)) return hashValue(value);
  // An entry is read back without the other keys of its group.
  const ofGroup = Object.keys(omit(value, ["matcher", membersKey(container)]));
  return hashValue(omit(value, container.holds === "groups" ? ofGroup : (container.saved ?? [])));
}

function flatten(group: Json, container: Container): Json {
  const [handler] = membersOf(group, container);
  return isObject(group) && isObject(handler) ? { ...group, ...handler } : group;
}

function membersKey({ members = "hooks" }: Container): string {
  return members;
}

function membersOf(group: Json, container: Container): Json[] {
  const members = valueAt(group, [membersKey(container)]);
  return Array.isArray(members) ? members : [];
}

/** There are three ways to write "every tool". */
function meaningOf(name: string, value: Json | undefined): Json | undefined {
  return name === "matcher" && (value === "" || value === "*") ? undefined : value;
}

export function entryOf(placed: Placed, path: KeyPath): SharedEntry {
  return { id: identityOf(placed), hash: hashOf(placed), value: placed.value, path };
}

export function entriesIn(
  root: Json | undefined,
  container: Container,
  { file, text }: { file: string; text: string },
): SharedEntry[] {
  const { at, holds } = container;
  const held = valueAt(root, at);
  if (held === undefined || held === null) return [];
  if (holds === "keys" && isObject(held)) {
    return Object.entries(held).map(([key, value]) => entryOf({ container, key, value }, [...at, key]));
  }
  if (holds === "keys" || !Array.isArray(held)) {
    const place = at.length > 0 ? `"${at.join(".")}"` : "the top level";
    throw new PalmError(
      "E_PARSE",
      `${file}:${lineOfKey(text, at)}: ${place} must be ${holds === "keys" ? "a map" : "a list"}.`,
    );
  }
  if (holds === "items") return held.map((value, index) => entryOf({ container, value }, [...at, index]));
  const members = membersKey(container);
  return held.flatMap((group, index) =>
    membersOf(group, container).map((handler, position) => {
      const matcher = meaningOf("matcher", valueAt(group, ["matcher"]));
      const value = { ...(matcher !== undefined && { matcher }), [members]: [handler] };
      return entryOf({ container, value }, [...at, index, members, position]);
    }),
  );
}

/** Replaces an entry where it is. A new one goes last. */
export function putEdit({ container, key = "", value }: Placed, found: SharedEntry | undefined): Edit {
  if (!found) {
    return container.holds === "keys"
      ? { op: "set", path: [...container.at, key], value }
      : { op: "append", path: container.at, value };
  }
  if (container.holds === "groups")
    return { op: "set", path: found.path, value: membersOf(value, container)[0] ?? null };
  const saved = Object.entries(isObject(found.value) ? found.value : {}).filter(([name]) =>
    container.saved?.includes(name),
  );
  return {
    op: "set",
    path: found.path,
    value: isObject(value) ? { ...value, ...Object.fromEntries(saved) } : value,
  };
}

export function sizeOf(value: Json | undefined): number | undefined {
  if (Array.isArray(value)) return value.length;
  return isObject(value) ? Object.keys(value).length : undefined;
}

/** Where the last of some nested keys first stands after the ones before it. */
function lineOfKey(text: string, keys: readonly string[]): number {
  const find = (from: number, key: string): number =>
    [`"${key}"`, key].map((word) => text.indexOf(word, from)).find((at) => at !== -1) ?? from;
  return lineAt(text, keys.reduce(find, 0));
}
