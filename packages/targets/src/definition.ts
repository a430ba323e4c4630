import type { JsonObject, ScopeName, Tool } from "@palm/core/internal";
import type { Launch } from "./servers/support";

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
