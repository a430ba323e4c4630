import { decode, encode, type Instruction, readMarkdown, unique } from "@palm/core/internal";
import { CONTEXT } from "./contexts";
import { type EscapedText, escapeImports, type IsImport, type Mention, withSpaces } from "./mentions";
import { isFileLike, isSensitive } from "./paths";

/** Kiro's form of an import, which may work in code too. With one bracket it is text. */
const REFERENCE = /#\[\[(\s*(?:file|folder):[^\]\n]{0,300})(\]\])?/gi;

export const MAY_IMPORT = /@|#\[\[/;

/** After these, Claude Code starts a new piece of Markdown text, and takes an `@` there for an import. */
const STARTS_TEXT = /(?:^|[*_~>[\])`|]|\\[^\w\\])$/;

/** Whether a harness imports this from a rule, `AGENTS.md` or their like. */
export function isRuleImport(mention: Mention): boolean {
  const { lead, word, paths } = mention;
  const context = mention.context();
  if (context === CONTEXT.inert) return false;
  const namesFile = paths.some((path) => isFileLike(path, context !== CONTEXT.code));
  if (isInAddress(lead)) return isImportInAddress(paths);
  if (context === CONTEXT.nested) return paths.some((path) => isFileLike(path, false));
  if (context === CONTEXT.code) return namesFile && !isQuoted(lead, word);
  if (context === CONTEXT.unpaired && lead.endsWith("`")) return namesFile;
  // Copilot takes a path after any other punctuation, `\` included.
  return STARTS_TEXT.test(lead) || namesFile || paths.some((path) => path.includes("/"));
}

/** As in `node_modules/@types/node/index.d.ts`, `example.com/@name` or `$USER@host`. */
export function isInAddress(lead: string): boolean {
  return /[A-Za-z\d/]$/.test(lead) && !lead.endsWith("\\/");
}

export function isImportInAddress(paths: readonly string[]): boolean {
  return paths.some((path) => isSensitive(path) || (!/[/:]/.test(path) && isFileLike(path, false)));
}

/** The closing quote becomes part of the path, unless the path is cut short before it. */
function isQuoted(lead: string, word: string): boolean {
  return /(?<!\\)["']$/.test(lead) || (/=$/.test(lead) && /^[^#\\]*["']/.test(word));
}

/** A rule's text with its imports as plain text. */
export function escapeRuleText(text: string, isImport: IsImport = isRuleImport): EscapedText {
  const references = withoutReferences(text);
  const mentions = escapeImports(references.text, () => isImport, [CONTEXT.code]);
  return { text: mentions.text, imports: [...references.imports, ...mentions.imports] };
}

function withoutReferences(text: string): EscapedText {
  const imports = [...text.matchAll(REFERENCE)].map(([whole]) => whole);
  if (imports.length === 0) return { text, imports };
  // One reference may hide the start of another.
  const plain = text.replace(REFERENCE, (_, inside, end) => `#[${inside}${end ? "]" : ""}`);
  return { text: plain.replace(/#\[\[(?=\s*(?:file|folder):)/gi, "#["), imports };
}

/** A harness that does not recognise the frontmatter imports from it as from any text. */
function escapeField(text: string): EscapedText {
  const references = withoutReferences(text);
  const isImport: IsImport = ({ lead, paths }) =>
    !isInAddress(lead) && paths.some((path) => isFileLike(path, false));
  const mentions = withSpaces(references.text, () => isImport);
  return { text: mentions.text, imports: [...references.imports, ...mentions.imports] };
}

/** A rule's whole file with its imports as plain text. */
export function escapeRuleFile(text: string, path: string): EscapedText {
  const { head, body } = splitAtBody(text, path);
  if (head === undefined) return escapeRuleText(text);
  const [fields, prose] = [withoutReferences(head), escapeRuleText(body)];
  const whole = fields.text + prose.text;
  const rest = isPlainHead(head) ? { text: whole, imports: [] } : withSpaces(whole, () => isRuleImport);
  return { text: rest.text, imports: [...fields.imports, ...rest.imports, ...prose.imports] };
}

/** The text before a file's body, if it has any. @beta */
export function splitAtBody(text: string, path: string): { head?: string; body: string } {
  const { body, flaws } = readMarkdown(text, path);
  const start = flaws.includes("no-frontmatter") ? 0 : text.length - body.length;
  return { head: text.slice(0, start) || undefined, body: text.slice(start) };
}

/** Whether every harness ends the frontmatter where palm does. Claude Code ends it at the next `---`, even in a line. */
export function isPlainHead(head: string): boolean {
  return /^---\r?\n/.test(head) && head.indexOf("---", 3) === head.trimEnd().length - 3;
}

export function escapeRule(rule: Instruction): { entity: Instruction; imports: string[] } {
  const original = decode(rule.original);
  const file = MAY_IMPORT.test(original)
    ? escapeRuleFile(original, rule.path)
    : { text: original, imports: [] };
  // These are written out again as values, in which YAML's escapes are resolved.
  const values = [rule.description ?? "", ...rule.globs].map(escapeValue);
  const imports = unique([file, ...values].flatMap((part) => part.imports));
  if (imports.length === 0) return { entity: rule, imports };
  const [description, ...globs] = values.map(({ text }) => text);
  const { body } = readMarkdown(file.text, rule.path);
  return {
    entity: { ...rule, original: encode(file.text), body, description: description || undefined, globs },
    imports,
  };
}

/** A value can leave its place only by ending the frontmatter, or the code span that a block puts a glob in. */
function escapeValue(value: string): EscapedText {
  return /---|`/.test(value) ? escapeField(value) : withoutReferences(value);
}
