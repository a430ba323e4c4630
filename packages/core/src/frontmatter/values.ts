import type { Json } from "../json";

/** A scalar as text. Anything else, and blank text, is no value. */
export function asText(value: Json | undefined): string | undefined {
  if (value === undefined || typeof value === "object") return undefined;
  return String(value).trim() || undefined;
}

export function asFlag(value: Json | undefined): boolean {
  return asText(value)?.toLowerCase() === "true";
}

/** A list written as a YAML list or as one string, whose items `separator` divides. */
export function asList(value: Json | undefined, separator = /,/): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => splitList(asText(item) ?? ""));
  return splitList(asText(value) ?? "", separator).map((item) => item.replace(/^(["'])(.*)\1$/s, "$2"));
}

/** Splits at separators outside brackets, so that `*.{ts,tsx}` and `Agent(a, b)` stay whole. */
export function splitList(text: string, separator = /,/): string[] {
  const items = [""];
  let depth = 0;
  for (const character of text) {
    if ("({[".includes(character)) depth++;
    if (")}]".includes(character)) depth = Math.max(0, depth - 1);
    if (depth === 0 && separator.test(character)) items.push("");
    else items[items.length - 1] += character;
  }
  return items.map((item) => item.trim()).filter(Boolean);
}
