import { allInOrder, isPlugin, isSameJson, label, type Note, notesAbout } from "@palm/core/internal";
import { dependenciesOf, findOffers } from "@palm/discover/internal";
import type { Entry } from "@palm/manifest";
import { type Graph, graphIn, type IndirectSource } from "../workspace/dependencies";
import { installedLabel, sourceNamed } from "../workspace/layers";
import type { Mode } from "../workspace/mode";
import { byKey, type Wanted, wantedKey } from "../workspace/wanted";
import type { Workspace } from "../workspace/workspace";
import { hostedPlugin, hostOf, isRefreshed, openWanted, type Resolver } from "./indirect";
import { type Demand, type FindableNeed, impossible, meetsAll } from "./needs/demands";
import { findable } from "./needs/findable";
import type { Sources } from "./sources";

/** Each walk can only learn of further ranges, so a few are enough. */
const MAX_WALKS = 10;

/** A plugin on the way from the manifest to its dependencies. */
interface Visit {
  source: IndirectSource;
  entry: Entry;
  catalog: IndirectSource;
  hostRef?: string;
  chain: string;
}

interface Walk extends Graph {
  demands: Map<string, Demand[]>;
  notes: Note[];
}

/** Follows marketplaces to their plugins' repositories, and plugins to their dependencies. If none of them has changed, the lock has the answer. */
export async function resolveGraph(
  workspace: Workspace,
  sources: Sources,
  declared: readonly Wanted[],
  mode: Mode,
): Promise<Graph & { notes: Note[] }> {
  const roots = declared
    .filter(({ entry }) => isPlugin(entry))
    .map(
      ({ source, entry }): Visit => ({
        source,
        entry,
        catalog: source,
        chain: `${label(entry)} from ${source.name}`,
      }),
    );
  const resolver = (): Resolver => ({ workspace, sources, mode, named: new Map() });
  const standing = await standingGraph(resolver(), roots);
  if (standing) return { ...standing, notes: [] };
  let known = new Map<string, Demand[]>();
  for (let walks = 1; ; walks++) {
    const result = await walk(resolver(), roots, known);
    const unmet = [...result.demands].find(([id, demands]) => !isMet(result, id, demands, known));
    if (!unmet) return result;
    if (walks === MAX_WALKS) throw impossible(unmet[1], "");
    known = result.demands;
  }
}

/** Whether a dependency is settled. A walk picks its version at the first plugin that asks, before it has met the others. */
function isMet({ providers }: Graph, id: string, demands: Demand[], known: Map<string, Demand[]>): boolean {
  const isSameAsk = ({ version, skills }: Demand): boolean =>
    isSameJson([version, skills], [demands[0]?.version, demands[0]?.skills]);
  const wasKnown = demands.every(isSameAsk) || isSameJson(known.get(id), demands);
  return wasKnown && (providers.get(id) ?? []).every((provider) => meetsAll(provider, demands));
}

/** The lock's graph, if no plugin that has a part in it is new or has moved. */
async function standingGraph(resolver: Resolver, roots: readonly Visit[]): Promise<Graph | undefined> {
  const { lock, manifest } = resolver.workspace;
  const graph = graphIn(lock, manifest);
  const stands = await allInOrder(roots.map((root) => isStanding(resolver, root)));
  const isLocal = [...graph.providers.values()].flat().some(({ source }) => !lock.sources.has(source.name));
  const isMoved = [...graph.providers.values()]
    .flat()
    .some(({ source }) => isRefreshed(resolver.mode, source));
  const isShadowed = [...graph.hosts.values()].some(({ name }) =>
    manifest?.sources.some((source) => source.name === name),
  );
  // An entry of the manifest with a dependency's name may be that very thing.
  const names = new Set(
    lock.entries.filter(({ meets, source }) => meets && !sourceNamed(manifest, source)).map(label),
  );
  const isDoubled = manifest?.sources.some(({ entries }) =>
    entries.some((entry) => names.has(installedLabel(entry))),
  );
  return stands.every(Boolean) &&
    !isDoubled &&
    !isLocal &&
    !isMoved &&
    !isShadowed &&
    !resolver.workspace.merge
    ? graph
    : undefined;
}

async function isStanding(resolver: Resolver, { source, entry }: Visit): Promise<boolean> {
  const { lock } = resolver.workspace;
  const locked = byKey(lock).get(wantedKey(source.name, entry));
  if (!locked || isRefreshed(resolver.mode, source)) return false;
  const { pin } = await openWanted(resolver, source);
  return pin !== undefined && pin.commit === lock.sources.get(source.name)?.commit;
}

async function walk(
  resolver: Resolver,
  roots: readonly Visit[],
  known: ReadonlyMap<string, Demand[]>,
): Promise<Walk> {
  const { lock, manifest } = resolver.workspace;
  const [before, locked] = [graphIn(lock, manifest), byKey(lock)];
  const result: Walk = {
    needs: new Map(),
    hosts: new Map(),
    providers: new Map(),
    demands: new Map(),
    notes: [],
  };
  const queue = [...roots];
  const seen = new Set(roots.map(({ source, entry }) => wantedKey(source.name, entry)));
  for (const visit of queue) {
    const key = wantedKey(visit.source.name, visit.entry);
    const stands = await isStanding(resolver, visit);
    // Most plugins have neither a host nor a dependency, and the lock shows that.
    if (stands && !locked.get(key)?.needs && !locked.get(key)?.host) continue;
    const { host, found } = await readPlugin(resolver, visit);
    if (host) result.hosts.set(key, host);
    if (!stands)
      result.notes.push(
        ...notesAbout(
          visit.entry,
          found.filter((one) => "code" in one),
        ),
      );
    const wanted = found.filter((one) => "need" in one);
    if (wanted.length > 0)
      result.needs.set(
        key,
        wanted.map(({ need }) => need),
      );
    for (const { need, find } of wanted) {
      const demands = [...(result.demands.get(need.id) ?? []), { ...need, chain: visit.chain }];
      result.demands.set(need.id, demands);
      if (result.providers.has(need.id)) continue;
      const all = [...demands, ...(known.get(need.id) ?? [])];
      const chosen = await find(isRefreshed(resolver.mode, visit.catalog) ? all : keepingLocked(before, all));
      result.providers.set(need.id, chosen);
      const next = chosen.filter(
        ({ source, entry }) => isPlugin(entry) && !seen.has(wantedKey(source.name, entry)),
      );
      for (const one of next) seen.add(wantedKey(one.source.name, one.entry));
      queue.push(...next.map((one) => ({ ...one, chain: `${visit.chain} -> ${label(one.entry)}` })));
    }
  }
  return result;
}

/** Only an update moves a dependency, unless a new range rules its version out. */
function keepingLocked({ providers }: Graph, demands: Demand[]): Demand[] {
  const [first] = demands as [Demand];
  const [locked] = providers.get(first.id) ?? [];
  const version =
    locked && demands.some((one) => one.version) && meetsAll(locked, demands)
      ? locked.meets.version
      : undefined;
  return version && locked?.source.entries.length === 0
    ? [...demands, { ...first, version, chain: "the lock" }]
    : demands;
}

async function readPlugin(
  resolver: Resolver,
  { source, entry, catalog, hostRef }: Visit,
): Promise<{ host?: IndirectSource; found: (FindableNeed | Note)[] }> {
  const offersIn = async (one: IndirectSource) =>
    (await (await openWanted(resolver, one)).contents()).catalog.offers;
  // Building the plugin says why it is not there.
  const [listed] = findOffers(await offersIn(source), entry.kind, entry.name);
  const host = listed && (await hostOf(resolver, listed, source, hostRef));
  const offer = host ? hostedPlugin(await offersIn(host), listed.name) : listed;
  if (!offer) return { host, found: [] };
  const from = {
    catalog,
    home: host ?? source,
    offer,
    marketplace: (listed?.listedBy ?? listed?.manifests?.[0])?.marketplace,
  };
  return { host, found: await allInOrder(dependenciesOf(offer).map((one) => findable(resolver, one, from))) };
}
