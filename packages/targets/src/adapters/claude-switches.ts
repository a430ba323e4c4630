import { asList, asObject, asText, type Container } from "@palm/core/internal";
import { dropsOver, LOOSE_SKILLS, layersOf, type OffRule } from "../loads/off-rules";
import type { PromptShape } from "../loads/prompt";
import { nameList, type OffList } from "../loads/support";
import type { PersonalSupport } from "../personal";

const LOCAL_SETTINGS = ".claude/settings.local.json";
/** The layers of its settings, with the one that wins first. */
const files = [LOCAL_SETTINGS, ".claude/settings.json", "<claude>/settings.json"];
const STATE = "<claude-state>/.claude.json";

const list = (...at: string[]): Container => ({ format: "json", at, holds: "items" });

function onlyInMcpJson(offList: OffList): OffList {
  return {
    ...offList,
    names: (entry, server) =>
      server.file.endsWith("/.mcp.json") && !server.plugin && offList.names(entry, server),
  };
}

export const CLAUDE_OFF_LISTS: OffList[] = [
  {
    kind: "skill",
    files,
    container: { ...list("skillOverrides"), holds: "keys" },
    names: ({ id }, skill) => !skill.plugin && id === skill.name,
    says: (value) => (value === "off" ? "off" : "on"),
  },
  {
    kind: "agent",
    files,
    container: list("permissions", "deny"),
    names: ({ value }, { name, plugin }) =>
      ["Agent", "Task"].some((tool) => value === `${tool}(${plugin ? `${plugin}:` : ""}${name})`),
  },
  {
    kind: "instruction",
    files,
    container: list("claudeMdExcludes"),
    names: ({ value }, { file, matches }) => matches(file, asText(value) ?? ""),
    isPattern: () => true,
  },
  onlyInMcpJson(nameList("mcp", { files, format: "json", at: ["disabledMcpjsonServers"] })),
  // What the user switched off in the /mcp menu, or declined when asked.
  onlyInMcpJson(
    nameList("mcp", {
      files: [STATE],
      format: "json",
      at: ["projects", "<project>", "disabledMcpjsonServers"],
    }),
  ),
  {
    kind: "mcp",
    files: [STATE],
    container: list("projects", "<project>", "disabledMcpServers"),
    names: ({ value }, { name, plugin }) => value === (plugin ? `plugin:${plugin}:${name}` : name),
  },
  {
    kind: "mcp",
    files,
    container: list("deniedMcpServers"),
    names: ({ value }, { name }) => asObject(value).serverName === name,
  },
];

const local = { files: [LOCAL_SETTINGS] };

export const CLAUDE_PERSONAL: PersonalSupport = {
  ...local,
  instead: {
    ".claude/settings.json": [{ path: LOCAL_SETTINGS }],
    // Where `claude mcp add --scope local` saves a server.
    ".mcp.json": [{ path: STATE, at: ["projects", "<project>", "mcpServers"] }],
  },
  switches: [
    {
      ...local,
      kind: "skill",
      container: { ...list("skillOverrides"), holds: "keys" },
      write: ({ name }) => ({ key: name, value: "off" }),
    },
    {
      ...local,
      kind: "agent",
      container: list("permissions", "deny"),
      write: ({ name }) => ({ value: `Agent(${name})` }),
    },
    {
      ...local,
      kind: "instruction",
      container: list("claudeMdExcludes"),
      // Claude Code takes each for a glob, and turns a backslash into a slash first.
      write: ({ file }) => (file ? { value: file.replace(/[*?[\]{}()!+@|"$^]/g, "?") } : undefined),
    },
    {
      ...local,
      kind: "mcp",
      container: list("disabledMcpjsonServers"),
      write: ({ name }) => ({ value: name }),
    },
  ],
};

export const CLAUDE_OFF_RULES: OffRule[] = [
  LOOSE_SKILLS,
  {
    kind: "agent",
    why: (agent, probe) =>
      agent.plugin ? undefined : dropsOver("agent", ["no-name", "no-description"]).why(agent, probe),
  },
];

export const CLAUDE_PROMPT: PromptShape = {
  skill: {
    each: 5,
    keys: ["description", "when_to_use"],
    maxEach: 1536,
    // For a model with a million tokens of context.
    maxAll: 23_500,
    shows(skill, probe) {
      const [override] = skill.plugin
        ? []
        : layersOf(probe, { files, format: "json", at: ["skillOverrides", skill.name] });
      if (override?.value === "user-invocable-only" || asList(skill.frontmatter?.paths).length > 0)
        return "nothing";
      return override?.value === "name-only" ? "name" : undefined;
    },
  },
  agent: { each: 20, keys: ["description", "tools"] },
  instruction: { each: 70, paths: 1, names: 0, once: 230 },
};
