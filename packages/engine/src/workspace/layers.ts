import type { Lock } from "@palm/lock";
import { type Manifest, type Source, withEntries, withSource } from "@palm/manifest";

export type LayerId = "main";

/** A manifest with its lock. What is wanted is a pure function of a scope's layers, listed from the lowest. */
export interface Layer {
  id: LayerId;
  /** Undefined before `palm init`. */
  manifest: Manifest | undefined;
  lock: Lock;
  /** Where the two are stored. A layer that is only read has none. */
  files?: { manifest: string; lock: string };
}

/** The layers as one manifest. A higher one's settings and entries take the place of a lower one's. */
export function effectiveManifest(layers: readonly Layer[]): Manifest | undefined {
  const [lowest, ...higher] = layers.flatMap(({ manifest }) => manifest ?? []);
  return lowest && higher.reduce(overlaid, lowest);
}

function overlaid(below: Manifest, { sources, ...settings }: Manifest): Manifest {
  return sources.reduce(withPut, { ...below, ...settings });
}

export function effectiveLock(layers: readonly Layer[]): Lock {
  return layers
    .map(({ lock }) => lock)
    .reduce((below, { sources, entries, shared }) => ({
      sources: new Map([...below.sources, ...sources]),
      entries: [...below.entries, ...entries],
      shared: new Map([...below.shared, ...shared]),
    }));
}

/** The manifest with a source declared so, and with its entries added to those that it has. */
export function withPut(manifest: Manifest, source: Source): Manifest {
  const { entries = [] } = sourceNamed(manifest, source.name) ?? {};
  return withSource(manifest, withEntries({ ...source, entries }, source.entries));
}

export function sourceNamed(manifest: Manifest | undefined, name: string): Source | undefined {
  return manifest?.sources.find((source) => source.name === name);
}
