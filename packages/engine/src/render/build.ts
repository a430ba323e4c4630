import { allInOrder, groupBy, PalmError } from "@palm/core/internal";
import type { LockEntry, Pin } from "@palm/lock";
import { EMPTY_MANIFEST } from "@palm/manifest";
import { isInProject } from "../resolve/origin";
import { createSources, type OpenSource, type Sources } from "../resolve/sources";
import { commandLine } from "../scope/scope";
import { lockedKey, type Wanted, wantedWithLock, withMembers } from "../workspace/wanted";
import type { Workspace } from "../workspace/workspace";
import { buildDisabled } from "./disabled";
import { buildEntities } from "./entities";
import type { BuildOptions, Job, Refusal } from "./job";
import { buildPlugins } from "./plugins";
import type { Built } from "./render-entry";

export interface Build {
  built: Built[];
  refusals: Refusal[];
  pins: Map<string, Pin>;
}

/** Resolves, discovers and renders, each source side by side. An entry that still stands as locked needs none of that. */
export async function build(
  workspace: Workspace,
  sources: Sources,
  wanted: readonly Wanted[],
  options: BuildOptions,
): Promise<Build> {
  const { lock, merge } = workspace;
  const locked = new Map<string, LockEntry>(lock.entries.map((entry) => [lockedKey(entry), entry]));
  const assetOwners = new Map(
    lock.entries.flatMap((entry) =>
      entry.scripts ? [[entry.scripts.toLowerCase(), lockedKey(entry)] as const] : [],
    ),
  );
  const pins = new Map<string, Pin>();

  const bySource = [...groupBy(wanted, ({ source }) => source)].map(async ([declared, entries]) => {
    const isRefreshed = options.refresh?.has(declared.name) ?? false;
    const source = await sources.open(declared, isRefreshed ? undefined : lock.sources.get(declared.name));
    if (source.pin) pins.set(source.name, source.pin);
    assertReachable(workspace, source);
    // After a merge, its entries may have lines from two versions of it.
    const isMixed = merge !== undefined && (!source.pin || merge.rivals.has(source.name));
    const job: Job = {
      workspace,
      source,
      locked,
      assetOwners,
      options,
      isRendered: isRefreshed || isMixed || options.renderAll === true,
    };
    const plugins = await buildPlugins(job, entries);
    const membersFor = (plugin: Wanted): string[] | undefined => {
      const result = plugins.find((other) => other.wanted === plugin);
      return result && "entry" in result ? result.entry.members : undefined;
    };
    const entities = withMembers(entries, membersFor).filter(({ entry }) => entry.kind !== "plugin");
    const isOff = ({ entry }: Wanted): boolean => entry.enabled === false;
    const disabled = await allInOrder(entities.filter(isOff).map((item) => buildDisabled(job, item)));
    return [
      ...plugins,
      ...disabled,
      ...(await buildEntities(
        job,
        entities.filter((item) => !isOff(item)),
      )),
    ];
  });
  const results = (await allInOrder(bySource)).flat();
  return {
    built: results.filter((result) => "entry" in result),
    refusals: results.filter((result) => "error" in result),
    pins,
  };
}

export function assertReachable(
  { scope }: Workspace,
  { name, origin }: OpenSource,
  words = ["install", name],
): void {
  if (origin.type !== "folder" || scope.name === "global" || isInProject(scope, origin.folder)) return;
  const message = `${name} is outside the project, so a clone would not have it. Copy it in, name its git URL, or install it for yourself with -g:`;
  throw new PalmError("E_USAGE", message, { hint: commandLine(scope, [...words, "-g"]) });
}

/** Renders locked entries once more from their locked commits, to compare or to explain. */
export function renderAgain(
  workspace: Workspace,
  entries: readonly LockEntry[],
  sources = createSources(workspace.scope),
): Promise<Build> {
  const { manifest = EMPTY_MANIFEST, lock } = workspace;
  const keys = new Set(entries.map(lockedKey));
  const pinned = {
    ...manifest,
    sources: manifest.sources.map((source) => ({ ...source, ref: lock.sources.get(source.name)?.ref })),
  };
  const wanted = wantedWithLock(pinned, lock).filter(({ key }) => keys.has(key));
  const options = { force: true, overwrites: () => false, renderAll: true };
  return build(workspace, sources, wanted, options).then((result) => ({
    ...result,
    built: result.built.filter((item) => keys.has(item.wanted.key)),
    refusals: result.refusals.filter((item) => keys.has(item.wanted.key)),
  }));
}
