import type { EntityKind, JsonObject } from "@palm/core/internal";
import type { Target } from "../target";

/** How to write a plugin that a harness's own manager installs. @beta */
export interface PluginFormat {
  /** The harness as it is for a plugin: its project is the plugin's folder, and a kind that plugins lack is left out. */
  within(target: Target, plugin: PluginIdentity): Target;
  root(plugin: PluginIdentity): PluginRoot;
  /** The kinds that it calls by the plugin's name too, as in `plugin:member`. */
  prefixes: readonly EntityKind[];
  /** What it calls a plugin's server in the names of its tools, where that is not the server's own name. */
  serverName?(plugin: string, server: string): string;
  /** It gives a plugin what Claude Code does: settings, a data folder, dependencies and its `bin` on the PATH. */
  hasRuntime?: boolean;
  /** The keys that a local server needs to start in the project's folder. */
  serverInProject?: JsonObject;
  /** The folder in which a Markdown command stays a command. Without one, or from any other place, it becomes a skill. */
  commands?: string;
  /** The paths that it loads by itself. Only what palm renders may lie there. */
  loads: RegExp;
  /** The files, folders and manifest keys of parts that only it can load, which stay as they are. */
  ownParts?: readonly string[];
  /** The values that its manifest's fields take. One that may be empty may be missing. A marketplace's name is as a plugin's. */
  requires: Readonly<Record<string, RegExp>>;
  /** The text of its `pluginManifest`. */
  manifest(plugin: PluginIdentity, contents: PluginContents): JsonObject;
  /** Absent where it installs a plugin's folder directly. */
  marketplace?: { path: string; write(marketplace: PluginMarketplace): JsonObject };
}

/** How a plugin's files name the folder that it is installed in. @beta */
export interface PluginRoot {
  /** What stands for it in a hook's command. */
  inHooks: string;
  /** The variables that hold it when a hook starts. */
  variables: readonly string[];
  /** What leads the model to it from the text of each kind, for the kinds where something does. */
  inTexts: Partial<Record<EntityKind, string>>;
}

/** What a plugin says of itself, in any harness. @beta */
export interface PluginIdentity {
  name: string;
  /** Its `version`, `description`, `author`, `homepage`, `repository`, `license` and `keywords`. */
  about: JsonObject;
  /** The other keys of the manifest that its author wrote for this harness, less those that declare members. */
  own: JsonObject;
}

/** What was rendered for a plugin. @beta */
export interface PluginContents {
  paths: readonly string[];
  /** What its members have put into the manifest itself. */
  inline: JsonObject;
}

/** A list of plugins. @beta */
export interface PluginMarketplace {
  name: string;
  owner: JsonObject;
  description?: string;
  /** `source` is a folder from the marketplace's, and starts with `./`. Further keys are from the author's own entry. */
  plugins: { name: string; source: string; description?: string }[];
}
