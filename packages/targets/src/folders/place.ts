import {
  type Entity,
  INSTALLED_ROOT,
  isObject,
  isWithin,
  type Json,
  joinPath,
  mapValues,
  PLUGIN_DATA,
  PLUGIN_ROOT,
  parentOf,
  quietly,
  readMarkdown,
  resolvePath,
  SKILL_FOLDER,
  SOURCE_ROOT,
  writeMarkdown,
} from "@palm/core/internal";
import { splitAtBody } from "../imports/rules";
import { mapBlocks } from "../markdown";
import type { RenderSetting } from "../places";
import type { Placement } from "../rendered";
import { pluginPath, type Roots } from "../shell/roots";
import {
  frontmatterCommand,
  linkPath,
  pathFromProject,
  pathFromSkill,
  plainPath,
  shellPath,
} from "./spellings";
import { type EntityText, endsInQuotes, mapTexts, usageAt } from "./texts";

const VARIABLE =
  /(\$\{(?:PALM_(?:PLUGIN|SOURCE)_ROOT|CLAUDE_PLUGIN_DATA|CLAUDE_SKILL_DIR)\})(?=((?:"?\/[\w@%+./-]*)?))/g;

/** One text on its way into one file. */
interface Destination extends EntityText {
  roots: Roots;
  /** The folder that the file is written to. */
  folder: string;
  skill?: { folder: string; paths: readonly string[] };
  /** Which of the file's readers fill in `SKILL_FOLDER`. */
  expandedBy: "all" | "some" | "none";
  /** Whether `pathFromSkill` leads to the project's root. */
  reachesRoot: boolean;
}

/** A skill, agent or rule whose texts name each folder in a way that works from `path`, for the harnesses that read it there. */
export function withPlacedFolders<T extends Entity>(
  entity: T,
  { path, readers }: { path: string; readers: readonly Placement[] },
  setting: RenderSetting,
): T {
  const { scope, machine, files, data, root = "" } = setting;
  const roots: Roots = { scope, machine, files, data, plugin: root };
  const depthOf = (inScope: string): number => machine.realPath(inScope).split(/[/\\]/).length;
  return mapTexts(entity, (text, of) => {
    if (text.search(VARIABLE) === -1) return text;
    const skill =
      "files" in entity ? { folder: path, paths: entity.files.map((file) => file.path) } : undefined;
    const expanding = readers.filter(({ target }) => skill && of.isMain && target.skills?.expandsFolder);
    return placed(text, {
      ...of,
      roots,
      skill,
      folder: parentOf(skill ? joinPath(path, of.path) : path),
      expandedBy: expanding.length === 0 ? "none" : expanding.length === readers.length ? "all" : "some",
      reachesRoot:
        scope === "project" &&
        expanding.length > 0 &&
        expanding.every((one) => depthOf(one.path) === depthOf(".palm") + 2),
    });
  });
}

function placed(text: string, to: Destination): string {
  if (to.path !== "" && !/\.mdc?$/.test(to.path))
    return replaceVariables(text, to, (path) => plainPath(to.roots, path));
  const head = to.isMain && to.path !== "" ? (quietly(() => splitAtBody(text, to.path).head) ?? "") : "";
  return inHead(head, to) + mapBlocks(text.slice(head.length), (block, isCode) => inBlock(block, isCode, to));
}

/** The folder in the scope that a variable stands for, if palm is to spell it out. `rest` is the path after it. */
function folderOf(variable: string, rest: string, { roots, skill, isMain }: Destination): string | undefined {
  if (variable === PLUGIN_DATA) return isMain ? roots.data : undefined;
  if (variable === SOURCE_ROOT) return roots.files ?? "";
  if (variable === INSTALLED_ROOT) return pluginPath(roots, "");
  // A skill about writing skills names files that it does not have.
  const named = resolvePath("", rest.replace(/^"?\/|(?<![./])\.+$/g, ""));
  if (named === undefined) return isMain ? skill?.folder : undefined;
  const isThere = skill?.paths.some((path) => isWithin(path, named));
  return (isMain && rest.endsWith("/")) || (isThere && (isMain || rest !== "")) ? skill?.folder : undefined;
}

function replaceVariables(
  text: string,
  to: Destination,
  spell: (path: string, variable: string, at: number) => string,
): string {
  return text.replace(VARIABLE, (variable, _: string, rest: string, at: number) => {
    const path = folderOf(variable, rest, to);
    return path === undefined ? variable : spell(path, variable, at);
  });
}

function inBlock(block: string, isFenced: boolean, to: Destination): string {
  const { roots, expandedBy, reachesRoot } = to;
  return replaceVariables(block, to, (path, variable, at) => {
    const usage = usageAt(block, at, isFenced);
    const isRun = usage === "code" || usage === "inline";
    const isExpanded = expandedBy === "all" || (expandedBy === "some" && usage === "inline");
    if (variable === SOURCE_ROOT && !isRun) return linkPath(roots, to.folder, path);
    if (isExpanded && variable === SKILL_FOLDER) return variable;
    const line = block.slice(block.lastIndexOf("\n", at) + 1, at);
    if (isExpanded && reachesRoot) return pathFromSkill(path);
    // `withFolderVariables` could not tell a plain path to the skill or to the project's root from the author's own.
    const isAmbiguous = !to.isMain && (variable === SKILL_FOLDER || path === "");
    const isForShell = (isRun && !/['@]$/.test(line)) || isAmbiguous;
    return isForShell ? shellPath(roots, path, endsInQuotes(line)) : plainPath(roots, path);
  });
}

function inHead(head: string, to: Destination): string {
  const { roots, expandedBy, reachesRoot } = to;
  const hooked = head.includes(INSTALLED_ROOT) ? withPlacedHooks(head, to) : head;
  return replaceVariables(hooked, to, (path, variable, at) => {
    const line = hooked.slice(hooked.lastIndexOf("\n", at) + 1, at);
    if (/^[ \t-]*command:/.test(line)) return pathFromProject(roots, path);
    // What `allowed-tools` approves must be spelt as the commands are.
    const isToolRule = /\w\([^)]*$/.test(line) && expandedBy !== "none";
    if (variable === SKILL_FOLDER && expandedBy !== "none") return variable;
    return isToolRule && reachesRoot ? pathFromSkill(path) : plainPath(roots, path);
  });
}

/** A command's quotes would not survive inside YAML's own, so the frontmatter is written again. */
function withPlacedHooks(head: string, { roots, path }: Destination): string {
  const { data } = readMarkdown(head, path);
  const place = (value: Json): Json => {
    if (Array.isArray(value)) return value.map(place);
    if (!isObject(value)) return value;
    const { command, args } = value;
    if (typeof command !== "string") return mapValues(value, place);
    if (Array.isArray(args)) {
      const root = pathFromProject(roots, pluginPath(roots, ""));
      return { ...value, args: args.map((arg) => String(arg).replaceAll(INSTALLED_ROOT, () => root)) };
    }
    const rooted = command.replaceAll(INSTALLED_ROOT, () => PLUGIN_ROOT);
    return rooted === command ? value : { ...value, command: frontmatterCommand(rooted, roots) };
  };
  const { hooks } = data;
  return hooks && JSON.stringify(hooks).includes(INSTALLED_ROOT)
    ? writeMarkdown({ ...data, hooks: place(hooks) }, "")
    : head;
}
