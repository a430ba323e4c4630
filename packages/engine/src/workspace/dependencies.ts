import { cached, groupBy, label, unique } from "@palm/core/internal";
import type { Lock, LockEntry, LockedHost, LockedNeed, Pin } from "@palm/lock";
import type { Entry, Manifest, Source } from "@palm/manifest";
import { parseSelector } from "../selector";
import { isExcluded, sourceNamed } from "./layers";
import { lockedKey, type Wanted, wantedAs, wantedKey } from "./wanted";

/** A source that no layer declares: a marketplace or a dependency leads to it. */
export interface IndirectSource extends Source {
  /** The commit that a run has chosen for it. Otherwise the lock's. */
  pin?: Pin;
  /** Whether an update has chosen that. */
  isRefreshed?: boolean;
  listing?: LockedHost["listing"];
}

/** An entry that meets a dependency. */
export interface Provider {
  source: IndirectSource;
  entry: Entry;
  meets: NonNullable<LockEntry["meets"]>;
}

/** What plugins need and where they are hosted, by `Wanted.key`, and what meets each need, by its id. */
export interface Graph {
  needs: Map<string, LockedNeed[]>;
  hosts: Map<string, IndirectSource>;
  providers: Map<string, Provider[]>;
}

export function graphIn({ entries, sources: pins }: Lock, manifest: Manifest | undefined): Graph {
  const indirect = new Map<string, Source>();
  const providers = entries.flatMap((locked): Provider | [] => {
    const { meets, source: name, kind, from = locked.name } = locked;
    if (!meets) return [];
    const { url, ref } = pins.get(name) ?? {};
    const source =
      sourceNamed(manifest, name) ??
      cached(indirect, name, () => ({ name, url, ref, root: meets.root, entries: [] }));
    return { source, entry: { kind, name: from }, meets };
  });
  return {
    needs: new Map(
      entries.flatMap((entry) => (entry.needs ? [[lockedKey(entry), entry.needs] as const] : [])),
    ),
    hosts: new Map(
      entries.flatMap((entry) => (entry.host ? [[lockedKey(entry), hostSource(entry.host)] as const] : [])),
    ),
    providers: groupBy(providers, ({ meets }) => meets.id),
  };
}

function hostSource({ source: name, ...place }: LockedHost): IndirectSource {
  return { name, ...place, entries: [] };
}

export function lockedHost({
  name: source,
  url = "",
  root,
  ref = "",
  listing,
}: IndirectSource): LockedHost | undefined {
  return listing && { source, url, root, ref, listing };
}

/** These entries and all that they need. A dependency serves the targets of each that leads to it, and is on if one of them is. */
export function withDependencies(declared: readonly Wanted[], graph: Graph): Wanted[] {
  const reached = groupBy(
    declared.flatMap((root) => reachedFrom(root, graph)),
    ({ key }) => key,
  );
  const keys = new Set(declared.map(({ key }) => key));
  const added = [...reached].flatMap(([key, all]): Wanted | [] => {
    if (keys.has(key)) return [];
    const on = all.filter(({ root }) => root.entry.enabled !== false);
    const [{ root, source, entry } = all[0]] = on;
    const targets = unique([root, ...on.map((one) => one.root)].flatMap((one) => one.targets)).sort();
    return {
      ...wantedAs(root, source, { ...entry, enabled: root.entry.enabled }),
      targets,
      isDependency: true,
    };
  });
  return [...declared, ...added].map((wanted) => {
    const [host, needs, all] = [
      graph.hosts.get(wanted.key),
      graph.needs.get(wanted.key),
      reached.get(wanted.key),
    ];
    if (!host && !needs && !all) return wanted;
    const neededBy = all && unique(all.map(({ by }) => by));
    // A host's own entry is the plugin's, so that its members get their names and settings.
    return {
      ...wanted,
      host: host && { ...host, entries: [wanted.entry] },
      needs,
      neededBy,
      meets: all?.find(({ meets }) => meets)?.meets,
    };
  });
}

type Reached = Omit<Provider, "meets"> & Partial<Provider> & { key: string; root: Wanted; by: string };

function reachedFrom(root: Wanted, { needs, providers }: Graph): Reached[] {
  const siblings = (root.entry.needs ?? [])
    .map(parseSelector)
    .flatMap(({ kind, name }) => (kind ? { source: root.source, entry: { kind, name } } : []));
  const found: Reached[] = [];
  const seen = new Set([root.key]);
  const visit = (key: string, entry: Entry, more: Pick<Provider, "source" | "entry">[] = []): void => {
    for (const provider of [
      ...more,
      ...(needs.get(key) ?? []).flatMap(({ id }) => providers.get(id) ?? []),
    ]) {
      const own = wantedKey(provider.source.name, provider.entry);
      if (isExcluded(provider.entry, root.stack.exclude)) continue;
      found.push({ ...provider, key: own, root, by: label(entry) });
      if (!seen.has(own) && seen.add(own)) visit(own, provider.entry);
    }
  };
  visit(root.key, root.entry, siblings);
  return found;
}
