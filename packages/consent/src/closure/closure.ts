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
import { reachOfCode } from "./code";
import { reachOfLiterals } from "./literals";
import { mergeReach, noReach, type Reach, type Script } from "./reach";
import { reachOfShell } from "./shell-script";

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
  start: Reach,
  omitted: readonly string[],
): Promise<Closure> {
  const closure: Closure = { files: [], reads: [], unresolved: [], isWholePlugin: false };
  const seen = new Set(omitted);
  const expanded = new Set<string>();
  let pending: ListedFile[] = [];

  const add = ({ paths, unresolved, isOpaque }: Reach, by?: string): void => {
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
        add(reachOfScript({ path, text: decode(bytes), root, source }), path);
    }
  }
  return {
    ...closure,
    files: sortBy(closure.files, ({ path }) => path),
    // Among all of a plugin's scripts, most are not the program's, and their loose ends are not either.
    unresolved: uniqueBy(closure.unresolved, ({ path }) => path).filter(
      ({ by }) => !closure.isWholePlugin || start.paths.includes(by),
    ),
  };
}

function reachOfScript(script: Script): Reach {
  const [firstLine = ""] = script.text.split("\n", 1);
  const isShell = /\.(sh|bash|zsh|cmd)$/.test(script.path) || /^#!.*\b(ba|z|da)?sh\b/.test(firstLine);
  const isCode =
    isShell ||
    firstLine.startsWith("#!") ||
    (!baseOf(script.path).includes(".") && !/^[A-Z]+$/.test(baseOf(script.path))) ||
    /\.([cm]?[jt]s|py|rb|pl|php)$/.test(script.path);
  if (!isCode) return noReach();
  return mergeReach([isShell ? reachOfShell(script) : reachOfCode(script), reachOfLiterals(script)]);
}

function expand(source: SourceFiles, path: string): ListedFile[] {
  if (isNeverInClosure(path)) return [];
  const listing = source.list(path, (inner, isFolder) => {
    return (
      NEVER.test(baseOf(inner)) ||
      ONLY_WHEN_READ.test(baseOf(inner)) ||
      isNeverCopied(inner) ||
      isTestMaterial(inner, isFolder)
    );
  });
  return safeFiles(listing);
}
