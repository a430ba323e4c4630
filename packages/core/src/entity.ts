import type { JsonObject } from "./json";
import { joinPath } from "./paths";
import type { Invocation } from "./program";

export const ENTITY_KINDS = ["skill", "agent", "instruction", "hook", "mcp"] as const;
/** What an entity is. */
export type EntityKind = (typeof ENTITY_KINDS)[number];

/** A plugin has no files of its own. It stands for its members. */
export const KINDS = [...ENTITY_KINDS, "plugin"] as const;
/** What a name on the command line or in `palm.yaml` can stand for. */
export type Kind = (typeof KINDS)[number];

/** One thing that a source offers, in no harness's format. */
export type Entity = Skill | Agent | Instruction | Hook | Server;

/** What every entity has. */
export interface Described {
  name: string;
  /** Its file in the source; for a skill, its folder. */
  path: string;
  description?: string;
}

/** A file inside an entity's folder. */
export interface EntityFile {
  path: string;
  bytes: Uint8Array;
  executable: boolean;
}

/** A folder with a `SKILL.md`, or a command that becomes one. */
export interface Skill extends Described {
  kind: "skill";
  /** Everything to copy, `SKILL.md` included. */
  files: EntityFile[];
  /** The licence of its source, where its folder has none. It is copied too, and is no part of what is trusted. */
  licences?: EntityFile[];
  /** Whether the source wrote it as a command or prompt file. */
  isCommand: boolean;
}

/** An entity that is one file, which goes back to its own harness unchanged. */
export interface Authored extends Described {
  /** The id of the target whose format the source used. */
  format: string;
  original: Uint8Array;
  body: string;
  /** The keys that have no neutral form, as written. */
  extra: JsonObject;
}

/** A subagent: a prompt, with the tools that it may use. */
export interface Agent extends Authored {
  kind: "agent";
  /** The name that it declares, which may be no file name: `C# Expert`. */
  title?: string;
  access: Access;
  model?: string;
  settings: AgentSettings;
}

/** An agent's settings that several harnesses have. */
export type AgentSettings = { maxTurns?: number; temperature?: number; background?: boolean };

/** What an agent may use. With no `allow` list it may use everything that is not denied. */
export interface Access {
  allow?: ToolRule[];
  deny: ToolRule[];
  readonly: boolean;
  /** The tools that its source lets it use only after a question. No other format can say that. */
  asks?: string[];
}

export const TOOLS = [
  "read",
  "write",
  "edit",
  "notebook",
  "shell",
  "grep",
  "glob",
  "list",
  "fetch",
  "search",
  "delegate",
  "todo",
  "skill",
  "ask",
] as const;
/** A built-in tool, in no harness's words. */
export type Tool = (typeof TOOLS)[number];

/** One item in an agent's list of allowed or denied tools. */
export type ToolRule =
  /** `pattern` narrows the tool to some arguments, with `*` as a wildcard: `git *`. */
  | { type: "builtin"; tool: Tool; pattern?: string }
  /** `*` stands for every server or every tool. */
  | { type: "mcp"; server: string; tool: string }
  | { type: "unknown"; name: string };

/** A rule for the model, and when it applies. */
export interface Instruction extends Authored {
  kind: "instruction";
  activation: Activation;
  /** The files it applies to, when `activation` is `glob`. */
  globs: string[];
}

/** Always; with matching files; when the model asks for it; when the user names it. */
export type Activation = "always" | "glob" | "request" | "manual";

/** A set of hook handlers. */
export interface Hook extends Described {
  kind: "hook";
  /** The folder in the source that `PLUGIN_ROOT` stands for. */
  root: string;
  /** One per file. A target gets the variant in its own format, or else the first. */
  variants: HookVariant[];
}

/** A hook set's handlers in one harness's dialect. */
export interface HookVariant {
  /** The id of the target whose dialect it is in. */
  format: string;
  path: string;
  handlers: Handler[];
}

/** Its event and matcher are in the dialect of its variant. */
export interface Handler extends Invocation {
  event: string;
  timeoutSeconds?: number;
  /** A timeout that is no number, as written. */
  badTimeout?: string;
  /** The keys that change nothing about what runs, as written. */
  options: JsonObject;
}

/** An MCP server. Its strings name variables as `${NAME}` or `${NAME:-default}`. */
export interface Server extends Described {
  kind: "mcp";
  /** The folder in the source that `PLUGIN_ROOT` stands for. */
  root: string;
  transport: "stdio" | "http" | "sse";
  command?: string;
  args: string[];
  cwd?: string;
  env: Record<string, string>;
  url?: string;
  headers: Record<string, string>;
  /** A shell command that prints further headers. */
  headersCommand?: string;
  includeTools?: string[];
  excludeTools?: string[];
  /** The keys that have no neutral form, as written. */
  extra: JsonObject;
  /** Only from `palm.yaml`: the names of the values that are written as they are, however secret they look. */
  literal?: string[];
  /** Only from `palm.yaml`: its name and version in the MCP registry, whose entry a stranger wrote. */
  registry?: string;
  /** Only from `palm.yaml`: by harness, the keys that it alone gets, in its own spelling. */
  harnessKeys?: Record<string, JsonObject>;
}

/** How commands and messages name an entity: `skill:tdd`. */
export function label(entity: { kind: string; name: string }): string {
  return `${entity.kind}:${entity.name}`;
}

/** False for a command, which is offered as a skill too, and is a single file in its source. */
export function isSkillFolder({ kind, path }: { kind: Kind; path: string }): boolean {
  return kind === "skill" && !/\.(md|toml)$/.test(path);
}

export function isPlugin({ kind }: { kind: Kind }): boolean {
  return kind === "plugin";
}

/** The file in its source that defines an entity: for a skill's folder, its `SKILL.md`. */
export function mainFileOf(entity: { kind: Kind; path: string }): string {
  return isSkillFolder(entity) ? joinPath(entity.path, "SKILL.md") : entity.path;
}
