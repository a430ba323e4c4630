import { attempt, PalmError } from "../errors";
import { defined, isObject, type Json, type JsonObject, omit } from "../json";
import { enforceLimit } from "../limits";
import { mapValues } from "../references";
import { BOM, encode, withoutBom } from "../text";
import { loadYaml } from "../yaml";
import { readLeniently } from "./lenient";

/** Ways of writing frontmatter that palm reads but some harness does not. */
export type FrontmatterFlaw = "bom" | "no-frontmatter" | "odd-fence" | "invalid-yaml";

/** A Markdown file: its frontmatter and its text. @beta */
export interface Markdown {
  data: JsonObject;
  /** Everything after the frontmatter, as written. */
  body: string;
  flaws: FrontmatterFlaw[];
  /** Comments above the frontmatter. They are not part of the body. */
  preamble?: string;
}

const OPENING_FENCE = /---[ \t]*\r?\n/y;
const CLOSING_FENCE = /^---[ \t]*(?:\r?\n|(?![\s\S]))/gm;

/** Splits a Markdown file as people write them. Only a file past a limit is refused. */
export function readMarkdown(source: string, file: string): Markdown {
  const text = source.includes("\n") ? withoutBom(source) : withoutBom(source).replaceAll("\r", "\n");
  const flaws: FrontmatterFlaw[] = source.startsWith(BOM) ? ["bom"] : [];
  const start = skipPreamble(text);
  const opening = matchAt(OPENING_FENCE, text, start);
  const closing = opening && matchAt(CLOSING_FENCE, text, start + opening[0].length);
  if (!opening || !closing) return { data: {}, body: text, flaws: [...flaws, "no-frontmatter"] };

  const yaml = text.slice(start + opening[0].length, closing.index);
  enforceLimit("frontmatterBytes", encode(yaml).length, file);
  const strict = readStrictly(yaml, file);
  const data = withMergeKeys(strict ?? readLeniently(yaml, file));
  // Two horizontal rules around prose are no frontmatter.
  if (!strict && Object.keys(data).length === 0) {
    return { data, body: text, flaws: [...flaws, "no-frontmatter"] };
  }
  if (start > 0 || /[ \t]/.test(opening[0] + closing[0])) flaws.push("odd-fence");
  if (!strict) flaws.push("invalid-yaml");
  return {
    data,
    body: text.slice(closing.index + closing[0].length),
    flaws,
    preamble: text.slice(0, start).trim() || undefined,
  };
}

/** Some parsers expand `<<`, so what stands under it must count as written, or it could hide a hook. */
function withMergeKeys(map: JsonObject): JsonObject {
  const expand = (value: Json): Json =>
    isObject(value) ? withMergeKeys(value) : Array.isArray(value) ? value.map(expand) : value;
  const merged = [map["<<"]]
    .flat()
    .filter(isObject)
    .flatMap((source) => Object.entries(withMergeKeys(source)));
  return { ...Object.fromEntries(merged), ...mapValues(omit(map, ["<<"]), expand) };
}

/** The offset after any blank lines and HTML comments at the top. */
function skipPreamble(text: string): number {
  let offset = 0;
  for (;;) {
    offset += matchAt(/\s*/y, text, offset)?.[0].length ?? 0;
    const end = text.startsWith("<!--", offset) ? text.indexOf("-->", offset) : -1;
    if (end === -1) return offset;
    offset = end + "-->".length;
  }
}

function matchAt(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

function readStrictly(yaml: string, file: string): JsonObject | undefined {
  const value = attempt(() => loadYaml(yaml, file) ?? {});
  if (value instanceof PalmError && value.code === "E_LIMIT") throw value;
  return isObject(value) && !(value instanceof PalmError) ? value : undefined;
}

/** The keys that a conversion has no place for, with a comment above the frontmatter counted as one. */
export function leftOver({ data, preamble }: Markdown, known: readonly string[]): JsonObject {
  return { ...omit(data, known), ...defined({ "the comment above the frontmatter": preamble }) };
}
