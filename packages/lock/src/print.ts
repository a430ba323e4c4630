import { isObject } from "@palm/core/internal";
import { Document, isScalar, visit } from "yaml";

// The yaml library takes 80 ms over a lock of 400 skills. Nearly all of a lock is words, paths and hashes that
// need no quotes, so those are laid out here as it would lay them out, and it is given only the rest.

const MAX_ON_ONE_LINE = 20;
const WORDS = /^\.?[a-z][\w./-]{0,500}(?::[\w./-]{1,100})?(?: [a-z]{1,20}){0,2}$/i;
const NOT_TEXT = /^(?:y|n|yes|no|on|off|true|false|null|\.inf|\.nan|\.?e-?\d+)$/i;

/** A map as block YAML. Keys whose value is undefined are left out. */
export function printYaml(map: object): string {
  return printMap(map, "");
}

function printMap(map: object, indent: string): string {
  return pairsOf(map)
    .map(([key, value]) => {
      const rest = isPlain(key) ? printValue(value, `${indent}  `) : undefined;
      return rest === undefined ? printByLibrary(key, value, indent) : `${indent}${key}:${rest}`;
    })
    .join("");
}

/** What follows a key's colon, or undefined where that is not simple. */
function printValue(value: unknown, indent: string): string | undefined {
  if (isPlain(value)) return ` ${value}\n`;
  if (isFilledMap(value)) return `\n${printMap(value, indent)}`;
  if (!Array.isArray(value)) return undefined;
  if (value.length <= MAX_ON_ONE_LINE && value.every(isPlain)) return ` [${value.join(", ")}]\n`;
  if (!value.every(isFilledMap)) return undefined;
  return `\n${value.map((item) => `${indent}- ${printMap(item, `${indent}  `).slice(indent.length + 2)}`).join("")}`;
}

function pairsOf(map: object): [string, unknown][] {
  return (map instanceof Map ? [...map] : Object.entries(map)).filter(([, value]) => value !== undefined);
}

function isFilledMap(value: unknown): value is object {
  return isObject(value) && pairsOf(value).length > 0;
}

function isPlain(value: unknown): boolean {
  if (typeof value === "string") return WORDS.test(value) && !NOT_TEXT.test(value);
  return typeof value === "boolean" || (Number.isSafeInteger(value) && Number(value) > 0);
}

function printByLibrary(key: string, value: unknown, indent: string): string {
  // Quotes whatever any YAML parser could take for a number, such as a name `1_000`.
  const document = new Document(new Map([[key, value]]), {
    aliasDuplicateObjects: false,
    compat: "yaml-1.1",
  });
  visit(document, {
    Seq(_, list) {
      list.flow = list.items.length <= MAX_ON_ONE_LINE && list.items.every(isScalar);
    },
    // Of texts with several lines, the library misprints some in a list, and some with blanks at a line's edge.
    Scalar(place, scalar) {
      const text = String(scalar.value);
      if (text.includes("\n") && (place !== "value" || /^\s|[^\S\n]\n|[^\S\n]$/.test(text)))
        scalar.type = "QUOTE_DOUBLE";
    },
  });
  const options = {
    lineWidth: 0,
    flowCollectionPadding: false,
    doubleQuotedMinMultiLineLength: Number.POSITIVE_INFINITY,
  };
  return document.toString(options).replace(/[^\n]+/g, `${indent}$&`);
}
