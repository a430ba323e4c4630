import { posix } from "node:path";
import { isSameJson, joinPath, PalmError, resolvePath, shortCommit } from "@palm/core/internal";
import { digestOfBaseline, type LockedBaseline } from "@palm/lock";
import {
  INLINE_SOURCE,
  MANIFEST_FILE,
  type Manifest,
  patchesOf,
  readManifest,
  type Source,
} from "@palm/manifest";
import { isFolderAddress, parseAddress, withoutCredentials } from "@palm/sources/internal";
import type { Scope } from "../scope/scope";
import type { Baseline, Layer } from "./layers";

export type BaselinePlace = Pick<LockedBaseline, "name" | "pin" | "root">;

/** The layers that a manifest inherits, as a lock has them. `missing` are those that it lacks, or has in an edited form. */
export function baselineLayers(
  scope: Scope,
  manifest: Manifest | undefined,
  records: readonly LockedBaseline[] = [],
): { layers: Layer[]; missing: string[] } {
  const missing: string[] = [];
  const visit = (parent: Manifest | undefined, above: string[], excluded: string[]): Baseline[] =>
    (parent?.extends ?? []).flatMap(({ source, exclude: own = [] }) => {
      const chain = [...above, withoutCredentials(source)];
      const locked = lockedAt(records, chain);
      if (!locked) missing.push(withoutCredentials(source));
      if (!locked) return [];
      // The project's own exclusions are looked up each time, since a command may add to them.
      const exclude = above.length > 0 ? [...excluded, ...own] : [];
      const written = readBaseline(scope, locked, locked.manifest);
      return [...visit(written, chain, exclude), { locked, written, exclude, own: [], patches: new Map() }];
    });
  const higher = [...(manifest?.sources ?? [])];
  const layers = visit(manifest, [], [])
    .reverse()
    .map((baseline) => {
      const layer = asLayer(baseline, higher);
      higher.push(...(layer.manifest?.sources ?? []));
      return layer;
    });
  return { layers: layers.reverse(), missing };
}

export function lockedAt(
  records: readonly LockedBaseline[],
  chain: readonly string[],
): LockedBaseline | undefined {
  return records.find(
    (record) => isSameJson(record.chain, chain) && record.digest === digestOfBaseline(record),
  );
}

export function readBaseline({ adapters }: Scope, place: BaselinePlace, text: string): Manifest {
  return readManifest(text, {
    file: baselineFile(place),
    targetIds: adapters.map(({ id }) => id),
    role: "baseline",
  });
}

/** How messages name a file of a baseline. */
export function baselineFile({ name, pin }: BaselinePlace, path: string = MANIFEST_FILE): string {
  return `${name}${pin ? `#${pin.tag ?? shortCommit(pin.commit)}` : ""}/${path}`;
}

/** A baseline brings its sources and the warnings that it accepts. Targets and options are the project's. */
function asLayer(baseline: Baseline, higher: readonly Source[]): Layer {
  const { locked, written } = baseline;
  const renamed = written.sources.map((source) => {
    const isOwn = source.url === undefined && (source.name === INLINE_SOURCE || isFolderAddress(source.name));
    return { isOwn, source: isOwn ? ownSource(locked, source) : apartFrom(higher, locked, source) };
  });
  const own = renamed.flatMap(({ isOwn, source }) => (isOwn ? source.name : []));
  const patches = renamed.flatMap(({ source }) =>
    source.entries.flatMap(patchesOf).map(([entity, path]) => [`${entity}@${source.name}`, path] as const),
  );
  const sources = renamed.map(({ source }) => ({
    ...source,
    entries: source.entries.map(({ patch: _, patches: __, ...entry }) => entry),
  }));
  return {
    manifest: { targets: [], accept: written.accept, sources },
    baseline: { ...baseline, own, patches: new Map(patches) },
  };
}

/** One of a baseline's folders, or its own servers, as a source of the project. */
function ownSource(baseline: BaselinePlace, source: Source): Source {
  const isInline = source.name === INLINE_SOURCE;
  const { name, pin, root } = folderIn(baseline, isInline ? "." : joinPath(source.name, source.root ?? ""));
  const place = pin && { url: pin.url, ref: pin.ref, root: root || undefined };
  return {
    name: isInline ? `${name}/${MANIFEST_FILE}` : name,
    ...place,
    layout: source.layout,
    entries: source.entries,
  };
}

/** A folder that a baseline names. It lies in the same commit. */
export function folderIn(baseline: BaselinePlace, typed: string): BaselinePlace {
  const { name, pin, root } = baseline;
  const path = typed.replaceAll("\\", "/");
  const inside = pin ? resolvePath(root, path) : posix.join(root, path).replace(/\/$/, "");
  if (inside === undefined || /^([/~]|\w:)/.test(path))
    throw new PalmError(
      "E_UNSAFE",
      `${baselineFile(baseline)}: ${typed} is outside the baseline's repository.`,
    );
  if (!pin) return { name: isFolderAddress(inside) ? inside : `./${inside}`, root: inside };
  return { name: posix.join(name, path).replace(/\/$/, ""), pin, root: inside };
}

/** Two layers may give one name to two repositories. The lower one's then gets its baseline's name in front. */
function apartFrom(higher: readonly Source[], baseline: BaselinePlace, source: Source): Source {
  const address = source.url === undefined ? parseAddress(source.name) : undefined;
  const short = address?.type === "git" ? address : undefined;
  const url = source.url ?? short?.url;
  const isRival = (other: Source): boolean =>
    other.name === source.name &&
    ((other.url !== undefined && other.url !== url) ||
      (other.root !== undefined && other.root !== source.root));
  if (!higher.some(isRival)) return source;
  const root = joinPath(short?.root ?? "", source.root ?? "") || undefined;
  return { ...source, name: `${baseline.name}/${source.name}`, url, root };
}
