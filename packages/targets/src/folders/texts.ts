import { baseOf, decode, type Entity, encode } from "@palm/core/internal";

/** One of an entity's texts. @beta */
export interface EntityText {
  /** Its file's path in the skill's folder, or its file's name. */
  path: string;
  /** Whether it is the text that a harness loads, and not one that this points the model to. */
  isMain: boolean;
}

const DOLLAR = 0x24;

/** An entity with those of its texts rewritten that have a variable in them. The rest keep their bytes. @beta */
export function mapTexts<T extends Entity>(entity: T, rewrite: (text: string, of: EntityText) => string): T {
  const rewritten = (bytes: Uint8Array, of: EntityText): Uint8Array => {
    if (!bytes.includes(DOLLAR)) return bytes;
    const before = decode(bytes);
    const after = rewrite(before, of);
    return after === before ? bytes : encode(after);
  };
  if ("original" in entity) {
    const path = baseOf(entity.path);
    const original = rewritten(entity.original, { path, isMain: true });
    return { ...entity, original, body: rewrite(entity.body, { path: "", isMain: true }) };
  }
  if (!("files" in entity)) return entity;
  const files = entity.files.map((file) => {
    const { path } = file;
    const bytes = path.endsWith(".md")
      ? rewritten(file.bytes, { path, isMain: path === "SKILL.md" })
      : file.bytes;
    return bytes === file.bytes ? file : { ...file, bytes };
  });
  return { ...entity, files };
}

/** Where a path stands in a text: in a command that the harness runs, in other code, or in prose or a link. */
export type Usage = "inline" | "code" | "prose";

/** Whether a text starts with the path of something to read, or of a folder. */
function namesDocument(text: string): boolean {
  return /^[^\s`]*\.(?:md|txt|json|ya?ml|toml|html)(?![\w/-])|^[^\s`]*\/`/.test(text);
}

/** `block` is a fenced block or one line, and `at` the start of a path in it. */
export function usageAt(block: string, at: number, isFenced: boolean): Usage {
  // No shell reads a block of data.
  if (isFenced && /^\s*(?:```|~~~) ?(?:jsonc?|ya?ml|toml)\b/.test(block)) return "prose";
  if (isFenced) return /^\s*```!/.test(block) || /!`[^`]*$/.test(block.slice(0, at)) ? "inline" : "code";
  const pieces = block.slice(0, at).split(/`+/);
  const [lead = "", before = ""] = [pieces.at(-2), pieces.at(-1)];
  if (pieces.length % 2 === 1) {
    if (/\]\(<?$|\]: $/.test(before)) return "prose";
    return /^(?: {4}|\t)\s*[\w$]|\b(?:sh|bash|node|python3?|uv run|npx|bun|source|cd) "?$/.test(before)
      ? "code"
      : "prose";
  }
  if (lead.endsWith("!")) return "inline";
  const rest = block.slice(at);
  return before === "" && /^\S*`/.test(rest) && namesDocument(rest) ? "prose" : "code";
}

/** Whether the start of a line leaves a double quote open. A code span and a `$(…)` each have quotes of their own. */
export function endsInQuotes(start: string): boolean {
  const innermost =
    start
      .replace(/\$\([^()]*\)/g, "")
      .split(/`|\$\(/)
      .at(-1) ?? "";
  return innermost.split(/(?<!\\)"/).length % 2 === 0;
}
