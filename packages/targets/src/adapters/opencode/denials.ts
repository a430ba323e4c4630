import type { Container } from "@palm/core/internal";
import type { Companion } from "../../companions";
import type { ToolFilter } from "../../servers/support";
import type { ManualSkill } from "../../skills/support";
import type { Place, Places } from "../../target";

const existing = (path: string): Place => ({ path, when: { exists: true } });

/** The last rule that matches wins, so a denial goes at the end of the config that OpenCode loads last. */
const LAST_CONFIG: Places = {
  project: [
    ...[".opencode/opencode.jsonc", ".opencode/opencode.json", "opencode.jsonc"].map(existing),
    { path: "opencode.json" },
  ],
  global: [existing("<opencode>/opencode.jsonc"), { path: "<opencode>/opencode.json" }],
};

const RULES: Container = {
  format: "jsonc",
  at: ["permission"],
  holds: "keys",
  boilerplate: ["$schema"],
  isSensitive: true,
  shorthand: "*",
};

/**
 * A denied skill is not offered, and its `/name` still works. The key is a wildcard of palm's own: a map under `skill`
 * would replace the user's `"skill": "ask"` from another config, and would stand before their later `"*"`.
 */
export const MANUAL_SKILLS: Companion<ManualSkill> = {
  places: LAST_CONFIG,
  container: { ...RULES, at: ["permission", "skill*"] },
  write: ({ name }) => [{ key: name, value: "deny" }],
  isOwnValue: (value) => value === "deny",
};

const plain = (name: string): string => name.replace(/[^\w-]/g, "_");
const isOfServer = (key: string, server: string): boolean => key.startsWith(`${plain(server)}_`);

export const TOOL_FILTERS: Companion<ToolFilter>[] = [
  {
    places: LAST_CONFIG,
    container: RULES,
    write: ({ name, excludeTools = [] }) =>
      excludeTools.map((tool) => ({ key: plain(`${name}_${tool}`), value: "deny" })),
    isOwnKey: isOfServer,
    isOwnValue: (value) => value === "deny",
  },
  // An `allow` under `permission` would override the user's `ask`. OpenCode puts the rules of `tools` before theirs.
  {
    places: LAST_CONFIG,
    container: { ...RULES, at: ["tools"], shorthand: undefined },
    write: ({ name, includeTools }) =>
      includeTools
        ? [
            // With one `*`, the user's rule for the whole server would take its place, ahead of the exceptions.
            { key: `${plain(name)}_**`, value: false },
            ...includeTools.map((tool) => ({ key: plain(`${name}_${tool}`), value: true })),
          ]
        : [],
    isOwnKey: isOfServer,
    isOwnValue: (value) => typeof value === "boolean",
  },
];
