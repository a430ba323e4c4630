import type { Container, JsonObject, Tool } from "@palm/core/internal";
import type { Bridge } from "../bridge/shipped";
import type { Places } from "../target";

/** One equivalent: the neutral name, the harness's name, and the version it was checked against. */
export type Row<Neutral extends string = string> = readonly [
  neutral: Neutral,
  native: string,
  checked: string,
];

/** A harness's command hooks: where they go, and its dialect. */
export interface HookSupport {
  places: Places;
  /**
   * Where handlers go, below the key of their event; in a container of `keys`, each hook set has one.
   * Without it, each hook set is a file of its own.
   */
  container?: Container;
  /** A hook set as one file, or as one key's value. `{ version: 1, hooks }` unless given. */
  writeSet?(events: Record<string, JsonObject[]>, name: string): JsonObject;
  /** `groups` is `{ matcher, hooks: [handler] }`; `flat` has the matcher on the handler. */
  shape: "groups" | "flat";
  /** Neutral event names are Claude Code's. Of several rows for one event, the first is written. */
  events: readonly Row[];
  /** Its events that have no equivalent. They are written only from its own dialect. */
  ownEvents: readonly string[];
  /** A name may be several, as `a|b`. */
  tools: readonly Row<Tool>[];
  matchers: Matchers;
  /** The handler types besides `command` that it runs. */
  types?: readonly string[];
  keys: {
    command: string;
    timeout?: string;
    /** Whether a command handler says `type: "command"`. */
    typed: boolean;
    /** Whether it honours `if`. */
    condition?: boolean;
    /** The other handler keys that it accepts. */
    options: readonly string[];
  };
  /** Its timeout for one second. */
  timeoutPerSecond?: number;
  /** The longest timeout that it takes, in seconds. */
  maxSeconds?: number;
  /** The timeout to write where the source has none, when its own default is far shorter than others'. */
  defaultSeconds?: number;
  /** It splits a command into words, and starts no shell. */
  lacksShell?: boolean;
  /** It takes a command of one word for a file beside its hook file. */
  hasBarePaths?: boolean;
  /** The neutral events on which a hook's objection has an effect. All that can have one, unless given. */
  blocksOn?: readonly string[];
  /** Text that it replaces by the project's folder. Elsewhere the same text is an ordinary variable. */
  projectPlaceholder?: string;
  /** The way to the project from the folder in which it runs a project's hooks. */
  toProject?: string;
  /** The neutral events on which a script from another harness would do harm without the bridge. */
  needsBridge?: readonly string[];
  /** Whether it runs commands with bash, and not just any POSIX shell. */
  hasBash?: boolean;
  /** A quoted shell expression for the project's folder. Without one, git is asked. */
  projectDir?: string;
  /** Whether it sets `CLAUDE_PROJECT_DIR`, which many scripts read. */
  setsProjectDir: boolean;
  /** The variables in which its plugins' scripts expect their folder. */
  pluginVariables: readonly string[];
  /** Matches the `$` of references that it replaces when it loads its settings, even inside quotes. */
  expandsAtLoad?: RegExp;
  /** How its file edits differ from what a script expects. */
  editCaveat?: string;
  /** With `bridgeHooks`, what makes a hook from a neutral dialect work here. */
  bridge?: Bridge;
  /** By neutral event: how it treats the answer of a script that was written for another harness. */
  caveats?: Readonly<Record<string, string>>;
}

/** How a harness's hooks say which tools they are for. */
interface Matchers {
  /** Whether its tool names are the neutral ones, so that any pattern carries over. */
  isNeutral?: boolean;
  /** Whether a pattern also matches in the middle of a name, and so needs anchors. */
  needsAnchors?: boolean;
  /** The pattern for an MCP tool. Either part may be `.*`. Undefined when it cannot say that. */
  mcp(server: string, tool: string): string | undefined;
  /** It has no matchers, but an event for each of these tools, which stand for `<tool>` in the event's name. */
  inEventName?: readonly string[];
  /** For a session start: it takes a pattern, one of these names per group, or it ignores the matcher. */
  sessionStart: "pattern" | "ignored" | readonly string[];
}

/** Rows for names that a harness shares with the neutral vocabulary. */
export function sameNames(names: readonly string[], checked: string): Row[] {
  return names.map((name) => [name, name, checked]);
}

export const HANDLER_IDENTITY = ["matcher", "if", "command", "prompt", "url", "server", "tool"];

/** Rows from a map of neutral names to a harness's. */
export function rows<Neutral extends string>(
  names: Partial<Record<Neutral, string>>,
  checked: string,
): Row<Neutral>[] {
  return Object.entries<string | undefined>(names).map(([neutral, native = ""]) => [
    neutral as Neutral,
    native,
    checked,
  ]);
}

/** A map of events to `{ matcher, hooks }` groups, as Claude Code has it. */
export function groupsAt(at: readonly string[], format: Container["format"] = "json"): Container {
  return { format, at, holds: "groups", identity: HANDLER_IDENTITY };
}
