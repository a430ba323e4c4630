import { baseOf, below, decode, type EntityFile, isWithin, parentOf } from "@palm/core/internal";
import type { PluginFolder } from "./used-paths";

// Some files govern the folder that they lie in. A harness loads an instruction file once the model reads a file
// beside or below it, and git applies a `.gitignore` to the copy. A plugin's scripts also read such files as data.

const FOLDER_RULE = /^(?:AGENTS\.md|CLAUDE\.md|GEMINI\.md|\.gitignore)$/;
const TEMPLATES = /(?:^|\/)[\w-]*templates?\//;
const MEMBER = /(?:^|\/)SKILL\.md$|(?:^|\/)(?:commands|agents)\/.*\.md$/;
const CODE = /\.(?:sh|bash|[cm]?[jt]sx?|py|rb|go|rs)$/;

export function isFolderRule(path: string): boolean {
  return FOLDER_RULE.test(baseOf(path));
}

export function isInTemplates(path: string, { root }: PluginFolder): boolean {
  return TEMPLATES.test(below(path, root));
}

/** Whether a folder rule is a plugin's data: a template, or one with no code or member to be about. */
export function isDataRule(path: string, plugin: PluginFolder): boolean {
  return isCandidate(path, plugin) && (isInTemplates(path, plugin) || !governs(path, plugin, [MEMBER, CODE]));
}

/** Whether a folder rule is copied for a path that names it. The model is sent to no member's file below it. */
export function isReadableRule(path: string, plugin: PluginFolder): boolean {
  const isInstruction = path.endsWith(".md") && isCandidate(path, plugin);
  return isDataRule(path, plugin) || (isInstruction && !governs(path, plugin, [MEMBER]));
}

function isCandidate(path: string, { isPlugin, root }: PluginFolder): boolean {
  return isPlugin && isFolderRule(path) && isWithin(path, root);
}

function governs(path: string, { source, root }: PluginFolder, patterns: readonly RegExp[]): boolean {
  const folder = parentOf(path);
  return [...source.tree.files.keys()].some(
    (other) => isWithin(other, folder) && patterns.some((pattern) => pattern.test(below(other, root))),
  );
}

/** Whether a file is a `.gitignore` that may hide one of its source's files, itself included. It errs towards yes. */
export function mayHideFiles({ path, bytes }: EntityFile, { source }: PluginFolder): boolean {
  if (baseOf(path) !== ".gitignore") return false;
  const folder = parentOf(path);
  const lines = decode(bytes)
    .split("\n")
    .map((line) => line.trim().toLowerCase())
    .filter((line) => line !== "" && !line.startsWith("#"));
  const isHidden = (inside: string): boolean =>
    lines.slice(lines.lastIndexOf(`!${inside}`) + 1).some((line) => mayMatch(line, inside));
  return [...source.tree.files.keys()].some(
    (other) => isWithin(other, folder) && isHidden(below(other, folder).toLowerCase()),
  );
}

/** Each segment of the pattern fits some name in the path. A glob library can take exponential time on a source's pattern. */
function mayMatch(pattern: string, path: string): boolean {
  const fits = (segment: string, name: string): boolean => {
    const pieces = segment.split(/[*?\\]|\[.*/);
    if (pieces.length === 1) return name === segment;
    const [first = "", last = ""] = [pieces[0], pieces.at(-1)];
    return name.startsWith(first) && name.endsWith(last) && pieces.every((piece) => name.includes(piece));
  };
  const names = path.split("/");
  const segments = pattern.split("/").filter(Boolean);
  return !pattern.startsWith("!") && segments.every((segment) => names.some((name) => fits(segment, name)));
}
