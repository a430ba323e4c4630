import { label } from "@palm/core/internal";
import { show } from "../../scope/scope";
import { findFragment, hasCondition } from "../../workspace/claims";
import { companionsOf } from "../../workspace/companions";
import type { Workspace } from "../../workspace/workspace";
import { finding, type Problem, updating } from "./finding";
import type { Claimed } from "./outputs";

/** A companion has no consent, and its hash can be edited with it, so it must be palm's own text. */
export function companionFindings({ scope, disk }: Workspace, { entry, claims }: Claimed): Problem[] {
  const companionsAt = companionsOf(scope, entry);
  return claims.flatMap((claim) => {
    const places = companionsAt(claim.locked);
    // Any other condition has its finding already.
    if (places.length === 0 || !hasCondition("intact", disk)(claim)) return [];
    const value = claim.container ? findFragment(claim, disk)?.value : disk.text(claim.real)?.text;
    if (places.some(({ companion, standIn = entry.name }) => companion?.isOwnValue(value ?? null, standIn)))
      return [];
    const path = show(scope, claim.locked.path);
    const details = { entity: label(entry), path, fix: { ...updating(entry), force: true } };
    return finding("other-command", `${path} holds something for it that palm does not write.`, details);
  });
}
