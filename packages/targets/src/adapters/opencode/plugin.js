// Written by palm, and verified by "palm check". Do not edit it.
// Runs the Claude Code hooks in ../palm-hooks/*.json. OpenCode calls every export, so there is just one.
import { spawn } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

import { parse, runHook, toolInput } from "../../bridge/run-hook.js";

/**
 * @typedef {{ matcher?: string, command: string, timeout?: number }} Handler
 * @typedef {{ patchText?: string }} Args
 * @typedef {{ sessionID: string }} Session
 * @typedef {Session & { tool: string, args?: Args }} Call
 */

/** @type {Record<string, [string, ...string[]]>} Claude Code's names for each tool. A script gets the first. */
const TOOLS = {
  bash: ["Bash"],
  read: ["Read"],
  write: ["Write"],
  edit: ["Edit"],
  apply_patch: ["Edit", "Write"],
  glob: ["Glob"],
  grep: ["Grep"],
  webfetch: ["WebFetch"],
  websearch: ["WebSearch"],
  task: ["Agent", "Task"],
  todowrite: ["TodoWrite"],
  skill: ["Skill"],
};

const CONFIG = dirname(dirname(fileURLToPath(import.meta.url)));

/** @param {string} event @param {string[]} subjects */
function handlersFor(event, subjects) {
  const folder = join(CONFIG, "palm-hooks");
  const files = readdirSync(folder)
    .filter((name) => name.endsWith(".json"))
    .sort();
  /** @type {(name: string) => { hooks?: Record<string, Handler[]> } | undefined} */
  const read = (name) => parse(readFileSync(join(folder, name), "utf8"));
  const all = files.flatMap((name) => read(name)?.hooks?.[event] ?? []);
  return all.filter(
    ({ matcher }) => !matcher || subjects.some((name) => new RegExp(`^(?:${matcher})$`).test(name)),
  );
}

/** @param {{ directory: string, worktree: string }} where */
export const PalmBridge = async ({ directory, worktree }) => {
  // Outside a git repository the worktree is "/".
  const project =
    basename(CONFIG) === ".opencode" ? dirname(CONFIG) : worktree === "/" ? directory : worktree;
  const env = { ...process.env, CLAUDE_PROJECT_DIR: project };
  const openings = new Map();
  const subagents = new Set();
  const pending = /** @type {Promise<unknown>[]} */ ([]);

  /** @param {string} event @param {string} session_id @param {string[]} subjects @param {object} fields */
  async function fire(event, session_id, subjects, fields) {
    const input = { hook_event_name: event, session_id, cwd: directory, ...fields };
    const answers = [];
    for (const { command, timeout = 600 } of handlersFor(event, subjects)) {
      answers.push(await runHook(spawn, command, input, { env, cwd: directory, seconds: timeout }));
    }
    // A plugin cannot ask the user, so a question counts as a no.
    return {
      block: answers.map(({ block, ask }) => block ?? ask).find(Boolean),
      context: answers.flatMap(({ context }) => context ?? []),
    };
  }

  /** @param {string} event @param {Call} call @param {Args} [args] @param {object} [more] */
  async function fireForTool(event, { tool, sessionID }, args, more) {
    const names = (Object.hasOwn(TOOLS, tool) && TOOLS[tool]) || [tool];
    // One patch can touch many files, and a hook expects one call for each.
    const patched = [...(args?.patchText ?? "").matchAll(/^\*\*\* (?:\w+ File|Move to): (.+)$/gm)];
    const inputs = patched.map(([, file = ""]) => ({ ...args, file_path: resolve(directory, file.trim()) }));
    const answers = [];
    for (const input of inputs.length > 0 ? inputs : [args]) {
      answers.push(
        await fire(event, sessionID, names, {
          tool_name: names[0],
          tool_input: toolInput(names[0], input),
          ...more,
        }),
      );
    }
    return {
      block: answers.find(({ block }) => block)?.block,
      context: answers.flatMap(({ context }) => context),
    };
  }

  return {
    /** @param {Call} call @param {{ args: Args }} input */
    async "tool.execute.before"(call, { args }) {
      const { block } = await fireForTool("PreToolUse", call, args);
      if (block) throw new Error(block);
    },
    /** @param {Call} call @param {{ output: unknown }} result */
    async "tool.execute.after"(call, result) {
      const { block, context } = await fireForTool("PostToolUse", call, call.args, {
        tool_response: result.output,
      });
      const remarks = block ? [block, ...context] : context;
      if (typeof result.output === "string") result.output = [result.output, ...remarks].join("\n");
    },
    /** @param {Session} session @param {{ parts: { type: string, text?: string }[] }} message */
    async "chat.message"({ sessionID }, { parts }) {
      if (subagents.has(sessionID)) return;
      if (!openings.has(sessionID)) {
        openings.set(
          sessionID,
          (await fire("SessionStart", sessionID, ["startup"], { source: "startup" })).context,
        );
      }
      const part = parts.find(({ type }) => type === "text");
      const { block, context } = await fire("UserPromptSubmit", sessionID, [], { prompt: part?.text });
      if (block) throw new Error(block);
      if (part) part.text = [part.text, ...context].join("\n");
    },
    /** @param {Session} session @param {{ system: string[] }} prompt */
    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      system.push(...(openings.get(sessionID) ?? []));
    },
    // OpenCode does not wait for this handler, but it does wait for dispose.
    /** @param {{ event: { type: string, properties: Session & { info: Record<string, string> } } }} given */
    async event({ event: { type, properties } }) {
      if (type === "session.created" && properties.info.parentID) subagents.add(properties.info.id);
      if (type !== "session.idle") return;
      const event = subagents.has(properties.sessionID) ? "SubagentStop" : "Stop";
      pending.push(fire(event, properties.sessionID, [], { stop_hook_active: false }));
    },
    async dispose() {
      await Promise.all(pending);
      for (const id of openings.keys()) await fire("SessionEnd", id, [], { reason: "other" });
    },
  };
};
