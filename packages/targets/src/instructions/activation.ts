import { joinPath } from "@palm/core/internal";
import { isShared } from "../places";
import type { Placement } from "../rendered";
import type { Target } from "../target";
import { isAskedFor, type Trigger } from "./support";

/** A rule's trigger in one harness. Where rules are read at the root alone, a subfolder becomes part of the globs. */
export function triggerFor<T extends Trigger>(
  target: Target,
  rule: T,
  folder: string | undefined,
): T | Trigger {
  if (folder === undefined || target.instructions?.nests || isAskedFor(rule.activation)) return rule;
  const globs = rule.activation === "glob" ? rule.globs : ["**"];
  return { activation: "glob", globs: globs.map((glob) => joinPath(folder, glob)) };
}

/** Whether a harness loads a rule in this place only when the rule says. A block is always loaded. */
export function honours({ target, place }: Placement, { activation }: Trigger): boolean {
  return isShared(place)
    ? activation === "always"
    : target.instructions?.activations.includes(activation) === true;
}
