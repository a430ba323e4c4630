import { isObject, type Json, type JsonObject, tomlString } from "@palm/core/internal";
import type { KeyPath } from "../types";

const NOT_FINITE: Record<string, string> = { NaN: "nan", Infinity: "inf", "-Infinity": "-inf" };

/** A dotted key. Positions in lists are left out, as they are in a header. */
export function writeKey(path: KeyPath): string {
  const keys = path.filter((key) => typeof key === "string");
  return keys.map((key) => (/^[\w-]+$/.test(key) ? key : tomlString(key))).join(".");
}

export function writePair(path: KeyPath, value: Json): string {
  return `${writeKey(path)} = ${writeInline(value)}`;
}

export function writeInline(value: Json): string {
  if (typeof value === "string") return tomlString(value);
  if (typeof value === "number") return writeNumber(value);
  if (Array.isArray(value)) return `[${value.map(writeInline).join(", ")}]`;
  if (!isObject(value)) return String(value);
  const pairs = Object.entries(value).map(([key, member]) => writePair([key], member));
  return pairs.length === 0 ? "{}" : `{ ${pairs.join(", ")} }`;
}

/** A table and its sub-tables, each as its lines. A table that holds only tables needs no header. */
export function writeSections(path: KeyPath, table: JsonObject): string[][] {
  const members = Object.entries(table);
  const pairs = members.flatMap(([key, value]) => (isObject(value) ? [] : [writePair([key], value)]));
  const below = members.flatMap(([key, value]) =>
    isObject(value) ? writeSections([...path, key], value) : [],
  );
  if (typeof path.at(-1) === "number") return [[`[[${writeKey(path)}]]`, ...pairs], ...below];
  return pairs.length === 0 && below.length > 0 ? below : [[`[${writeKey(path)}]`, ...pairs], ...below];
}

function writeNumber(value: number): string {
  if (!Number.isFinite(value)) return NOT_FINITE[String(value)] ?? "nan";
  // TOML's integers have 64 bits, so a larger whole number is written as a float.
  return Math.abs(value) >= 2 ** 63 ? value.toExponential() : String(value);
}
