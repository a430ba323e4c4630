import type { Tool } from "@palm/core/internal";
import { HANDLER_IDENTITY, rows } from "../hooks/support";
import { TRIGGERED_RULES } from "../instructions/triggered";
import { DISABLED, SHARED_SKILLS, skillsIn } from "../loads/support";
import { ONLY_GLOBAL } from "../places";
import { EDITOR_VARIABLES, serverMap, writePlain } from "../servers/formats";
import type { Target } from "../target";

const CHECKED = "documentation of its Cascade agent, 2026";

const TOOLS = ["read_code", "write_code", "run_command", "mcp_tool_use"];
const HOOKS = { format: "json", at: ["hooks"], holds: "items", identity: HANDLER_IDENTITY } as const;
const SERVERS = serverMap("mcpServers");

/** Devin Desktop while it had the Cascade agent. Later versions are the target `devin`. */
export const windsurf: Target = {
  id: "windsurf",
  name: "Devin Desktop (Windsurf)",
  checked: CHECKED,
  homes: { windsurf: { default: ".codeium/windsurf" } },
  signs: { project: [".windsurf", ".windsurfrules"], global: ["<windsurf>", "<home>/.devin/extensions"] },

  skills: {
    places: { project: ".devin/skills/<n>", global: "<windsurf>/skills/<n>" },
    rejects: ["no-frontmatter", "odd-fence", "invalid-yaml", "no-name", "other-name", "no-description"],
    commands: { expandsArguments: false },
  },

  instructions: {
    places: { project: ".devin/rules/<n>.md", global: "<windsurf>/memories/global_rules.md" },
    ...TRIGGERED_RULES,
    capBytes: { project: 12_000 },
  },

  hooks: {
    places: {
      project: [{ path: ".devin/hooks.json", when: { exists: true } }, { path: ".windsurf/hooks.json" }],
      global: "<windsurf>/hooks.json",
    },
    container: HOOKS,
    shape: "flat",
    events: rows(
      { PreToolUse: "pre_<tool>", PostToolUse: "post_<tool>", UserPromptSubmit: "pre_user_prompt" },
      CHECKED,
    ),
    ownEvents: [
      ...TOOLS.flatMap((tool) => [`pre_${tool}`, `post_${tool}`]),
      ...["post_cascade_response", "post_cascade_response_with_transcript", "post_setup_worktree"],
    ],
    tools: rows<Tool>(
      { shell: "run_command", read: "read_code", write: "write_code", edit: "write_code" },
      CHECKED,
    ),
    matchers: {
      inEventName: TOOLS,
      mcp: (server, tool) => (server === ".*" && tool === ".*" ? "mcp_tool_use" : undefined),
      sessionStart: "ignored",
    },
    keys: { command: "command", typed: false, options: ["show_output"] },
    blocksOn: ["UserPromptSubmit", "PreToolUse"],
    setsProjectDir: false,
    pluginVariables: ["CLAUDE_PLUGIN_ROOT"],
    caveats: Object.fromEntries(
      ["PreToolUse", "PostToolUse", "UserPromptSubmit"].map((event) => [
        event,
        "The script gets its input as tool_info, and only exit code 2 blocks.",
      ]),
    ),
  },

  servers: [
    {
      places: { project: ONLY_GLOBAL, global: "<windsurf>/mcp_config.json" },
      format: {
        container: SERVERS,
        reference: EDITOR_VARIABLES.reference,
        misreads: { anywhere: /\$\{(?:env|file):/ },
        keys: { excludeTools: "disabledTools" },
        write: (server) => writePlain(server, { serverUrl: server.url }),
      },
    },
  ],

  loads: [
    {
      kind: "skill",
      project: skillsIn(".devin/skills", ".windsurf/skills"),
      global: skillsIn("<windsurf>/skills", SHARED_SKILLS.global),
    },
    {
      kind: "instruction",
      project: [".devin/rules/*.md", ".windsurf/rules/*.md", ".windsurfrules"],
      global: ["<windsurf>/memories/global_rules.md", "<windsurf>/global_rules.md"],
    },
    {
      kind: "hook",
      project: [".devin/hooks.json", ".windsurf/hooks.json"],
      global: ["<windsurf>/hooks.json"],
      container: HOOKS,
    },
    { kind: "mcp", global: ["<windsurf>/mcp_config.json"], container: SERVERS, flag: DISABLED },
  ],
};
