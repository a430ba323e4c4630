import {
  baseOf,
  decode,
  type Entity,
  type EntityFile,
  encode,
  INSTALLED_ROOT,
  isLitter,
  isTestMaterial,
  isWithin,
  PLUGIN_ROOT,
  resolvePath,
} from "@palm/core/internal";
import { hashText } from "@palm/core/internal/hash";
import { type EntityText, mapTexts, PLUGIN_VARIABLES, replaceRanges } from "@palm/targets";
import { noUsedPaths, type PluginFolder, type UsedPaths } from "./closure/used-paths";

// `PLUGIN_ROOT` alone is too often a shell variable of the text's own.
const NAMES = PLUGIN_VARIABLES.filter((name) => name !== "PLUGIN_ROOT").join("|");
const MENTION = new RegExp(
  String.raw`\$(?:\{(?:${NAMES})(?::-[^{}]{0,40})?\}|(?:${NAMES})\b)(?=("?/[\w@%+./-]*)?([$<{*[])?)`,
  "g",
);
const LINK = /\$\{PALM_SOURCE_ROOT\}"?\/([^\s()#?`"'<>]*[^\s()#?`"'<>.,;:*])/g;
const USES_FOLDER = /(?:\bcd |\bfind (?:-L )?|--cwd |--directory |--project |--prefix |-C |\w=)"?$/;

/** The path that a mention names: undefined if the source lacks it, and the root if there is no telling. */
function pathOf(
  [, written = "", computed]: RegExpExecArray,
  { source, root }: PluginFolder,
): string | undefined {
  const suffix = written.replace(/^"/, "").replace(/(?<![./])\.+$/, "");
  if (suffix.split("/").some(isLitter)) return root;
  const path = resolvePath(root, `.${computed ? suffix.slice(0, suffix.lastIndexOf("/") + 1) : suffix}`);
  return path !== undefined && source.find(path).type !== "missing" ? path : undefined;
}

/** A text with the mentions of its plugin's folder that lead somewhere marked, and the paths that they name. */
function followMentions(
  text: string,
  { isMain }: EntityText,
  plugin: PluginFolder,
): { text: string; paths: string[]; linked: string[] } {
  const { root, isPlugin } = plugin;
  const mentions = [...text.matchAll(MENTION)].map((match) => ({ match, path: pathOf(match, plugin) }));
  // A text that names files which its plugin lacks is a manual, and only talks about the variable.
  const isManual = mentions.some(({ path }) => path === undefined);
  const followed = mentions.flatMap(({ match: { 0: mention, index: start }, path }) => {
    const isUsed = (): boolean => USES_FOLDER.test(text.slice(Math.max(0, start - 20), start));
    const isMeant =
      path !== undefined && (!isWithin(root, path) || (isPlugin && isMain && !isManual) || isUsed());
    return isMeant ? { path, start, end: start + mention.length, text: INSTALLED_ROOT } : [];
  });
  // A folder's copy leaves out each SKILL.md, unless it is a template that the text sends the model to.
  const templates = followed
    .filter(({ end }) => /^\S*\/SKILL\.md/.test(text.slice(end, end + 200)))
    .flatMap(({ path }) => plugin.source.list(path, isTestMaterial).files.map((file) => file.path))
    .filter((path) => baseOf(path) === "SKILL.md");
  const linked = [...text.matchAll(LINK)].flatMap(([, path = ""]) => resolvePath("", path) ?? []);
  return {
    text: replaceRanges(text, followed),
    paths: [...followed.map(({ path }) => path), ...templates],
    linked,
  };
}

/** The paths that a document which no harness loads by itself names from its plugin's root. */
export function pathsMentionedIn(text: string, path: string, plugin: PluginFolder): string[] {
  return followMentions(text, { path, isMain: false }, plugin).paths;
}

/** The files of its source that a skill, agent or rule names, and the entity with those mentions as `INSTALLED_ROOT`. */
export function mentionedFiles(
  entity: Entity,
  plugin: PluginFolder,
): { marked: Entity; used: UsedPaths; isOnlyLinked: boolean } {
  const used = noUsedPaths();
  let isOnlyLinked = true;
  const marked = mapTexts(entity, (original, of) => {
    const { text, paths, linked } = followMentions(original, of, plugin);
    used.paths.push(...paths, ...linked);
    isOnlyLinked &&= paths.length === 0;
    return text;
  });
  return { marked, used, isOnlyLinked };
}

/** A text with one spelling for its plugin's folder. */
export function withPluginRoot(text: string): string {
  return text.replace(MENTION, () => PLUGIN_ROOT);
}

/** The hash of a skill's or agent's own file: the same with CRLF, and after `restore` wherever it is installed. @beta */
export function hashOfText(
  { path, bytes }: Pick<EntityFile, "path" | "bytes">,
  restore = (text: string): string => text,
): string {
  const text = path.endsWith(".md") ? decode(bytes) : "";
  const neutral = withPluginRoot(restore(text));
  return hashText(neutral === text ? bytes : encode(neutral));
}
