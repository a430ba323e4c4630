import { asList, type Container, type Json, type ScopeName } from "@palm/core/internal";
import { dropsOver, LOOSE_SKILLS } from "../../loads/off-rules";
import {
  CLAUDE_SKILLS,
  ENABLED,
  type LoadPaths,
  nestedInstructions,
  type OffList,
  SHARED_SKILLS,
  saysByFlag,
  skillsBelow,
} from "../../loads/support";
import type { Loading, Probe } from "../../target";
import { inConfig } from "./config";

export const OWN_SKILLS_ONLY = { variable: "OPENCODE_DISABLE_EXTERNAL_SKILLS", is: ["1", "true"] };

/** OpenCode merges them all, and the first here wins. */
const CONFIGS = {
  project: [".opencode/opencode.jsonc", ".opencode/opencode.json", "opencode.jsonc", "opencode.json"],
  global: ["<opencode>/opencode.jsonc", "<opencode>/opencode.json"],
};
/** The configs that are merged over the one in the project's root. */
const OVERRIDES = [".opencode/opencode.json", ".opencode/opencode.jsonc"];
const files = [...CONFIGS.project, ...CONFIGS.global];
const FOLDERS = { project: ".opencode", global: "<opencode>" };
const CLAUDES_GLOBAL = "<home>/.claude/CLAUDE.md";
const DISABLE = { key: "disable", off: true };

const mapAt = (...at: string[]): Container => ({ format: "jsonc", at, holds: "keys" });

/** The paths that its configs list. A relative one is the project's, even in a global config. */
function listed({ config }: Probe, scope: ScopeName, ...keys: string[]): string[] {
  const paths = (scope === "project" ? files : CONFIGS.global).flatMap((file) =>
    asList(config(file, "jsonc", ...keys)),
  );
  return paths.filter((path) => !path.includes("://") && /^[~/]/.test(path) === (scope === "global"));
}

function skillFolders(scope: ScopeName): LoadPaths {
  return (probe) => {
    const isOwnOnly = OWN_SKILLS_ONLY.is.includes(probe.env[OWN_SKILLS_ONLY.variable]?.toLowerCase() ?? "");
    const others = isOwnOnly ? [] : [SHARED_SKILLS[scope], CLAUDE_SKILLS[scope]];
    return skillsBelow(
      `${FOLDERS[scope]}/skills`,
      `${FOLDERS[scope]}/skill`,
      ...others,
      ...listed(probe, scope, "skills", "paths"),
    );
  };
}

/** OpenCode and its forks take a folder's name in the plural and in the singular. */
export function inFolders(
  folders: Record<ScopeName, string>,
  name: string,
  ...patterns: string[]
): Record<ScopeName, string[]> {
  const below = (folder: string): string[] =>
    patterns.flatMap((pattern) => [`${folder}/${name}s/${pattern}`, `${folder}/${name}/${pattern}`]);
  return { project: below(folders.project), global: below(folders.global) };
}

/** A permission's map of names, with wildcards, to actions. The last that fits decides. */
function denials(kind: OffList["kind"], permission: string): OffList {
  return {
    kind,
    files,
    container: { ...mapAt("permission", permission), shorthand: "*" },
    names: ({ id }, { name, declared = name, matches }) => matches(declared, id),
    says: (action: Json) => (action === "deny" ? "off" : "on"),
    isPattern: (_, id) => /[*?]/.test(id),
  };
}

/** What OpenCode loads, and what keeps it from that. */
export const OPENCODE_LOADING: Loading = {
  loads: [
    { kind: "skill", project: skillFolders("project"), global: skillFolders("global") },
    { kind: "skill", ...inFolders(FOLDERS, "command", "**/*.md"), joinsFolders: "/", isOnDemand: true },
    { kind: "skill", ...CONFIGS, container: mapAt("command"), isOnDemand: true },
    { kind: "agent", ...inFolders(FOLDERS, "agent", "**/*.md"), flag: DISABLE },
    { kind: "agent", ...CONFIGS, container: mapAt("agent") },
    {
      kind: "instruction",
      project: (probe) => ["AGENTS.md", "CLAUDE.md", ...listed(probe, "project", "instructions")],
      global: (probe) => ["<opencode>/AGENTS.md", CLAUDES_GLOBAL, ...listed(probe, "global", "instructions")],
      unless: { "CLAUDE.md": ["AGENTS.md"], [CLAUDES_GLOBAL]: ["<opencode>/AGENTS.md"] },
    },
    nestedInstructions("AGENTS.md"),
    { kind: "mcp", ...CONFIGS, flag: ENABLED, firstWins: true },
  ],
  offLists: [
    denials("skill", "skill"),
    denials("skill", "skill**"),
    denials("agent", "task"),
    {
      kind: "agent",
      files,
      container: mapAt("agent"),
      names: ({ id }, { name }) => id === name,
      says: saysByFlag(DISABLE),
      flag: DISABLE,
    },
    {
      kind: "mcp",
      files,
      container: mapAt("mcp"),
      names: ({ id }, { name }) => id === name,
      says: saysByFlag(ENABLED),
      flag: ENABLED,
    },
  ],
  offRules: [LOOSE_SKILLS, dropsOver("skill", ["no-frontmatter", "no-name"])],
  namesakes: { skill: "either", agent: "project", mcp: "project" },
  personal: {
    instead: { "opencode.json": OVERRIDES.map((path) => ({ path })) },
    switches: [
      // A map under `skill` would replace the team's `"skill": "ask"`, so the key is a wildcard of its own.
      {
        kind: "skill",
        files: OVERRIDES,
        container: { ...inConfig("keys", "permission", "skill**"), shorthand: "*" },
        write: ({ name }) => ({ key: name, value: "deny" }),
      },
      {
        kind: "agent",
        files: OVERRIDES,
        container: inConfig("keys", "agent"),
        write: ({ name }) => ({ key: name, value: { disable: true } }),
      },
      {
        kind: "mcp",
        files: OVERRIDES,
        container: inConfig("keys", "mcp"),
        write: ({ name }) => ({ key: name, value: { enabled: false } }),
      },
    ],
  },
  prompt: {
    skill: { each: 95, paths: 1 },
    agent: { each: 5, shows: ({ frontmatter }) => (frontmatter?.mode === "primary" ? "nothing" : undefined) },
    instruction: { each: 22, names: 0, paths: 1 },
  },
  plugins: { modules: inFolders(FOLDERS, "plugin", "*.js", "*.ts") },
};
