import { asFlag, asList, type JsonObject, mapParts, writeFields } from "@palm/core/internal";
import { toolListFormat } from "../agents/tool-list";
import { ALWAYS } from "../instructions/support";
import { CLAUDE_SKILLS, ENABLED, nameList, OWN, SHARED_SKILLS, skillsIn } from "../loads/support";
import { bangCommands, braced, serverMap, writePlain } from "../servers/formats";
import type { Launch } from "../servers/support";
import type { Target } from "../target";

const SERVER_FILES = { files: ["<omp>/mcp.json"], format: "json" } as const;
const SETTINGS = { files: ["<omp>/config.yml"], format: "yaml" } as const;

const LIKELY_VARIABLE = /^(?:[A-Z][A-Z0-9]*_\w+|HOME|PATH|USER)$/;
const POSSIBLE_VARIABLE = /^(?:[A-Z][A-Z0-9]*|[A-Za-z][A-Za-z0-9]*_\w+)$/;

const rulesIn = (folder: string): string[] => [
  `${folder}/AGENTS.md`,
  `${folder}/RULES.md`,
  OWN,
  `${OWN}/*.mdc`,
];

export const omp: Target = {
  id: "omp",
  name: "Oh My Pi",
  checked: "documentation and source of 18.3.4",
  homes: { omp: { default: ".omp/agent", override: { variable: "PI_CODING_AGENT_DIR" } } },
  // Pi reads PI_CODING_AGENT_DIR too, so the folder that it names does not show which of the two is in use.
  signs: { project: [".omp"], global: ["<home>/.omp"] },
  lacks: { hook: "the harness's hooks are code modules, not commands" },

  skills: {
    places: { project: ".omp/skills/<n>", global: "<omp>/skills/<n>" },
    rejects: ["no-frontmatter", "odd-fence", "other-name", "no-description"],
    commands: { noSlashCall: "write /skill:name instead" },
  },

  agents: {
    places: { project: ".omp/agents/<n>.md", global: "<omp>/agents/<n>.md" },
    recognises: (_, data) => ["spawns", "thinkingLevel", "autoloadSkills"].some((key) => key in data),
    names: /^(?!(main|sub)$)./,
    access: toolListFormat({
      names: {
        shell: "bash",
        read: "read",
        write: "write",
        edit: "edit",
        grep: "grep",
        glob: "glob",
        search: "web_search",
        delegate: "task",
      },
      writeServer: (server, tool) => (server === "*" || tool === "*" ? undefined : `mcp__${server}_${tool}`),
    }),
    rejects: ["odd-fence"],
  },

  instructions: {
    places: { project: ".omp/rules/<n>.md", global: "<omp>/rules/<n>.md" },
    format: {
      keys: ["alwaysApply", "globs"],
      accepts: (data) => asFlag(data.alwaysApply) || Boolean(data.description),
      read(data) {
        const globs = asList(data.globs);
        return asFlag(data.alwaysApply)
          ? ALWAYS
          : { activation: globs.length > 0 ? "glob" : "request", globs };
      },
    },
    // Its globs are only a hint beside the description, and a rule with neither key is never offered.
    write: ({ activation, description }) =>
      writeFields({ description, alwaysApply: activation !== "request" || undefined }),
    activations: ["always", "request"],
  },

  servers: [
    {
      places: { project: ".omp/mcp.json", global: "<omp>/mcp.json" },
      format: {
        container: serverMap("mcpServers"),
        reference: braced,
        hasDefaults: true,
        settings: { timeout: ["timeout", "ms"] },
        codeIn: bangCommands,
        write: writeServer,
      },
    },
  ],

  loads: [
    {
      kind: "skill",
      project: skillsIn(OWN, SHARED_SKILLS.project, CLAUDE_SKILLS.project),
      global: skillsIn(OWN, SHARED_SKILLS.global),
    },
    { kind: "instruction", project: rulesIn(".omp"), global: rulesIn("<omp>"), flag: ENABLED },
    { kind: "mcp", flag: { ...ENABLED, isUsed: true } },
  ],
  offLists: [
    nameList("mcp", { ...SERVER_FILES, at: ["disabledServers"] }),
    { ...nameList("mcp", { ...SERVER_FILES, at: ["enabledServers"] }), forcesOn: true },
    nameList("skill", { ...SETTINGS, at: ["disabledExtensions"] }, { prefix: "skill:" }),
    nameList("instruction", { ...SETTINGS, at: ["disabledExtensions"] }, { prefix: "rule:" }),
    nameList("agent", { ...SETTINGS, at: ["task", "disabledAgents"] }),
  ],
};

/** Oh My Pi has no escape for a value that looks like a command or a variable's name. */
function writeServer(server: Launch): JsonObject | string {
  for (const [key, value] of Object.entries({ ...server.env, ...server.headers })) {
    const unset = mapParts(value, (part) =>
      part.type === "text" ? part.text : ("fallback" in part && part.fallback) || "",
    );
    if (unset.startsWith("!")) return `the harness would run the value of ${key} as a command`;
    // A header sends the variable away, so there any word that could be one is too much.
    if (LIKELY_VARIABLE.test(value) || (key in server.headers && POSSIBLE_VARIABLE.test(value)))
      return `the harness would take the value of ${key} for a variable's name`;
  }
  return writePlain(server, { type: server.transport, url: server.url });
}
