import {
  asObject,
  type Container,
  type Fragment,
  isObject,
  type Json,
  omit,
  own,
  pickBy,
} from "@palm/core/internal";
import { hashValue } from "@palm/core/internal/hash";
import { blockValue } from "./blocks";
import type { Edit, KeyPath } from "./documents";
import { entriesAt, meaningOf, membersKey, membersOf, nameOfEntry } from "./documents/containers";

/** Something found in a container, whoever wrote it. @beta */
export interface SharedEntry {
  id: string;
  hash: string;
  value: Json;
  path: KeyPath;
}

/** A fragment without its file. @beta */
export type Placed = Omit<Fragment, "type" | "path">;

const ID_LENGTH = 16;

/**
 * What tells a fragment from its neighbours: its name, or without one a digest of its identifying keys.
 * @beta
 */
export function identityOf({ container, key, value }: Placed): string {
  const name = nameOfEntry({ container, key, value });
  if (name !== undefined) return name;
  const fields = container.holds === "groups" ? flatten(value, container) : value;
  const identity =
    isObject(fields) && container.identity?.map((field) => meaningOf(field, own(fields, field)));
  return hashValue(identity || value)
    .slice("sha256:".length)
    .slice(0, ID_LENGTH);
}

/** A hash of the value alone, so that reformatting the file is no change. @beta */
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

export function entriesIn(...args: Parameters<typeof entriesAt>): SharedEntry[] {
  return entriesAt(...args).map((held) => entryOf(held, held.path));
}

export function entryOf(placed: Placed, path: KeyPath): SharedEntry {
  return { id: identityOf(placed), hash: hashOf(placed), value: placed.value, path };
}

/** Puts a new entry last in its container. */
export function addEdit({ container: { at, holds }, key = "", value }: Placed): Edit {
  return holds === "keys" ? { op: "set", path: [...at, key], value } : { op: "append", path: at, value };
}

/** Replaces an entry where it is. */
export function replaceEdit({ container, value }: Placed, { path, value: old }: SharedEntry): Edit {
  if (container.holds === "groups") return { op: "set", path, value: membersOf(value, container)[0] ?? null };
  const saved = pickBy(asObject(old), (_, name) => container.saved?.includes(name));
  return { op: "set", path, value: isObject(value) ? { ...value, ...saved } : value };
}
