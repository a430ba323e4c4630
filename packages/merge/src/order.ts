import { type Format, quietly, sortBy, toPointer } from "@palm/core/internal";
import { identityOf, type Placed } from "./entries";
import type { EditMemory } from "./memory";
import { type EntryAddress, openShared } from "./shared-file";

/**
 * An edited file with its `own` entries sorted by their container, and within one by `rank`, so that the order in
 * which they came leaves no trace. That takes writing them all again. So it is done only where that would give back the
 * file as it was `before`, which shows that they were sorted, stood last, and held nothing of the user's.
 * @beta
 */
export function inOrder(
  { before, after }: { before: string; after: string },
  options: {
    format: Format;
    file: string;
    own: readonly (EntryAddress & { rank: string })[];
    /** Reading a handler back would lose the other keys of its group. */
    added: readonly Placed[];
    memory: EditMemory;
  },
): string {
  const { format, file, own, added, memory } = options;
  const nameOf = ({ container, id }: EntryAddress): string => `${toPointer(container.at)}\n${id}`;
  const values = new Map(added.map((one) => [nameOf({ ...one, id: identityOf(one) }), one.value]));
  const rewritten = (text: string): string => {
    const shared = openShared(text, format, file);
    const present = own.flatMap((entry) => {
      const { container, id, rank } = entry;
      const found = shared.find(entry);
      if (!found) return [];
      const position = found.path.flatMap((step) => (typeof step === "number" ? `${step}`.padStart(9) : []));
      // A harness that knows a hook by its position would take a moved one for a new one.
      const order = [toPointer(container.at), container.isPositional ? "" : rank, ...position].join("\0");
      return { container, id, key: id, value: values.get(nameOf(entry)) ?? found.value, order };
    });
    const bare = shared.edit({ put: [], take: present, memory });
    const put = sortBy(present, ({ order }) => order);
    return openShared(bare.text, format, file).edit({ put, take: [], memory: bare.memory }).text;
  };
  return quietly(() => (rewritten(before) === before ? rewritten(after) : after)) ?? after;
}
