import {
  groupBy,
  info,
  isAsset,
  isPlugin,
  label,
  type Note,
  shortCommit,
  sortBy,
  unique,
} from "@palm/core/internal";
import type { Lock, LockEntry, Pin } from "@palm/lock";
import { releaseOf } from "../registry/name";
import type { Item, Move, Status } from "../report";
import { versionOf } from "../resolve/pins";
import { folderOf, foldersOf } from "../scope/outputs";
import { show } from "../scope/scope";
import { isSameOutput } from "../workspace/claims";
import { baselineOwning, baselinesOf, type Layer } from "../workspace/layers";
import { byLabel, layerOf, lockedKey, wantedIn } from "../workspace/wanted";
import type { Workspace } from "../workspace/workspace";
import type { ChangePlan } from "./plan";
import { isActing, type Step } from "./steps";

/** One item per entry that is, or was, installed. */
export function itemsOf(
  workspace: Workspace,
  result: { after: Lock; layers: readonly Layer[]; gone: ReadonlySet<string> },
  plan: ChangePlan,
): Item[] {
  const { scope, last } = workspace;
  const { after, gone } = result;
  const old = byLabel(last.lock);
  const now = byLabel(after);
  const acts = groupBy(
    plan.steps.filter(isActing).flatMap((step) => step.owners.map((owner) => ({ owner, step }))),
    ({ owner }) => owner,
  );

  const asItIs = summariser({ scope, lock: after, layers: result.layers });
  const asItWas = summariser({ ...workspace, lock: last.lock });
  const present = after.entries.map((entry): Item => {
    const item = asItIs(entry);
    const steps = acts.get(label(entry))?.map(({ step }) => step) ?? [];
    const reason = isLackedBy(old.get(`plugin:${item.plugin}`), entry) ? "new in its plugin" : undefined;
    return { ...item, status: statusOf(old.get(label(entry)), entry, steps), reason };
  });
  const removed = last.lock.entries
    .filter((entry) => !now.has(label(entry)))
    .map((entry): Item => {
      const item = asItWas(entry);
      const dropped = isLackedBy(now.get(`plugin:${item.plugin}`), entry)
        ? "dropped from its plugin"
        : undefined;
      return { ...item, status: "removed", reason: gone.has(label(entry)) ? "gone upstream" : dropped };
    });
  return sortBy([...present, ...removed], label);
}

function statusOf(before: LockEntry | undefined, entry: LockEntry, steps: readonly Step[]): Status {
  if (!before) return "added";
  if (before.enabled !== entry.enabled) return entry.enabled === false ? "disabled" : "enabled";
  if (before.exec?.hash !== entry.exec?.hash || before.members?.join() !== entry.members?.join())
    return "changed";
  if (steps.length === 0) return "unchanged";
  const restores = ({ claim, last, isWanted }: Step): boolean =>
    isWanted && last !== undefined && isSameOutput(claim, last);
  return steps.every(restores) ? "restored" : "changed";
}

/** Whether a member's plugin, as it is on the other side of the run, does not have it. */
function isLackedBy(plugin: LockEntry | undefined, { kind, name, from = name }: LockEntry): boolean {
  return plugin?.members?.includes(label({ kind, name: from })) === false;
}

export function baselineMoves({ baselines = [] }: Lock, layers: readonly Layer[]): Move[] {
  return baselinesOf(layers).flatMap(({ locked: { name, pin: to } }) => {
    const from = baselines.find((old) => old.name === name)?.pin;
    return from && to && from.commit !== to.commit ? [{ source: name, from, to }] : [];
  });
}

/** A baseline's own folders move with it, and are not told apart. */
export function movesOf(lock: Lock, pins: ReadonlyMap<string, Pin>, layers: readonly Layer[]): Move[] {
  return sortBy(pins, ([source]) => source).flatMap(([source, to]) => {
    const from = baselineOwning(layers, source) ? undefined : lock.sources.get(source);
    return from && from.commit !== to.commit ? [{ source, from, to }] : [];
  });
}

/** Names the variables that an entry needs now, and did not before. */
export function variableNotes(before: Lock, { entries }: Lock): Note[] {
  const old = byLabel(before);
  return entries.flatMap((entry) => {
    const added = entry.variables?.filter((name) => !old.get(label(entry))?.variables?.includes(name)) ?? [];
    return exportNotes(added, label(entry));
  });
}

export function exportNotes(variables: readonly string[], entity: string): Note[] {
  const message = `Set these where the harness starts:\n${variables.map((name) => `export ${name}=…`).join("\n")}`;
  return variables.length > 0 ? [info("export", message, { entity })] : [];
}

/** Gives the function that shows a lock's entry as commands do. */
export function summariser({
  scope,
  lock,
  layers,
}: Pick<Workspace, "scope" | "lock" | "layers">): (entry: LockEntry) => Omit<Item, "status"> {
  const wanted = wantedIn(layers, lock);
  return (entry) => {
    const { kind, name, source, targets, outputs, exec } = entry;
    const files = outputs.filter((output) => !folderOf(output) && !isAsset(output.path));
    const paths = [
      ...foldersOf(outputs).map((folder) => `${show(scope, folder)}/`),
      ...unique(files.map(({ path }) => show(scope, path))),
    ].sort();
    const item = wanted.get(lockedKey(entry));
    const { entry: declared, requiredBy } = item ?? {};
    const version = entry.held
      ? shortCommit(entry.held)
      : (releaseOf(declared)?.version ?? versionOf(lock.sources.get(source)));
    const enabled = (isPlugin(entry) ? declared : entry)?.enabled ?? true;
    const [program, plugin] = [exec !== undefined, requiredBy?.entry.name];
    return {
      kind,
      name,
      source,
      version,
      targets,
      paths,
      program,
      enabled,
      plugin,
      ...layerOf(scope, item),
      neededBy: item?.neededBy,
      catalog: requiredBy?.host && requiredBy.source.name,
      hostedAt: item?.host?.name,
      patch: item?.patch?.path,
    };
  };
}
