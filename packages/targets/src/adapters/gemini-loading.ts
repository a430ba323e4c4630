import { asList, type Container, unique } from "@palm/core/internal";
import { dropsOver, LOOSE_SKILLS, layersOf, offWhenFalse } from "../loads/off-rules";
import { ENABLED, nameList, OWN, saysByFlag, skillsIn } from "../loads/support";
import type { PersonalOff } from "../personal";
import type { Loading, Probe } from "../target";
import { extensionsIn } from "./gemini-extensions";

/** The layers of its settings, with the one that wins first. */
const SETTINGS = { files: [".gemini/settings.json", "<gemini>/settings.json"], format: "jsonc" } as const;

/** `context.fileName` adds to GEMINI.md, and does not replace it. */
function contextFiles(probe: Probe): string[] {
  const [setting] = layersOf(probe, { ...SETTINGS, at: ["context", "fileName"] });
  return unique(["GEMINI.md", ...asList(setting?.value)]).filter((name) => /^[^/\\*]+$/.test(name));
}

function inProject(holds: Container["holds"], ...at: string[]): Pick<PersonalOff, "files" | "container"> {
  return { files: [SETTINGS.files[0]], container: { format: SETTINGS.format, at, holds } };
}

/** What Gemini CLI loads, and what keeps it from that. */
export const GEMINI_LOADING: Loading = {
  loads: [
    {
      kind: "skill",
      project: skillsIn(OWN, ".gemini/skills"),
      global: ({ env }) => skillsIn(`${env.GEMINI_CLI_HOME || "<home>"}/.agents/skills`, "<gemini>/skills"),
    },
    {
      kind: "skill",
      project: [".gemini/commands/**/*.toml"],
      global: ["<gemini>/commands/**/*.toml"],
      joinsFolders: ":",
      isOnDemand: true,
    },
    {
      kind: "instruction",
      project: contextFiles,
      global: (probe) => contextFiles(probe).map((name) => `<gemini>/${name}`),
    },
    {
      kind: "instruction",
      project: (probe) => contextFiles(probe).map((name) => `*/**/${name}`),
      isOnDemand: true,
    },
  ],
  offLists: [
    nameList("skill", { ...SETTINGS, at: ["skills", "disabled"] }),
    nameList("mcp", { ...SETTINGS, at: ["mcp", "excluded"] }),
    {
      kind: "hook",
      files: SETTINGS.files,
      container: { format: "jsonc", at: ["hooksConfig", "disabled"], holds: "items" },
      names: ({ value }, { value: handler }) => value === (handler?.name || handler?.command),
    },
    {
      kind: "agent",
      files: SETTINGS.files,
      container: { format: "jsonc", at: ["agents", "overrides"], holds: "keys" },
      names: ({ id }, { name }) => id === name,
      says: saysByFlag(ENABLED),
      flag: ENABLED,
    },
    // What `gemini mcp disable` writes.
    {
      kind: "mcp",
      files: ["<gemini>/mcp-server-enablement.json"],
      container: { format: "json", at: [], holds: "keys" },
      names: ({ id }, { name }) => id === name.toLowerCase(),
      flag: ENABLED,
    },
  ],
  offRules: [
    LOOSE_SKILLS,
    dropsOver("skill", ["no-frontmatter", "no-name", "no-description"]),
    dropsOver("agent", ["invalid-yaml", "no-name", "no-description"]),
    offWhenFalse("skill", { ...SETTINGS, at: ["skills", "enabled"] }),
    offWhenFalse("agent", { ...SETTINGS, at: ["experimental", "enableAgents"] }),
    {
      kind: "mcp",
      why({ name }, probe) {
        const lists = layersOf(probe, { ...SETTINGS, at: ["mcp", "allowed"] });
        const lacking = lists.find(({ value }) => asList(value).length > 0 && !asList(value).includes(name));
        return lacking && `mcp.allowed in ${lacking.file} does not name it`;
      },
    },
  ],
  namesakes: { skill: "project", agent: "project", mcp: "project" },
  // It has no personal file, and the user's settings hold for every project.
  personal: {
    switches: [
      { ...inProject("items", "skills", "disabled"), kind: "skill", write: ({ name }) => ({ value: name }) },
      {
        ...inProject("keys", "agents", "overrides"),
        kind: "agent",
        write: ({ name }) => ({ key: name, value: { enabled: false } }),
      },
    ],
  },
  prompt: {
    skill: { each: 98, names: 3, paths: 1 },
    agent: { each: 8 },
    instruction: { each: 55, names: 0, paths: 2, once: 850 },
  },
  plugins: extensionsIn({
    home: "<gemini>",
    manifest: "gemini-extension.json",
    record: ".gemini-extension-install.json",
    context: "GEMINI.md",
    commands: { ending: "toml", isOnDemand: true },
  }),
};
