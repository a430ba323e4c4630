import { asList, TOOLS, writeFields } from "@palm/core/internal";
import { BYPASSING_MODES, COMMON_ACCESS } from "../agents/common-access";
import { COMMON_NAMES } from "../agents/tools";
import { groupsAt, sameNames } from "../hooks/support";
import { ALWAYS } from "../instructions/support";
import { offByMarker, offByVariable, offUnless } from "../loads/hook-switches";
import { nameList, skillsIn } from "../loads/support";
import { MCP_JSON } from "../servers/formats";
import type { Target } from "../target";

const CHECKED = "2.1.358";

const EVENTS =
  `SessionStart SessionEnd UserPromptSubmit UserPromptExpansion PreToolUse PostToolUse PostToolUseFailure
  PostToolBatch Stop StopFailure Interrupt Notification SubagentStart SubagentStop PreCompact PostCompact
  PreModelSwitch PostModelSwitch PermissionRequest PermissionDenied Setup TeammateIdle TaskCreated TaskCompleted
  Elicitation ElicitationResult ConfigChange WorktreeCreate WorktreeRemove InstructionsLoaded CwdChanged
  FileChanged DirectoryAdded MessageDisplay PreSkillShellCommand`.split(/\s+/);

const OWN_INSTRUCTIONS = ["CLAUDE.md", ".claude/CLAUDE.md"];
const PROJECT_SETTINGS = [".claude/settings.json", ".claude/settings.local.json"];
const USER_SETTINGS = "<claude>/settings.json";
const STATE = "<claude-state>/.claude.json";

export const claude: Target = {
  id: "claude",
  name: "Claude Code",
  aliases: ["claude-code"],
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
  alsoReads: [{ kind: "instruction", path: "AGENTS.md", unless: OWN_INSTRUCTIONS }],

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
    access: COMMON_ACCESS,
    rejects: ["odd-fence"],
    selfApproval: BYPASSING_MODES,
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
    container: { ...groupsAt(["hooks"]), isSensitive: true },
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

  servers: [{ places: { project: ".mcp.json", global: STATE }, format: MCP_JSON }],

  loads: [
    {
      kind: "skill",
      project: [...skillsIn(".claude/skills"), ".claude/commands/**/*.md"],
      global: [...skillsIn("<claude>/skills"), "<claude>/commands/**/*.md"],
    },
    { kind: "agent", project: [".claude/agents/**/*.md"], global: ["<claude>/agents/**/*.md"] },
    {
      kind: "instruction",
      project: ({ exists }) => [
        ...OWN_INSTRUCTIONS,
        ...(OWN_INSTRUCTIONS.some(exists) ? [] : ["AGENTS.md"]),
        "CLAUDE.local.md",
        ".claude/rules/**/*.md",
      ],
      global: ["<claude>/CLAUDE.md", "<claude>/rules/**/*.md"],
    },
    {
      kind: "hook",
      project: PROJECT_SETTINGS,
      global: ["<claude>/settings.json"],
      container: groupsAt(["hooks"]),
    },
    { kind: "mcp", project: [".mcp.json"], global: [STATE], container: MCP_JSON.container },
    // Where `claude mcp add` saves a server unless told otherwise.
    {
      kind: "mcp",
      project: [STATE],
      container: { ...MCP_JSON.container, at: ["projects", "<project>", "mcpServers"] },
    },
  ],
  offLists: [nameList("mcp", { files: PROJECT_SETTINGS, format: "json", at: ["disabledMcpjsonServers"] })],
  hookSwitches: [
    { refuses: "comment" },
    {
      files: [USER_SETTINGS, ...PROJECT_SETTINGS],
      format: "json",
      at: ["disableAllHooks"],
      offBy: offUnless(false),
    },
    { files: [USER_SETTINGS, ...PROJECT_SETTINGS], format: "json", at: ["env"], offBy: offByMarker },
    // A project's settings cannot set these two.
    {
      files: [USER_SETTINGS],
      format: "json",
      at: ["env"],
      offBy: offByVariable("CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"),
    },
  ],
};
