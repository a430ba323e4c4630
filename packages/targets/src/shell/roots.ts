import {
  joinPath,
  PLUGIN_DATA,
  PLUGIN_ROOT,
  PROJECT_ROOT,
  resolvePath,
  type ScopeName,
  shellWord,
} from "@palm/core/internal";
import type { Machine } from "../target";
import { isInnerScript, type Quote, type Range, replaceRanges, scanShell } from "./scan";

/** Where a program's files are, and how a command can find them. @beta */
export interface Roots {
  scope: ScopeName;
  machine: Machine;
  /** The source's root in this scope: an asset folder, or an in-repo source itself. */
  files: string | undefined;
  /** The plugin's folder within that. */
  plugin: string;
  /** The plugin's data folder in this scope. Without one, its variable is left to the shell. */
  data?: string;
  /** A quoted shell expression for the project's folder, if the harness has one. */
  projectDir?: string;
}

export const GIT_ROOT = '"$(git rev-parse --show-toplevel 2>/dev/null || pwd)"';

/** One shell word for a path in the project. It holds wherever the project is, and from any subfolder. */
function inProject({ projectDir, machine, scope }: Roots, path: string): string {
  if (projectDir) return extend(projectDir, path);
  return extend(GIT_ROOT, scope === "project" ? joinPath(machine.pathInRepository, path) : path);
}

/** The path in the scope of something below the plugin's folder. */
export function pluginPath({ files = "", plugin }: Roots, path: string): string {
  return joinPath(files, resolvePath(plugin, path) ?? joinPath(plugin, path));
}

/** One shell word for a path in the scope. */
export function inScope(roots: Roots, full: string): string {
  if (roots.machine.plugin) return extend(`"${roots.machine.plugin.inHooks}"`, full);
  if (roots.scope === "project") return inProject(roots, full);
  const inHome = roots.machine.homePath(full);
  return inHome.startsWith("~/") ? extend('"$HOME"', inHome.slice(2)) : shellWord(inHome);
}

function extend(expression: string, path: string): string {
  return path === "" ? expression : `${expression}${shellWord(`/${path}`)}`;
}

const REFERENCE = /(?<!\\)\$\{CLAUDE_(?:PLUGIN_ROOT|PLUGIN_DATA|PROJECT_DIR)\}(\/[\w@%+./-]*)?/g;

/** Replaces the roots in a shell line by quoted paths, whatever quotes they stood in. */
export function withRoots(line: string, roots: Roots, depth = 0): string {
  const { words, quotes } = scanShell(line);
  // Pasted into an inner script, a path with a space in it would split. So that script is rewritten as one too.
  const inner = words
    .filter((word) => depth < MAX_DEPTH && isInnerScript(word) && hasRoot(word.value))
    .filter(({ start, value }) => line[start] === "'" || !value.includes("$()"))
    .map(({ start, end, value }) => ({ start, end, text: shellWord(withRoots(value, roots, depth + 1)) }));
  const references = [...line.matchAll(REFERENCE)].flatMap((match) => {
    const word = wordFor(match[0], (match[1] ?? "").slice(1).replace(/\/$/, ""), roots);
    if (word === undefined) return [];
    const slash = match[0].endsWith("/") ? "/" : "";
    return outsideQuotes(line, quotes, {
      start: match.index,
      end: match.index + match[0].length,
      text: word + slash,
    });
  });
  return replaceRanges(line, [...inner, ...references]);
}

function wordFor(reference: string, path: string, roots: Roots): string | undefined {
  if (reference.startsWith(PLUGIN_ROOT)) return inScope(roots, pluginPath(roots, path));
  if (reference.startsWith(PROJECT_ROOT)) return inProject(roots, path);
  return roots.data && inScope(roots, joinPath(roots.data, path));
}

const MAX_DEPTH = 3;

export function hasRoot(text: string): boolean {
  return [PLUGIN_ROOT, PROJECT_ROOT, PLUGIN_DATA].some((root) => text.includes(root));
}

/** Closes the quote that is open around a range and opens it again after, without leaving an empty pair. */
function outsideQuotes(line: string, quotes: readonly Quote[], { start, end, text }: Range): Range {
  const quote = quotes[start] ?? "";
  if (quote === "") return { start, end, text };
  const opensHere = line[start - 1] === quote && quotes[start - 1] === "";
  const closesHere = line[end] === quote;
  return {
    start: opensHere ? start - 1 : start,
    end: closesHere ? end + 1 : end,
    text: `${opensHere ? "" : quote}${text}${closesHere ? "" : quote}`,
  };
}
