import { type Access, asFlag, asList, type JsonObject, omit, writeFields } from "@palm/core/internal";
import type { WrittenAccess } from "../agents/support";
import { canWrite, isRestricted, permitted, readCommonList } from "../agents/tools";
import type { HookReply } from "../bridge/bridge";
import { HANDLER_IDENTITY, HOOK_FILE, rows } from "../hooks/support";
import { ALWAYS, globsOrRequest } from "../instructions/support";
import { OWN, skillsBelow } from "../loads/support";
import { EDITOR_VARIABLES, serverMap, writeTyped } from "../servers/formats";
import type { Target } from "../target";
import { misreadsAgent, misreadsRule, writeAgentFields, writeRuleDescription } from "./cursor-frontmatter";
import { CURSOR_PLUGINS } from "./cursor-plugins";
import { CURSOR_EXPORT } from "./exports/cursor";
import { CLAUDE_HOOKS } from "./shared";

// It reads these, and Claude Code's other files, only while its setting for third-party configs is on.
const THIRD_PARTY_SKILLS = [".claude/skills", ".codex/skills", ".grok/skills"];
const THIRD_PARTY_AGENTS = [".claude/agents/**/*.md", ".grok/agents/**/*.md"];

const inHome = (path: string): string => `<home>/${path}`;

const refusal = (json: JsonObject, on?: string[]): HookReply => ({ on, when: "reason", json, isWhole: true });

export const cursor: Target = {
  id: "cursor",
  name: "Cursor",
  checked: "the local runtime of @cursor/sdk 1.5.3, and the editor's documentation",
  tested: { version: "@cursor/sdk 1.5.3", loader: ["skill", "agent", "instruction", "hook", "mcp"] },
  homes: { cursor: { default: ".cursor" } },
  plugins: CURSOR_PLUGINS,
  pluginManifest: ".cursor-plugin/plugin.json",
  pluginFormat: CURSOR_EXPORT,
  signs: { project: [".cursor", ".cursorrules"], global: ["<cursor>"] },

  skills: {
    // A setting keeps it from reading `.claude/skills`. While that is on, the copy there hides this one.
    places: { project: ".agents/skills/<n>", global: "<home>/.agents/skills/<n>" },
    alsoReads: [".claude/skills/<n>", "<claude>/skills/<n>"],
    rejects: ["no-frontmatter", "odd-fence", "invalid-yaml", "no-name", "other-name", "no-description"],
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
    writeFields: writeAgentFields,
    misreads: misreadsAgent,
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
        description && activation !== "manual" ? writeRuleDescription(description) : "",
        // Cursor reads this line as plain text and not as YAML, so quotes would become part of a glob.
        activation === "glob" ? `globs: ${globs.join(",")}\n` : "",
        writeFields({ alwaysApply: activation === "always" }),
      ].join(""),
    misreads: misreadsRule,
    activations: ["always", "glob", "request", "manual"],
    nests: true,
  },

  hooks: {
    places: { project: ".cursor/hooks.json", global: "<cursor>/hooks.json" },
    container: { ...HOOK_FILE, identity: HANDLER_IDENTITY, required: { version: 1 }, escapesSlashes: true },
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
    deletesWith: "Delete",
    matchers: {
      needsAnchors: true,
      // Its name for an MCP tool leaves the server out, so it cannot match all of one server.
      mcp: (server, tool) => (tool === ".*" && server !== ".*" ? undefined : `MCP:${tool}`),
    },
    types: ["prompt"],
    keys: { command: "command", timeout: "timeout", typed: false, options: ["failClosed", "loop_limit"] },
    projectDir: '"$CURSOR_PROJECT_DIR"',
    setsProjectDir: true,
    leavesProject: true,
    refusesLinks: true,
    sharesLineWithPowerShell: true,
    pluginVariables: ["CURSOR_PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT"],
    protocol: {
      mcp: { prefix: "MCP:" },
      startsInConfigFolder: true,
      maxToolContext: 10_000,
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
      PreToolUse:
        "The script sees this harness's own tool names, and plain text on its standard output blocks the call.",
      SessionStart: "A session-start hook adds context only as JSON, not as plain text.",
    },
  },

  servers: [
    {
      places: { project: ".cursor/mcp.json", global: "<cursor>/mcp.json" },
      format: {
        container: serverMap("mcpServers"),
        reference: EDITOR_VARIABLES.reference,
        misreads: EDITOR_VARIABLES.misreads,
        editorFolders: EDITOR_VARIABLES.folders,
        faultIn: (entry) =>
          /\$\{(?:workspaceFolder|userHome)\}/.test(JSON.stringify(entry))
            ? "Outside its editor, Cursor cannot find this server's files."
            : undefined,
        alsoExpands: /^auth$/,
        hasDefaults: true,
        settings: {
          clientId: "auth.CLIENT_ID",
          clientSecret: "auth.CLIENT_SECRET",
          scopes: "auth.scopes",
          startupTimeout: "startupTimeoutSec",
        },
        needsClientId: true,
        keys: { includeTools: "enabledTools" },
        write: (server) => omit(writeTyped(server), server.transport === "stdio" ? [] : ["type"]),
      },
    },
  ],

  loads: [
    {
      kind: "skill",
      project: [...skillsBelow(".cursor/skills", OWN, ...THIRD_PARTY_SKILLS), ".cursor/commands/**/*.md"],
      global: [
        ...skillsBelow("<cursor>/skills", OWN, ...THIRD_PARTY_SKILLS.map(inHome)),
        "<cursor>/commands/**/*.md",
      ],
    },
    {
      kind: "agent",
      project: [`${OWN}/**/*.md`, ...THIRD_PARTY_AGENTS],
      global: [`${OWN}/**/*.md`, ...THIRD_PARTY_AGENTS.map(inHome)],
    },
    {
      kind: "instruction",
      project: [`${OWN}/**/*.mdc`, ".cursorrules", "AGENTS.md", "CLAUDE.md", "CLAUDE.local.md"],
    },
    { kind: "hook" },
    {
      ...CLAUDE_HOOKS,
      project: [".claude/settings.json", ".claude/settings.local.json"],
      marker: "CURSOR_PROJECT_DIR",
    },
  ],
  namesakes: { skill: "either" },
  hookSwitches: [{ refuses: "trailing comma" }, { refuses: "unescaped //" }],
};

function writeAccess(access: Access): WrittenAccess {
  if (!isRestricted(access)) return { data: {}, widened: [], lost: [] };
  const isReadOnly = !permitted(access).some(canWrite);
  const hasList = access.allow !== undefined || access.deny.length > 0;
  const gain = `every ${isReadOnly ? "read-only " : ""}tool, since agents there have no tool list`;
  return { data: isReadOnly ? { readonly: true } : {}, widened: hasList ? [gain] : [], lost: [] };
}
