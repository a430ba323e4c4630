import type { JsonObject } from "./json";

/** The one spelling of the plugin's folder, and of the project's, in a command. Readers turn all others into these. */
export const PLUGIN_ROOT = "${CLAUDE_PLUGIN_ROOT}";
export const PROJECT_ROOT = "${CLAUDE_PROJECT_DIR}";

/** The folder in which a plugin keeps what must outlive an update. */
export const PLUGIN_DATA = "${CLAUDE_PLUGIN_DATA}";
/** In a skill's text, the skill's own folder. */
export const SKILL_FOLDER = "${CLAUDE_SKILL_DIR}";
/** In a text, the source's root as a relative link reaches it. No harness sees this spelling. */
export const SOURCE_ROOT = "${PALM_SOURCE_ROOT}";
/** In a text, `PLUGIN_ROOT` where what it leads to is installed. No harness sees this spelling either. */
export const INSTALLED_ROOT = "${PALM_PLUGIN_ROOT}";

export const DATA = { project: ".palm/data", global: "<palm>/data" } as const;
export const ASSETS = { project: ".palm/assets", global: "<palm>/assets" } as const;

/** One way in which an entity makes a harness run something. */
export interface Invocation {
  /** `command` is a shell line, `stdio` a server's process, `inline` shell in a skill's text; or a harness's own type. */
  type: string;
  /** The hook dialect, or the place in a Markdown file, that it comes from. */
  variant?: string;
  event?: string;
  matcher?: string;
  if?: string;
  command?: string;
  args?: string[];
  cwd?: string;
  env?: Record<string, string>;
  headers?: Record<string, string>;
  /** What else decides what runs, such as an `http` hook's URL or a `shell`. */
  call?: JsonObject;
}

/** Everything that a program's hash covers, in no harness's form. */
export interface Exec {
  version: 1;
  /** Values in `env` and `headers` are digests, unless they name a variable. */
  commands: Invocation[];
  /** The folder in the source that `PLUGIN_ROOT` stands for. */
  root: string;
  /** By path in the source. */
  files: { path: string; hash: string; executable: boolean }[];
  hash: string;
}

/** Whether a path in a scope is among the copies of programs' files, or in a plugin's data folder. */
export function isAsset(path: string): boolean {
  return /^(?:\.palm|<palm>)\/(?:assets|data)\//.test(path);
}

/** Whether a path in a scope is in a plugin's data folder. */
export function isData(path: string): boolean {
  return /^(?:\.palm|<palm>)\/data\//.test(path);
}
