/// <reference path="./iarna-toml.d.ts" />
import parse from "@iarna/toml/parse-string.js";
import { isObject, type JsonObject, PalmError, toLf, unicodeEscape, withoutBom } from "@palm/core";

export function parseToml(text: string, file: string): JsonObject {
  try {
    // The round trip drops the parser's symbol keys and turns dates into text.
    const value: unknown = JSON.parse(JSON.stringify(parse(toLf(withoutBom(text))), bigIntsAsText));
    return isObject(value) ? value : {};
  } catch (cause) {
    if (!(cause instanceof Error)) throw cause;
    const line = "line" in cause && typeof cause.line === "number" ? cause.line + 1 : 1;
    throw new PalmError("E_PARSE", `${file}:${line}: ${cause.message.split(" at row")[0]}.`, { cause });
  }
}

function bigIntsAsText(_: string, value: unknown): unknown {
  return typeof value === "bigint" ? String(value) : value;
}

/** A TOML string that no text can break out of. Text of several lines keeps them. */
export function tomlString(text: string): string {
  const escaped = text.replace(/[\\]|"(?="|$)|(?<=")"/g, "\\$&").replace(/(?![\n\t])\p{Cc}/gu, unicodeEscape);
  return text.includes("\n") ? `"""\n${escaped}"""` : JSON.stringify(text).replaceAll("\u007f", "\\u007f");
}
