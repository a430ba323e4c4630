import { asList } from "@palm/core/internal";
import { groupsAt, HOOK_FILE } from "../hooks/support";
import { dropsOver, LOOSE_SKILLS, layersOf } from "../loads/off-rules";
import { CLAUDE_SKILLS, nameList, nestedInstructions, OWN, SHARED_SKILLS, skillsIn } from "../loads/support";
import { serverMap } from "../servers/formats";
import type { Loading, Probe } from "../target";
import { COPILOT_PLUGINS } from "./copilot-plugins";
import { CLAUDE_HOOKS } from "./shared";

const LOCAL_SETTINGS = ".github/copilot/settings.local.json";
const PROJECT_SETTINGS = [LOCAL_SETTINGS, ".github/copilot/settings.json"];
const USER_SETTINGS = "<copilot>/settings.json";
const EDITOR = "VS Code";

/** The folders that a key in these settings adds. */
function added(probe: Probe, files: string[], key: string): string[] {
  return layersOf(probe, { files, format: "jsonc", at: [key] }).flatMap(({ value }) => asList(value));
}

/** What Copilot loads, and what keeps it from that. */
export const COPILOT_LOADING: Loading = {
  loads: [
    {
      kind: "skill",
      project: (probe) => [
        ...skillsIn(
          ".github/skills",
          OWN,
          CLAUDE_SKILLS.project,
          ...added(probe, PROJECT_SETTINGS, "skillDirectories"),
        ),
        ".claude/commands/*.md",
      ],
      global: (probe) =>
        skillsIn(
          "<copilot>/skills",
          ...(probe.env.COPILOT_HOME ? [] : [SHARED_SKILLS.global]),
          ...added(probe, [USER_SETTINGS], "skillDirectories").filter((folder) => /^([~/]|\w:)/.test(folder)),
        ),
    },
    { kind: "skill", global: skillsIn(CLAUDE_SKILLS.global), onlyIn: EDITOR },
    { kind: "skill", project: [".github/prompts/*.prompt.md"], onlyIn: EDITOR, isOnDemand: true },
    { kind: "agent", project: [`${OWN}/**/*.md`, ".claude/agents/*.md"], global: [`${OWN}/**/*.md`] },
    {
      kind: "instruction",
      project: [
        ".github/copilot-instructions.md",
        `${OWN}/**/*.instructions.md`,
        ...[".claude/rules/**/*.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md"],
      ],
      global: ["<copilot>/copilot-instructions.md", `${OWN}/**/*.instructions.md`],
      unlessEqualTo: { "GEMINI.md": "AGENTS.md" },
    },
    nestedInstructions("AGENTS.md"),
    { kind: "hook", container: { ...HOOK_FILE, boilerplate: ["version"] } },
    {
      kind: "hook",
      project: PROJECT_SETTINGS,
      global: [USER_SETTINGS],
      container: groupsAt(["hooks"], "jsonc"),
    },
    {
      ...CLAUDE_HOOKS,
      project: [".claude/settings.json", ".claude/settings.local.json"],
      global: [],
      marker: "COPILOT_PROJECT_DIR",
    },
    { kind: "mcp", project: ({ exists }) => [exists(".mcp.json") ? OWN : ".github/mcp.json"], global: [OWN] },
    {
      kind: "mcp",
      project: [".vscode/mcp.json"],
      global: editorServers,
      container: serverMap("servers", "jsonc"),
      onlyIn: EDITOR,
    },
  ],
  offLists: [
    // A project's list shows a skill as disabled, and the model gets it all the same.
    nameList("skill", { files: [USER_SETTINGS], format: "jsonc", at: ["disabledSkills"] }),
    nameList("mcp", {
      files: [...PROJECT_SETTINGS, USER_SETTINGS],
      format: "jsonc",
      at: ["disabledMcpServers"],
    }),
  ],
  offRules: [
    LOOSE_SKILLS,
    dropsOver("skill", ["no-frontmatter", "invalid-yaml", "long-description", "list-hint"]),
    dropsOver("agent", ["invalid-yaml", "no-description"]),
  ],
  namesakes: { skill: "project", agent: "global", mcp: "project" },
  personal: {
    files: [LOCAL_SETTINGS],
    switches: [
      {
        kind: "mcp",
        files: [LOCAL_SETTINGS],
        isAtGitRoot: true,
        container: { format: "jsonc", at: ["disabledMcpServers"], holds: "items" },
        write: ({ name }) => ({ value: name }),
      },
    ],
  },
  prompt: {
    skill: { each: 95, maxAll: 16_500 },
    agent: { each: 11, names: 2, once: 30 },
    instruction: { each: 25, names: 0 },
  },
  plugins: COPILOT_PLUGINS,
};

function editorServers({ platform, env }: Probe): string[] {
  const folders: Record<string, string> = {
    darwin: "<home>/Library/Application Support",
    win32: env.APPDATA || "<home>/AppData/Roaming",
  };
  return [`${folders[platform] ?? (env.XDG_CONFIG_HOME || "<home>/.config")}/Code/User/mcp.json`];
}
