import { asObject, type JsonObject, toLf, tomlString, unicodeEscape } from "@palm/core/internal";
import { parseDocument } from "@palm/merge/documents";

export function parseToml(text: string, file: string): JsonObject {
  return asObject(parseDocument(toLf(text), { format: "toml", file }));
}

/** A TOML file of strings, which no text can break out of. Text of several lines keeps them. */
export function writeToml(fields: Readonly<JsonObject>): string {
  const lines = Object.entries(fields).map(([key, value]) => {
    const text = String(value);
    return `${key} = ${text.includes("\n") ? multilineString(text) : tomlString(text)}\n`;
  });
  return lines.join("");
}

/** @iarna/toml would escape tabs and quotes differently, and so change every file that is installed already. */
function multilineString(text: string): string {
  const escaped = text.replace(/[\\]|"(?="|$)|(?<=")"/g, "\\$&").replace(/(?![\n\t])\p{Cc}/gu, unicodeEscape);
  return `"""\n${escaped}"""`;
}
