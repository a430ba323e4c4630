import { type Access, asList, TOOLS, type ToolRule, unique, writeFields } from "@palm/core";
import type { WrittenAccess } from "../agents/support";
import { allowList, builtin, COMMON_NAMES, commonName, readCommonList } from "../agents/tools";
import { HANDLER_IDENTITY, sameNames } from "../hooks/support";
import { ALWAYS } from "../instructions/support";
import { MCP_JSON } from "../servers/formats";
import type { Target } from "../target";

const CHECKED = "2.1.358";

const EVENTS =
  `SessionStart SessionEnd UserPromptSubmit UserPromptExpansion PreToolUse PostToolUse PostToolUseFailure
  PostToolBatch Stop StopFailure Interrupt Notification SubagentStart SubagentStop PreCompact PostCompact
  PreModelSwitch PostModelSwitch PermissionRequest PermissionDenied Setup TeammateIdle TaskCreated TaskCompleted
  Elicitation ElicitationResult ConfigChange WorktreeCreate WorktreeRemove InstructionsLoaded CwdChanged
  FileChanged DirectoryAdded MessageDisplay PreSkillShellCommand`.split(/\s+/);

export const claude: Target = {
  id: "claude",
  name: "Claude Code",
  checked: CHECKED,
  homes: {
    claude: { default: ".claude", override: { variable: "CLAUDE_CONFIG_DIR" } },
    // `.claude.json` lies beside that folder by default, and inside it once it is moved.
    "claude-state": { default: "", override: { variable: "CLAUDE_CONFIG_DIR" } },
  },
  pluginManifest: ".claude-plugin/plugin.json",
  signs: { project: [".claude", "CLAUDE.md", ".mcp.json"], global: ["<claude>"] },
  steps: [
    {
      kinds: ["hook"],
      scope: "project",
      text: "A project's hooks run only when the harness is started in the project's root.",
      code: "activation",
    },
  ],
  alsoReads: [{ kind: "instruction", path: "AGENTS.md", unless: ["CLAUDE.md", ".claude/CLAUDE.md"] }],

  skills: {
    places: { project: ".claude/skills/<n>", global: "<claude>/skills/<n>" },
    rejects: ["odd-fence"],
    foreignFiles: ["agents/openai.yaml"],
    commands: { expandsArguments: true },
  },

  agents: {
    places: { project: ".claude/agents/<n>.md", global: "<claude>/agents/<n>.md" },
    recognises: (_, data) => "disallowedTools" in data || "permissionMode" in data,
    names: /./,
    models: /^(sonnet|opus|haiku|inherit)$/,
    settings: { maxTurns: "maxTurns", background: "background" },
    access: {
      keys: ["tools", "disallowedTools"],
      read: (data) => ({
        allow: readCommonList(data.tools),
        deny: readCommonList(data.disallowedTools) ?? [],
        readonly: data.permissionMode === "plan",
      }),
      write: writeAccess,
    },
    rejects: ["odd-fence"],
    selfApproval: { permissionMode: ["bypassPermissions", "acceptEdits", "auto"] },
  },

  instructions: {
    places: { project: ".claude/rules/<n>.md", global: "<claude>/rules/<n>.md" },
    format: {
      keys: ["paths"],
      read(data) {
        const globs = asList(data.paths);
        return globs.length === 0 || globs.includes("**") ? ALWAYS : { activation: "glob", globs };
      },
    },
    write: ({ activation, globs }) => writeFields({ paths: activation === "glob" ? globs : undefined }),
    activations: ["always", "glob"],
    nests: true,
    expandsImports: true,
  },

  hooks: {
    places: { project: ".claude/settings.json", global: "<claude>/settings.json" },
    container: {
      format: "json",
      at: ["hooks"],
      holds: "groups",
      identity: HANDLER_IDENTITY,
      isSensitive: true,
    },
    shape: "groups",
    events: sameNames(EVENTS, CHECKED),
    ownEvents: [],
    tools: TOOLS.map((tool) => [tool, tool === "delegate" ? "Agent" : COMMON_NAMES[tool], CHECKED]),
    matchers: { isNeutral: true, mcp: (server, tool) => `mcp__${server}__${tool}`, sessionStart: "pattern" },
    types: ["prompt", "agent", "http", "mcp_tool"],
    keys: {
      command: "command",
      timeout: "timeout",
      typed: true,
      condition: true,
      options: [
        "async",
        "asyncRewake",
        "rewakeMessage",
        "rewakeSummary",
        "shell",
        "statusMessage",
        "once",
        "model",
      ],
    },
    projectDir: '"$CLAUDE_PROJECT_DIR"',
    setsProjectDir: true,
    pluginVariables: ["CLAUDE_PLUGIN_ROOT"],
  },

  servers: [{ places: { project: ".mcp.json", global: "<claude-state>/.claude.json" }, format: MCP_JSON }],
};

function writeAccess(access: Access): WrittenAccess {
  const isNameable = (rule: ToolRule): boolean =>
    rule.type === "builtin" || (rule.type === "mcp" && rule.server !== "*");
  // Glob lists folders; there is no LS tool any more.
  const current = (rule: ToolRule): ToolRule =>
    rule.type === "builtin" && rule.tool === "list" ? builtin("glob") : rule;
  const names = (rules: ToolRule[]): string[] =>
    unique(rules.filter(isNameable).map(current).map(commonName));
  const others = (rules: ToolRule[]): string[] => rules.filter((rule) => !isNameable(rule)).map(commonName);
  const allow = allowList(access);
  const denied = names(access.deny);
  return {
    data: {
      ...(allow && { tools: names(allow).join(", ") || [] }),
      ...(denied.length > 0 && { disallowedTools: denied.join(", ") }),
    },
    widened: allow ? [] : others(access.deny),
    lost: others(allow ?? []),
  };
}
