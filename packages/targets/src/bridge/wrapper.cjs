// Written by palm, and verified by "palm check". Do not edit it.
// Usage: node <this file> <harness> <event> <command>
// Gives a hook that was written for Claude Code the input it expects, and turns its answer into the harness's own.
"use strict";
const { spawn } = require("node:child_process");
const { readFileSync } = require("node:fs");
const { relative } = require("node:path");
const { parse, runHook, toolInput } = require("./run-hook.js");

/**
 * @typedef {Omit<import("./bridge").HookProtocol, "tools"> & { tools: Record<string, string> }} Protocol
 * @typedef {Record<string, unknown> & Partial<Record<"tool_name" | "toolName" | "cwd", string> &
 *   Record<"workspace_roots" | "workspacePaths", string[]> & Record<"mcp_context", Record<string, string>> &
 *   Record<"toolCall", { name?: string, args?: Record<string, unknown> }>>} Payload
 */

/** @type {Record<string, Protocol>} By harness. */
const PROTOCOLS = {};

/** @param {Protocol} protocol @param {string} event @param {Payload} given */
function hookInput({ tools, omitsMcpPrefix }, event, given) {
  const native = given.tool_name ?? given.toolName ?? given.toolCall?.name ?? "";
  const other = omitsMcpPrefix && native.includes("__") ? `mcp__${native}` : native;
  const known = Object.hasOwn(tools, native) ? tools[native] : other;
  const mcp = given.mcp_context;
  const tool = mcp ? `mcp__${mcp.server_name}__${mcp.tool_name}` : known;
  const call = given.toolCall?.args;
  const ofCall = call && {
    ...call,
    command: call.CommandLine,
    file_path: call.TargetFile ?? call.AbsolutePath,
  };
  const args = /** @type {Payload | string} */ (
    given.tool_input ?? given.toolInput ?? given.toolArgs ?? ofCall
  );
  return {
    ...given,
    hook_event_name: event,
    session_id: given.session_id ?? given.sessionId ?? given.conversation_id ?? given.conversationId,
    cwd: given.cwd ?? (given.workspace_roots ?? given.workspacePaths)?.[0] ?? process.cwd(),
    ...(event === "SessionStart" && { source: (given.source ?? "new") === "new" ? "startup" : given.source }),
    ...(tool && {
      tool_name: tool,
      tool_input: toolInput(tool, typeof args === "string" ? parse(args) : args),
    }),
    tool_response: given.tool_response ?? given.tool_result ?? given.toolResult ?? given.tool_output,
  };
}

/** @param {Protocol} protocol @param {string} event @param {Record<string, string | undefined>} said */
function replyTo({ replies, readsJsonOn }, event, said) {
  if (readsJsonOn?.includes(event) === false) {
    if (said.reason) console.error(said.reason);
    process.exitCode = said.reason ? 2 : 0;
    return said.context ?? "";
  }
  const fitting = replies.filter(({ on, when }) => (!on || on.includes(event)) && (!when || said[when]));
  const whole = fitting.find(({ isWhole }) => isWhole);
  const template = JSON.stringify(whole?.json ?? Object.assign({}, ...fitting.map(({ json }) => json)));
  // A reviver does not look into what it returns, so a hook's own text is never taken for a placeholder.
  return JSON.parse(template, (_, value) => (value?.[0] === "$" ? said[value.slice(1)] : value));
}

const [name = "", event = "", command = ""] = process.argv.slice(2);
const protocol = /** @type {Protocol} */ (PROTOCOLS[name]);
const input = hookInput(protocol, event, parse(readFileSync(0, "utf8")) ?? {});
// A project's hook has moved to the project already.
const mustMove = protocol.startsInConfigFolder && relative(process.cwd(), __dirname).startsWith("..");
runHook(spawn, command, input, { env: process.env, cwd: mustMove ? input.cwd : undefined }).then((answer) => {
  if (answer.message) console.error(answer.message);
  const reply = replyTo(protocol, event, { ...answer, event, reason: answer.block ?? answer.ask });
  console.log(typeof reply === "string" ? reply : JSON.stringify(reply));
});
