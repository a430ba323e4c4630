import { baseOf, defined, filled, label, unique } from "@palm/core/internal";
import type { Lock, LockedBaseline } from "@palm/lock";
import { type Entry, isSameEntry, type Manifest, type Source, withEntries, withSource } from "@palm/manifest";
import { withoutCredentials } from "@palm/sources/internal";
import { picksMember } from "../selector";

/**
 * A manifest in a stack, which is listed from the lowest. The highest is the one that a command edits, and its lock
 * has all that is installed for the stack. Below a project's lie its baselines. Below one person's lies the team's.
 */
export interface Layer {
  /** Undefined before `palm init`. */
  manifest: Manifest | undefined;
  lock?: Lock;
  baseline?: Baseline;
  /** For the team's layer: whether it has a thing of this name. A personal one then stands aside. */
  has?(entry: Pick<Entry, "kind" | "name">): boolean;
}

/** A baseline as a layer. */
export interface Baseline {
  locked: LockedBaseline;
  /** Its manifest as it is written, where its layer's has the project's names for its sources. */
  written: Manifest;
  /** The names of the sources that are its own folders. */
  own: string[];
  /** What the baselines between it and the project exclude. */
  exclude: string[];
  /** The path of each entry's patch, by `Wanted.key`. */
  patches: Map<string, string>;
}

/** The layers as one manifest. A higher one's settings and entries take the place of a lower one's. */
export function effectiveManifest(layers: readonly Layer[]): Manifest | undefined {
  const [lowest, ...higher] = inheritedManifests(layers).flatMap((manifest) => manifest ?? []);
  return lowest && higher.reduce(overlaid, lowest);
}

/** Each layer's manifest, without what a higher one excludes or has a namesake of. */
export function inheritedManifests(layers: readonly Layer[]): (Manifest | undefined)[] {
  return layers.map(({ manifest, baseline }, index) => {
    if (!manifest || !baseline) return manifest;
    const [exclude, higher] = [exclusionsOf(layers, baseline), namesIn(layers.slice(index + 1), layers)];
    const sources = manifest.sources.map((source) => ({
      ...source,
      entries: source.entries.filter(
        (entry) =>
          !isExcluded(entry, exclude) && (higher.get(installedLabel(entry)) ?? source.name) === source.name,
      ),
    }));
    return { ...manifest, sources: sources.filter(({ entries }) => entries.length > 0) };
  });
}

/** The source of each name that some layers install. */
function namesIn(some: readonly Layer[], layers: readonly Layer[]): Map<string, string> {
  const pairs = some.flatMap(({ manifest, baseline }) => {
    const exclude = baseline ? exclusionsOf(layers, baseline) : [];
    return (manifest?.sources ?? []).flatMap(({ name, entries }) =>
      entries
        .filter((entry) => !isExcluded(entry, exclude))
        .map((entry) => [installedLabel(entry), name] as const),
    );
  });
  return new Map(pairs);
}

export function exclusionsOf(layers: readonly Layer[], { locked, exclude }: Baseline): string[] {
  const extension = layers
    .at(-1)
    ?.manifest?.extends?.find(({ source }) => withoutCredentials(source) === locked.chain[0]);
  return [...exclude, ...(extension?.exclude ?? [])];
}

export function isExcluded(entry: Entry, exclude: readonly string[]): boolean {
  return exclude.some(
    (text) => picksMember(text, entry) || picksMember(text, { ...entry, name: entry.as ?? entry.name }),
  );
}

export function installedLabel({ kind, name, as }: Entry): string {
  return label({ kind, name: as ?? baseOf(name) });
}

function overlaid(below: Manifest, { sources, targets, accept = [], ...settings }: Manifest): Manifest {
  const joined = {
    targets: unique([...below.targets, ...targets]),
    accept: filled([...(below.accept ?? []), ...accept]),
  };
  return sources.reduce(withOverlaid, { ...below, ...settings, ...joined });
}

/** What a higher layer leaves unsaid of a source, or of a server's definition, stays as the lower one has it. */
function withOverlaid(manifest: Manifest, source: Source): Manifest {
  const below = sourceNamed(manifest, source.name);
  if (!below) return { ...manifest, sources: [...manifest.sources, source] };
  const entries = source.entries.map((entry) => {
    const definition = below.entries.find((other) => isSameEntry(other, entry))?.definition;
    return definition ? { definition, ...entry } : entry;
  });
  return withPut(manifest, { ...below, ...defined({ ...source }), entries });
}

/** The manifest with a source declared so, and with its entries added to those that it has. */
export function withPut(manifest: Manifest, source: Source): Manifest {
  const { entries = [] } = sourceNamed(manifest, source.name) ?? {};
  return withSource(manifest, withEntries({ ...source, entries }, source.entries));
}

export function sourceNamed(manifest: Manifest | undefined, name: string): Source | undefined {
  return manifest?.sources.find((source) => source.name === name);
}

export function baselinesOf(layers: readonly Layer[]): Baseline[] {
  return layers.flatMap(({ baseline }) => baseline ?? []);
}

/** The baseline whose own folder a source is. */
export function baselineOwning(layers: readonly Layer[], source: string): Baseline | undefined {
  return baselinesOf(layers).findLast(({ own }) => own.includes(source));
}
