import { isObject, type JsonObject, toLf, unicodeEscape } from "@palm/core/internal";
import { parseDocument } from "@palm/merge/documents";

export function parseToml(text: string, file: string): JsonObject {
  const value = parseDocument(toLf(text), { format: "toml", file });
  return isObject(value) ? value : {};
}

/** A TOML string that no text can break out of. Text of several lines keeps them. */
export function tomlString(text: string): string {
  const escaped = text.replace(/[\\]|"(?="|$)|(?<=")"/g, "\\$&").replace(/(?![\n\t])\p{Cc}/gu, unicodeEscape);
  return text.includes("\n") ? `"""\n${escaped}"""` : JSON.stringify(text).replaceAll("\u007f", "\\u007f");
}
