import {
  asObject,
  baseOf,
  decode,
  type Entity,
  INSTALLED_ROOT,
  type Instruction,
  info,
  type JsonObject,
  notesAbout,
  PLUGIN_DATA,
  PLUGIN_ROOT,
  parentOf,
  pickBy,
  type Server,
} from "@palm/core/internal";
import type { PluginFormat, PluginIdentity } from "./export/format";
import { inPlugin } from "./export/layout";
import { afterShellLine, namesFolder, startedInPlugin, withServerNames } from "./export/servers";
import { mapTexts } from "./folders/texts";
import { mapHandlers } from "./hooks/read";
import { isAskedFor } from "./instructions/support";
import { skillNamesFor, skillOf } from "./placement/stand-ins";
import type { RenderSetting } from "./places";
import { blankMachine, render } from "./render";
import { combine, noteFor, type Rendered, skipped } from "./rendered";
import { braced } from "./servers/formats";
import { mapStrings } from "./servers/launch";
import type { Target } from "./target";

/** One member of a plugin, on its way into one harness's plugin. @beta */
export interface ExportOptions {
  /** A target with a `pluginFormat`. */
  target: Target;
  plugin: PluginIdentity;
  /** The harnesses whose dialects the entity may be in. */
  formats: readonly Target[];
  name: string;
  /** Its main file in the author's plugin, and whether a script there reads that. */
  path: string;
  isRead: boolean;
  /** Whether it names files of its plugin. Their paths are from the plugin's folder. */
  hasFiles: boolean;
  /** The names of the plugin's skills and servers. */
  skills: readonly string[];
  servers: readonly string[];
}

/** Converts an entity as an install does, to files and fragments whose paths start at the plugin's folder. @beta */
export function renderInPlugin(given: Entity, options: ExportOptions): Rendered {
  const { plugin, name, hasFiles } = options;
  const format = options.target.pluginFormat as PluginFormat;
  const serverName = (server: string): string =>
    (options.servers.includes(server) && format.serverName?.(plugin.name, server)) || server;
  const target = withSkillPlace(withServerNames(format.within(options.target, plugin), serverName), options);
  const setting: RenderSetting = {
    targets: [target],
    // A hook counts as the harness's own when its dialect is the very object.
    formats: options.formats.map((other) =>
      other.id === target.id ? { ...other, hooks: target.hooks } : other,
    ),
    scope: "project",
    machine: { ...blankMachine(options.formats), plugin: format.root(plugin) },
    files: hasFiles ? "" : undefined,
    name,
    as: name,
    isUsersOwn: true,
    loadOnce: false,
    bridgeHooks: true,
  };
  const rooted = "root" in given ? { ...given, root: "" } : given;
  const entity = format.hasRuntime ? withoutOwnVariables(rooted) : withDataInHome(rooted, plugin.name);
  const { outputs, notes } = combine([renderKind(entity, setting, options.skills)]);
  const placed = isKeptCommand(options)
    ? outputs.map((output) => ({ ...output, path: options.path }))
    : outputs;
  return { outputs: placed, notes: notesAbout({ kind: given.kind, name }, notes) };
}

function isKeptCommand({ target, path, name }: ExportOptions): boolean {
  return path === `${target.pluginFormat?.commands}/${name}.md`;
}

/** A skill's text stays where its plugin's other files look for it. */
function withSkillPlace(target: Target, options: ExportOptions): Target {
  const { skills } = target;
  if (!skills) return target;
  const places = isKeptCommand(options) ? inPlugin(parentOf(options.path)) : skills.places;
  return {
    ...target,
    skills: { ...skills, places, manualOnly: options.isRead ? undefined : skills.manualOnly },
  };
}

function renderKind(entity: Entity, setting: RenderSetting, skills: readonly string[]): Rendered {
  const [target] = setting.targets as [Target];
  if (entity.kind === "mcp") return renderServer(entity, target, setting);
  if (entity.kind === "instruction" && isAskedFor(entity.activation))
    if (!target.instructions?.activations.includes(entity.activation))
      return renderAsSkill(entity, target, setting, skills);
  const rendered = render(entity, setting);
  if (entity.kind === "skill") return withoutSwitchedOff(rendered);
  const isLost =
    "original" in entity &&
    rendered.outputs.length > 0 &&
    decode(entity.original).includes(INSTALLED_ROOT) &&
    !setting.machine.plugin?.inTexts[entity.kind];
  const message = "It names files of its plugin, and the harness does not tell it where those are.";
  return isLost
    ? combine([rendered, { outputs: [], notes: [noteFor(target, "unsupported", message)] }])
    : rendered;
}

function renderAsSkill(
  rule: Instruction,
  target: Target,
  setting: RenderSetting,
  skills: readonly string[],
): Rendered {
  const [usual, other] = skillNamesFor(setting.name);
  const name = skills.includes(usual) ? other : usual;
  const skill = withoutSwitchedOff(
    render(skillOf(rule, name, `skills/${name}`, setting), { ...setting, as: name }),
  );
  const note = info("activation", "The harness's plugins have no such rules, so it is a skill.", {
    target: target.id,
  });
  return { ...skill, notes: [...skill.notes, note] };
}

/** A plugin cannot switch its own skill off. Where a command stands in for a manual one, its `SKILL.md` is left out instead. */
function withoutSwitchedOff(rendered: Rendered): Rendered {
  const hasCommand = rendered.outputs.some((output) => output.type === "file" && output.folder === undefined);
  const outputs = rendered.outputs.filter(({ path }) => baseOf(path) !== "SKILL.md");
  return hasCommand ? { ...rendered, outputs } : rendered;
}

function renderServer(server: Server, target: Target, setting: RenderSetting): Rendered {
  const namesRoot = target.servers?.[0]?.format.folders?.plugin !== undefined;
  if (namesRoot || !namesFolder(server, PLUGIN_ROOT))
    return withKeys(render(server, setting), server.command ? target.pluginFormat?.serverInProject : {});
  const moved = startedInPlugin(server);
  if (typeof moved === "string") return skipped(target, moved);
  const { outputs, notes } = withKeys(render(moved.server, setting), { cwd: moved.cwd });
  const message =
    "It starts in the plugin's folder, since the harness has no other way to lead it to its files.";
  return {
    outputs,
    notes: [...notes, ...(server.cwd ? [] : [info("activation", message, { target: target.id })])],
  };
}

function withKeys(rendered: Rendered, keys: JsonObject = {}): Rendered {
  const outputs = rendered.outputs.map((output) =>
    output.type === "fragment" ? { ...output, value: { ...asObject(output.value), ...keys } } : output,
  );
  return { ...rendered, outputs };
}

/** Claude Code sets a plugin's folders for its servers. Named under their own keys in `env`, they arrive as plain text. */
function withoutOwnVariables(entity: Entity): Entity {
  if (entity.kind !== "mcp") return entity;
  const isOwn = (value: string, key: string): boolean =>
    value === braced(key) && [PLUGIN_ROOT, PLUGIN_DATA].includes(value);
  return { ...entity, env: pickBy(entity.env, (value, key) => !isOwn(value, key)) };
}

/** Codex and Copilot paste their own data folder, which no server is told of, over the plain reference in a hook. */
const DATA_FROM_SHELL = "${CLAUDE_PLUGIN_DATA-}";

/** Where a harness gives a plugin's servers no data folder, its programs share one in the home, which outlives an update. */
function withDataInHome(entity: Entity, plugin: string): Entity {
  const folder = `\${HOME}/.agents/plugin-data/${plugin}`;
  const moved = (text: string): string => text.replaceAll(PLUGIN_DATA, () => folder);
  if (entity.kind === "mcp") {
    if (!entity.command || !namesFolder(entity, PLUGIN_DATA)) return entity;
    return mapStrings(afterShellLine('mkdir -p "$1" && shift', entity, PLUGIN_DATA), moved);
  }
  if (entity.kind !== "hook") return mapTexts(entity, (text, { isMain }) => (isMain ? moved(text) : text));
  return mapHandlers(entity, (handler) => {
    const { command, env } = handler;
    if (command === undefined || !JSON.stringify([command, env]).includes("CLAUDE_PLUGIN_DATA"))
      return handler;
    return {
      ...handler,
      command: `mkdir -p "$CLAUDE_PLUGIN_DATA"; ${command.replaceAll(PLUGIN_DATA, () => DATA_FROM_SHELL)}`,
      env: { ...env, CLAUDE_PLUGIN_DATA: folder },
    };
  });
}
