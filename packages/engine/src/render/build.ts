import {
  allInOrder,
  cached,
  type Entity,
  type EntityKind,
  groupBy,
  isPlugin,
  isSameJson,
  type NextCommand,
  PalmError,
  unique,
} from "@palm/core/internal";
import type { LockEntry, Pin } from "@palm/lock";
import type { Source } from "@palm/manifest";
import { isRefreshed, openWanted } from "../resolve/indirect";
import { isInProject } from "../resolve/origin";
import { createSources, type OpenSource, type Sources } from "../resolve/sources";
import { lockedHost } from "../workspace/dependencies";
import { type ManifestEdit, withEdits } from "../workspace/edits";
import { baselineOwning } from "../workspace/layers";
import { byKey, isOff, lockedKey, requirementsOf, type Wanted, wantedIn } from "../workspace/wanted";
import type { Workspace } from "../workspace/workspace";
import { buildDisabled } from "./disabled";
import { buildEntities } from "./entities";
import { type BuildOptions, isRefusal, type Job, type Refusal } from "./job";
import { buildPlugin } from "./plugins";
import type { Built } from "./render-entry";

export interface Build {
  built: Built[];
  refusals: Refusal[];
  pins: Map<string, Pin>;
}

/** Resolves, discovers and renders these entries and all that they require. One that still stands as locked needs none of that. */
export async function build(
  workspace: Workspace,
  sources: Sources,
  wanted: readonly Wanted[],
  options: BuildOptions,
): Promise<Build> {
  const { lock, merge } = workspace;
  const { mode, renderAll = false } = options;
  const locked = byKey(lock);
  const assetOwners = new Map(
    [...locked].flatMap(([key, { scripts, source }]) =>
      scripts ? [[scripts.toLowerCase(), { key, source }] as const] : [],
    ),
  );
  const jobs = new Map<Source, Promise<Job>>();
  const openJob = async (declared: Source): Promise<Job> => {
    const source = await openWanted({ workspace, sources, mode }, declared);
    assertReachable(workspace, source);
    // After a merge, its entries may have lines from two versions of it.
    const isMixed = merge !== undefined && (!source.pin || merge.rivals.has(source.name));
    const isRendered = isRefreshed(mode, declared) || isMixed || renderAll;
    return { workspace, sources, source, locked, assetOwners, options, isRendered };
  };

  const jobFor = (source: Source): Promise<Job> => cached(jobs, source, () => openJob(source));

  const known = [...wanted];
  const results: (Built | Refusal)[] = [];
  for (let work = [...wanted]; work.length > 0; ) {
    // Plugins go first, so that their members are fetched in one batch with the rest.
    const batch = work.some(({ entry }) => isPlugin(entry))
      ? work.filter(({ entry }) => isPlugin(entry))
      : work;
    const bySource = [...groupBy(batch, ({ source }) => source)].map(async ([source, entries]) =>
      buildAll(await jobFor(source), entries, jobFor),
    );
    const done = (await allInOrder(bySource)).flat().map(withGraph);
    const required = requirementsOf(done, known);
    results.push(...done);
    known.push(...required);
    work = [...(batch === work ? [] : work.filter((item) => !batch.includes(item))), ...required];
  }

  const order = unique(known.map(({ source }) => source));
  results.sort((a, b) => order.indexOf(a.wanted.source) - order.indexOf(b.wanted.source));
  const opened = (await Promise.all(jobs.values())).map(({ source }) => source);
  return {
    built: results.filter((result): result is Built => !isRefusal(result)),
    refusals: results.filter(isRefusal),
    pins: new Map(opened.flatMap(({ name, pin }) => (pin ? [[name, pin] as const] : []))),
  };
}

/** An entry with its place among the dependencies. It is the same object if that is as locked. */
function withGraph(result: Built | Refusal): Built | Refusal {
  if (isRefusal(result)) return result;
  const { wanted, entry } = result;
  const { needs, meets } = wanted;
  const host = wanted.host && lockedHost(wanted.host);
  const isSame = isSameJson([needs, meets, host], [entry.needs, entry.meets, entry.host]);
  return isSame ? result : { ...result, entry: { ...entry, needs, meets, host } };
}

async function buildAll(
  job: Job,
  entries: readonly Wanted[],
  jobFor: (source: Source) => Promise<Job>,
): Promise<(Built | Refusal)[]> {
  if (entries.some(({ entry }) => isPlugin(entry)))
    return allInOrder(
      entries.map(async (wanted) => buildPlugin(job, wanted, wanted.host && (await jobFor(wanted.host)))),
    );
  const off = entries.filter(isOff);
  const on = entries.filter((wanted) => !isOff(wanted));
  const disabled = await allInOrder(off.map((wanted) => buildDisabled(job, wanted)));
  return [...disabled, ...(await buildEntities(job, on))];
}

export function assertReachable(
  { scope, layers }: Workspace,
  { name, origin }: OpenSource,
  next: NextCommand = { run: "install", source: name },
): void {
  if (origin.type !== "folder" || scope.name === "global" || isInProject(scope, origin.folder)) return;
  // No clone has the personal layer, and each has a baseline's folder.
  if (scope.isPersonal || baselineOwning(layers, name)) return;
  const message = `${name} is outside the project, so a clone would not have it. Copy it in, name its git URL, or install it for yourself with -g:`;
  throw new PalmError("E_USAGE", message, { next: { ...next, global: true } });
}

/** Renders locked entries once more from their locked commits, to compare or to explain. */
export async function renderAgain(
  workspace: Workspace,
  entries: readonly LockEntry[],
  sources = createSources(workspace.scope),
): Promise<Build> {
  sources.recall(workspace.lock.entries);
  const keys = new Set(entries.map(lockedKey));
  const refs = [...workspace.lock.sources].map(
    ([source, { ref }]): ManifestEdit => ({ op: "setRef", source, ref }),
  );
  const wanted = [...wantedIn(withEdits(workspace.layers, refs)).values()].filter(({ key }) => keys.has(key));
  const { built, refusals, pins } = await build(workspace, sources, wanted, { force: true, renderAll: true });
  const isAsked = (result: Built | Refusal): boolean => keys.has(result.wanted.key);
  return { built: built.filter(isAsked), refusals: refusals.filter(isAsked), pins };
}

/** A locked entry's entity as its source has it, if it can still be read. */
export async function entityOf<K extends EntityKind>(
  workspace: Workspace,
  entry: LockEntry | undefined,
  kind: K,
): Promise<Extract<Entity, { kind: K }> | undefined> {
  const entity = entry && (await renderAgain(workspace, [entry])).built[0]?.entity;
  return entity?.kind === kind ? (entity as Extract<Entity, { kind: K }>) : undefined;
}
