import { label, uniqueBy } from "@palm/core";
import { hashValue } from "@palm/core/hash";
import type { LockEntry } from "@palm/lock";
import type { Entry, Manifest, Source } from "@palm/manifest";

/** The revision of the rules by which entities become files. Raise it when the same input gives other bytes. */
export const RENDERER_REVISION = 1;

/** One entity that the manifest asks for. */
export interface Wanted {
  /** What ties it to its lock entry. */
  key: string;
  source: Source;
  entry: Entry;
  /** Sorted, so that their order in the manifest changes nothing. */
  targets: string[];
}

export function wantedKey(source: string, entry: Pick<Entry, "kind" | "name">): string {
  return `${label(entry)}@${source}`;
}

export function lockedKey({ source, kind, name, from }: LockEntry): string {
  return wantedKey(source, { kind, name: from ?? name });
}

export function wantedBy(manifest: Manifest): Wanted[] {
  const all = manifest.sources.flatMap((source) =>
    source.entries.map((entry) => ({
      key: wantedKey(source.name, entry),
      source,
      entry,
      targets: manifest.targets.filter((id) => entry.targets?.includes(id) ?? true).sort(),
    })),
  );
  return uniqueBy(all, ({ key }) => key);
}

/** `content` is the source's commit, or for a folder a digest of the entity's files. */
export function inputsOf({ source, entry, targets }: Wanted, content: string): string {
  const { kind, name, as, at } = entry;
  return hashValue({ content, root: source.root, layout: source.layout, kind, name, as, at, targets });
}
