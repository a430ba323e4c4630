import { openShared, type SharedEntry } from "@palm/merge";
import { BLOCKS } from "@palm/targets";

/** A Markdown text as the user's own part and palm's blocks. */
export function splitBlocks(text: string, file: string): { own: string; blocks: SharedEntry[] } {
  const blocks = openShared(text, "markdown", file).entries(BLOCKS);
  return { own: withBlocks(text, [], file), blocks };
}

/** The text with just these blocks. Those that it has already stay where they are. */
export function withBlocks(text: string, blocks: readonly SharedEntry[], file: string): string {
  const shared = openShared(text, "markdown", file);
  const old = shared.entries(BLOCKS);
  const isIn = (list: readonly SharedEntry[]) => (block: SharedEntry) =>
    list.some(({ id, hash }) => id === block.id && hash === block.hash);
  return shared.edit({
    put: blocks
      .filter((block) => !isIn(old)(block))
      .map(({ id, value }) => ({ container: BLOCKS, key: id, value })),
    take: old.filter((block) => !isIn(blocks)(block)).map(({ id }) => ({ container: BLOCKS, id })),
  }).text;
}
