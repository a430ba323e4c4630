import { below, isAsset, lineAt, type Output, uniqueBy } from "@palm/core/internal";
import type { LockEntry, LockedOutput } from "@palm/lock";
import { isConfig } from "@palm/targets";
import { placesIn } from "./context";
import { deadLinks, deadPaths } from "./links";
import { absentMembers, deadMembers, deadServers } from "./names";
import type { DeadCode, Referrer, Surroundings, Suspect } from "./reference";
import { unexpandedVariables } from "./variables";

export interface DeadReference extends Omit<Suspect, "offset" | "isCertain"> {
  level: "warning" | "info";
  line: number;
}

const RULES = [deadMembers, absentMembers, deadServers, deadLinks, deadPaths, unexpandedVariables];

/** What a text names in vain, each once. It reads nothing but what it is given. */
export function findDeadReferences(referrer: Referrer, installed: Surroundings): DeadReference[] {
  const placeOf = placesIn(referrer.text);
  const suspects = RULES.flatMap((rule) => rule(referrer, installed, placeOf));
  const certainFirst = suspects.sort((a, b) => Number(b.isCertain) - Number(a.isCertain));
  return uniqueBy(certainFirst, ({ written }) => written).map(({ offset, isCertain, ...found }) => ({
    ...found,
    level: isCertain ? "warning" : "info",
    line: lineAt(referrer.text, offset),
  }));
}

/** The role of one of an entry's outputs, if it has one. `file` is where a link leads it. */
export function roleOf(
  entry: LockEntry,
  output: Output | LockedOutput,
  file = output.path,
): Referrer["role"] | undefined {
  if (isAsset(output.path)) return undefined;
  if (isConfig(entry)) return output.type === "fragment" || isConfigFile(file) ? "config" : undefined;
  if (output.type === "file" && output.folder) return roleInSkill(below(output.path, output.folder));
  return repeatsSkill(entry) ? undefined : "main";
}

/** The role of a file of a skill, by its path in the skill's folder. A file that is no document has none. */
function roleInSkill(path: string): Referrer["role"] | undefined {
  if (path === "SKILL.md") return "main";
  return path.endsWith(".md") ? "support" : undefined;
}

/** Whether an entry's single files are commands that repeat its `SKILL.md`, whose paths start from that one's folder. */
function repeatsSkill({ outputs }: Pick<LockEntry, "outputs">): boolean {
  return outputs.some(({ path }) => path.endsWith("/SKILL.md") && !isAsset(path));
}

/** Whether a hook's or server's file is its config, and not a bridge that comes with it. */
function isConfigFile(path: string): boolean {
  return /\.(?:jsonc?|toml|ya?ml)$/.test(path);
}

/** What the author of a source can do about each. */
export const SOURCE_FIXES: Record<DeadCode, string> = {
  "dead-name": "Name a skill, command, agent or server that the plugin has.",
  "dead-link": "Commit the file, or correct its path.",
  "unexpanded-variable": "Name a committed file after it, or declare the setting with a default.",
};
