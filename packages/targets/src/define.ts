import {
  type Container,
  isObject,
  type JsonObject,
  mapValues,
  PalmError,
  type ScopeName,
  type Tool,
  unique,
} from "@palm/core/internal";
import { claude } from "./adapters/claude";
import { COMMON_ACCESS } from "./agents/common-access";
import { toolListFormat } from "./agents/tool-list";
import { checkAgentFormat, checkShape, checkShorthandPaths, checkTarget } from "./check-target";
import { groupsAt, type HookSupport, rows } from "./hooks/support";
import { configFormatOf } from "./kinds/formats";
import { withOwnLoads } from "./loads/own";
import { SCOPES } from "./places";
import { MCP_JSON } from "./servers/formats";
import type { Launch, ServerFile } from "./servers/support";
import type { Places, Target } from "./target";

/**
 * Where a kind goes, in one scope or both. A project path is relative. A global one starts with `<home>`, or with
 * a key of `homes` in the same brackets. `<n>` stands for the entity's name, and a file without it is shared.
 */
export type DefinedPlaces = Partial<Record<ScopeName, string>>;

/** A harness in as few words as it takes. Leave out the kinds that it lacks. */
export interface TargetDefinition {
  /** The name in `palm.yaml`: lower-case letters, digits and hyphens. */
  id: string;
  /** The name in messages. */
  name: string;
  /** Its folders below the user's home, each with the variable that moves it. */
  homes?: Record<string, { default: string; variable?: string }>;
  /** Paths whose presence shows that it is in use. Its homes, unless given. */
  signs?: Partial<Record<ScopeName, string[]>>;
  /** Folders with a `SKILL.md`. */
  skills?: { places: DefinedPlaces };
  /** Markdown files with frontmatter. */
  agents?: {
    places: DefinedPlaces;
    /** Its names for the tools, which go in one `tools` list. Without them it has Claude Code's lists. */
    tools?: Partial<Record<Tool, string>>;
  };
  /** Plain Markdown that is always on: a file for each rule, or a block in a shared file. */
  instructions?: {
    places: DefinedPlaces;
    /** The size of a shared file past which it drops the rest. */
    mostBytes?: number;
  };
  /** In Claude Code's format, in a JSON, TOML or YAML file. */
  hooks?: {
    places: DefinedPlaces;
    /** The keys that lead to the events in a shared file. `["hooks"]` unless given. */
    at?: string[];
    /** Its name for each of Claude Code's events that it has. It has them all, unless given. */
    events?: Record<string, string>;
    /** Its names for the tools in a matcher. Claude Code's unless given. */
    tools?: Partial<Record<Tool, string>>;
  };
  /** MCP servers, by name, in a JSON, TOML or YAML file. */
  servers?: {
    places: DefinedPlaces;
    /** The keys that lead to them. `["mcpServers"]` unless given. */
    at?: string[];
    /** How it names a variable. `${NAME}` unless given. */
    reference?(name: string): string;
    /** Gives a server's entry, or the reason that it cannot work here. As in `.mcp.json` unless given. */
    write?(server: Launch): JsonObject | string;
  };
}

/**
 * Makes a harness that `convert` and the engine take beside the built-in ones. It takes a whole `Target`, as those are
 * written, or the shorthand, which has no `loads`. Throws `E_USAGE` if it is not sound.
 */
export function defineTarget(definition: Target | TargetDefinition): Target {
  const isWhole = isObject(definition) && "loads" in definition;
  const target = isWhole ? checkTarget(definition as Target) : fromShorthand(definition as TargetDefinition);
  checkAgentFormat(target);
  return withOwnLoads(target);
}

function fromShorthand(definition: TargetDefinition): Target {
  checkShape("shorthand", definition);
  const { id, name, homes = {}, signs, skills, agents, instructions, hooks, servers } = definition;
  const target: Target = {
    id,
    name,
    checked: "its author",
    homes: mapValues(homes, ({ variable, ...home }) => ({
      ...home,
      ...(variable && { override: { variable } }),
    })),
    signs: {
      project: signs?.project ?? [],
      global: signs?.global ?? Object.keys(homes).map((token) => `<${token}>`),
    },
    loads: [],
    skills: skills && {
      places: placesOf(skills.places),
      rejects: ["no-frontmatter", "odd-fence", "invalid-yaml", "no-name", "other-name", "no-description"],
    },
    agents: agents && {
      places: placesOf(agents.places),
      recognises: () => false,
      names: /./,
      access: agents.tools ? toolListFormat({ names: agents.tools }) : COMMON_ACCESS,
    },
    instructions: instructions && {
      places: placesOf(instructions.places),
      activations: ["always"],
      capBytes: { project: instructions.mostBytes, global: instructions.mostBytes },
    },
    hooks: hooks && hooksOf(hooks),
    servers: servers && [serversOf(servers)],
  };
  return checkShorthandPaths(target);
}

function placesOf({ project, global }: DefinedPlaces): Places {
  const none = (scope: ScopeName): Places["project"] => ({
    skip: `the harness has no ${scope} scope for it`,
  });
  return { project: project ?? none("project"), global: global ?? none("global") };
}

/** What a config's file name says of its format. */
function formatOf(places: DefinedPlaces): Container["format"] {
  const paths = SCOPES.flatMap((scope) => places[scope] ?? []);
  const formats = unique(paths.map((path) => configFormatOf(path) ?? "json"));
  if (formats.length > 1) throw new PalmError("E_USAGE", `${paths.join(" and ")} must be of one format.`);
  return formats[0] ?? "json";
}

function hooksOf(definition: NonNullable<TargetDefinition["hooks"]>): HookSupport {
  const { places, at = ["hooks"], events, tools } = definition;
  const usual = claude.hooks as HookSupport;
  const isShared = !SCOPES.some((scope) => places[scope]?.includes("<n>"));
  return {
    ...usual,
    places: placesOf(places),
    container: isShared ? { ...groupsAt(at, formatOf(places)), isSensitive: true } : undefined,
    events: events ? rows(events) : usual.events,
    tools: tools ? rows(tools) : usual.tools,
    matchers: { ...usual.matchers, isNeutral: !tools },
    // Only Claude Code is known to set the variable for the project's folder.
    projectDir: undefined,
    setsProjectDir: false,
  };
}

function serversOf(definition: NonNullable<TargetDefinition["servers"]>): ServerFile {
  const { places, at = ["mcpServers"], reference = MCP_JSON.reference, write = MCP_JSON.write } = definition;
  const container = { ...MCP_JSON.container, format: formatOf(places), at };
  return { places: placesOf(places), format: { container, reference, write } };
}
