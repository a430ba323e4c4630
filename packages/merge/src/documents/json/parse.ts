import { enforceLimit, type Json, type JsonObject, malformed } from "@palm/core/internal";
import { printParseErrorCode, visit } from "jsonc-parser";
import { enforceNesting, put } from "../values";

/** Reads JSON with comments and trailing commas. Undefined when the text holds no value. */
export function parseJson(text: string, file: string): Json | undefined {
  const value = parseStrict(text);
  if (value === undefined) return parseLenient(text, file);
  enforceNesting(value, file);
  return value;
}

// JSON.parse does not recurse, so the depth can be checked afterwards.
function parseStrict(text: string): Json | undefined {
  try {
    return JSON.parse(text);
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

// jsonc-parser's own `parse` has no depth limit, and lets `__proto__` set the prototype.
function parseLenient(text: string, file: string): Json | undefined {
  const roots: Json[] = [];
  const open: (Json[] | JsonObject)[] = [];
  let key = "";
  const add = (value: Json) => {
    const parent = open.at(-1) ?? roots;
    put(parent, Array.isArray(parent) ? parent.length : key, value);
  };
  const begin = (container: Json[] | JsonObject) => {
    add(container);
    enforceLimit("nesting", open.push(container), file);
  };
  visit(
    text,
    {
      onObjectBegin: () => begin({}),
      onArrayBegin: () => begin([]),
      onObjectEnd: () => open.pop(),
      onArrayEnd: () => open.pop(),
      onObjectProperty: (name) => {
        key = name;
      },
      onLiteralValue: add,
      onError: (code, offset) => {
        const reason = printParseErrorCode(code).replace(/(?<=[a-z])(?=[A-Z])/g, " ");
        throw malformed(file, text, offset, reason.toLowerCase());
      },
    },
    { allowTrailingComma: true, allowEmptyContent: true },
  );
  return roots[0];
}
