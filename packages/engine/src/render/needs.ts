import { baseOf, label, type Note, someOf, warning } from "@palm/core/internal";
import { installHint } from "../hints";
import { selectorFor } from "../resolve/pick";
import type { Workspace } from "../workspace/workspace";
import type { Built } from "./render-entry";

/** Says what an entity needs and the run leaves uninstalled. palm adds nothing that was not asked for. */
export function needNotes(workspace: Workspace, built: readonly Built[]): Note[] {
  const present = new Set(built.flatMap(({ entry }) => [`${entry.source} ${entry.path}`, label(entry)]));
  return built.flatMap(({ entry, needs: { offers = [], files = [] } = {} }) => {
    const entity = label(entry);
    const lacking = offers
      .filter((offer) => !present.has(`${entry.source} ${offer.path}`) && !present.has(label(offer)))
      .map(selectorFor);
    const hint = installHint(workspace, { source: entry.source, names: lacking });
    return [
      ...(lacking.length > 0
        ? [
            warning("needs", `It refers to ${someOf(lacking)}, which you do not have. To add:`, {
              entity,
              hint,
            }),
          ]
        : []),
      ...(files.length > 0
        ? [
            warning(
              "unresolved",
              `It links to ${someOf(files)} in its source, which is not installed with it.`,
              { entity, fields: files.map(baseOf) },
            ),
          ]
        : []),
    ];
  });
}
