import { lineAt, uniqueBy } from "@palm/core/internal";
import { placesIn } from "./context";
import { deadLinks, deadPaths } from "./links";
import { absentMembers, deadMembers, deadServers } from "./names";
import type { Candidate, DeadCode, Installed, Referrer } from "./reference";
import { unexpandedVariables } from "./variables";

export interface DeadReference extends Omit<Candidate, "offset" | "isCertain"> {
  level: "warning" | "info";
  line: number;
}

const RULES = [deadMembers, absentMembers, deadServers, deadLinks, deadPaths, unexpandedVariables];

/** What a text names in vain, each once. It reads nothing but what it is given. */
export function findDeadReferences(referrer: Referrer, installed: Installed): DeadReference[] {
  const placeOf = placesIn(referrer.text);
  const candidates = RULES.flatMap((rule) => rule(referrer, installed, placeOf));
  const certainFirst = candidates.sort((a, b) => Number(b.isCertain) - Number(a.isCertain));
  return uniqueBy(certainFirst, ({ written }) => written).map(({ offset, isCertain, ...found }) => ({
    ...found,
    level: isCertain ? "warning" : "info",
    line: lineAt(referrer.text, offset),
  }));
}

/** The role of a file of a skill, by its path in the skill's folder. A file that is no document has none. */
export function roleInSkill(path: string): Referrer["role"] | undefined {
  if (path === "SKILL.md") return "main";
  return path.endsWith(".md") ? "support" : undefined;
}

/** What the author of a source can do about each. */
export const SOURCE_FIXES: Record<DeadCode, string> = {
  "dead-name": "Correct the name, or add what it names to the plugin.",
  "dead-link": "Commit the file, or correct its path.",
  "unexpanded-variable": "Commit the file that it leads to, or give the setting a default.",
};
