import { groupBy, label } from "@palm/core/internal";
import {
  EMPTY_MANIFEST,
  type Entry,
  isSameEntry,
  type Manifest,
  type Source,
  withSource,
} from "@palm/manifest";
import { type Layer, type LayerId, sourceNamed, withPut } from "./layers";
import { type Wanted, wantedIn } from "./wanted";

/** One change to a manifest. It goes to the highest layer unless it names another. */
export type ManifestEdit = { layer?: LayerId } & (
  | { op: "setRef"; source: string; ref: string }
  /** Starts the manifest if there is none. */
  | { op: "setTargets"; targets: string[] }
  /** Adds the source's entries, each in place of one of its name. */
  | { op: "put"; source: Source }
  | { op: "drop"; source: string; entries: readonly Entry[] }
  /** Adds to what a plugin's entry leaves out, installs under another name, or sets. */
  | ({ op: "amend"; source: string; plugin: Entry } & Pick<Entry, "exclude" | "rename" | "settings">)
);

export function withEdits(layers: readonly Layer[], edits: readonly ManifestEdit[]): Layer[] {
  const top = layers.at(-1)?.id;
  return layers.map((layer) => {
    const own = edits.filter(({ layer: id = top }) => id === layer.id);
    return own.length > 0
      ? { ...layer, manifest: own.reduce(withEdit, layer.manifest ?? EMPTY_MANIFEST) }
      : layer;
  });
}

function withEdit(manifest: Manifest, edit: ManifestEdit): Manifest {
  if (edit.op === "setTargets") return { ...manifest, targets: edit.targets };
  if (edit.op === "put") return withPut(manifest, edit.source);
  const source = sourceNamed(manifest, edit.source);
  if (!source) return manifest;
  if (edit.op === "setRef") {
    const sources = manifest.sources.map((other) =>
      other === source ? { ...source, ref: edit.ref } : other,
    );
    return { ...manifest, sources };
  }
  if (edit.op === "drop") {
    const dropped = new Set(edit.entries.map(label));
    const entries = source.entries.filter((entry) => !dropped.has(label(entry)));
    return withSource(manifest, { ...source, entries });
  }
  const amended = (entry: Entry): Entry => ({
    ...entry,
    ...(edit.exclude && { exclude: [...(entry.exclude ?? []), ...edit.exclude] }),
    ...(edit.rename && { rename: { ...entry.rename, ...edit.rename } }),
    ...(edit.settings && { settings: { ...entry.settings, ...edit.settings } }),
  });
  const entries = source.entries.map((entry) => (isSameEntry(entry, edit.plugin) ? amended(entry) : entry));
  return withSource(manifest, { ...source, entries });
}

/** Adds entries to a source. One that is given by its name stays declared as it is. */
export function putting(
  { manifest }: Pick<Layer, "manifest">,
  source: Source | string,
  entries: Entry[],
): ManifestEdit {
  const declared = typeof source === "string" ? (sourceNamed(manifest, source) ?? { name: source }) : source;
  return { op: "put", source: { ...declared, entries } };
}

/** Takes entries out for good. Once its own entry is gone, a name may still come with one plugin after another. */
export function droppingAll(layers: readonly Layer[], keys: ReadonlySet<string>): ManifestEdit[] {
  const asked = [...wantedIn(layers).values()].filter(({ key }) => keys.has(key));
  const own = asked.filter(({ requiredBy }) => !requiredBy);
  const edits = dropping(own.length > 0 ? own : asked);
  return asked.length > 0 ? [...edits, ...droppingAll(withEdits(layers, edits), keys)] : [];
}

/** Takes entries out of their layers. A plugin's member goes into the plugin's `exclude`. */
export function dropping(unwanted: readonly Wanted[]): ManifestEdit[] {
  const groups = groupBy(
    unwanted,
    ({ layer, source, requiredBy }) => `${layer} ${source.name} ${requiredBy?.key}`,
  );
  return [...groups.values()].map((same): ManifestEdit => {
    const [{ layer, source, requiredBy }] = same;
    const entries = same.map(({ entry }) => entry);
    return requiredBy
      ? { op: "amend", layer, source: source.name, plugin: requiredBy.entry, exclude: entries.map(label) }
      : { op: "drop", layer, source: source.name, entries };
  });
}
