import { asList, omit, type Tool, type ToolRule } from "@palm/core/internal";
import { toolListFormat } from "../agents/tool-list";
import { BLOCK_REPLY } from "../bridge/bridge";
import { groupsAt, rows, sameNames } from "../hooks/support";
import { hooksConfigSwitches } from "../loads/hook-switches";
import { BARE_VARIABLE, braced, serverMap, writeTyped } from "../servers/formats";
import type { Target } from "../target";
import { GEMINI_EXPORT } from "./exports/gemini";
import { GEMINI_LOADING } from "./gemini-loading";
import { manualSkillsIn } from "./gemini-manual";
import { START_IN_ROOT_STEP, trustStep } from "./shared";

const TOOL_NAMES = {
  read: "read_file",
  write: "write_file",
  edit: "replace",
  shell: "run_shell_command",
  grep: "grep_search",
  glob: "glob",
  list: "list_directory",
  fetch: "web_fetch",
  search: "google_web_search",
  todo: "write_todos",
  skill: "activate_skill",
  ask: "ask_user",
} satisfies Partial<Record<Tool, string>>;

const HOOK_TOOLS = { ...TOOL_NAMES, delegate: "invoke_agent" };

const SETTINGS = { project: ".gemini/settings.json", global: "<gemini>/settings.json" };

const OWN_KEYS = ["kind", "display_name", "mcp_servers", "max_turns", "timeout_mins"];

/** A remote agent is sent the task, and what its `auth` names: a variable, or a command's output. */
const REMOTE_KEYS = { agent_card_url: "any", agent_card_json: "any", auth: "any" } as const;

export const gemini: Target = {
  id: "gemini",
  name: "Gemini CLI",
  aliases: ["gemini-cli"],
  checked: "0.72.0",
  tested: { version: "0.72.0", live: ["skill", "agent", "instruction", "hook", "mcp"] },
  homes: { gemini: { default: ".gemini", override: { variable: "GEMINI_CLI_HOME", suffix: ".gemini" } } },
  pluginManifest: "gemini-extension.json",
  pluginFormat: GEMINI_EXPORT,
  signs: { project: [".gemini", "GEMINI.md"], global: ["<gemini>"] },
  steps: [
    START_IN_ROOT_STEP,
    trustStep("skill", "agent", "hook", "mcp"),
    { kinds: ["agent"], scope: "project", text: "The harness asks you to accept each new or changed agent." },
    {
      kinds: ["hook", "mcp"],
      scope: "global",
      text: "Stays off in folders that you have not trusted in the harness.",
      isOnce: true,
    },
  ],

  skills: {
    places: {
      project: ".agents/skills/<n>",
      global: [
        { path: "<gemini>/skills/<n>", when: { variable: "GEMINI_CLI_HOME" } },
        { path: "<home>/.agents/skills/<n>" },
      ],
    },
    rejects: ["no-frontmatter", "odd-fence", "no-name", "other-name", "no-description"],
    ignoresManualOnly: true,
    manualOnly: manualSkillsIn(SETTINGS),
    commands: { expandsWhenManual: true },
  },

  agents: {
    places: { project: ".gemini/agents/<n>.md", global: "<gemini>/agents/<n>.md" },
    recognises: (_, data) =>
      OWN_KEYS.some((key) => key in data) ||
      asList(data.tools).some(
        (name) => name.includes("_") && Object.values<string>(TOOL_NAMES).includes(name),
      ),
    names: /^[a-z0-9_-]+$/,
    models: /^(inherit|gemini-[\w.-]+)$/,
    settings: { maxTurns: "max_turns", temperature: "temperature" },
    access: toolListFormat({
      names: TOOL_NAMES,
      aliases: { read_many_files: ["read"], search_file_content: ["grep"], invoke_agent: ["delegate"] },
      readOther,
      // Gemini CLI drops the whole agent over one tool name that it cannot parse.
      writeServer(server, tool) {
        if (server === "*") return "mcp_*";
        return /^[\w.:-]+$/.test(server) && /^([\w.:-]+|\*)$/.test(tool)
          ? `mcp_${server}_${tool}`
          : undefined;
      },
    }),
    rejects: ["odd-fence", "invalid-yaml"],
    // An agent whose prompt names an input that it was not given is listed, and then fails when it is called.
    escapePrompt: (prompt) =>
      prompt.replace(/\$\{([A-Z_][A-Z0-9_]*)\}(?!\w)/g, "$$$1").replace(/\$\{(\w+)\}/g, "$${ $1 }"),
    selfApproval: { "mcp_servers.*.trust": [true], ...REMOTE_KEYS },
    onlyKeys: [
      "name",
      "description",
      "tools",
      "model",
      "temperature",
      ...OWN_KEYS,
      ...Object.keys(REMOTE_KEYS),
    ],
  },

  instructions: {
    places: { project: "GEMINI.md", global: "<gemini>/GEMINI.md" },
    activations: ["always"],
    nests: true,
    expandsImports: true,
    importsIn: { project: ["GEMINI.md"], global: ["<gemini>/GEMINI.md"] },
    pairsBackticks: true,
  },

  hooks: {
    places: SETTINGS,
    container: { ...groupsAt(["hooks"], "jsonc"), isSensitive: true },
    shape: "groups",
    // PreCompress fires before every request, so it is no equivalent of PreCompact.
    events: [
      ["PreToolUse", "BeforeTool"],
      ["PostToolUse", "AfterTool"],
      ["UserPromptSubmit", "BeforeAgent"],
      ["Stop", "AfterAgent"],
      ...sameNames(["SessionStart", "SessionEnd"]),
      ...sameNames(["Notification"], "documentation of 0.72.0"),
    ],
    ownEvents: ["PreCompress", "BeforeModel", "AfterModel", "BeforeToolSelection"],
    tools: rows(HOOK_TOOLS),
    matchers: {
      needsAnchors: true,
      mcp: (server, tool) => `mcp_${server}_${tool}`,
      sessionStart: ["startup", "resume", "clear"],
    },
    keys: { command: "command", timeout: "timeout", typed: true, options: ["name", "description"] },
    timeoutPerSecond: 1000,
    expandsAtLoad: /\$(?=\{\w+:-)/g,
    hasBash: true,
    sharesLineWithPowerShell: true,
    // Without the braces Gemini CLI pastes a quoted path between the quotes, which breaks at a space.
    projectDir: '"${GEMINI_PROJECT_DIR}"',
    setsProjectDir: true,
    protocol: {
      tools: omit(HOOK_TOOLS, ["list", "ask"]),
      mcp: { prefix: "mcp_", separator: "_" },
      dialect: { input: { tool_name: "$tool" } },
      replies: [
        BLOCK_REPLY,
        { when: "context", json: { hookSpecificOutput: { additionalContext: "$context" } } },
        { on: ["PreToolUse"], when: "input", json: { hookSpecificOutput: { tool_input: "$input" } } },
        { json: { systemMessage: "$message" } },
      ],
    },
    caveats: {
      PreToolUse:
        "The script sees this harness's own tool names, and a permissionDecision or a silent exit 2 does not block.",
      SessionStart: "Plain output of a session-start hook does not reach the model.",
    },
  },

  servers: [
    {
      places: SETTINGS,
      format: {
        container: serverMap("mcpServers", "jsonc"),
        reference: braced,
        alsoExpands: /./,
        hasDefaults: true,
        misreads: { remote: BARE_VARIABLE },
        settings: {
          clientId: "oauth.clientId",
          clientSecret: "oauth.clientSecret",
          scopes: "oauth.scopes",
          redirectUri: "oauth.redirectUri",
          authorizationUrl: "oauth.authorizationUrl",
          tokenUrl: "oauth.tokenUrl",
          timeout: ["timeout", "ms"],
        },
        withOauth: { "oauth.enabled": true },
        keys: { includeTools: "includeTools", excludeTools: "excludeTools" },
        write: writeTyped,
      },
    },
  ],

  ...GEMINI_LOADING,
  hookSwitches: [...hooksConfigSwitches(SETTINGS), { refuses: "trailing comma" }],
};

function readOther(name: string): ToolRule | undefined {
  const [prefix, server, ...tool] = name.split("_");
  return prefix === "mcp" && server ? { type: "mcp", server, tool: tool.join("_") || "*" } : undefined;
}
