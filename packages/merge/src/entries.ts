import { type Container, type Fragment, isObject, type Json, own, PalmError } from "@palm/core";
import { hashValue } from "@palm/core/hash";
import { blockValue } from "./blocks";
import type { KeyPath } from "./documents";

/** Something found in a container, whoever wrote it. */
export interface Entry {
  id: string;
  hash: string;
  value: Json;
  path: KeyPath;
}

/** What tells a fragment from its neighbours: its name, or a digest for an item of a list. */
export function identityOf({ container, key, value }: Omit<Fragment, "type" | "path">): string {
  return container.holds === "items" ? hashValue(value).slice("sha256:".length, 23) : (key ?? "");
}

/** A hash of the value alone, so that reformatting the file is no change. */
export function hashOf({ container, value }: Pick<Fragment, "container" | "value">): string {
  return hashValue(container.holds === "blocks" ? blockValue(String(value)) : value);
}

export function entryOf(container: Container, key: string | undefined, value: Json, path: KeyPath): Entry {
  return { id: identityOf({ container, key, value }), hash: hashOf({ container, value }), value, path };
}

export function entriesIn(root: Json | undefined, container: Container, file: string): Entry[] {
  const held = valueAt(root, container.at);
  if (held === undefined || held === null) return [];
  if (!Array.isArray(held))
    throw new PalmError("E_PARSE", `${file}: "${container.at.join(".")}" must be a list.`);
  return held.map((value, index) => entryOf(container, undefined, value, [...container.at, index]));
}

export function valueAt(root: Json | undefined, path: KeyPath): Json | undefined {
  return path.reduce<Json | undefined>((value, key) => {
    if (Array.isArray(value)) return typeof key === "number" ? value[key] : undefined;
    return isObject(value) ? own(value, String(key)) : undefined;
  }, root);
}

export function sizeOf(value: Json | undefined): number | undefined {
  if (Array.isArray(value)) return value.length;
  return isObject(value) ? Object.keys(value).length : undefined;
}
