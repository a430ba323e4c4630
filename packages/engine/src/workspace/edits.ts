import { defined, filled, groupBy, label, unique } from "@palm/core/internal";
import {
  EMPTY_MANIFEST,
  type Entry,
  type Extension,
  isSameEntry,
  type Manifest,
  type PersonalSwitch,
  type Source,
  withSource,
} from "@palm/manifest";
import { withoutCredentials } from "@palm/sources/internal";
import { baselineOwning, effectiveManifest, type Layer, sourceNamed, withPut } from "./layers";
import { type Wanted, wantedIn } from "./wanted";

/** One change to the highest layer's manifest. */
export type ManifestEdit =
  | { op: "setRef"; source: string; ref: string }
  /** Starts the manifest if there is none. */
  | { op: "setTargets"; targets: string[] }
  /** Adds the source's entries, each in place of one of its name. */
  | { op: "put"; source: Source }
  /** With `isSibling`, also out of the `needs` of the source's other entries. */
  | { op: "drop"; source: string; entries: readonly Entry[]; isSibling?: boolean }
  | { op: "setExtends"; extends: Extension[] }
  /** Adds to what is not inherited from a baseline, which is given as `extends` has it. */
  | { op: "exclude"; baseline: string; entries: readonly Entry[] }
  | { op: "setDisable"; disable: PersonalSwitch[] }
  /** Adds to what a plugin's entry leaves out, installs under another name, or sets. */
  | ({ op: "amend"; source: Source; plugin: Entry; off?: Record<string, string[] | undefined> } & Pick<
      Entry,
      "exclude" | "rename" | "settings"
    >);

export function withEdits(layers: readonly Layer[], edits: readonly ManifestEdit[]): Layer[] {
  if (edits.length === 0) return [...layers];
  const [lower, top] = [layers.slice(0, -1), layers.at(-1)];
  const manifest = edits.map((edit) => above(lower, edit)).reduce(withEdit, top?.manifest ?? EMPTY_MANIFEST);
  return [...lower, { ...top, manifest }];
}

/** An edit that repeats no more of the lower layers than it must, so that what they change later still arrives. */
function above(lower: readonly Layer[], edit: ManifestEdit): ManifestEdit {
  if (edit.op !== "put" && edit.op !== "amend") return edit;
  const { name, url, root, layout, ref, entries: given } = edit.source;
  const inherited = sourceNamed(effectiveManifest(lower), name);
  const place = baselineOwning(lower, name) ? {} : { url, root, layout };
  const entries = inherited ? given.map(({ definition: _, ...entry }) => entry) : given;
  return {
    ...edit,
    source: { name, ...place, ref: inherited && ref === inherited.ref ? undefined : ref, entries },
  };
}

function withEdit(manifest: Manifest, edit: ManifestEdit): Manifest {
  if (edit.op === "setTargets") return { ...manifest, targets: edit.targets };
  if (edit.op === "put") return withPut(manifest, edit.source);
  if (edit.op === "setExtends") return { ...manifest, extends: edit.extends };
  if (edit.op === "setDisable") return { ...manifest, disable: edit.disable };
  if (edit.op === "exclude") {
    const excluding = (item: Extension): Extension =>
      withoutCredentials(item.source) === edit.baseline
        ? { ...item, exclude: unique([...(item.exclude ?? []), ...edit.entries.map(label)]) }
        : item;
    return { ...manifest, extends: manifest.extends?.map(excluding) };
  }
  if (edit.op === "amend") return amended(manifest, edit);
  const source = sourceNamed(manifest, edit.source);
  if (!source) return manifest;
  if (edit.op === "setRef") {
    const sources = manifest.sources.map((other) =>
      other === source ? { ...source, ref: edit.ref } : other,
    );
    return { ...manifest, sources };
  }
  const dropped = new Set(edit.entries.map(label));
  const entries = source.entries
    .filter((entry) => !dropped.has(label(entry)))
    .map((entry) =>
      edit.isSibling && entry.needs
        ? { ...entry, needs: filled(entry.needs.filter((one) => !dropped.has(one))) }
        : entry,
    );
  return withSource(manifest, { ...source, entries });
}

/** A plugin that is inherited, or is only a dependency, gets an entry of its own for this. */
function amended(manifest: Manifest, edit: Extract<ManifestEdit, { op: "amend" }>): Manifest {
  const source = sourceNamed(manifest, edit.source.name);
  const entry = source?.entries.find((one) => isSameEntry(one, edit.plugin)) ?? edit.plugin;
  const changed = {
    ...entry,
    ...(edit.exclude && { exclude: [...(entry.exclude ?? []), ...edit.exclude] }),
    ...(edit.rename && { rename: { ...entry.rename, ...edit.rename } }),
    ...(edit.settings && { settings: { ...entry.settings, ...edit.settings } }),
    ...(edit.off && { off: filled(defined({ ...entry.off, ...edit.off })) }),
  };
  return withPut(manifest, { ...(source ?? edit.source), entries: [changed] });
}

/** Switches a member off for some targets, for none, or with an empty list for all. Undefined where an entry of its own can say that. */
export function memberSwitch(
  { entry, requiredBy: plugin }: Wanted,
  targets: string[] | undefined,
): ManifestEdit | undefined {
  // Such a member's source is in no manifest.
  if (!plugin || !(plugin.host || plugin.isDependency || plugin.entry.off)) return undefined;
  return { op: "amend", source: plugin.source, plugin: plugin.entry, off: { [label(entry)]: targets } };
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
  const asked = [...wantedIn(layers).values()].filter(
    ({ key, isDependency, meets }) => keys.has(key) && !(isDependency && meets),
  );
  const own = asked.filter(({ requiredBy }) => !requiredBy);
  const edits = dropping(own.length > 0 ? own : asked);
  return asked.length > 0 ? [...edits, ...droppingAll(withEdits(layers, edits), keys)] : [];
}

/** Takes entries out. A plugin's member goes into the plugin's `exclude`, and what is inherited into its baseline's. */
export function dropping(unwanted: readonly Wanted[]): ManifestEdit[] {
  const groups = groupBy(
    unwanted,
    ({ baselines, isInherited, source, requiredBy }) =>
      `${baselines.map(({ locked }) => locked.chain)} ${isInherited} ${source.name} ${requiredBy?.key}`,
  );
  return [...groups.values()].flatMap((same): ManifestEdit[] => {
    const [{ baselines, isInherited, source, requiredBy }] = same;
    const entries = same.map(({ entry }) => entry);
    if (requiredBy && !isInherited)
      return [
        { op: "amend", source: requiredBy.source, plugin: requiredBy.entry, exclude: entries.map(label) },
      ];
    return [
      { op: "drop", source: source.name, entries, isSibling: true },
      ...baselines.map(
        ({ locked }): ManifestEdit => ({ op: "exclude", baseline: locked.chain[0] ?? "", entries }),
      ),
    ];
  });
}
