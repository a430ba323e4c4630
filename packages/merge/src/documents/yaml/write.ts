import { isObject, type Json, type JsonObject } from "@palm/core/internal";
import { WIDTH } from "../lines";
import type { YamlSchema } from "../types";
import { isContainer, membersOf } from "../values";
import { expressionOf, writeScalar } from "./scalars";

export interface YamlStyle {
  schema: YamlSchema;
  eol: string;
  /** How many columns a nested map, and a nested list, stand to the right of their key. */
  mapIndent: number;
  listIndent: number;
}

/** Where a value is written: after a key or a dash that begins at `column`. */
export interface ValuePosition {
  column: number;
  /** The key with its colon, or "-". */
  head: string;
  /** Write a map in a list as a block even if it is short. */
  asBlock?: boolean;
}

export function writeFlow(value: Json, style: YamlStyle): string {
  if (!isCollection(value, style)) return writeScalar(value, style.schema, true);
  const members = membersOf(value).map(([key, member]) => {
    return (typeof key === "string" ? `${writeFlow(key, style)}: ` : "") + writeFlow(member, style);
  });
  if (Array.isArray(value)) return `[${members.join(", ")}]`;
  return members.length === 0 ? "{}" : `{ ${members.join(", ")} }`;
}

export function writeRoot(value: Json, style: YamlStyle): string {
  return isFilled(value, style) ? writeBlock(value, 0, style).trimStart() : writeOneLine(value, style);
}

/** One entry of a block map or list, with the line break and indent before it. */
export function writeEntry(
  [key, value]: readonly [string | number, Json],
  place: Omit<ValuePosition, "head">,
  style: YamlStyle,
): string {
  const head = typeof key === "string" ? `${writeScalar(key, style.schema, false)}:` : "-";
  return style.eol + " ".repeat(place.column) + head + writeAfterHead(value, { ...place, head }, style);
}

/** What follows a colon or a dash. It begins with a space, or with a line break for a block under a key. */
export function writeAfterHead(
  value: Json,
  { column, head, asBlock }: ValuePosition,
  style: YamlStyle,
): string {
  if (!isFilled(value, style)) return ` ${writeOneLine(value, style)}`;
  const isItem = head === "-";
  const fits = (member: Json): boolean => isFlat(member, style);
  if (isObject(value) ? isItem && !asBlock && Object.values(value).every(fits) : fits(value)) {
    const flow = ` ${writeFlow(value, style)}`;
    if (column + head.length + flow.length <= WIDTH) return flow;
  }
  if (isItem) return ` ${writeBlock(value, column + 2, style).trimStart()}`;
  return writeBlock(value, column + (isObject(value) ? style.mapIndent : style.listIndent), style);
}

function writeBlock(value: Json, column: number, style: YamlStyle): string {
  const members = isContainer(value) ? membersOf(value) : [];
  return members.map((member) => writeEntry(member, { column }, style)).join("");
}

function writeOneLine(value: Json, style: YamlStyle): string {
  return isCollection(value, style) ? writeFlow(value, style) : writeScalar(value, style.schema, false);
}

function isCollection(value: Json, { schema }: YamlStyle): value is Json[] | JsonObject {
  return isContainer(value) && expressionOf(value, schema) === undefined;
}

function isFilled(value: Json, style: YamlStyle): boolean {
  return isCollection(value, style) && Object.keys(value).length > 0;
}

/** A scalar, or a list of scalars. */
function isFlat(value: Json, style: YamlStyle): boolean {
  return Array.isArray(value) ? !value.some((item) => isCollection(item, style)) : !isFilled(value, style);
}
