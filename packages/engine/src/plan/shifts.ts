import { type Container, groupBy, type Note, toPointer, warning } from "@palm/core/internal";
import type { SharedEntry } from "@palm/merge";
import type { DiskView } from "../scope/disk-view";

/** For a harness that knows hooks by their position, when some go from before others of the same group. */
export function shiftNotes(
  disk: DiskView,
  leaving: readonly { real: string; container: Container; entry: SharedEntry }[],
): Note[] {
  const groupOf = ({ path }: SharedEntry): string => toPointer(path.slice(0, -1));
  const positional = leaving.filter(({ container }) => container.afterShift);
  const groups = [...groupBy(positional, ({ real, entry }) => `${real}\n${groupOf(entry)}`).values()];
  return groups.flatMap((own) => {
    const [{ real, container, entry }] = own;
    const gone = own.map((item) => Number(item.entry.path.at(-1)));
    const members = disk.shared(real, container.format).valueAt(entry.path.slice(0, -1));
    const shifts = Array.isArray(members) && members.length - Math.min(...gone) > new Set(gone).size;
    return shifts ? [warning("manual-step", container.afterShift ?? "", { path: disk.show(real) })] : [];
  });
}
