import { label, portableName } from "@palm/core/internal";
import type { Entry, Manifest, Source } from "@palm/manifest";
import { withPut } from "../../workspace/layers";
import type { Start } from "../../workspace/targets";
import { wantedKey } from "../../workspace/wanted";
import type { Workspace } from "../../workspace/workspace";
import type { LeftOut } from "./imported";

/** The manifest as it grows, one imported entry at a time. */
export interface Draft extends Start {
  /** As `edits` leave it. */
  manifest: Manifest;
  /** The keys of the new entries. */
  added: Set<string>;
  /** Those of them that run code and that the imported file names one by one. */
  programs: Set<string>;
  leftOut: LeftOut[];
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
  const put = { ...source, entries: [entry] };
  draft.edits.push({ op: "put", source: put });
  draft.manifest = withPut(draft.manifest, put);
  const key = wantedKey(source.name, entry);
  draft.added.add(key);
  if (needsConsent) draft.programs.add(key);
  return true;
}
