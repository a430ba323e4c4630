/// <reference path="./iarna-toml.d.ts" />
// The package's main entry needs Node's streams, which a browser lacks.
import stringify from "@iarna/toml/stringify.js";
import { unicodeEscape } from "./text";

/** A TOML string on one line, which no text can break out of. */
export function tomlString(text: string): string {
  // The library escapes only the first control character that has no short escape.
  return stringify.value(text).replace(/(?![\u0080-\u009F])[\p{Cc}\p{Cs}]/gu, unicodeEscape);
}
