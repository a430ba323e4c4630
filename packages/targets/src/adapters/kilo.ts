import { asList, type ScopeName } from "@palm/core/internal";
import type { AgentSupport } from "../agents/support";
import type { Bridge } from "../bridge/bridge";
import type { HookSupport } from "../hooks/support";
import {
  CLAUDE_SKILLS,
  DISABLED,
  ENABLED,
  type LoadPaths,
  nestedInstructions,
  SHARED_SKILLS,
  skillsBelow,
} from "../loads/support";
import { serverMap } from "../servers/formats";
import type { ServerFile } from "../servers/support";
import type { SkillSupport } from "../skills/support";
import type { Target } from "../target";
import { opencode } from "./opencode";
import { existing } from "./opencode/config";
import { manualSkillsIn, toolFiltersIn } from "./opencode/denials";
import { inFolders } from "./opencode/loading";

// Kilo is a fork of OpenCode.
const hooks = opencode.hooks as HookSupport;
const [{ format }] = opencode.servers as [ServerFile];

/** Its own configs, the one that it loads last first. */
const OWN_CONFIGS = {
  project: [".kilo/kilo.jsonc", ".kilo/kilo.json", "kilo.jsonc", "kilo.json"],
  global: ["<kilo>/kilo.jsonc", "<kilo>/kilo.json"],
};

const CONFIG = {
  project: [...OWN_CONFIGS.project.slice(0, -1).map(existing), { path: "kilo.json" }],
  global: [existing("<kilo>/kilo.jsonc"), { path: "<kilo>/kilo.json" }],
};

/** It passes over a project's config that names a variable, as OpenCode's often does. */
function configs(scope: ScopeName): Exclude<LoadPaths, readonly string[]> {
  if (scope === "global") return () => OWN_CONFIGS.global;
  return ({ config }) =>
    [...OWN_CONFIGS.project, "opencode.jsonc", "opencode.json"].filter(
      (file) => !JSON.stringify(config(file, "jsonc"))?.includes("{env:"),
    );
}

function instructionFiles(scope: ScopeName, ...own: string[]): LoadPaths {
  return (probe) => {
    const listed = configs(scope)(probe).flatMap((file) =>
      asList(probe.config(file, "jsonc", "instructions")),
    );
    const isInScope = (path: string): boolean => /^[~/]/.test(path) === (scope === "global");
    return [...own, ...listed.filter((path) => !path.includes("://") && isInScope(path))];
  };
}

const FOLDERS = { project: ".kilo", global: "<kilo>" };

export const kilo: Target = {
  id: "kilo",
  name: "Kilo",
  aliases: ["kilocode", "kilo-code"],
  checked: "7.7.9",
  tested: { version: "7.7.9", live: ["skill", "agent", "instruction", "hook", "mcp"] },
  homes: { kilo: { default: ".config/kilo", override: { variable: "XDG_CONFIG_HOME", suffix: "kilo" } } },
  signs: { project: [".kilo", ".kilocode", "kilo.json", "kilo.jsonc"], global: ["<kilo>"] },
  // In a project, it drops a whole file over a variable. In the home, it sends the model the variable or the file.
  expandsInTexts: /(?<=\{(?:env|file)):/g,

  skills: {
    ...(opencode.skills as SkillSupport),
    places: { project: ".agents/skills/<n>", global: "<home>/.agents/skills/<n>" },
    manualOnly: [manualSkillsIn(CONFIG)],
  },

  agents: {
    ...(opencode.agents as AgentSupport),
    places: { project: ".kilo/agents/<n>.md", global: "<kilo>/agents/<n>.md" },
  },

  instructions: {
    places: { project: "AGENTS.md", global: "<kilo>/AGENTS.md" },
    activations: ["always"],
    nests: true,
    fallbacks: { "AGENTS.md": "CLAUDE.md" },
  },

  lacks: { hook: "Kilo's hooks are JavaScript plugins, and bridgeHooks is false" },

  hooks: {
    ...hooks,
    places: {
      project: [{ path: ".kilo/palm-hooks/<n>.json", when: { option: "bridgeHooks" } }],
      global: [{ path: "<kilo>/palm-hooks/<n>.json", when: { option: "bridgeHooks" } }],
    },
    bridge: {
      places: { project: ".kilo/plugins/palm-bridge.js", global: "<kilo>/plugins/palm-bridge.js" },
      wraps: false,
      text: (hooks.bridge as Bridge).text,
    },
  },

  servers: [
    { places: CONFIG, toolFilters: toolFiltersIn(CONFIG), format: { ...format, expandsOnlyIn: "global" } },
  ],

  loads: [
    {
      kind: "skill",
      project: skillsBelow(".kilo/skills", ".kilocode/skills", SHARED_SKILLS.project, CLAUDE_SKILLS.project),
      global: skillsBelow("<kilo>/skills", "<home>/.kilo/skills", SHARED_SKILLS.global, CLAUDE_SKILLS.global),
    },
    { kind: "skill", ...inFolders(FOLDERS, "command", "**/*.md"), joinsFolders: "/", isOnDemand: true },
    {
      kind: "agent",
      ...inFolders(FOLDERS, "agent", "**/*.md"),
      flag: { key: "disable", off: true },
    },
    {
      kind: "instruction",
      project: instructionFiles(
        "project",
        "AGENTS.md",
        "CLAUDE.md",
        ".kilo/rules/*.md",
        ".kilocode/rules/*.md",
        ".kilocoderules",
      ),
      global: instructionFiles("global", "<kilo>/AGENTS.md", "<home>/.kilo/rules/*.md"),
      unless: { "CLAUDE.md": ["AGENTS.md"] },
    },
    nestedInstructions("AGENTS.md"),
    { kind: "mcp", project: configs("project"), global: OWN_CONFIGS.global, flag: ENABLED, firstWins: true },
    { kind: "mcp", project: [".kilo/mcp.json"], container: serverMap("mcpServers"), flag: DISABLED },
  ],
  offLists: opencode.offLists?.map((list) => ({ ...list, files: Object.values(OWN_CONFIGS).flat() })),
  namesakes: opencode.namesakes,
  prompt: opencode.prompt,
  plugins: { modules: inFolders(FOLDERS, "plugin", "*.{js,ts}") },
};
