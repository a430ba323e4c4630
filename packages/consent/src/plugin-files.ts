import {
  decode,
  type Entity,
  type EntityFile,
  encode,
  isWithin,
  PLUGIN_ROOT,
  PROJECT_ROOT,
  resolvePath,
  type SourceFiles,
} from "@palm/core/internal";
import { hashText } from "@palm/core/internal/hash";
import { PLUGIN_VARIABLES, replaceRanges } from "@palm/targets";
import { noUsedPaths, type UsedPaths } from "./closure/used-paths";

// `PLUGIN_ROOT` alone is too often a shell variable of the text's own.
const NAMES = PLUGIN_VARIABLES.filter((name) => name !== "PLUGIN_ROOT").join("|");
const MENTION = new RegExp(
  String.raw`\$(?:\{(?:${NAMES})(?::-[^{}]{0,40})?\}|(?:${NAMES})\b)(?=("?/[\w@%+./-]*)?)`,
  "g",
);
const DOLLAR = 0x24;
const USES_FOLDER = /(?:\bcd|--cwd|--directory|--project|--prefix|-C) "?$/;

/** The path that a mention names, or undefined when the text only talks about the variable, as a manual does. */
function pathOf(match: RegExpExecArray, root: string, exists: (path: string) => boolean): string | undefined {
  const { index, input } = match;
  const suffix = match[1]?.replace(/^"/, "").replace(/(?<!\.)\.+$/, "");
  if (suffix === undefined)
    return USES_FOLDER.test(input.slice(Math.max(0, index - 20), index)) ? root : undefined;
  const path = resolvePath(root, `.${suffix}`);
  return path !== undefined && !isWithin(root, path) && exists(path) ? path : undefined;
}

function textsOf(entity: Entity): Uint8Array[] {
  if (entity.kind === "skill")
    return entity.files.filter(({ path }) => path.endsWith(".md")).map(({ bytes }) => bytes);
  return entity.kind === "agent" ? [entity.original] : [];
}

/** The files of its plugin that a skill's, command's or agent's text names. */
export function mentionedFiles(entity: Entity, source: SourceFiles, root: string): UsedPaths {
  const exists = (path: string): boolean => source.find(path).type !== "missing";
  const paths = textsOf(entity)
    .filter((bytes) => bytes.includes(DOLLAR))
    .flatMap((bytes) =>
      [...decode(bytes).matchAll(MENTION)].flatMap((match) => pathOf(match, root, exists) ?? []),
    );
  return { ...noUsedPaths(), paths };
}

/** Where a plugin's files are installed. @beta */
export interface PluginPlace {
  root: string;
  /** The files that are installed for it, by their path in the source. */
  files: readonly { path: string }[];
  /** The plugin's folder as a path from the project's root, or from `$HOME`. */
  folder: string;
}

/** The entity with each mention that `mentionedFiles` followed pointing to where the file now is. @beta */
export function withPluginFolder<T extends Entity>(entity: T, { root, files, folder }: PluginPlace): T {
  const exists = (path: string): boolean => files.some((file) => isWithin(file.path, path));
  const rewrite = (text: string): string => {
    const ranges = [...text.matchAll(MENTION)].flatMap((match) => {
      if (pathOf(match, root, exists) === undefined) return [];
      const { 0: mention, index: start } = match;
      // A hook runs wherever the harness was started, while the model works from the project's root.
      const isHook = /(?:^|\n)[ \t-]*command:[^\n]*$/.test(text.slice(Math.max(0, start - 500), start));
      return { start, end: start + mention.length, text: isHook ? anchored(folder) : folder };
    });
    return replaceRanges(text, ranges);
  };
  const rewriteBytes = (bytes: Uint8Array): Uint8Array => {
    const text = decode(bytes);
    const rewritten = rewrite(text);
    return rewritten === text ? bytes : encode(rewritten);
  };
  if (entity.kind === "agent")
    return { ...entity, original: rewriteBytes(entity.original), body: rewrite(entity.body) };
  if (entity.kind !== "skill") return entity;
  const rewriteFile = (file: EntityFile): EntityFile =>
    file.path.endsWith(".md") ? { ...file, bytes: rewriteBytes(file.bytes) } : file;
  return { ...entity, files: entity.files.map(rewriteFile) };
}

/** Undoes `withPluginFolder` in a command, to compare it with the one that was trusted. */
export function withPluginRoot(command: string, folder: string | undefined): string {
  const neutral = command.replace(MENTION, () => PLUGIN_ROOT);
  return folder
    ? neutral.replaceAll(anchored(folder), () => PLUGIN_ROOT).replaceAll(folder, () => PLUGIN_ROOT)
    : neutral;
}

function anchored(folder: string): string {
  return /^[$/]/.test(folder) ? folder : `${PROJECT_ROOT}/${folder}`;
}

/** The hash of a skill's or agent's own file: the same with CRLF, and wherever its plugin's folder is. @beta */
export function hashOfText({ path, bytes }: Pick<EntityFile, "path" | "bytes">, folder?: string): string {
  const text = path.endsWith(".md") ? decode(bytes) : "";
  const neutral = withPluginRoot(text, folder);
  return hashText(neutral === text ? bytes : encode(neutral));
}
