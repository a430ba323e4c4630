import { isAsset, label } from "@palm/core/internal";
import type { Built } from "../render/render-entry";
import { type Claim, claimsOf } from "../workspace/claims";
import { hasTodaysPaths, isInProfile, type WrittenCopy } from "../workspace/copies";
import type { Workspace } from "../workspace/workspace";

/** A copy in another profile as a run leaves it, with its claims. */
export interface KeptCopy extends WrittenCopy {
  claims: Claim[];
}

/**
 * What becomes of the copies in other profiles. Each goes, or is switched, with its entry, and otherwise stays as it is until palm runs
 * in that profile. All profiles share one folder of scripts, so a copy that has any is rendered along with this one.
 */
export function otherProfiles({ scope, disk, last }: Workspace, built: readonly Built[]): KeptCopy[] {
  const byLabel = new Map(built.map((item) => [label(item.entry), item]));
  return last.copies
    .filter((copy) => !isInProfile(scope, disk, copy))
    .flatMap(({ entry, homes }): KeptCopy[] => {
      const now = byLabel.get(label(entry));
      if (!now) return [];
      const hasSamePaths = hasTodaysPaths(scope, entry);
      if (now.entry.enabled === false)
        return hasSamePaths ? [{ entry: { ...now.entry }, homes, claims: [] }] : [];
      const sharesScripts = isAsset(entry.scripts ?? "") && now.entry.inputs !== entry.inputs;
      if (now.outputs && hasSamePaths && (sharesScripts || entry.enabled === false))
        return [{ entry: now.entry, homes, claims: claimsOf({ scope, disk }, now.entry, { ...now, homes }) }];
      const own = last
        .claims(entry)
        .filter(({ real, locked }) => !hasSamePaths || real !== disk.real(locked.path));
      // Copies are told apart by their entry object, and this profile may have the same one.
      return [{ entry: { ...entry }, homes, claims: own.map(held) }];
    });
}

export function held(claim: Claim): Claim {
  return { ...claim, isHeld: true };
}
