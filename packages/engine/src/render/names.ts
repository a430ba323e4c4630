import { baseOf, groupBy, isSkillFolder, label, PalmError, portableName } from "@palm/core/internal";
import { INLINE_SOURCE } from "@palm/manifest";
import { lockedKey } from "../workspace/wanted";
import type { Workspace } from "../workspace/workspace";
import { type Refusal, refusal } from "./job";
import type { Built } from "./render-entry";

/**
 * Refuses entries that would be installed under a name that another has. Spelling is ignored, since
 * file systems ignore case and some harnesses get a plainer form of the name.
 */
export function nameClashes(workspace: Workspace, built: readonly Built[]): (Refusal & { owner: Built })[] {
  const installed = new Set(workspace.lock.entries.map((entry) => `${lockedKey(entry)} ${entry.name}`));
  const groups = groupBy(built, ({ entry }) => label({ kind: entry.kind, name: portableName(entry.name) }));
  return [...groups.values()].flatMap((group) => {
    const [first] = group;
    // A skill keeps its name against a command of its source.
    const owner =
      group.find(({ wanted, entry }) => installed.has(`${wanted.key} ${entry.name}`)) ??
      group.find(({ entry }) => entry.source === first.entry.source && isSkillFolder(entry)) ??
      first;
    return group
      .filter((other) => other !== owner)
      .map(({ wanted, entry }) => {
        const isInline = wanted.source.name === INLINE_SOURCE;
        const advice = isInline
          ? "Pick another, or remove that one:"
          : "Remove that one, or pick another with --as:";
        const message = `The name is taken by ${label(owner.entry)} from ${owner.entry.source}. ${advice}`;
        const next = isInline ? { run: "remove", names: [label(owner.entry)] } : undefined;
        return {
          ...refusal(wanted, new PalmError("E_CONFLICT", message, { next }), {
            remedy: isInline ? undefined : { as: otherName({ wanted, entry }) },
          }),
          owner,
        };
      });
  });
}

/** A name for an entry whose own is taken: with its folder or its source in front. */
export function otherName({ wanted, entry }: Pick<Built, "wanted" | "entry">): string {
  const [qualifier, rest] = wanted.entry.name.split("/");
  const prefix = rest ? qualifier : wanted.source.name.split("/").find((part) => portableName(part));
  return portableName(`${prefix ?? baseOf(entry.source)}-${entry.name}`);
}
