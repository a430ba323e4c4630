import { asList, type JsonObject, own, type Tool, type ToolRule, writeFields } from "@palm/core/internal";
import { toolListFormat } from "../agents/tool-list";
import { BLOCK_REPLY, toolReply, verdict } from "../bridge/bridge";
import { COMMON_EVENTS, rows, sameNames } from "../hooks/support";
import { ALWAYS, globsOrRequest, MUTED } from "../instructions/support";
import { offByFolder, offUnless, versionSwitch } from "../loads/hook-switches";
import { BARE_VARIABLE, EDITOR_VARIABLES, MCP_JSON, serverMap, writeTyped } from "../servers/formats";
import type { Target } from "../target";
import { COPILOT_LOADING } from "./copilot-loading";
import { COPILOT_EXPORT } from "./exports/copilot";
import { trustStep } from "./shared";

// VS Code's finer names, old and new. They may follow their tool set, as in `edit/editFiles`.
const ALIASES: Record<string, readonly Tool[]> = {
  view: ["read"],
  readFile: ["read"],
  codebase: ["read", "grep", "glob"],
  usages: ["grep"],
  textSearch: ["grep"],
  grep: ["grep"],
  fileSearch: ["glob"],
  listDirectory: ["glob"],
  glob: ["glob"],
  edit: ["write", "edit"],
  editFiles: ["write", "edit"],
  create: ["write"],
  createFile: ["write"],
  editNotebook: ["notebook"],
  search: ["grep", "glob"],
  shell: ["shell"],
  bash: ["shell"],
  powershell: ["shell"],
  runCommands: ["shell"],
  runInTerminal: ["shell"],
  terminalCommand: ["shell"],
  fetch: ["fetch"],
  websearch: ["search"],
  runSubagent: ["delegate"],
  "custom-agent": ["delegate"],
  task: ["delegate"],
  todos: ["todo"],
  askQuestions: ["ask"],
};

const TOOL_SETS = [
  "read",
  "edit",
  "search",
  "execute",
  "web",
  "agent",
  "vscode",
  "runCommands",
  "runTasks",
  "browser",
];

const QUALIFIED_ALIASES = Object.fromEntries(
  TOOL_SETS.flatMap((set) => Object.entries(ALIASES).map(([name, tools]) => [`${set}/${name}`, tools])),
);

const DOCUMENTED = "documentation, December 2026";

const SETTINGS = ".github/copilot/settings.json";
const ALL_HOOKS = { format: "jsonc", at: ["disableAllHooks"], offBy: offUnless(false) } as const;
const EDITOR_SETTINGS = { files: [".vscode/settings.json"], format: "jsonc" } as const;

export const copilot: Target = {
  id: "copilot",
  name: "GitHub Copilot",
  aliases: ["github-copilot", "vscode"],
  checked: "CLI 1.0.102",
  tested: { version: "1.0.102", live: ["skill", "agent", "instruction", "hook", "mcp"] },
  homes: { copilot: { default: ".copilot", override: { variable: "COPILOT_HOME" } } },
  pluginManifest: ".github/plugin/plugin.json",
  pluginFormat: COPILOT_EXPORT,
  signs: {
    project: [
      ".github/copilot-instructions.md",
      ".github/instructions",
      ".github/agents",
      ".github/prompts",
      ".github/skills",
    ],
    global: ["<copilot>"],
  },
  steps: [trustStep("hook", "mcp")],

  skills: {
    places: {
      project: ".agents/skills/<n>",
      global: [
        { path: "<copilot>/skills/<n>", when: { variable: "COPILOT_HOME" } },
        { path: "<home>/.agents/skills/<n>" },
      ],
    },
    rejects: ["no-frontmatter", "odd-fence", "invalid-yaml", "other-name", "long-description", "list-hint"],
    names: /^[a-z0-9][\w.: -]*$/i,
    commands: { expandsArguments: true },
  },

  agents: {
    places: { project: ".github/agents/<n>.agent.md", global: "<copilot>/agents/<n>.agent.md" },
    recognises: (path, data) =>
      /\.(agent|chatmode)\.md$/.test(path) || "mcp-servers" in data || "handoffs" in data,
    access: toolListFormat({
      names: {
        read: "read",
        write: "edit",
        edit: "edit",
        notebook: "edit",
        shell: "execute",
        grep: "search",
        glob: "search",
        list: "search",
        fetch: "web",
        search: "web",
        delegate: "agent",
        todo: "todo",
      },
      aliases: { ...ALIASES, ...QUALIFIED_ALIASES },
      readOther,
      writeServer: (server, tool) => (server === "*" ? undefined : `${server}/${tool}`),
    }),
    rejects: ["odd-fence", "invalid-yaml"],
  },

  instructions: {
    places: {
      project: ".github/instructions/<n>.instructions.md",
      global: "<copilot>/instructions/<n>.instructions.md",
    },
    format: {
      suffix: ".instructions.md",
      keys: ["applyTo"],
      read(data) {
        const globs = asList(data.applyTo);
        return globs.includes("**") || globs.includes("**/*") ? ALWAYS : globsOrRequest(globs, data);
      },
    },
    // VS Code offers a file without `applyTo` by its description; the CLI loads it always.
    write: ({ activation, globs, description }) =>
      writeFields({
        description: activation === "manual" ? undefined : description,
        applyTo: own({ always: "**", glob: globs.join(",") }, activation),
      }),
    activations: ["always", "glob"],
    importsIn: { project: ["CLAUDE.md", ".github/copilot-instructions.md"] },
    mutedBy: MUTED,
  },

  hooks: {
    places: { project: ".github/hooks/<n>.json", global: "<copilot>/hooks/<n>.json" },
    shape: "flat",
    // Copilot picks a hook's input by the event's spelling, and sends Claude Code's for the capitalised ones.
    events: [
      ...sameNames([...COMMON_EVENTS, "PermissionRequest"]),
      ["SessionStart", "sessionStart"],
      ["SessionEnd", "sessionEnd"],
      ["UserPromptSubmit", "userPromptSubmitted"],
      ["PreToolUse", "preToolUse"],
      ["PostToolUse", "postToolUse"],
      ["Stop", "agentStop"],
      ["PermissionRequest", "permissionRequest"],
      ["PostToolUseFailure", "postToolUseFailure", DOCUMENTED],
      ["SubagentStart", "subagentStart", DOCUMENTED],
      ["SubagentStop", "subagentStop", DOCUMENTED],
      ["PreCompact", "preCompact", DOCUMENTED],
      ["Notification", "notification", DOCUMENTED],
    ],
    ownEvents: ["errorOccurred", "userPromptTransformed"],
    tools: [
      ...rows({ shell: "Bash", read: "Read", edit: "Edit", write: "Write" }),
      ...rows({ shell: "bash", read: "view", edit: "edit", write: "create" }),
      ...rows({ grep: "grep", glob: "glob", fetch: "web_fetch", delegate: "task" }, DOCUMENTED),
    ],
    matchers: { mcp: (server, tool) => (server === ".*" ? undefined : `${server}-${tool}`) },
    types: ["http"],
    keys: { command: "bash", windows: "powershell", timeout: "timeoutSec", typed: true, options: [] },
    hasBash: true,
    setsProjectDir: true,
    protocol: {
      mcp: { prefix: "", separator: "-" },
      dialect: {
        input: { sessionId: "$session_id", toolName: "$tool", toolArgs: "$tool_input" },
        fileKeys: { file_path: "path", content: "file_text", old_string: "old_str", new_string: "new_str" },
        blocksOnFailure: true,
      },
      replies: [
        { on: ["PreToolUse"], when: "block", json: permission("deny"), isWhole: true },
        { on: ["PreToolUse"], when: "ask", json: permission("ask"), isWhole: true },
        toolReply("input", { updatedInput: "$input" }),
        {
          on: ["PermissionRequest"],
          when: "block",
          json: { behavior: "deny", message: "$reason" },
          isWhole: true,
        },
        { ...BLOCK_REPLY, when: "block" },
        { json: { additionalContext: "$context" } },
      ],
    },
    caveats: {
      PreToolUse:
        "A hook that fails with any exit code blocks the tool, and file tools name their input differently.",
      SessionStart: "A session-start hook adds context only through a top-level additionalContext.",
    },
  },

  servers: [
    // Copilot CLI reads only the first, and VS Code's own engine the second.
    {
      places: { project: ".mcp.json", global: "<copilot>/mcp-config.json" },
      format: {
        ...MCP_JSON,
        misreads: { remote: BARE_VARIABLE },
        // It reads a client and a port from Claude Code's `oauth`, and nothing else.
        settings: {
          clientId: "oauth.clientId",
          scopes: "oauthScopes",
          callbackPort: "oauth.callbackPort",
          timeout: ["timeout", "ms"],
        },
        keys: { ...MCP_JSON.keys, includeTools: "tools", excludeTools: "excludeTools" },
      },
      hides: ".github/mcp.json",
    },
    {
      places: { project: ".vscode/mcp.json", global: [] },
      keysId: "vscode",
      format: {
        container: serverMap("servers", "jsonc"),
        ...EDITOR_VARIABLES,
        passesEnvironment: true,
        settings: { clientId: "oauth.clientId" },
        write: writeTyped,
      },
    },
  ],

  ...COPILOT_LOADING,
  hookSwitches: [
    { ...ALL_HOOKS, files: [SETTINGS, ".github/copilot/settings.local.json"] },
    {
      ...ALL_HOOKS,
      files: [".claude/settings.json", ".claude/settings.local.json", "<copilot>/settings.json"],
      overriddenBy: SETTINGS,
    },
    { ...EDITOR_SETTINGS, at: ["chat.useHooks"], offBy: offUnless(true) },
    { ...EDITOR_SETTINGS, at: ["chat.hookFilesLocations"], offBy: offByFolder(".github/hooks") },
    versionSwitch(1),
  ],
};

function permission(permissionDecision: string): JsonObject {
  const decision = verdict(permissionDecision);
  return { ...decision, hookSpecificOutput: { hookEventName: "$event", ...decision } };
}

function readOther(name: string): ToolRule | undefined {
  const [server = "", tool] = name.split("/");
  if (tool === undefined || TOOL_SETS.includes(server)) return undefined;
  return /^[\w.-]+$/.test(server) ? { type: "mcp", server, tool } : undefined;
}
