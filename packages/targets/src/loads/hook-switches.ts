import {
  asObject,
  asText,
  type Format,
  isObject,
  type Json,
  type JsonExtension,
  type ScopeName,
} from "@palm/core/internal";

/** What keeps a harness from running hooks that are in their place. Lists of single hooks are `OffList`s. */
export type HookSwitch = SettingSwitch | SyntaxSwitch;

/** Syntax over which the harness refuses the whole of its own file that holds the hook. */
export interface SyntaxSwitch {
  refuses: JsonExtension;
}

/** A value in a config file by which the harness runs no hooks, or not this one. */
export interface SettingSwitch {
  /** A project's file counts for that project alone. The harness's own file that holds the hook, unless given. */
  files?: readonly string[];
  format: Format;
  at: readonly string[];
  /** Given the value there and one handler: the keys below `at` of what switches it off, or undefined. */
  offBy(value: Json, handler: Json | undefined): string[] | undefined;
  /** A file of the project whose own value wins. Never a personal one, which would hide the switch from one person. */
  overriddenBy?: string;
  /** The value to put back, for a key that must not simply be taken out. */
  expected?: Json;
}

/** Any value but this one is off, since a harness that cannot read the value runs no hooks either. */
export function offUnless(on: boolean): SettingSwitch["offBy"] {
  return (value) => (value === on ? undefined : []);
}

/** For a file that the harness drops whole when its `version` is a later one. */
export function versionSwitch(expected: number): SettingSwitch {
  const offBy: SettingSwitch["offBy"] = (value) =>
    typeof value === "number" && value > expected ? [] : undefined;
  return { format: "json", at: ["version"], offBy, expected };
}

/** Gemini CLI's switch, which its forks have too. */
export function hooksConfigSwitches({ project, global }: Record<ScopeName, string>): HookSwitch[] {
  const enabled = { format: "jsonc", at: ["hooksConfig", "enabled"], offBy: offUnless(true) } as const;
  return [
    { ...enabled, files: [project] },
    { ...enabled, files: [global], overriddenBy: project },
  ];
}

/** For a map of variables: one of these names, set to a word for yes. */
export function offByVariable(...names: string[]): SettingSwitch["offBy"] {
  return (env) =>
    firstKey(env, (name, value) => names.includes(name) && /^(?:1|true|yes|on)$/i.test(asText(value) ?? ""));
}

/** For a map of variables: one by which the handler would believe that another harness is running it, and exit. */
export const offByMarker: SettingSwitch["offBy"] = (env, handler) => {
  const command = isObject(handler) ? asText(handler.command) : undefined;
  const markers = /^\[ -z "([\w$]+)" \] \|\| exit 0/.exec(command ?? "")?.[1]?.split("$") ?? [];
  return firstKey(env, (name, value) => markers.includes(name) && value !== "");
};

/** For a file that the harness drops whole over any other key. */
export function offByKeyBesides(...known: string[]): SettingSwitch["offBy"] {
  return (file) => firstKey(file, (key) => !known.includes(key));
}

/** For a map that sets folders on or off. */
export function offByFolder(folder: string): SettingSwitch["offBy"] {
  return (map) => firstKey(map, (key, value) => value === false && key.replace(/\/$/, "") === folder);
}

function firstKey(map: Json, isOff: (key: string, value: Json) => boolean): string[] | undefined {
  const found = Object.entries(asObject(map)).find(([key, value]) => isOff(key, value));
  return found && [found[0]];
}
