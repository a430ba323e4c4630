import { cached, isPlugin, label, type Note, someOf, warning } from "@palm/core/internal";
import type { Offer } from "@palm/discover/internal";
import { spell } from "../hints";
import { selectorFor } from "../resolve/pools";
import type { Workspace } from "../workspace/workspace";
import { installNext } from "./refusals";
import type { Built } from "./render-entry";

/** Says what an entity needs and the run leaves uninstalled. palm adds nothing that was not asked for. */
export function needNotes(workspace: Workspace, built: readonly Built[]): Note[] {
  const present = new Set(built.flatMap(({ entry }) => [`${entry.source} ${entry.path}`, label(entry)]));
  const isAnyLacking = new Map<readonly Offer[], boolean>();
  return built.flatMap(({ entry, siblings }) => {
    const entity = label(entry);
    const isLacking = (offer: Offer): boolean =>
      !isPlugin(offer) && !present.has(`${entry.source} ${offer.path}`) && !present.has(label(offer));
    if (!siblings || !cached(isAnyLacking, siblings.all, () => siblings.all.some(isLacking))) return [];
    const lacking = siblings.called().filter(isLacking).map(selectorFor);
    if (lacking.length === 0) return [];
    const hint = spell(workspace.scope, installNext(workspace, entry.source, lacking));
    return [
      warning("needs", `It refers to ${someOf(lacking)}, which you do not have. To add:`, { entity, hint }),
    ];
  });
}
