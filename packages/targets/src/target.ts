import {
  type EntityKind,
  type Format,
  isObject,
  type Json,
  type NoteCode,
  PalmError,
  type ScopeName,
} from "@palm/core/internal";
import type { AgentSupport } from "./agents/support";
import type { PluginFormat, PluginRoot } from "./export/format";
import type { HookSupport } from "./hooks/support";
import type { InstructionSupport } from "./instructions/support";
import type { HookSwitch } from "./loads/hook-switches";
import type { OffRule } from "./loads/off-rules";
import type { PromptShape } from "./loads/prompt";
import type { Load, OffList } from "./loads/support";
import type { NativePluginSupport } from "./native-plugins/support";
import type { PersonalSupport } from "./personal";
import type { ServerFile } from "./servers/support";
import type { SkillSupport } from "./skills/support";

/** A harness by its names. Whatever takes one needs a `Target`: one of `TARGETS`, or what `defineTarget` gives. */
export interface Adapter {
  /** The name in `palm.yaml` and on the command line. */
  readonly id: string;
  /** The name in messages. */
  readonly name: string;
}

/** The whole of an adapter that a caller gave. Anything else is wrong usage. @beta */
export function asTarget(adapter: Adapter): Target {
  const { id, homes, loads } = (adapter ?? {}) as Partial<Target>;
  if (typeof id === "string" && isObject(homes) && Array.isArray(loads)) return adapter as Target;
  throw new PalmError("E_USAGE", "A target must be one of TARGETS, or come from defineTarget.");
}

/** One harness: where its files are, how to read them and how to write them. */
export interface Target extends Adapter {
  /** What other tools call it, so that their manifests can be imported. */
  aliases?: readonly string[];
  /** What its data was checked against: a version that was run, or its documentation. */
  checked: string;
  /** The kinds that a test puts through the harness itself. The rest of its data was read. */
  tested?: Tested;
  /** The folders that its global paths start from, by token. */
  homes: Readonly<Record<string, Home>>;
  /** Paths whose presence shows that it is in use. */
  signs: { project: readonly string[]; global: readonly string[] };
  /** It stands for any harness that reads its paths, so it is detected only where no other detected one does. */
  isGeneric?: boolean;

  steps?: readonly ManualStep[];
  /**
   * Matches the punctuation of references to a variable or a file that it fills in wherever they stand in the text of a
   * skill, an agent or a block. palm puts a backslash before each match.
   */
  expandsInTexts?: RegExp;
  /** Where it takes a plugin's output styles, in Claude Code's format. */
  outputStyles?: Record<ScopeName, string>;
  skills?: SkillSupport;
  agents?: AgentSupport;
  instructions?: InstructionSupport;
  hooks?: HookSupport;
  servers?: readonly ServerFile[];
  /** What `<sub>` stands for in its paths. */
  subfolder?: Subfolder;
  /**
   * Everywhere that it loads from, whoever wrote the file. `scan` looks here, and double loads are found from it.
   * An adapter leaves out the kinds that it loads only from its `places`, and `defineTarget` adds those.
   */
  loads: readonly Load[];
  /** Its lists of what is switched off. */
  offLists?: readonly OffList[];
  /** What else keeps it from loading something. */
  offRules?: readonly OffRule[];
  /** The kinds of which it loads one for each name, with the scope that wins. In a scope, the earlier load does. */
  namesakes?: Partial<Record<EntityKind, ScopeName | "either">>;
  /** For `scan --tokens`. Without it, names, descriptions and texts count as they are. */
  prompt?: PromptShape;
  /** The plugins that its own manager installs. */
  plugins?: NativePluginSupport;
  /** The settings that keep it from running hooks. */
  hookSwitches?: readonly HookSwitch[];

  /** Without it, the personal layer has only the places that the team does not use, and no switch. */
  personal?: PersonalSupport;
  /** `asPersonal` made it. */
  isPersonal?: boolean;

  /** Why it has no place for a kind, where there is more to say than that. */
  lacks?: Partial<Record<EntityKind, string>>;
  /** The manifest, below a plugin's folder, by which its own plugins declare themselves. */
  pluginManifest?: string;
  /** How `export` writes such a plugin. */
  pluginFormat?: PluginFormat;
}

/** The part of an adapter that says what the harness loads, whoever wrote it. */
export type Loading = Pick<
  Target,
  "loads" | "offLists" | "offRules" | "namesakes" | "personal" | "prompt" | "plugins"
>;

/** How a harness's kinds are tested, and with which of its versions. */
export interface Tested {
  version: string;
  /** Seen in a turn with a model, in both scopes. */
  live?: readonly EntityKind[];
  /** Given to the maker's own loader, without a turn. */
  loader?: readonly EntityKind[];
}

/** What the user must do in a harness before these kinds load. It is for both scopes unless one is given. */
export interface ManualStep {
  kinds: readonly EntityKind[];
  scope?: ScopeName;
  text: string;
  code?: NoteCode;
  /** It holds for all that comes later, as a project's trust does. Otherwise each new or changed entry needs it. */
  isOnce?: boolean;
}

/** The keys of `palm.yaml` that change how entities are written. Each is on unless it is false. */
export interface Options {
  /** Places each entity so that a harness which also reads others' files gets it once. */
  loadOnce?: boolean;
  /** Runs a hook through a bridge, where a harness has other input and answers than it was written for. */
  bridgeHooks?: boolean;
}

/** A folder that a harness's global paths start from. */
export interface Home {
  /** Below the user's home folder. */
  default: string;
  /** The variable that moves it, and the path to add to that variable's value. */
  override?: { variable: string; suffix?: string };
  /** For a home that one variable does not settle: the rule in words, and the path that it gives, if any. */
  moved?: { by: string; to(probe: Probe): string | undefined };
}

/** A folder that differs from one machine to the next. An entity stays in the one that it was put in. */
export interface Subfolder {
  /** The ones that exist, in the order of preference. */
  choices(probe: Probe): string[];
  /** For a category, which the user may name and palm creates: the one to use when there is none. */
  defaultCategory?: string;
  /** Why nothing can be installed while there is none. */
  missing?: string;
}

/**
 * A read-only look at the machine. A path is absolute, or starts with a home's token or `~/`, or is
 * relative to the project. What is missing or unreadable gives nothing, and no error.
 */
export interface Probe {
  env: Readonly<Record<string, string | undefined>>;
  /** As Node names it. */
  platform: string;
  exists(path: string): boolean;
  /** The names of the folders in a folder, sorted. */
  folders(path: string): string[];
  /** The value in a config file, at these keys. */
  config(path: string, format: Format, ...keys: string[]): Json | undefined;
}

/** Where a kind goes in each scope. `<n>` stands for the entity's name, and a file without it is shared. */
export type Places = Record<ScopeName, PlaceRule>;

/** One path; several, of which the first whose condition holds is used; or the reason there is none. */
export type PlaceRule = string | readonly Place[] | { skip: string };

/** One path that a kind may go to. */
export interface Place {
  path: string;
  when?: PlaceCondition;
  /** The keys that lead to the container in this file, where they are not the usual ones. */
  at?: readonly string[];
}

/** When a place applies. */
export type PlaceCondition =
  /** Another harness is a target too. */
  | { target: string }
  /** A variable is set; with `is`, to one of these values. */
  | { variable: string; is?: readonly string[] }
  /** A key of `palm.yaml` is on. */
  | { option: keyof Options }
  /** The file at this place already exists, or else the given path does. */
  | { exists: true | string }
  /** Under `loadOnce`, a rule is in this situation. */
  | { rule: RuleSituation };

/**
 * `converted`: the rule was written for another harness. `overheard`: from the usual place, another target would load it
 * a second time, or outside its scope.
 */
export type RuleSituation = "converted" | "overheard";

/** What an adapter may know of the machine. The engine supplies it, and a pure caller can leave it out. */
export interface Machine {
  /** The variables of `PlaceCondition`s that are in effect. */
  switches: readonly string[];
  /** By target id, for those with a `subfolder`. */
  subfolders?: Readonly<Record<string, string>>;
  /** The way from the git root down to the project. Empty when they are one folder. */
  pathInRepository: string;
  exists(path: string): boolean;
  /** Paths that give the same answer are one file, through a symlink. */
  realPath(path: string): string;
  /** The user's own text in a Markdown file, without palm's blocks. */
  text?(path: string): string | undefined;
  /** The user's instruction files that git ignores, and that a clone therefore lacks. */
  ignored?: readonly string[];
  /** A global path as a config file can name it, such as `~/.config/x`. */
  homePath(path: string): string;
  /** For a plugin that is exported: the scope is that plugin's folder, wherever a harness will put it. */
  plugin?: PluginRoot;
}
