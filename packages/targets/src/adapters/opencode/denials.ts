import type { Container } from "@palm/core/internal";
import type { Companion } from "../../companions";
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
