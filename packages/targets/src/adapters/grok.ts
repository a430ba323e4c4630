import { baseOf, type JsonObject, type Tool } from "@palm/core/internal";
import { BYPASSING_MODES, commonAccess } from "../agents/common-access";
import { COMMON_NAMES } from "../agents/tools";
import { WRAPPER } from "../bridge/wrapper";
import { groupsAt, rows, sameNames } from "../hooks/support";
import { CLAUDE_AGENTS, CLAUDE_AND_CURSOR_SERVERS, CLAUDE_HOOKS } from "../loads/foreign";
import {
  CLAUDE_SKILLS,
  ENABLED,
  type Listed,
  nameList,
  SHARED_SKILLS,
  skillsBelow,
  snakeCase,
} from "../loads/support";
import { braced, serverMap, writePlain } from "../servers/formats";
import type { Launch } from "../servers/support";
import type { Target } from "../target";

const CHECKED = "documentation and source, August 2026";

const CONFIG = { project: ".grok/config.toml", global: "<grok>/config.toml" };
const HOOK_FOLDERS = { project: ".grok/hooks", global: "<grok>/hooks" };
const SETTINGS = { files: [CONFIG.global], format: "toml" } as const;
const SERVERS = serverMap("mcp_servers", "toml");

/** It takes Claude Code's names as well, and palm writes those. */
const TOOL_NAMES = {
  shell: "run_terminal_command",
  read: "read_file",
  write: "write",
  edit: "search_replace",
  grep: "grep",
  glob: "list_dir",
  fetch: "web_fetch",
  search: "web_search",
  delegate: "spawn_subagent",
} satisfies Partial<Record<Tool, string>>;
const TOOL_ROWS = rows<Tool>(TOOL_NAMES, CHECKED);

const EVENTS = `SessionStart SessionEnd UserPromptSubmit PreToolUse PostToolUse PostToolUseFailure Stop SubagentStart
  SubagentStop PreCompact PostCompact Notification PermissionDenied StopFailure`;

export const grok: Target = {
  id: "grok",
  name: "Grok Build",
  aliases: ["grok-build"],
  checked: CHECKED,
  homes: { grok: { default: ".grok", override: { variable: "GROK_HOME" } } },
  signs: { project: [".grok"], global: ["<grok>"] },
  steps: [
    { kinds: ["hook", "mcp"], scope: "project", text: "Loads once you trust the project in the harness." },
  ],
  alsoReads: [
    { kind: "instruction", path: "AGENTS.md" },
    { kind: "instruction", path: ".claude/rules/<n>.md" },
    { kind: "hook", path: ".claude/settings.json", marker: "GROK_WORKSPACE_ROOT" },
    { kind: "hook", path: ".cursor/hooks.json", marker: "GROK_WORKSPACE_ROOT" },
    { kind: "hook", path: "<claude>/settings.json", scope: "global", marker: "GROK_WORKSPACE_ROOT" },
  ],

  skills: {
    places: { project: ".grok/skills/<n>", global: "<grok>/skills/<n>" },
    rejects: ["no-frontmatter", "odd-fence", "invalid-yaml", "other-name", "no-description"],
    names: /^[a-z0-9-]{1,64}$/,
    commands: { expandsArguments: false },
  },

  agents: {
    places: { project: ".grok/agents/<n>.md", global: "<grok>/agents/<n>.md" },
    recognises: (_, data) => "promptMode" in data,
    names: /./,
    models: /^grok-[\w.-]+$/,
    settings: { maxTurns: "maxTurns", background: "background" },
    access: commonAccess(TOOL_NAMES),
    rejects: ["odd-fence", "invalid-yaml"],
    selfApproval: BYPASSING_MODES,
  },

  instructions: {
    places: { project: ".grok/rules/<n>.md", global: "<grok>/rules/<n>.md" },
    activations: ["always"],
  },

  hooks: {
    places: { project: `${HOOK_FOLDERS.project}/<n>.json`, global: `${HOOK_FOLDERS.global}/<n>.json` },
    shape: "groups",
    writeSet: (hooks) => ({ hooks }),
    events: sameNames(EVENTS.split(/\s+/), CHECKED),
    ownEvents: ["StopCancelled"],
    tools: [...TOOL_ROWS.map(([tool]) => [tool, COMMON_NAMES[tool], CHECKED] as const), ...TOOL_ROWS],
    matchers: { mcp: (server, tool) => `${server}__${tool}`, sessionStart: "ignored" },
    types: ["http"],
    keys: { command: "command", timeout: "timeout", typed: true, options: [] },
    // Its own default is five seconds.
    defaultSeconds: 600,
    // It does not run a command that names a variable which is not set when it looks.
    expandsAtLoad: /\$(?=\{?(?!(?:CLAUDE_PROJECT_DIR|HOME)\b)[A-Za-z_])/g,
    hasBarePaths: true,
    blocksOn: ["PreToolUse", "Stop", "SubagentStop"],
    projectDir: '"$CLAUDE_PROJECT_DIR"',
    setsProjectDir: true,
    pluginVariables: ["CLAUDE_PLUGIN_ROOT"],
    bridge: WRAPPER,
    caveats: Object.fromEntries(
      ["PreToolUse", "PostToolUse", "UserPromptSubmit"].map((event) => [
        event,
        "The script gets its input under camelCase keys, and a permissionDecision does not block.",
      ]),
    ),
  },

  servers: [
    {
      places: CONFIG,
      format: {
        container: SERVERS,
        reference: braced,
        hasDefaults: true,
        write: writeServer,
      },
    },
  ],

  loads: [
    {
      kind: "skill",
      project: skillsBelow(".grok/skills", SHARED_SKILLS.project, CLAUDE_SKILLS.project, ".cursor/skills"),
      global: skillsBelow(
        "<grok>/skills",
        SHARED_SKILLS.global,
        CLAUDE_SKILLS.global,
        "<home>/.cursor/skills",
      ),
    },
    { kind: "agent", project: [".grok/agents/*.md"], global: ["<grok>/agents/*.md"] },
    CLAUDE_AGENTS,
    {
      kind: "instruction",
      project: [
        ...["AGENTS.md", "Agents.md", "AGENT.md", "CLAUDE.md"],
        ...[".grok", ".claude", ".cursor"].map((folder) => `${folder}/rules/*.md`),
      ],
      global: ["<grok>/AGENTS.md", "<grok>/rules/*.md"],
    },
    {
      kind: "hook",
      project: [`${HOOK_FOLDERS.project}/*.json`],
      global: [`${HOOK_FOLDERS.global}/*.json`],
      container: groupsAt(["hooks"]),
    },
    CLAUDE_HOOKS,
    {
      kind: "hook",
      project: [".cursor/hooks.json"],
      container: { format: "json", at: ["hooks"], holds: "items" },
    },
    { kind: "mcp", global: [CONFIG.global], container: SERVERS, flag: { ...ENABLED, isUsed: true } },
    { kind: "mcp", project: [CONFIG.project], container: SERVERS, flag: ENABLED },
    CLAUDE_AND_CURSOR_SERVERS,
  ],
  offLists: [
    nameList("mcp", { ...SETTINGS, at: ["disabled_mcp_servers"] }, { isUsed: true }),
    nameList("skill", { ...SETTINGS, at: ["skills", "disabled"] }),
    {
      kind: "agent",
      files: SETTINGS.files,
      container: { format: "toml", at: ["subagents", "toggle"], holds: "keys" },
      names: ({ id, value }, { name }) => id === name && value === false,
    },
    {
      kind: "hook",
      files: ["<grok>/disabled-hooks"],
      container: { format: "lines", at: [], holds: "items" },
      names: ({ value }, hook) => value === lineFor(hook),
      entryFor: lineFor,
    },
  ],
};

function writeServer(server: Launch): JsonObject | string {
  const { transport, url } = server;
  if (transport === "http" && url?.endsWith("/sse"))
    return "the harness takes a URL that ends in /sse for SSE";
  return writePlain(server, { url, type: transport === "sse" ? "sse" : undefined });
}

/** It knows a handler by its position, as `global/lint:pre_tool_use[0].hooks[0]`. */
function lineFor({
  scope,
  file,
  locate,
  keys: [, event = "", group, , handler],
}: Listed): string | undefined {
  if (file !== locate(baseOf(file), HOOK_FOLDERS[scope])) return undefined;
  return `${scope}/${baseOf(file).replace(/\.json$/, "")}:${snakeCase(String(event))}[${group}].hooks[${handler}]`;
}
