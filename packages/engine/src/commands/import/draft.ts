import { label, type Note, portableName } from "@palm/core/internal";
import { type Entry, type Manifest, type Source, withEntries, withSource } from "@palm/manifest";
import { wantedKey } from "../../workspace/wanted";
import type { Workspace } from "../../workspace/workspace";
import type { LeftOut } from "./imported";

/** The manifest as it grows, one imported entry at a time. */
export interface Draft {
  manifest: Manifest;
  /** What `--target` narrows the new entries to. */
  targets?: string[];
  /** The keys of the new entries. */
  added: Set<string>;
  /** Those of them that run code and that the imported file names one by one. */
  programs: Set<string>;
  leftOut: LeftOut[];
  notes: Note[];
}

/** Adds an entry, unless its name is taken. Gives whether it went in. */
export function addEntry(
  { lock }: Workspace,
  draft: Draft,
  declared: Source,
  entry: Entry,
  { name, needsConsent }: { name: string; needsConsent: boolean },
): boolean {
  const isNamesake = (other: Pick<Entry, "kind" | "name" | "as">): boolean =>
    other.kind === entry.kind && portableName(other.as ?? other.name) === portableName(name);
  const owner =
    lock.entries.find(isNamesake)?.source ??
    draft.manifest.sources.find(({ entries }) => entries.some(isNamesake))?.name;
  if (owner !== undefined) {
    const what = `${label({ kind: entry.kind, name })} from ${declared.name}`;
    draft.leftOut.push({ what, why: `the name is taken by the one from ${owner}.` });
    return false;
  }
  const source = draft.manifest.sources.find((other) => other.name === declared.name) ?? declared;
  draft.manifest = withSource(draft.manifest, withEntries(source, [entry]));
  const key = wantedKey(source.name, entry);
  draft.added.add(key);
  if (needsConsent) draft.programs.add(key);
  return true;
}
