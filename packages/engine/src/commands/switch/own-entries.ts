import { canonicalJson, filled, unique } from "@palm/core/internal";
import type { Lock } from "@palm/lock";
import { type Entry, isSameEntry, type Manifest, type Source, withEntries, withSource } from "@palm/manifest";
import { asOwnEntry, type Wanted, wantedKey, wantedWithLock } from "../../workspace/wanted";

/** The manifest with one of palm's own entries switched on or off, for all its targets or for some. */
export function withSwitch(
  manifest: Manifest,
  lock: Lock,
  wanted: Wanted,
  { on, only }: { on: boolean; only?: readonly string[] },
): Manifest {
  const source = manifest.sources.find(({ name }) => name === wanted.source.name) ?? wanted.source;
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
    enabled: isAllOff ? false : wanted.plugin?.entry.enabled === false || undefined,
    disabledFor: isAllOff ? undefined : filled(off),
  };
  if (asked.length === 0 && only) return manifest;

  const switched = withSource(manifest, withEntries(source, [entry]));
  const doubtful =
    entry.kind === "plugin" ? source.entries.filter(({ enabled }) => enabled === true) : [entry];
  return doubtful.reduce((rest, own) => withoutNeedless(rest, lock, source.name, own), switched);
}

/** Takes out a member's own entry when its plugin says the same. */
function withoutNeedless(manifest: Manifest, lock: Lock, name: string, entry: Entry): Manifest {
  const source = manifest.sources.find((other) => other.name === name) as Source;
  const without = withSource(manifest, {
    ...source,
    entries: source.entries.filter((other) => !isSameEntry(other, entry)),
  });
  const member = wantedWithLock(without, lock).find(({ key }) => key === wantedKey(name, entry));
  const meaning = (own: Entry): string => canonicalJson({ ...own, enabled: own.enabled ?? true });
  return member && meaning(asOwnEntry(member)) === meaning(entry) ? without : manifest;
}
