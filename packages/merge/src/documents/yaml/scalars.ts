import { isObject, JS_TAG, type Json, unicodeEscape } from "@palm/core/internal";
import { Schema } from "yaml";
import type { YamlSchema } from "../types";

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
export function expressionOf(value: Json, schema: YamlSchema): string | undefined {
  const text = schema === "core" && isObject(value) && Object.keys(value).length === 1 && value[JS_TAG];
  return typeof text === "string" ? text : undefined;
}

export function writeScalar(value: Json, schema: YamlSchema, inFlow: boolean): string {
  const expression = expressionOf(value, schema);
  if (expression !== undefined) return `${JS_TAG} ${writeScalar(expression, schema, inFlow)}`;
  if (typeof value !== "string") return NOT_FINITE[String(value)] ?? String(value);
  const needsQuotes =
    value.search(UNPRINTABLE) !== -1 ||
    (inFlow && NEEDS_QUOTES[schema].inFlow.test(value)) ||
    NEEDS_QUOTES[schema].anywhere.some((pattern) => pattern.test(value));
  return needsQuotes ? JSON.stringify(value).replace(UNPRINTABLE, unicodeEscape) : value;
}
