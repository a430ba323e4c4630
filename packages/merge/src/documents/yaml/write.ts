import { isObject, type Json, unicodeEscape } from "@palm/core";
import { Schema } from "yaml";
import { WIDTH } from "../lines";
import { isContainer, membersOf } from "../values";

export interface YamlStyle {
  eol: string;
  /** How many columns a nested map, and a nested list, stand to the right of their key. */
  mapIndent: number;
  listIndent: number;
}

/** Where a value is written: after a key or a dash that begins at `column`. */
export interface Slot {
  column: number;
  /** The key with its colon, or "-". */
  head: string;
  /** Write a map in a list as a block even if it is short. */
  asBlock?: boolean;
}

const CORE_TYPES = new Schema({ schema: "core" }).tags.flatMap((tag) => (tag.test ? [tag.test] : []));
const NOT_PLAIN = /^$|^[ ,[\]{}#&*!|>'"%@`]|^[-?]( |$)|^(---|\.\.\.)( |$)|^<<$|:( |$)| #| $/;
const UNPRINTABLE = /[\p{Cc}\p{Cs}\u2028\u2029\uFEFF\uFFFE\uFFFF]/gu;
const NOT_FINITE: Record<string, string> = { NaN: ".nan", Infinity: ".inf", "-Infinity": "-.inf" };

export function writeFlow(value: Json): string {
  if (!isContainer(value)) return writeScalar(value, true);
  if (Array.isArray(value)) return `[${value.map(writeFlow).join(", ")}]`;
  const members = Object.entries(value).map(([key, member]) => `${writeFlow(key)}: ${writeFlow(member)}`);
  return members.length === 0 ? "{}" : `{ ${members.join(", ")} }`;
}

export function writeRoot(value: Json, style: YamlStyle): string {
  return isFilled(value) ? writeBlock(value, 0, style).trimStart() : writeOneLine(value);
}

/** One entry of a block map or list, with the line break and indent before it. */
export function writeEntry(
  [key, value]: readonly [string | number, Json],
  place: Omit<Slot, "head">,
  style: YamlStyle,
): string {
  const head = typeof key === "string" ? `${writeScalar(key, false)}:` : "-";
  return style.eol + " ".repeat(place.column) + head + writeAfterHead(value, { ...place, head }, style);
}

/** What follows a colon or a dash. It begins with a space, or with a line break for a block under a key. */
export function writeAfterHead(value: Json, { column, head, asBlock }: Slot, style: YamlStyle): string {
  if (!isFilled(value)) return ` ${writeOneLine(value)}`;
  const isItem = head === "-";
  if (isObject(value) ? isItem && !asBlock && Object.values(value).every(isFlat) : isFlat(value)) {
    const flow = ` ${writeFlow(value)}`;
    if (column + head.length + flow.length <= WIDTH) return flow;
  }
  if (isItem) return ` ${writeBlock(value, column + 2, style).trimStart()}`;
  return writeBlock(value, column + (isObject(value) ? style.mapIndent : style.listIndent), style);
}

function writeBlock(value: Json, column: number, style: YamlStyle): string {
  const members = isContainer(value) ? membersOf(value) : [];
  return members.map((member) => writeEntry(member, { column }, style)).join("");
}

function writeOneLine(value: Json): string {
  return isContainer(value) ? writeFlow(value) : writeScalar(value, false);
}

function writeScalar(value: Json, inFlow: boolean): string {
  if (typeof value !== "string") return NOT_FINITE[String(value)] ?? String(value);
  const needsQuotes =
    NOT_PLAIN.test(value) ||
    value.search(UNPRINTABLE) !== -1 ||
    (inFlow && /[,[\]{}]/.test(value)) ||
    CORE_TYPES.some((type) => type.test(value));
  if (!needsQuotes) return value;
  return JSON.stringify(value).replace(UNPRINTABLE, unicodeEscape);
}

function isFilled(value: Json): boolean {
  return isContainer(value) && Object.keys(value).length > 0;
}

/** A scalar, or a list of scalars. */
function isFlat(value: Json): boolean {
  return Array.isArray(value) ? !value.some(isContainer) : !isFilled(value);
}
