import {
  asObject,
  decode,
  encode,
  isBinary,
  isObject,
  type Json,
  mapValues,
  own,
  quietly,
} from "@palm/core/internal";
import { createRedactor } from "@palm/guard/internal";
import { parseDocument } from "@palm/merge";

/**
 * Two versions of a config entry, fit to show. A likely secret is hidden in both. What the user edited is hidden
 * unless it is plainly harmless, since it may have been pasted there.
 */
export function redactValues(
  before: Json | undefined,
  after: Json | undefined,
  isEdited: boolean,
): { before: Json | undefined; after: Json | undefined } {
  const redactor = createRedactor();
  const rendered = after && redactor.value(after, "likely");
  const likely = before && redactor.value(before, "likely");
  if (!likely || !isEdited) return { before: likely, after: rendered };
  return { before: unlessIn(rendered, likely, redactor.value(likely, "strict")), after: rendered };
}

/** `redacted`, but with each value back that `known` shows in the same place anyway. */
function unlessIn(known: Json | undefined, original: Json, redacted: Json): Json {
  if (Array.isArray(original) && Array.isArray(redacted)) {
    const items = Array.isArray(known) ? known : [];
    return original.map((item, index) =>
      items.includes(item) ? item : unlessIn(items[index], item, redacted[index] ?? null),
    );
  }
  if (!isObject(original) || !isObject(redacted)) return original === known ? original : redacted;
  return mapValues(original, (item, key) =>
    unlessIn(own(asObject(known), key), item, own(redacted, key) ?? null),
  );
}

/** A file that the user edited or added, without the secrets in the lines that palm did not write. */
export function redactFile(path: string, bytes: Uint8Array, rendered?: Uint8Array): Uint8Array {
  if (isBinary(bytes)) return bytes;
  const redactor = createRedactor();
  const text = decode(bytes);
  const value = path.endsWith(".json") && quietly(() => parseDocument(text, { format: "jsonc", file: path }));
  const swaps = value && changedStrings(value, redactor.value(value, "strict"));
  const known = new Set(rendered && decode(rendered).split(/\r?\n/));
  const redact = (line: string): string =>
    swaps ? swaps.reduce((rest, [from, to]) => rest.replaceAll(from, () => to), line) : redactor.line(line);
  const lines = text.split(/\r?\n/).map((line) => (known.has(line) ? line : redact(line)));
  return encode(lines.join("\n"));
}

/** Each value that redacting changed, as JSON spells it before and after. */
function changedStrings(original: Json, redacted: Json | undefined): [from: string, to: string][] {
  if (typeof original !== "object" || original === null)
    return original === redacted ? [] : [[JSON.stringify(original), JSON.stringify(redacted)]];
  const others = Object.values(redacted ?? {});
  return Object.values(original).flatMap((item, index) => changedStrings(item, others[index]));
}
