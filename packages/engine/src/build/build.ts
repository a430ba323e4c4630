import { attempt, canonicalJson, groupBy, label, PalmError } from "@palm/core";
import { findOffers, type Loaded, loadOffers, type Offer } from "@palm/discover";
import type { LockEntry, Pin } from "@palm/lock";
import { isInProject } from "../resolve/origin";
import { pickOffer } from "../resolve/pick";
import type { OpenSource, Sources } from "../resolve/sources";
import { claimsOf, conditionOf } from "../scope/claims";
import { commandLine } from "../scope/scope";
import type { Workspace } from "../scope/workspace";
import { type Built, digestOf, oversizeOf, renderEntry, switchesFor } from "./render-entry";
import { inputsOf, lockedKey, type Wanted } from "./wanted";

/** An entity that cannot be installed. */
export interface Refusal {
  wanted: Wanted;
  error: PalmError;
}

export interface Build {
  built: Built[];
  refusals: Refusal[];
  pins: Map<string, Pin>;
}

export interface BuildOptions {
  force: boolean;
  /** Whether an entry's changed outputs are to be written again. */
  overwrites(wanted: Wanted): boolean;
}

/** Resolves, discovers and renders. An entry that still stands as locked needs none of the three. */
export async function build(
  workspace: Workspace,
  sources: Sources,
  wanted: readonly Wanted[],
  options: BuildOptions,
): Promise<Build> {
  const locked = new Map(workspace.lock.entries.map((entry) => [lockedKey(entry), entry]));
  const pins = new Map<string, Pin>();
  const bySource = [...groupBy(wanted, ({ source }) => source)].map(async ([declared, entries]) => {
    const source = await sources.open(declared, workspace.lock.sources.get(declared.name));
    if (source.pin) pins.set(source.name, source.pin);
    assertReachable(workspace, source);
    return buildSource({ workspace, source, locked, options }, entries);
  });
  // Settled first, so that the error is the same whichever fetch ends first, and none is left running.
  await Promise.allSettled(bySource);
  const results: (Built | Refusal)[] = [];
  for (const pending of bySource) results.push(...(await pending));
  return {
    built: results.filter((result) => "entry" in result),
    refusals: results.filter((result) => "error" in result),
    pins,
  };
}

export function assertReachable({ scope }: Workspace, { name, origin }: OpenSource): void {
  if (origin.type === "git" || scope.name === "global" || isInProject(scope, origin.folder)) return;
  const message = `${name} is outside the project, so a clone would not have it. Copy it in, or name its git URL.`;
  throw new PalmError("E_USAGE", message, { hint: commandLine(scope, ["install", "--help"]) });
}

interface Job {
  workspace: Workspace;
  source: OpenSource;
  locked: ReadonlyMap<string, LockEntry>;
  options: BuildOptions;
}

async function buildSource(job: Job, entries: readonly Wanted[]): Promise<(Built | Refusal)[]> {
  const { pin } = job.source;
  const standing = new Map(
    entries.map((wanted) => [wanted, pin && reuse(job, wanted, inputsOf(wanted, pin.commit))]),
  );
  const stale = entries.filter((wanted) => !standing.get(wanted));
  if (stale.length === 0) return entries.flatMap((wanted) => standing.get(wanted) ?? []);

  const { files, catalog } = await job.source.contents();
  const offers = new Map(
    stale.map((wanted) => [wanted, attempt(() => offerFor(job, wanted, catalog.offers))]),
  );
  const loaded = await loadOffers(
    files,
    [...offers.values()].filter((offer): offer is Offer => !(offer instanceof PalmError)),
  );
  return entries.map((wanted) => {
    const offer = offers.get(wanted);
    const content = offer instanceof PalmError ? offer : offer && loaded.get(offer);
    if (content instanceof PalmError) return { wanted, error: content };
    return content ? buildEntry(job, wanted, content) : (standing.get(wanted) as Built);
  });
}

function offerFor(
  { workspace, source, locked }: Job,
  { key, entry }: Wanted,
  offers: readonly Offer[],
): Offer {
  // A namesake that arrives upstream must not take over, or block, what is installed.
  const installed = findOffers(offers, entry.kind, entry.name).find(
    ({ path }) => path === locked.get(key)?.path,
  );
  const list = (): string => commandLine(workspace.scope, ["install", source.name]);
  return installed ?? pickOffer(source, offers, { ...entry, text: label(entry) }, list);
}

function buildEntry(job: Job, wanted: Wanted, loaded: Loaded): Built | Refusal {
  const locked = job.locked.get(wanted.key);
  const inputs = inputsOf(wanted, job.source.pin?.commit ?? digestOf(loaded.entity));
  const standing = job.source.pin ? undefined : reuse(job, wanted, inputs);
  if (standing) return standing;
  const question = job.options.force || locked?.oversized ? undefined : oversizeOf(loaded.entity);
  if (question) {
    const retry = ["install", wanted.source.name, label(wanted.entry), "--force"];
    return { wanted, error: question.withHint(commandLine(job.workspace.scope, retry)) };
  }
  return renderEntry(job.workspace, wanted, loaded, { inputs, locked });
}

/** The locked entry, if it came from the same inputs and nothing of it has to be written. */
function reuse({ workspace, locked, options }: Job, wanted: Wanted, inputs: string): Built | undefined {
  const entry = locked.get(wanted.key);
  if (entry?.inputs !== inputs) return undefined;
  if (canonicalJson(switchesFor(workspace, wanted, entry)) !== canonicalJson(entry.switches ?? []))
    return undefined;
  const stands = claimsOf(workspace.scope, workspace.disk, entry).every((claim) => {
    const condition = conditionOf(claim, workspace.disk);
    return condition === "intact" || (condition === "changed" && !options.overwrites(wanted));
  });
  return stands ? { wanted, entry, notes: [] } : undefined;
}
