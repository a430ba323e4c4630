import { info, label, type Note, warning } from "@palm/core/internal";
import { shownPath } from "../../inventory/documents";
import type { LoadedItem } from "../../inventory/found";
import type { Workspace } from "../../workspace/workspace";

/** What switching some items did. */
export interface SwitchResult {
  switched: LoadedItem[];
  notes: Note[];
}

/** Says when one file or folder serves several harnesses, and warns when that reaches one that was not asked for. */
export function sharingNotes(
  { disk }: Workspace,
  asked: readonly LoadedItem[],
  affected: readonly LoadedItem[],
  state: "on" | "off",
): Note[] {
  const [first] = affected;
  if (!first || affected.length < 2) return [];
  const others = affected.filter((item) => !asked.includes(item));
  const ids = (others.length > 0 ? others : affected).map(({ target }) => target.id).join(", ");
  const path = shownPath(disk, first.real);
  const details = { entity: label(first), path };
  return others.length > 0
    ? [warning("shared", `${path} is shared, so this also switches it ${state} for ${ids}.`, details)]
    : [info("shared", `${path} is shared, so it is ${state} for ${ids}.`, details)];
}
