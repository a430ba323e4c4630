import type { Container, JsonObject, ScopeName, Server } from "@palm/core/internal";
import type { Companion } from "../companions";
import type { Places } from "../target";

/** One file in which a harness looks for MCP servers. */
export interface ServerFile {
  places: Places;
  format: ServerFormat;
  /** What limits a server's tools, where its entry has no key for that. */
  toolFilters?: readonly Companion<ToolFilter>[];
  /** A project file that the harness stops reading once this one exists. */
  hides?: string;
  /** The name under which a server's `harnessKeys` holds the keys for this file. The target's id unless given. */
  keysId?: string;
}

/** Which of a server's tools the model may use. @beta */
export type ToolFilter = Pick<Server, "name" | "includeTools" | "excludeTools">;

/** What says how a server signs in with OAuth, or how long a tool call or its start may take. @beta */
export type ServerSetting =
  | "clientId"
  | "clientSecret"
  | "scopes"
  | "callbackPort"
  | "redirectUri"
  | "metadataUrl"
  | "authorizationUrl"
  | "tokenUrl"
  | "resource"
  | "timeout"
  | "startupTimeout";

/** A key, or two with a dot between. A time is in seconds unless `ms`, and scopes are a list unless `words`. @beta */
export type SettingKey = string | readonly [key: string, form: "ms" | "words"];

/** How a harness's config spells an MCP server. */
export interface ServerFormat {
  container: Container;
  /** How it names a variable. Without this it expands nothing, and `write` gets references as `${NAME}`. */
  reference?(name: string): string;
  /** It expands references in `env` and `headers` alone. */
  expandsOnlyMaps?: boolean;
  /** It expands references in the files of this scope alone. */
  expandsOnlyIn?: ScopeName;
  /** The keys of its own, besides the usual ones, in whose values it expands references too. */
  alsoExpands?: RegExp;
  /** The names that it accepts for a server. */
  names?: RegExp;
  /** Whether it reads `${NAME:-default}`. */
  hasDefaults?: boolean;
  /** Whether a server gets the harness's whole environment, so that no variable need be passed on, and a shell can fill in a default. */
  passesEnvironment?: boolean;
  /** Its own names for the project's folder, the home and, in a plugin's file, that plugin. Without one, a shell finds the folder. */
  folders?: { project?: string; home: string; plugin?: string };
  /** Names that only its editor fills in. A shell finds the folder then, starting from the project if it was given that. */
  editorFolders?: { project: string; home: string };
  /** Literal text that it would expand. */
  misreads?: { anywhere?: RegExp; remote?: RegExp };
  /** Its key for each setting that it has. */
  settings?: Partial<Record<ServerSetting, SettingKey>>;
  /** It refuses the whole file over OAuth settings without a client's id. */
  needsClientId?: boolean;
  /** The keys that it needs beside an OAuth setting. */
  withOauth?: JsonObject;
  /** Its keys for a tool filter that is no plain list. */
  writeFilter?(filter: ToolFilter): JsonObject;
  /** What limits its servers' tools can leave some out by name, but not keep to a list. */
  onlyExcludes?: boolean;
  /** Its keys for the neutral settings that it has. */
  keys?: Partial<Record<"includeTools" | "excludeTools" | "headersCommand", string>>;
  /** Gives the entry, or the reason that the server cannot work here. */
  write(server: Launch): JsonObject | string;
  /** For an entry that wraps its definition: the definition, or undefined when the entry is no server. */
  read?(entry: JsonObject): JsonObject | undefined;
  /** Why it cannot use an entry as renderer 1 wrote it, as a sentence. */
  faultIn?(entry: JsonObject): string | undefined;
  /** The commands or code in an entry's values, which the harness runs to work them out. */
  codeIn?(entry: JsonObject): string[];
}

/** A format as it is in one scope. @beta */
export function formatIn(scope: ScopeName, format: ServerFormat): ServerFormat {
  const expands = (format.expandsOnlyIn ?? scope) === scope;
  return expands ? format : { ...format, reference: undefined, alsoExpands: undefined };
}

/** A server with its strings in one harness's syntax. */
export type Launch = Pick<Server, "name" | "transport" | "command" | "args" | "env" | "url" | "headers">;
