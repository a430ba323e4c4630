import { canonicalJson, filled, isPlugin, unique } from "@palm/core/internal";
import { EMPTY_MANIFEST, type Entry, type Source } from "@palm/manifest";
import { type ManifestEdit, memberSwitch, putting, withEdits } from "../../workspace/edits";
import { sourceNamed } from "../../workspace/layers";
import { asOwnEntry, type Wanted, wantedIn, wantedKey } from "../../workspace/wanted";
import type { Workspace } from "../../workspace/workspace";

/** Switches one of palm's own entries on or off, for all its targets or for some. */
export function switchEdits(
  workspace: Workspace,
  wanted: Wanted,
  { on, only }: { on: boolean; only?: readonly string[] },
): ManifestEdit[] {
  const { manifest = EMPTY_MANIFEST } = workspace;
  const source = sourceNamed(manifest, wanted.source.name) ?? wanted.source;
  // A plugin's member gets an entry of its own, which wins over the plugin's.
  const current = asOwnEntry(wanted);
  const all = current.targets ?? manifest.targets;
  const before = current.enabled === false ? all : (current.disabledFor ?? []);
  const asked = all.filter((id) => only?.includes(id) ?? true);
  // A plain `enable` also covers a harness that is no target just now, or it would be off there on its return.
  const off = on ? before.filter((id) => only && !asked.includes(id)) : unique([...before, ...asked]);
  const isAllOff = !(on && !only) && all.every((id) => off.includes(id));
  const entry: Entry = {
    ...current,
    // Said outright, it shows that the entry is there only to differ from its plugin.
    enabled: isAllOff ? false : wanted.requiredBy?.entry.enabled === false || undefined,
    disabledFor: isAllOff ? undefined : filled(off),
  };
  if (asked.length === 0 && only) return [];
  const inPlugin = memberSwitch(wanted, isAllOff ? [] : filled(off));
  return inPlugin ? [inPlugin] : overriding(workspace, source, entry);
}

/** Gives an entity this entry, unless its plugin or a baseline says the same. */
export function overriding(workspace: Workspace, source: Source, entry: Entry): ManifestEdit[] {
  const { layers } = workspace;
  const edits = [putting(workspace, source, [entry])];
  const meaning = (own: Entry): string => canonicalJson({ ...own, enabled: own.enabled ?? true });
  for (const own of [
    entry,
    ...(isPlugin(entry) ? source.entries.filter(({ enabled }) => enabled === true) : []),
  ]) {
    const drop = { op: "drop" as const, source: source.name, entries: [own] };
    const member = wantedIn(withEdits(layers, [...edits, drop])).get(wantedKey(source.name, own));
    if (member && meaning(asOwnEntry(member)) === meaning(own)) edits.push(drop);
  }
  return edits;
}
