import { enforceLimit, isObject, type Json, type JsonObject, own } from "@palm/core/internal";
import type { KeyPath } from "./types";

export function isContainer(value: Json | undefined): value is Json[] | JsonObject {
  return typeof value === "object" && value !== null;
}

export function memberOf(container: Json | undefined, key: string | number): Json | undefined {
  if (typeof key === "number") return Array.isArray(container) ? container[key] : undefined;
  return isObject(container) ? own(container, key) : undefined;
}

export function membersOf(container: Json[] | JsonObject): [string | number, Json][] {
  return Array.isArray(container) ? [...container.entries()] : Object.entries(container);
}

export function sizeOf(value: Json | undefined): number | undefined {
  return isContainer(value) ? Object.keys(value).length : undefined;
}

/** Assignment that treats `__proto__` as an ordinary key. */
export function put(container: Json[] | JsonObject, key: string | number, value: Json): void {
  if (key !== "__proto__") Reflect.set(container, key, value);
  else Object.defineProperty(container, key, { value, writable: true, enumerable: true, configurable: true });
}

/** A deep copy, without undefined properties, in which each scalar has passed through `convert`. */
export function copy(value: Json, convert: (scalar: Json) => Json = (scalar) => scalar): Json {
  if (!isContainer(value)) return convert(value);
  if (Array.isArray(value)) return value.map((item) => copy(item, convert));
  const members = Object.entries(value).filter(([, member]) => member !== undefined);
  return Object.fromEntries(members.map(([key, member]) => [key, copy(member, convert)]));
}

/** `depth` is the number of containers around the value. */
export function enforceNesting(value: Json, file: string, depth = 0): void {
  if (!isContainer(value)) return;
  enforceLimit("nesting", depth + 1, file);
  for (const member of Object.values(value)) enforceNesting(member, file, depth + 1);
}

/** Deep equality in any key order. Unlike `canonicalJson` it builds no text and tells NaN from null. */
export function sameValue(a: Json | undefined, b: Json | undefined): boolean {
  if (a === b || Object.is(a, b)) return true;
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((item, index) => sameValue(item, b[index]));
  }
  if (!isObject(a) || !isObject(b)) return false;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => sameValue(a[key], own(b, key)));
}

/** The value at a path of keys and positions, or undefined if there is none. */
export function valueAt(root: Json | undefined, path: KeyPath): Json | undefined {
  return path.reduce<Json | undefined>(
    (value, key) => memberOf(value, isObject(value) ? String(key) : key),
    root,
  );
}
