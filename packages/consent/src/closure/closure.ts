import {
  baseOf,
  cached,
  contentOf,
  decode,
  type EntityFile,
  isLitter,
  isNeverCopied,
  isTestMaterial,
  isWithin,
  type ListedFile,
  type PalmError,
  parentOf,
  type SourceFiles,
  safeFiles,
  sortBy,
  unique,
  uniqueBy,
} from "@palm/core/internal";
import { withoutUnsafe } from "./copies";
import { isDataRule, isFolderRule, isInTemplates, isReadableRule, mayHideFiles } from "./folder-rules";
import { isScript, pathsUsedBy } from "./script";
import type { PluginFolder, UsedPaths } from "./used-paths";

/** Everything in a source that a program can run or read. @beta */
export interface Closure {
  /** By path in the source. */
  files: EntityFile[];
  /** Files that a script reads, beyond those that a command names and their folder. */
  reads: { path: string; by: string }[];
  unresolved: { path: string; by: string }[];
  /** The plugin's folder is used in a way that cannot be followed, so all of it is included. */
  isWholePlugin: boolean;
  /** The files of a whole plugin that nothing names and that must not be copied, each with the reason. */
  refused?: PalmError[];
}

// A harness would load the first three as the project's own. Git would apply the others to the copy. `folder-rules.ts` has the exceptions.
const NEVER =
  /^(?:AGENTS\.md|CLAUDE\.md|GEMINI\.md|\.git(?:attributes|ignore|modules)?|node_modules|\.env.*)$/;
const ONLY_WHEN_READ = /^(?:SKILL\.md|plugin\.json|marketplace\.json|gemini-extension\.json)$/;
/** A README's pictures are most of a plugin's bytes. */
const MEDIA = /\.(?:gif|mp4|mov|webm|png|jpe?g|webp)$/i;
/** Only compilers, test runners and debuggers read these, and a server's definition may hold a secret that its install takes out. */
const NOT_FOR_RUNNING = /\.d\.[cm]?ts$|\.(?:[cm]?[jt]s|css)\.map$|_test\.(?:go|py)$|(?:^|\/)\.?mcp\.json$/;

export function isNeverInClosure(path: string): boolean {
  return path.split("/").some((name) => NEVER.test(name));
}

/** Whether a path is not copied even for a command or script that names it. */
export function isBarred(path: string, plugin: PluginFolder): boolean {
  return isNeverInClosure(isReadableRule(path, plugin) ? parentOf(path) : path);
}

/** The members of a plugin reach the same files, which are read, followed and hashed once. */
interface Known {
  files: Map<string, EntityFile>;
  used: Map<string, UsedPaths>;
  whole: Map<string, Promise<Pick<Closure, "files" | "refused">>>;
}

const known = new WeakMap<SourceFiles, Known>();

function knownOf(source: SourceFiles): Known {
  return cached(known, source, () => ({ files: new Map(), used: new Map(), whole: new Map() }));
}

/** Follows `start`, which is what the commands name, through every script that it leads to. */
export async function followClosure(
  plugin: PluginFolder,
  start: UsedPaths,
  omitted: readonly string[],
): Promise<Closure> {
  const { source, root } = plugin;
  const closure: Closure = { files: [], reads: [], unresolved: [], isWholePlugin: false };
  const seen = new Set(omitted);
  const expanded = new Set<string>();
  const pending: ListedFile[] = [];

  const add = ({ paths, unresolved, isOpaque }: UsedPaths, by?: string): void => {
    closure.isWholePlugin ||= isOpaque || paths.some((path) => isWithin(root, path));
    for (const path of paths.filter((other) => other !== root)) {
      if (expanded.has(path)) continue;
      expanded.add(path);
      const fresh = expand(plugin, path).filter((file) => !seen.has(file.path));
      for (const file of fresh) {
        seen.add(file.path);
        pending.push(file);
      }
      if (by !== undefined && fresh.length > 0) closure.reads.push({ path, by });
    }
    const refused = paths.filter((path) => isBarred(path, plugin));
    if (by !== undefined)
      for (const path of [...unresolved, ...refused]) closure.unresolved.push({ path, by });
  };

  add(start);
  while (pending.length > 0) {
    const { used } = knownOf(source);
    for (const file of await readListed(source, pending.splice(0))) {
      if (mayHideFiles(file, plugin))
        closure.unresolved.push(...closure.reads.filter(({ path }) => path === file.path));
      else closure.files.push(file);
      add(
        cached(used, `${root}\n${plugin.isPlugin}\n${file.path}`, () => pathsUsedBy(file, plugin)),
        file.path,
      );
    }
  }
  const whole = closure.isWholePlugin
    ? await cached(knownOf(source).whole, root, () => wholePlugin(plugin))
    : undefined;
  return {
    ...closure,
    files: sortBy(
      [...closure.files, ...(whole?.files ?? []).filter(({ path }) => !seen.has(path))],
      ({ path }) => path,
    ),
    refused: whole?.refused,
    // Among all of a plugin's scripts, most are not the program's, so only a named one's missing files count.
    unresolved: uniqueBy(closure.unresolved, ({ path }) => path).filter(
      ({ path, by }) => !closure.isWholePlugin || (start.paths.includes(by) && !isProjects(path)),
    ),
  };
}

/** A script that names a `CLAUDE.md` or a `.gitignore` with no folder means the project's, though the plugin has one too. */
function isProjects(path: string): boolean {
  return parentOf(path) === "" && isNeverInClosure(path);
}

/** All of a plugin, less the usual exclusions. A picture, a skill, a manifest or a folder rule comes if a script has its name. */
async function wholePlugin(plugin: PluginFolder): Promise<Pick<Closure, "files" | "refused">> {
  const { source, root } = plugin;
  const isLeftOut = (path: string, isFolder: boolean): boolean =>
    (isExcluded(path, isFolder, plugin) && !/^\.[\w-]+-plugin$/.test(baseOf(path))) ||
    NOT_FOR_RUNNING.test(path);
  const isTemplate = (path: string): boolean =>
    /(?:^|\/)[\w-]*(?:templates?|sources?)\/.*SKILL\.md$/.test(path);
  const isOptional = ({ path }: ListedFile): boolean =>
    (ONLY_WHEN_READ.test(baseOf(path)) && !isTemplate(path)) ||
    (isFolderRule(path) && !isInTemplates(path, plugin)) ||
    MEDIA.test(path) ||
    /(?:^|\/)\.[\w-]+-plugin\//.test(path);
  const listed = safeFiles(source.list(root, isLeftOut));
  const optional = listed.filter(isOptional);
  const certain = await readListed(
    source,
    listed.filter((file) => !isOptional(file)),
  );
  let unnamed = unique(optional.map(({ path }) => baseOf(path)));
  for (const { bytes } of certain.filter(isScript)) {
    const text = unnamed.length > 0 ? decode(bytes) : "";
    unnamed = unnamed.filter((name) => !text.includes(name));
  }
  const named = await readListed(
    source,
    optional.filter(({ path }) => !unnamed.includes(baseOf(path))),
  );
  return withoutUnsafe([...certain, ...named].filter((file) => !mayHideFiles(file, plugin)));
}

async function readListed(source: SourceFiles, listed: readonly ListedFile[]): Promise<EntityFile[]> {
  const { files } = knownOf(source);
  const contents = await source.tree.read(listed.flatMap(({ path, real }) => (files.has(path) ? [] : real)));
  return listed.map(({ path, real, executable }) =>
    cached(files, path, () => ({ path, bytes: contentOf(contents, real), executable })),
  );
}

function isExcluded(path: string, isFolder: boolean, plugin: PluginFolder): boolean {
  if (isDataRule(path, plugin)) return false;
  // Git ignores litter in a plugin's copy, so a clone would lack it.
  if (plugin.isPlugin && isLitter(baseOf(path))) return true;
  return NEVER.test(baseOf(path)) || isNeverCopied(path) || isTestMaterial(path, isFolder);
}

function expand(plugin: PluginFolder, path: string): ListedFile[] {
  const { source, isPlugin } = plugin;
  if (isBarred(path, plugin)) return [];
  return safeFiles(
    source.list(
      path,
      (inner, isFolder) =>
        isExcluded(inner, isFolder, plugin) ||
        ONLY_WHEN_READ.test(baseOf(inner)) ||
        (isPlugin && NOT_FOR_RUNNING.test(inner)),
    ),
  );
}
