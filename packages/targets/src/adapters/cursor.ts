import { type Access, asFlag, asList, type JsonObject, omit, writeFields } from "@palm/core/internal";
import type { WrittenAccess } from "../agents/support";
import { canWrite, isRestricted, permitted, readCommonList } from "../agents/tools";
import type { HookReply } from "../bridge/bridge";
import { HANDLER_IDENTITY, HOOK_FILE, rows } from "../hooks/support";
import { ALWAYS, globsOrRequest } from "../instructions/support";
import { CLAUDE_SKILLS, OWN, SHARED_SKILLS, skillsBelow } from "../loads/support";
import { EDITOR_VARIABLES, serverMap, writeTyped } from "../servers/formats";
import type { Target } from "../target";
import { CLAUDE_AGENTS, CLAUDE_HOOKS } from "./shared";

const refusal = (json: JsonObject, on?: string[]): HookReply => ({ on, when: "reason", json, isWhole: true });

export const cursor: Target = {
  id: "cursor",
  name: "Cursor",
  checked: "documentation, November 2026",
  homes: { cursor: { default: ".cursor" } },
  pluginManifest: ".cursor-plugin/plugin.json",
  signs: { project: [".cursor", ".cursorrules"], global: ["<cursor>"] },

  skills: {
    places: {
      // Cursor reads both folders, so beside Claude Code one copy serves the two.
      project: [{ path: ".claude/skills/<n>", when: { target: "claude" } }, { path: ".agents/skills/<n>" }],
      global: "<home>/.agents/skills/<n>",
    },
    rejects: ["no-frontmatter", "odd-fence", "no-name", "other-name", "no-description"],
  },

  agents: {
    places: { project: ".cursor/agents/<n>.md", global: "<cursor>/agents/<n>.md" },
    recognises: (_, data) => "readonly" in data || "is_background" in data || data.model === "fast",
    names: /^[a-z0-9-]+$/,
    models: /^inherit$/,
    settings: { background: "is_background" },
    access: {
      // Cursor ignores `tools`, but a file written for several harnesses means it.
      keys: ["readonly", "tools"],
      read: (data) => ({ allow: readCommonList(data.tools), deny: [], readonly: asFlag(data.readonly) }),
      write: writeAccess,
    },
  },

  instructions: {
    places: { project: ".cursor/rules/<n>.mdc", global: { skip: "Cursor has no user rules file" } },
    format: {
      suffix: ".mdc",
      keys: ["alwaysApply", "globs"],
      read: (data) => (asFlag(data.alwaysApply) ? ALWAYS : globsOrRequest(asList(data.globs), data)),
    },
    write: ({ activation, globs, description }) =>
      [
        writeFields({ description: activation === "manual" ? undefined : description }),
        // Cursor reads this line as plain text and not as YAML, so quotes would become part of a glob.
        activation === "glob" ? `globs: ${globs.join(",")}\n` : "",
        writeFields({ alwaysApply: activation === "always" }),
      ].join(""),
    activations: ["always", "glob", "request", "manual"],
    nests: true,
  },

  hooks: {
    places: { project: ".cursor/hooks.json", global: "<cursor>/hooks.json" },
    container: { ...HOOK_FILE, identity: HANDLER_IDENTITY, required: { version: 1 } },
    shape: "flat",
    events: [
      ["SessionStart", "sessionStart"],
      ["SessionEnd", "sessionEnd"],
      ["UserPromptSubmit", "beforeSubmitPrompt"],
      ["PreToolUse", "preToolUse"],
      ["PostToolUse", "postToolUse"],
      ["PostToolUseFailure", "postToolUseFailure"],
      ["Stop", "stop"],
      ["SubagentStart", "subagentStart"],
      ["SubagentStop", "subagentStop"],
      ["PreCompact", "preCompact"],
    ],
    ownEvents: [
      "beforeShellExecution",
      "afterShellExecution",
      "beforeMCPExecution",
      "afterMCPExecution",
      "beforeReadFile",
      "afterFileEdit",
      "afterAgentResponse",
      "afterAgentThought",
      "beforeTabFileRead",
      "afterTabFileEdit",
      "workspaceOpen",
    ],
    tools: rows({
      shell: "Shell",
      read: "Read",
      write: "Write",
      edit: "Write",
      grep: "Grep",
      list: "List",
      fetch: "WebFetch|Fetch",
      search: "WebSearch",
      delegate: "Task",
    }),
    matchers: {
      needsAnchors: true,
      // Its name for an MCP tool leaves the server out, so it cannot match all of one server.
      mcp: (server, tool) => (tool === ".*" && server !== ".*" ? undefined : `MCP:${tool}`),
    },
    types: ["prompt"],
    keys: { command: "command", timeout: "timeout", typed: false, options: ["failClosed", "loop_limit"] },
    projectDir: '"$CURSOR_PROJECT_DIR"',
    setsProjectDir: true,
    sharesLineWithPowerShell: true,
    pluginVariables: ["CURSOR_PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT"],
    protocol: {
      mcp: { prefix: "MCP:" },
      startsInConfigFolder: true,
      dialect: {
        input: {
          conversation_id: "$session_id",
          workspace_roots: ["$cwd"],
          tool_name: "$tool",
          command: "$command",
          file_path: "$file_path",
        },
        toolEvents: {
          beforeShellExecution: ["PreToolUse", "Shell"],
          afterShellExecution: ["PostToolUse", "Shell"],
          beforeMCPExecution: ["PreToolUse", "MCP:.*"],
          afterMCPExecution: ["PostToolUse", "MCP:.*"],
          beforeReadFile: ["PreToolUse", "Read"],
          afterFileEdit: ["PostToolUse", "Write"],
        },
      },
      replies: [
        refusal({ followup_message: "$reason" }, ["Stop", "SubagentStop"]),
        refusal({ continue: false, user_message: "$reason" }, ["UserPromptSubmit"]),
        refusal({ additional_context: "$reason" }, ["PostToolUse", "PostToolUseFailure"]),
        refusal({ permission: "deny", user_message: "$reason", agent_message: "$reason" }),
        { json: { additional_context: "$context" } },
        { on: ["PreToolUse"], when: "input", json: { updated_input: "$input" } },
      ],
    },
    caveats: {
      PreToolUse: "The script sees this harness's own tool names.",
      SessionStart: "A session-start hook adds context only through additional_context.",
    },
  },

  servers: [
    {
      places: { project: ".cursor/mcp.json", global: "<cursor>/mcp.json" },
      format: {
        container: serverMap("mcpServers"),
        ...EDITOR_VARIABLES,
        alsoExpands: /^auth$/,
        hasDefaults: true,
        settings: { clientId: "auth.CLIENT_ID", clientSecret: "auth.CLIENT_SECRET", scopes: "auth.scopes" },
        keys: { includeTools: "enabledTools" },
        write: (server) => omit(writeTyped(server), server.transport === "stdio" ? [] : ["type"]),
      },
    },
  ],

  loads: [
    {
      kind: "skill",
      project: skillsBelow(".cursor/skills", SHARED_SKILLS.project, CLAUDE_SKILLS.project, ".codex/skills"),
      global: skillsBelow("<cursor>/skills", OWN, CLAUDE_SKILLS.global, "<home>/.codex/skills"),
    },
    { kind: "agent", project: [OWN, ".codex/agents/*.md"], global: [OWN, "<home>/.codex/agents/*.md"] },
    CLAUDE_AGENTS,
    { kind: "instruction", project: [`${OWN}/**/*.mdc`, ".cursorrules", "AGENTS.md"] },
    { kind: "hook" },
    { ...CLAUDE_HOOKS, marker: "CURSOR_PROJECT_DIR" },
  ],
};

function writeAccess(access: Access): WrittenAccess {
  if (!isRestricted(access)) return { data: {}, widened: [], lost: [] };
  const isReadOnly = !permitted(access).some(canWrite);
  const hasList = access.allow !== undefined || access.deny.length > 0;
  const gain = `every ${isReadOnly ? "read-only " : ""}tool, since agents there have no tool list`;
  return { data: isReadOnly ? { readonly: true } : {}, widened: hasList ? [gain] : [], lost: [] };
}
