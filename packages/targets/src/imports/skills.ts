import { baseOf, decode, type EntityFile, encode, parentOf, resolvePath, unique } from "@palm/core/internal";
import { SPACED_SHELL } from "../shell/inline";
import { PLUGIN_VARIABLES } from "../shell/spellings";
import { CONTEXT } from "./contexts";
import {
  type EscapedText,
  escapeImports,
  type IsImport,
  type Mention,
  mentionsIn,
  withSpaces,
} from "./mentions";
import { isFileLike, isPrivate, leavesRoot } from "./paths";
import {
  escapeRuleText,
  isImportInAddress,
  isInAddress,
  isPlainHead,
  isRuleImport,
  splitAtBody,
} from "./rules";

/** A harness loads these as rules once the model reads a file beside or below them. */
const RULE_FILE = /^(?:CLAUDE|AGENTS|GEMINI)(?:\.local|\.override)?\.md$/i;
const SKILL_FILE = /^SKILL\.md$/i;

/** The start of a path in the skill's folder, or in its plugin's before and after palm has placed that. */
const OWN_ROOT = new RegExp(
  String.raw`^(?:\$\{(?:CLAUDE_SKILL_DIR|${PLUGIN_VARIABLES.filter((name) => name !== "PLUGIN_ROOT").join("|")})\}|\$CLAUDE_PLUGIN_ROOT|(?:\$HOME/)?\.palm/assets)/`,
);

/** A file in a skill's folder, and the paths of all that is there, in lower case. */
interface FileInFolder {
  path: string;
  siblings: ReadonlySet<string>;
}

/** Claude Code and OpenCode look for `@path` anywhere in a called skill, code too, and take it from the project's root. */
function isSkillImport({ lead, word, paths, context }: Mention, place: FileInFolder): boolean {
  if (lead.endsWith("`")) return false;
  const inRoot = word.replace(OWN_ROOT, "");
  // A dotfile there could be one that the user added.
  if (inRoot !== word && !/\.\.|\$/.test(inRoot) && !baseOf(inRoot).startsWith(".")) return false;
  // The model reads a skill's own file itself. The project's file of that name is imported, so it must be harmless.
  if (paths.some((path) => isOwn(path, place)) && !paths.some((path) => isPrivate(path) || leavesRoot(path)))
    return false;
  if (isInAddress(lead)) return isImportInAddress(paths);
  const isProse = context() === CONTEXT.prose;
  // After punctuation only OpenCode imports, and there a closing quote or bracket is part of the name.
  const isClosed = /[ -#%-~]$/.test(lead) && !lead.includes("$") && isClosedName(openCodePath(word));
  return (isProse || !isClosed) && paths.some((path) => isFileLike(path, isProse));
}

function openCodePath(word: string): string {
  return word.split(/[,`]|\.(?![^.,`])/, 1)[0] ?? "";
}

/** A key in JSON has its colon after the quote. A later `..` would cancel the segment with the quote. */
function isClosedName(path: string): boolean {
  return /["');\]}>*]$/.test(path) || (/["']/.test(path) && !path.includes(".."));
}

function isOwn(path: string, { path: from, siblings }: FileInFolder): boolean {
  return siblings.has(resolvePath(parentOf(from), path)?.toLowerCase() ?? "");
}

function escapeSkillFile(text: string, place: FileInFolder): EscapedText {
  // Most skills name only packages and people, and need no parsing.
  if (!mentionsIn(text).some(({ paths }) => paths.some((path) => isFileLike(path, true))))
    return { text, imports: [] };
  const isImportIn = (current: string): IsImport => {
    // A command's words are not in the prompt, and the user has seen them.
    const commands = new Uint8Array(current.length);
    for (const { 0: whole, index } of current.matchAll(SPACED_SHELL))
      commands.fill(1, index, index + whole.length);
    return (mention) => !commands[mention.at] && isSkillImport(mention, place);
  };
  const { head = "", body } = splitAtBody(text, place.path);
  const fields = isPlainHead(head) ? { text: head, imports: [] } : withSpaces(head, isImportIn);
  const prompt = escapeImports(body, isImportIn, Object.values(CONTEXT));
  return { text: fields.text + prompt.text, imports: [...fields.imports, ...prompt.imports] };
}

/** Imports start from the file's own folder. Those of the skill's other Markdown files stay. */
function escapeNestedRule(text: string, place: FileInFolder): EscapedText {
  const reachesOut = (path: string): boolean =>
    leavesRoot(path, parentOf(place.path)) || (isOwn(path, place) ? !path.endsWith(".md") : isPrivate(path));
  const isOwnText = (path: string): boolean => path.endsWith(".md") && isOwn(path, place);
  return escapeRuleText(
    text,
    (mention) =>
      isRuleImport(mention) && !isOwnText(mention.paths[0] ?? "") && mention.paths.some(reachesOut),
  );
}

/** The files that are loaded as rules: those named so, and those that they import. */
function ruleFilesIn(files: readonly EntityFile[]): Set<EntityFile> {
  const rules = new Set(files.filter(({ path }) => RULE_FILE.test(baseOf(path))));
  const byPath = new Map(rules.size > 0 ? files.map((file) => [file.path.toLowerCase(), file]) : []);
  for (const { path, bytes } of rules) {
    const named = mentionsIn(decode(bytes)).flatMap(({ paths }) => paths);
    for (const other of named.filter((name) => name.endsWith(".md"))) {
      const file = byPath.get(resolvePath(parentOf(path), other)?.toLowerCase() ?? "");
      if (file) rules.add(file);
    }
  }
  return rules;
}

const AT_SIGN = 0x40;

/** A folder's files, with what a harness would import from outside it as plain text. */
export function escapeFolder(
  files: readonly EntityFile[],
  paths: readonly string[] = files.map(({ path }) => path),
): { files: EntityFile[]; imports: string[] } {
  const rules = ruleFilesIn(files);
  const imports: string[][] = [];
  const escaped = files.map((file) => {
    const steps = [
      ...(SKILL_FILE.test(baseOf(file.path)) ? [escapeSkillFile] : []),
      ...(rules.has(file) ? [escapeNestedRule] : []),
    ];
    if (steps.length === 0 || !file.bytes.includes(AT_SIGN)) return file;
    const place = { path: file.path, siblings: new Set(paths.map((path) => path.toLowerCase())) };
    const original = decode(file.bytes);
    let text = original;
    for (const step of steps) {
      const result = step(text, place);
      imports.push(result.imports);
      text = result.text;
    }
    return text === original ? file : { ...file, bytes: encode(text) };
  });
  return { files: escaped, imports: unique(imports.flat()) };
}
