import { enforceLimit, type Json, type JsonObject, malformed, PalmError } from "@palm/core/internal";
import { type AST, ParseError, parseTOML } from "toml-eslint-parser";
import type { KeyPath } from "../types";
import { isContainer, memberOf, put } from "../values";

export type Statement = AST.TOMLKeyValue | AST.TOMLTable;

export function parseStatements(text: string, file: string): Statement[] {
  try {
    enforceSourceNesting(text, file);
    return parseTOML(text, { tomlVersion: "1.1" }).body[0].body;
  } catch (error) {
    // The parser passes a string's characters as arguments, so a very long one exhausts the stack.
    if (error instanceof RangeError) {
      throw new PalmError("E_LIMIT", `${file} holds a value that is too long for palm to read.`, {
        cause: error,
      });
    }
    if (!(error instanceof ParseError)) throw error;
    // What is missing from the last line is reported at the end of the file, past that line.
    const offset = Math.min(error.index, text.trimEnd().length);
    throw malformed(file, text, offset, error.message.replace(/\.$/, ""));
  }
}

export function keysOf({ key }: Statement): string[] {
  return key.keys.map((part) => (part.type === "TOMLBare" ? part.name : part.value));
}

// The library's own conversion lets `__proto__` set the prototype, and makes dates into `Date`s.
export function tableValue(statements: readonly Statement[], file: string, depth = 1): JsonObject {
  const root: JsonObject = {};
  const assign = (path: KeyPath, value: Json) => {
    let parent: Json[] | JsonObject = root;
    for (const [index, key] of path.entries()) {
      const next = path[index + 1];
      const fresh = next === undefined ? value : typeof next === "number" ? [] : {};
      const member: Json = memberOf(parent, key) ?? fresh;
      put(parent, key, member);
      if (isContainer(member)) parent = member;
    }
  };
  const assignPair = (prefix: KeyPath, pair: AST.TOMLKeyValue) => {
    const path = [...prefix, ...keysOf(pair)];
    enforceLimit("nesting", depth + path.length - 1, file);
    assign(path, contentValue(pair.value, file, depth + path.length));
  };
  for (const statement of statements) {
    if (statement.type === "TOMLKeyValue") assignPair([], statement);
    else {
      enforceLimit("nesting", depth + statement.resolvedKey.length, file);
      assign(statement.resolvedKey, {});
      for (const pair of statement.body) assignPair(statement.resolvedKey, pair);
    }
  }
  return root;
}

function contentValue(node: AST.TOMLContentNode, file: string, depth: number): Json {
  if (node.type === "TOMLValue") return "datetime" in node ? node.datetime : node.value;
  enforceLimit("nesting", depth, file);
  if (node.type === "TOMLInlineTable") return tableValue(node.body, file, depth);
  return node.elements.map((element) => contentValue(element, file, depth + 1));
}

const STRING_COMMENT_OR_MARK =
  /"""(?:[^"\\]+|\\[\s\S]|"(?!""))*(?:"{3,5})?|'''[\s\S]*?(?:'{3,5}|$)|"(?:[^"\\\n]+|\\.)*"?|'[^'\n]*'?|#[^\n]*|[[\]{}.,=\n]/g;

// The parser recurses, so brackets and the dots of each key are counted before it runs.
function enforceSourceNesting(text: string, file: string): void {
  let depth = 0;
  let dots = 0;
  for (const [token] of text.matchAll(STRING_COMMENT_OR_MARK)) {
    if (token === "[" || token === "{") enforceLimit("nesting", ++depth, file);
    else if (token === "]" || token === "}") depth--;
    else if (token === ".") enforceLimit("nesting", ++dots, file);
    else if (token === "," || token === "=" || token === "\n") dots = 0;
  }
}
