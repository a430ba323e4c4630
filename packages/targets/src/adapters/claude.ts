import { asList, writeFields } from "@palm/core/internal";
import { BYPASSING_MODES, COMMON_ACCESS } from "../agents/common-access";
import { BLOCK_REPLY, CONTEXT_REPLY, toolReply, verdict } from "../bridge/bridge";
import { CLAUDE_MATCHERS, CLAUDE_TOOLS, groupsAt, rows, sameNames } from "../hooks/support";
import { ALWAYS } from "../instructions/support";
import { offByMarker, offByVariable, offUnless } from "../loads/hook-switches";
import { nameList, OWN, skillsIn } from "../loads/support";
import { MCP_JSON } from "../servers/formats";
import type { Target } from "../target";
import { START_IN_ROOT_STEP } from "./shared";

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
  checked: "2.1.358",
  homes: {
    claude: { default: ".claude", override: { variable: "CLAUDE_CONFIG_DIR" } },
    // `.claude.json` lies beside that folder by default, and inside it once it is moved.
    "claude-state": { default: "", override: { variable: "CLAUDE_CONFIG_DIR" } },
  },
  pluginManifest: ".claude-plugin/plugin.json",
  signs: { project: [".claude", "CLAUDE.md", ".mcp.json"], global: ["<claude>"] },
  steps: [START_IN_ROOT_STEP],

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
    places: { project: ".claude/settings.json", global: USER_SETTINGS },
    container: { ...groupsAt(["hooks"]), isSensitive: true },
    shape: "groups",
    events: sameNames(EVENTS),
    ownEvents: [],
    tools: rows(CLAUDE_TOOLS),
    matchers: CLAUDE_MATCHERS,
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
    protocol: {
      translates: [],
      replies: [
        toolReply("block", verdict("deny")),
        toolReply("ask", { ...verdict("ask"), updatedInput: "$input" }),
        toolReply("input", { updatedInput: "$input" }),
        BLOCK_REPLY,
        CONTEXT_REPLY,
        { json: { systemMessage: "$message" } },
      ],
    },
  },

  servers: [{ places: { project: ".mcp.json", global: STATE }, format: MCP_JSON }],

  loads: [
    {
      kind: "skill",
      project: [...skillsIn(OWN), ".claude/commands/**/*.md"],
      global: [...skillsIn(OWN), "<claude>/commands/**/*.md"],
    },
    { kind: "agent", project: [`${OWN}/**/*.md`], global: [`${OWN}/**/*.md`] },
    {
      kind: "instruction",
      project: [...OWN_INSTRUCTIONS, "AGENTS.md", "CLAUDE.local.md", `${OWN}/**/*.md`],
      global: ["<claude>/CLAUDE.md", `${OWN}/**/*.md`],
      unless: { "AGENTS.md": OWN_INSTRUCTIONS },
    },
    { kind: "hook", project: PROJECT_SETTINGS, global: [OWN] },
    { kind: "mcp" },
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
