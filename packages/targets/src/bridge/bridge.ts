import { type JsonObject, type ScopeName, type Tool, toLf } from "@palm/core/internal";
import RUN_HOOK from "./run-hook.js?raw";

/** A program of palm's own that lets a hook written for Claude Code work in another harness. */
export interface Bridge {
  places: Readonly<Record<ScopeName, string>>;
  /** Whether each command is run through it. Otherwise the harness loads it, and it finds the commands. */
  wraps: boolean;
  text: string;
  /** The SHA-256 of each earlier `text` that a release shipped, since projects keep what they were installed with. */
  earlier?: readonly string[];
}

/** How a harness talks to a hook. The wrapper bridge holds these tables, for the built-in harnesses alone. */
export interface HookProtocol {
  /** The tools that a script gets under Claude Code's names. Those of the harness's matchers unless given. */
  tools?: Partial<Record<Tool, string>>;
  /** It names an MCP tool `server__tool`. */
  omitsMcpPrefix?: boolean;
  /** It starts a global hook in its own config folder, and not in the project. */
  startsInConfigFolder?: boolean;
  /** The only events on which it reads `replies`. On others, exit code 2 refuses and plain output is context. */
  readsJsonOn?: readonly string[];
  /** Those that fit are merged in order. None may say "allow", which would switch off the harness's own question. */
  replies: readonly HookReply[];
}

/** A part of the JSON that a harness expects of a hook. */
export interface HookReply {
  /** The neutral events that it is for. All unless given. */
  on?: readonly string[];
  /** What the hook must have said. A `reason` comes with a block or a question. */
  when?: "block" | "ask" | "reason" | "context";
  /** `$event`, `$reason`, `$context` and `$message` are filled in, and their key is left out where there is none. */
  json: JsonObject;
  /** No other part is merged with it. */
  isWhole?: boolean;
}

export const BLOCK_REPLY: HookReply = { when: "reason", json: { decision: "block", reason: "$reason" } };

/** For harnesses that also run Claude Code's own hooks, context stays in that form. */
export const CONTEXT_REPLY: HookReply = {
  when: "context",
  json: { hookSpecificOutput: { hookEventName: "$event", additionalContext: "$context" } },
};

/** A bridge is one file in a project, so the code that it shares takes the place of its import. */
export function withRunHook(source: string): string {
  return toLf(
    source.replace(/^.*\/run-hook\.js".*/m, () => `\n${RUN_HOOK.replace(/^export /gm, "").trim()}`),
  );
}

/** A lock can be edited to match any file. What palm itself has shipped cannot. @beta */
export function isShipped(bridge: Bridge, found: string, sha256: (text: string) => string): boolean {
  return toLf(found) === bridge.text || bridge.earlier?.includes(sha256(toLf(found))) === true;
}
