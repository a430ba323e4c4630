import type { Container } from "@palm/core/internal";
import type { Place } from "../../target";

export const existing = (path: string): Place => ({ path, when: { exists: true } });

export const CONFIG = {
  project: [existing("opencode.jsonc"), { path: "opencode.json" }],
  global: [existing("<opencode>/opencode.jsonc"), { path: "<opencode>/opencode.json" }],
};

/** A map or a list in the config, to which OpenCode itself adds `$schema`. */
export function inConfig(holds: Container["holds"], ...at: string[]): Container {
  return { format: "jsonc", at, holds, boilerplate: ["$schema"], isSensitive: true };
}
