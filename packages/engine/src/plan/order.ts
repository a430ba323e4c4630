import { basename } from "node:path";
import { type Change, coalesce } from "@palm/disk/internal";
import { ancestry } from "../scope/paths";

const above = (path: string): string[] => ancestry(path).slice(1);
const isSkillText = ({ path }: Change): boolean => basename(path) === "SKILL.md";

/** A skill's text names its scripts, and makes a harness load it. So it lands last and leaves first. */
export function withWholeSkills(changes: readonly Change[]): Change[] {
  const rank = (change: Change): number => (isSkillText(change) ? (change.content ? 1 : -1) : 0);
  return changes.toSorted((a, b) => rank(a) - rank(b));
}

/**
 * A command's own edits, then the plan's changes. A file that an edit deletes may be a script that a config
 * still names, so it goes last, unless a write needs its place.
 */
export function inWriteOrder(edits: readonly Change[], planned: readonly Change[]): Change[] {
  const changes = coalesce([...edits, ...planned]);
  if (edits.length === 0) return changes;
  const written = new Set(changes.flatMap(({ path, content }) => (content ? path : [])));
  const folders = new Set([...written].flatMap(above));
  const edited = new Set(edits.map(({ path }) => path));
  const canWait = ({ path, content }: Change): boolean =>
    !content && edited.has(path) && !folders.has(path) && !above(path).some((folder) => written.has(folder));
  return [...changes.filter((change) => !canWait(change)), ...changes.filter(canWait)];
}
