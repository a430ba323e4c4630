import { isObject, JS_TAG, type Json, type JsonObject, unicodeEscape } from "@palm/core/internal";
import { Schema } from "yaml";
import { WIDTH } from "../lines";
import type { YamlSchema } from "../types";
import { isContainer, membersOf } from "../values";

export interface YamlStyle {
  schema: YamlSchema;
  eol: string;
  /** How many columns a nested map, and a nested list, stand to the right of their key. */
  mapIndent: number;
  listIndent: number;
  longLists?: readonly string[];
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
export function writeAfterHead(value: Json, position: ValuePosition, style: YamlStyle): string {
  const { column, head, asBlock } = position;
  if (!isFilled(value, style)) return ` ${writeOneLine(value, style)}`;
  const isItem = head === "-";
  const fits = (member: Json): boolean => isFlat(member, style);
  const isLong = style.longLists?.includes(head.slice(0, -1));
  if (isObject(value) ? isItem && !asBlock && Object.values(value).every(fits) : !isLong && fits(value)) {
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

const typesOf = (schema: string): RegExp[] => new Schema({ schema }).tags.flatMap((tag) => tag.test ?? []);

const NOT_PLAIN = /^$|^[ ,[\]{}#&*!|>'"%@`]|^[-?]( |$)|^(---|\.\.\.)( |$)|^<<$|:( |$)| #| $/;
const UNPRINTABLE = /[\p{Cc}\p{Cs}\u2028\u2029\uFEFF\uFFFE\uFFFF]/gu;
const NOT_FINITE: Record<string, string> = { NaN: ".nan", Infinity: ".inf", "-Infinity": "-.inf" };

/** What needs quotes. Another program may read its file as YAML 1.1, so `core` must suit PyYAML too. */
const NEEDS_QUOTES: Record<YamlSchema, { anywhere: RegExp[]; inFlow: RegExp }> = {
  failsafe: { anywhere: [NOT_PLAIN, ...typesOf("core")], inFlow: /[,[\]{}]/ },
  core: {
    // PyYAML also has a type for `=`, and takes more for a time than the library does.
    anywhere: [
      NOT_PLAIN,
      ...typesOf("core"),
      ...typesOf("yaml-1.1"),
      /^=$|^\d{4}-\d\d?-\d\d?(?:[Tt]| +)\d\d?:/,
    ],
    inFlow: /[,[\]{}?]|^:/,
  },
};

/** The text of the `!!js` scalar that a value stands for, if it stands for one. */
function expressionOf(value: Json, schema: YamlSchema): string | undefined {
  const text = schema === "core" && isObject(value) && Object.keys(value).length === 1 && value[JS_TAG];
  return typeof text === "string" ? text : undefined;
}

function writeScalar(value: Json, schema: YamlSchema, inFlow: boolean): string {
  const expression = expressionOf(value, schema);
  if (expression !== undefined) return `${JS_TAG} ${writeScalar(expression, schema, inFlow)}`;
  if (typeof value !== "string") return NOT_FINITE[String(value)] ?? String(value);
  const needsQuotes =
    value.search(UNPRINTABLE) !== -1 ||
    (inFlow && NEEDS_QUOTES[schema].inFlow.test(value)) ||
    NEEDS_QUOTES[schema].anywhere.some((pattern) => pattern.test(value));
  return needsQuotes ? JSON.stringify(value).replace(UNPRINTABLE, unicodeEscape) : value;
}
