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
const { relative } = require("node:path");

${BRIDGE_CORE}
// No answer ever says "allow": that would switch off the harness's own question.
const blocking = (event, { block, ask }) => ((block ?? ask) ? { decision: "block", reason: block ?? ask } : {});
// For the harnesses that also run Claude Code's own hooks, context stays in that form.
const informing = (hookEventName, { context }) => context && { hookSpecificOutput: { hookEventName, additionalContext: context } };
const HARNESSES = {
  antigravity: {
    tools: {
      run_command: "Bash",
      view_file: "Read",
      write_to_file: "Write",
      replace_file_content: "Edit",
      multi_replace_file_content: "Edit",
      grep_search: "Grep",
      find_by_name: "Glob",
      read_url_content: "WebFetch",
      search_web: "WebSearch",
      invoke_subagent: "Agent",
    },
    // It starts a global hook in its own config folder. A project's hook has moved to the project already.
    folder: (input) => (relative(process.cwd(), __dirname).startsWith("..") ? input.cwd : undefined),
    answer(event, { block, ask }) {
      if (event === "PreToolUse") return { decision: block ? "deny" : ask ? "force_ask" : "ask", reason: block ?? ask };
      return event === "Stop" && block ? { decision: "continue", reason: block } : {};
    },
  },
  devin: {
    tools: {
      exec: "Bash",
      read: "Read",
      write: "Write",
      edit: "Edit",
      apply_patch: "Edit",
      grep: "Grep",
      glob: "Glob",
      webfetch: "WebFetch",
      web_search: "WebSearch",
      run_subagent: "Agent",
    },
    answer: (event, said) => ({ ...blocking(event, said), ...informing(event, said) }),
  },
  hermes: {
    tools: { terminal: "Bash", read_file: "Read", write_file: "Write", patch: "Edit", search_files: "Grep", delegate_task: "Agent" },
    answer: blocking,
  },
  grok: {
    tools: {
      run_terminal_command: "Bash",
      read_file: "Read",
      write: "Write",
      search_replace: "Edit",
      grep: "Grep",
      list_dir: "Glob",
      web_fetch: "WebFetch",
      web_search: "WebSearch",
      spawn_subagent: "Agent",
    },
    otherTool: (name) => (name?.includes("__") ? "mcp__" + name : name),
    answer: (event, said) => ({
      ...blocking(event, said),
      ...informing(event, said),
      ...(event === "PreToolUse" && (said.block ?? said.ask) && { decision: "deny" }),
    }),
  },
  kiro: {
    tools: {
      execute_bash: "Bash",
      read_file: "Read",
      fs_write: "Write",
      str_replace: "Edit",
      grep_search: "Grep",
      file_search: "Glob",
      web_fetch: "WebFetch",
      web_search: "WebSearch",
      subagent: "Agent",
    },
    answer(event, said) {
      const { reason } = blocking(event, said);
      if (event === "Stop") return blocking(event, said);
      if (reason) console.error(reason);
      process.exitCode = reason ? 2 : 0;
      return said.context ?? "";
    },
  },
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

function claudeInput({ tools, otherTool = (name) => name }, event, given) {
  const native = given.tool_name ?? given.toolName ?? given.toolCall?.name;
  const mcp = given.mcp_context;
  const tool = mcp ? "mcp__" + mcp.server_name + "__" + mcp.tool_name : Object.hasOwn(tools, native) ? tools[native] : otherTool(native);
  const call = given.toolCall?.args;
  const args = given.tool_input ?? given.toolInput ?? given.toolArgs ?? (call && { ...call, command: call.CommandLine, file_path: call.TargetFile ?? call.AbsolutePath });
  return {
    ...given,
    hook_event_name: event,
    session_id: given.session_id ?? given.sessionId ?? given.conversation_id ?? given.conversationId,
    cwd: given.cwd ?? (given.workspace_roots ?? given.workspacePaths)?.[0] ?? process.cwd(),
    ...(event === "SessionStart" && { source: (given.source ?? "new") === "new" ? "startup" : given.source }),
    ...(tool && { tool_name: tool, tool_input: toolInput(tool, typeof args === "string" ? parse(args) : args) }),
    tool_response: given.tool_response ?? given.tool_result ?? given.toolResult ?? given.tool_output,
  };
}

const [name, event, command] = process.argv.slice(2);
const harness = HARNESSES[name];
const input = claudeInput(harness, event, parse(readFileSync(0, "utf8")) ?? {});
runHook(command, input, { env: process.env, cwd: harness.folder?.(input) }).then((answer) => {
  if (answer.message) console.error(answer.message);
  const reply = harness.answer(event, answer);
  console.log(typeof reply === "string" ? reply : JSON.stringify(reply));
});
`,
};
