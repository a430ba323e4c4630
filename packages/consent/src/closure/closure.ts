import {
  baseOf,
  contentOf,
  decode,
  type EntityFile,
  isBinary,
  isNeverCopied,
  isTestMaterial,
  isWithin,
  type ListedFile,
  type SourceFiles,
  safeFiles,
  sortBy,
  uniqueBy,
} from "@palm/core/internal";
import { addFromCode } from "./code";
import { addFromLiterals } from "./literals";
import { addFromShell } from "./shell-script";
import { noUsedPaths, type Script, type UsedPaths } from "./used-paths";

/** Everything in a source that a program can run or read. @beta */
export interface Closure {
  /** By path in the source. */
  files: EntityFile[];
  /** Files that a script reads, beyond those that a command names and their folder. */
  reads: { path: string; by: string }[];
  unresolved: { path: string; by: string }[];
  /** The plugin's folder is used in a way that cannot be followed, so all of it is included. */
  isWholePlugin: boolean;
}

// A harness would load the first three as the project's own. Git would apply the others to the copy.
const NEVER =
  /^(?:AGENTS\.md|CLAUDE\.md|GEMINI\.md|\.git(?:attributes|ignore|modules)?|node_modules|\.env.*)$/;
const ONLY_WHEN_READ = /^(?:SKILL\.md|plugin\.json|marketplace\.json|gemini-extension\.json)$/;
// A README's pictures are most of a plugin's bytes. One that a script names is still copied.
const MEDIA = /\.(?:gif|mp4|mov|webm|png|jpe?g|webp)$/i;
const NOT_CODE = /\.(?:md|mdc|txt|json|ya?ml|toml|bats|html|css|svg|lock)$/i;

export function isNeverInClosure(path: string): boolean {
  return path.split("/").some((name) => NEVER.test(name));
}

/** Follows `start`, which is what the commands name, through every script that it leads to. */
export async function followClosure(
  source: SourceFiles,
  root: string,
  start: UsedPaths,
  omitted: readonly string[],
): Promise<Closure> {
  const closure: Closure = { files: [], reads: [], unresolved: [], isWholePlugin: false };
  const seen = new Set(omitted);
  const expanded = new Set<string>();
  let pending: ListedFile[] = [];

  const add = ({ paths, unresolved, isOpaque }: UsedPaths, by?: string): void => {
    closure.isWholePlugin ||= isOpaque || paths.some((path) => isWithin(root, path));
    for (const path of [...paths, ...(isOpaque ? [root] : [])].filter((other) => !expanded.has(other))) {
      expanded.add(path);
      const fresh = expand(source, path).filter(
        (file) => !seen.has(file.path) && !(path === root && MEDIA.test(file.path)),
      );
      for (const file of fresh) {
        seen.add(file.path);
        pending.push(file);
      }
      if (by !== undefined && fresh.length > 0 && path !== root) closure.reads.push({ path, by });
    }
    const refused = paths.filter(isNeverInClosure);
    if (by !== undefined)
      for (const path of [...unresolved, ...refused]) closure.unresolved.push({ path, by });
  };

  add(start);
  while (pending.length > 0) {
    const batch = pending;
    pending = [];
    const contents = await source.tree.read(batch.map(({ real }) => real));
    for (const { path, real, executable } of batch) {
      const bytes = contentOf(contents, real);
      closure.files.push({ path, bytes, executable });
      if (!NOT_CODE.test(path) && !isBinary(bytes))
        add(pathsUsedBy(path, decode(bytes), { root, source }), path);
    }
  }
  return {
    ...closure,
    files: sortBy(closure.files, ({ path }) => path),
    // Among all of a plugin's scripts, most are not the program's, so only a named one's missing files count.
    unresolved: uniqueBy(closure.unresolved, ({ path }) => path).filter(
      ({ by }) => !closure.isWholePlugin || start.paths.includes(by),
    ),
  };
}

function pathsUsedBy(path: string, text: string, plugin: Pick<Script, "root" | "source">): UsedPaths {
  const used = noUsedPaths();
  const [firstLine = ""] = text.split("\n", 1);
  const isShell = /\.(sh|bash|zsh|cmd)$/.test(path) || /^#!.*\b(ba|z|da)?sh\b/.test(firstLine);
  const isCode = firstLine.startsWith("#!") || /\.([cm]?[jt]s|py|rb|pl|php)$/.test(path);
  // A file without an ending may be a program, unless it is named as LICENSE is.
  if (!isShell && !isCode && /\.|^[A-Z]+$/.test(baseOf(path))) return used;
  const comment = /\.([cm]?[jt]s|php)$/.test(path) ? /^\s*(\/\/|\/\*(?!.*\*\/)|\* )/ : /^\s*#/;
  // Very long lines are data.
  const lines = text.split("\n").filter((line) => line.length <= 2000 && !comment.test(line));
  for (const add of [isShell ? addFromShell : addFromCode, addFromLiterals])
    add({ ...plugin, path, firstLine, lines }, used);
  return used;
}

function expand(source: SourceFiles, path: string): ListedFile[] {
  if (isNeverInClosure(path)) return [];
  const isLeftOut = (inner: string, isFolder: boolean): boolean =>
    [NEVER, ONLY_WHEN_READ].some((names) => names.test(baseOf(inner))) ||
    isNeverCopied(inner) ||
    isTestMaterial(inner, isFolder);
  return safeFiles(source.list(path, isLeftOut));
}
