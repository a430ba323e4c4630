import { quietly } from "../errors";
import { isObject, type Json, type JsonObject } from "../json";
import { toLf } from "../text";
import { parseYaml, yamlValue } from "../yaml";
import { splitList } from "./values";

const KEY_LINE = /^["']?([A-Za-z_][\w-]*|<<)["']? ?:(?=\s|$)/;

// A description that runs on over unindented lines often holds a sample dialogue, whose lines look like keys.
const DIALOGUE_KEY = /^(?:[A-Z]|(?:user|assistant|context|commentary|examples?)$)/;

/** Reads frontmatter that is not valid YAML one key at a time, so that one bad value spoils no other. */
export function readLeniently(yaml: string, file: string): JsonObject {
  const fields: { key: string; lines: string[] }[] = [];
  for (const line of toLf(yaml).split("\n")) {
    const key = KEY_LINE.exec(line)?.[1];
    const open = fields.at(-1);
    if (key !== undefined && !(open?.key === "description" && DIALOGUE_KEY.test(key))) {
      fields.push({ key, lines: [line.slice(line.indexOf(":") + 1)] });
    } else if (!line.startsWith("#")) open?.lines.push(line);
  }
  return Object.fromEntries(fields.map(({ key, lines }) => [key, readValue(lines, file)]));
}

function readValue(lines: string[], file: string): Json {
  const parsed = quietly(() => yamlValue(parseYaml(`value:${lines.join("\n")}`, file)));
  if (isObject(parsed) && Object.keys(parsed).length === 1) return parsed.value ?? null;
  const filled = lines.map((line) => line.trim()).filter(Boolean);
  if (lines[0]?.trim() === "" && filled.every((line) => line.startsWith("- "))) {
    return filled.map((line) => unquote(line.slice(2).trim()));
  }
  const text = (/^[|>][+-]?$/.test(filled[0] ?? "") ? filled.slice(1) : filled).join(" ");
  return isOneFlowList(text) ? splitList(text.replace(/^\[|\]$/g, "")).map(unquote) : unquote(text);
}

/** `[a, *.b]` is a list; `[a] [b]` is text. */
function isOneFlowList(text: string): boolean {
  if (!text.startsWith("[")) return false;
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    if (text[at] === "[") depth++;
    if (text[at] === "]" && --depth === 0) return at === text.length - 1;
  }
  // Never closed.
  return true;
}

function unquote(text: string): string {
  const quote = text[0];
  const isQuoted = text.length > 1 && (quote === '"' || quote === "'") && text.endsWith(quote);
  const isListOfQuoted = text.includes(`${quote}, ${quote}`) || text.includes(`${quote},${quote}`);
  return isQuoted && !isListOfQuoted ? text.slice(1, -1) : text;
}
