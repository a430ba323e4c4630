import { once, unique } from "@palm/core/internal";
import { type Range, replaceRanges } from "../shell/scan";
import { CONTEXT, contextsOf } from "./contexts";

/** One `@word` in a text. */
export interface Mention {
  /** The offset of the `@`. */
  at: number;
  /** What stands before it, back to the last blank. */
  lead: string;
  /** What follows it, up to the next blank. */
  word: string;
  /** The paths that one harness or another would make of the word. */
  paths: string[];
  /** One of `CONTEXT`. Finding it takes a pass over the whole text. */
  context(): number;
}

/** Tells which mentions a harness would import. */
export type IsImport = (mention: Mention) => boolean;

/** The same for the text as it now stands, since each change to it moves the offsets. */
type ImportTest = (text: string) => IsImport;

/** A text with its imports made plain. */
export interface EscapedText {
  text: string;
  /** The imports that it had, as written. */
  imports: string[];
}

const MAX_LEAD = 100;
const MAX_WORD = 300;
const WORD = new RegExp(
  String.raw`"[^"]+"|\[[^\]\n]{0,100}\]\([^\s)]{1,200}\)|(?:\\ |\S){1,${MAX_WORD}}`,
  "y",
);
/** A harness fills these in before it looks for imports, and may fill in nothing. */
const PLACEHOLDER = /\$(?:\w+(?:\[\d+\])?|\{\w+\})/g;
const TRAILING = ".,;:!?)]}>*_~\"'`";

export function mentionsIn(text: string): Mention[] {
  const contexts = once(() => contextsOf(text));
  return [...text.matchAll(/@(?=\S)/g)].flatMap(({ index: at }) => {
    let start = at;
    while (start > Math.max(0, at - MAX_LEAD) && text.charAt(start - 1).trim() !== "") start--;
    const lead = text.slice(start, at);
    // An email address is no mention, unless what stands before the `@` could end in a placeholder or in another address.
    if (/[A-Za-z\d]$/.test(lead) && lead.length < MAX_LEAD && !/[$@]/.test(lead)) return [];
    WORD.lastIndex = at + 1;
    const word = WORD.exec(text)?.[0] ?? "";
    return { at, lead, word, paths: pathsOf(word), context: () => contexts()[at] ?? CONTEXT.prose };
  });
}

function pathsOf(word: string): string[] {
  const quoted = /^"([^"]+)"$/.exec(word)?.[1];
  // Whatever the rest of so long a word is, it could hold `..`.
  if (quoted === undefined && word.length >= MAX_WORD) return [".."];
  const written = quoted ?? /^\[[^\]]*\]\((.+)\)$/.exec(word)?.[1] ?? word;
  // No file starts with such a character, but a later `..` would cancel that segment.
  if (!/^[\p{L}\p{N}_.~/\\$-]/u.test(written) || written.includes("\n"))
    return /[/\\]\.\.[/\\]/.test(written) ? [".."] : [];
  // `"@/*"` is a path alias. No reader expands a glob, and cut short it would name the root of the disk.
  if (/^\/\*{1,2}["'`]/.test(written) && !/\.\.(?:[/\\]|$)/.test(written)) return [];
  const filled = written.replace(PLACEHOLDER, "");
  const cuts = [/$/, /#/, /[,`]/, /[\\<>\]|"'*(]/].map((end) => filled.split(end, 1)[0] ?? "");
  // `@Attribute(.unique)` is an annotation with arguments. Without a slash, it can name no file of the user's.
  const isCall = (path: string): boolean => /^\w+\([^/\\]*$/.test(path);
  return unique(cuts.map(withoutPunctuation)).filter((path) => path !== "" && !isCall(path));
}

function withoutPunctuation(word: string): string {
  let end = word.length;
  while (end > 0 && TRAILING.includes(word.charAt(end - 1))) end--;
  return /^(?:\.\.|~)$/.test(word) ? word : word.slice(0, end);
}

/**
 * Turns each import into plain text. In prose it gets backticks, and in the contexts of `quotes` double quotes,
 * which a shell ignores. Where a reader could miss those, a space after the `@` does it.
 */
export function escapeImports(text: string, isImportIn: ImportTest, quotes: readonly number[]): EscapedText {
  const imports = importsIn(text, isImportIn);
  let reached = 0;
  const wraps = imports.flatMap((mention) => {
    const wrap = wrapFor(mention, quotes);
    if (!wrap || wrap.start < reached) return [];
    reached = wrap.end + 1;
    return wrap;
  });
  const wrapped = imports.length > 0 ? withSpaces(replaceRanges(text, wraps), isImportIn).text : text;
  return { text: wrapped, imports: imports.map(shown) };
}

/** The same by spaces alone, for text in which quotes and backticks have a meaning. */
export function withSpaces(text: string, isImportIn: ImportTest): EscapedText {
  const imports = importsIn(text, isImportIn);
  if (imports.length === 0) return { text, imports: [] };
  const spaces = imports.map(({ at }) => ({ start: at, end: at + 1, text: "@ " }));
  // A space ends the word before it too, which may then be a path.
  return { text: withSpaces(replaceRanges(text, spaces), isImportIn).text, imports: imports.map(shown) };
}

function importsIn(text: string, isImportIn: ImportTest): Mention[] {
  const mentions = mentionsIn(text).filter(({ paths }) => paths.length > 0);
  return mentions.length > 0 ? mentions.filter(isImportIn(text)) : [];
}

function shown({ word }: Mention): string {
  return `@${/^["[]/.test(word) ? word : withoutPunctuation(word.split(/[,`<\]|"]/, 1)[0] ?? "")}`;
}

function wrapFor(mention: Mention, quotes: readonly number[]): Range | undefined {
  const { at, lead, word } = mention;
  const context = mention.context();
  const name = shown(mention);
  const end = at + name.length;
  const start = lead.endsWith("\\") ? at - 1 : at;
  // A backtick next to `!` would start inline shell, and next to another backtick a longer run.
  const isCrowded =
    /[!`\\]$/.test(lead.slice(0, lead.length - (at - start))) || word[name.length - 1] === "`";
  if (context === CONTEXT.prose)
    return isCrowded || name.includes("`") ? undefined : { start, end, text: `\`${name}\`` };
  const isQuotable = quotes.includes(context) && start === at && !name.includes('"');
  return isQuotable ? { start, end, text: `"${name}"` } : undefined;
}
