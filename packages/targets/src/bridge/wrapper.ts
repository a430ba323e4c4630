import { BRIDGE_CORE } from "./core";
import type { Bridge } from "./shipped";

/** For harnesses with command hooks: a program that stands between the harness and the hook. */
export const WRAPPER: Bridge = {
  places: { project: ".palm/bridge/claude-hook.cjs", global: "<palm>/bridge/claude-hook.cjs" },
  wraps: true,
  text: `// Written by palm, and verified by "palm check". Do not edit it.
// Usage: node claude-hook.cjs <harness> <event> <command>
// Gives a hook that was written for Claude Code the input it expects, and turns its answer into the harness's own.
"use strict";
const { spawn } = require("node:child_process");
const { readFileSync } = require("node:fs");

${BRIDGE_CORE}
// No answer ever says "allow": that would switch off the harness's own question.
const HARNESSES = {
  gemini: {
    tools: {
      run_shell_command: "Bash",
      read_file: "Read",
      write_file: "Write",
      replace: "Edit",
      glob: "Glob",
      grep_search: "Grep",
      web_fetch: "WebFetch",
      google_web_search: "WebSearch",
      write_todos: "TodoWrite",
      invoke_agent: "Agent",
      activate_skill: "Skill",
    },
    answer: (event, { block, ask, context, message }) => ({
      ...((block ?? ask) && { decision: "block", reason: block ?? ask }),
      ...(context && { hookSpecificOutput: { additionalContext: context } }),
      systemMessage: message,
    }),
  },
  copilot: {
    tools: { bash: "Bash", view: "Read", create: "Write", edit: "Edit", grep: "Grep", glob: "Glob", web_fetch: "WebFetch", task: "Agent" },
    answer(event, { block, ask, context }) {
      const permission = { permissionDecision: block ? "deny" : "ask", permissionDecisionReason: block ?? ask };
      if (event === "PreToolUse" && (block ?? ask)) {
        return { ...permission, hookSpecificOutput: { hookEventName: event, ...permission } };
      }
      if (event === "PermissionRequest" && block) return { behavior: "deny", message: block };
      return { ...(block && { decision: "block", reason: block }), additionalContext: context };
    },
  },
  cursor: {
    tools: { Shell: "Bash", Task: "Agent" },
    answer(event, { block, ask, context }) {
      const reason = block ?? ask;
      if (!reason) return { additional_context: context };
      if (event.endsWith("Stop")) return { followup_message: reason };
      if (event === "UserPromptSubmit") return { continue: false, user_message: reason };
      if (event.startsWith("PostToolUse")) return { additional_context: reason };
      return { permission: "deny", user_message: reason, agent_message: reason };
    },
  },
};

function claudeInput({ tools }, event, given) {
  const native = given.tool_name ?? given.toolName;
  const mcp = given.mcp_context;
  const tool = mcp ? "mcp__" + mcp.server_name + "__" + mcp.tool_name : Object.hasOwn(tools, native) ? tools[native] : native;
  const args = given.tool_input ?? given.toolArgs;
  return {
    ...given,
    hook_event_name: event,
    session_id: given.session_id ?? given.sessionId ?? given.conversation_id,
    cwd: given.cwd ?? given.workspace_roots?.[0] ?? process.cwd(),
    ...(event === "SessionStart" && { source: (given.source ?? "new") === "new" ? "startup" : given.source }),
    ...(tool && { tool_name: tool, tool_input: toolInput(tool, typeof args === "string" ? parse(args) : args) }),
    tool_response: given.tool_response ?? given.tool_result ?? given.toolResult ?? given.tool_output,
  };
}

const [name, event, command] = process.argv.slice(2);
const harness = HARNESSES[name];
const input = claudeInput(harness, event, parse(readFileSync(0, "utf8")) ?? {});
runHook(command, input, { env: process.env }).then((answer) => {
  if (answer.message) console.error(answer.message);
  console.log(JSON.stringify(harness.answer(event, answer)));
});
`,
};
