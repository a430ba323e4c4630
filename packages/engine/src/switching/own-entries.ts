import { canonicalJson, filled, unique } from "@palm/core/internal";
import type { Lock } from "@palm/lock/internal";
import { type Entry, isSameEntry, type Manifest, withEntries, withSource } from "@palm/manifest/internal";
import { type Wanted, wantedWithLock } from "../build/wanted";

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
  const off = on ? before.filter((id) => !asked.includes(id)) : unique([...before, ...asked]);
  const isAllOff = !(on && !only) && all.every((id) => off.includes(id));
  const entry: Entry = {
    ...current,
    enabled: isAllOff ? false : undefined,
    disabledFor: isAllOff ? undefined : filled(off),
  };
  if (asked.length === 0 && only) return manifest;

  const without = withSource(manifest, {
    ...source,
    entries: source.entries.filter((other) => !isSameEntry(other, entry)),
  });
  const member = wantedWithLock(without, lock).find(({ key }) => key === wanted.key);
  const isNeedless = member && canonicalJson(asOwnEntry(member)) === canonicalJson(entry);
  return isNeedless ? without : withSource(manifest, withEntries(source, [entry]));
}

function asOwnEntry({ entry, plugin }: Wanted): Entry {
  return plugin ? { ...entry, targets: plugin.entry.targets, disabledFor: plugin.entry.disabledFor } : entry;
}
