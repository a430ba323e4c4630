/** Plain data. */
export type Json = null | boolean | number | string | Json[] | JsonObject;
/** A map of plain data. */
export type JsonObject = { [key: string]: Json };

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A map as it is, and anything else as an empty one. */
export function asObject(value: Json | undefined): JsonObject {
  return isObject(value) ? value : {};
}

/** A property by a name from outside, which must not find `constructor` and its like. */
export function own<T>(record: Readonly<Record<string, T>> | undefined, key: string): T | undefined {
  return record && Object.hasOwn(record, key) ? record[key] : undefined;
}

/** JSON with sorted keys and no spaces, so that equal values give equal text. */
export function canonicalJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(",")}]`;
  if (!isObject(value)) return JSON.stringify(value ?? null);
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  const members = keys.sort().map((key) => `${JSON.stringify(key)}:${canonicalJson(value[key])}`);
  return `{${members.join(",")}}`;
}

/** Whether two values are equal as plain data, in whatever order their keys are. */
export function isSameJson(a: unknown, b: unknown): boolean {
  return canonicalJson(a) === canonicalJson(b);
}

/** The object without its undefined properties. */
export function defined<T>(record: Readonly<Record<string, T | undefined>>): Record<string, T> {
  return pickBy(record, (value) => value !== undefined) as Record<string, T>;
}

export function omit<T>(record: Readonly<Record<string, T>>, keys: readonly string[]): Record<string, T> {
  return pickBy(record, (_, key) => !keys.includes(key));
}

/** The properties that pass a test. */
export function pickBy<T>(
  record: Readonly<Record<string, T>>,
  isKept: (value: T, key: string) => unknown,
): Record<string, T> {
  return Object.fromEntries(Object.entries(record).filter(([key, value]) => isKept(value, key)));
}

/** A value and all that it holds at any depth, outermost first. */
export function valuesIn(value: Json): Json[] {
  return typeof value === "object" && value !== null
    ? [value, ...Object.values(value).flatMap(valuesIn)]
    : [value];
}

/** A path of keys as a JSON Pointer: `/hooks/PreToolUse`. */
export function toPointer(keys: readonly (string | number)[]): string {
  return keys.map((key) => `/${String(key).replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
}

export function fromPointer(pointer: string): string[] {
  const keys = pointer.split("/").slice(1);
  return keys.map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
}

/** The map or list, or undefined when it is empty and so better left out. */
export function filled<T extends object>(collection: T): T | undefined {
  return Object.keys(collection).length > 0 ? collection : undefined;
}

/** A value as the whole of a JSON file that palm writes. */
export function jsonText(value: unknown): string {
  return `${JSON.stringify(value, undefined, 2)}\n`;
}

export interface FilteredMap {
  kept: JsonObject;
  /** The keys that went or changed, as dotted paths. */
  unwanted: string[];
}

/** Takes keys out at any depth. `isUnwanted` gets each with the keys that lead to it. */
export function withoutKeys(
  data: JsonObject,
  isUnwanted: (path: readonly string[], value: Json) => boolean,
  above: readonly string[] = [],
): FilteredMap {
  const unwanted: string[] = [];
  const entries = Object.entries(data).flatMap(([key, value]): [string, Json][] => {
    const path = [...above, key];
    if (isUnwanted(path, value)) {
      unwanted.push(path.join("."));
      return [];
    }
    const inner = isObject(value) ? withoutKeys(value, isUnwanted, path) : undefined;
    unwanted.push(...(inner?.unwanted ?? []));
    return [[key, inner?.kept ?? value]];
  });
  return { kept: Object.fromEntries(entries), unwanted };
}
