import { groupBy, info, isAsset, isPlugin, label, type Note, sortBy, unique } from "@palm/core/internal";
import type { Lock, LockEntry, Pin } from "@palm/lock";
import type { Item, Move, Status } from "../report";
import { versionOf } from "../resolve/sources";
import { type Scope, show } from "../scope/scope";
import { isSameOutput } from "../workspace/claims";
import type { Layer } from "../workspace/layers";
import { lockedKey, wantedIn } from "../workspace/wanted";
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

  const present = summarise(scope, after, result.layers).map(({ entry, item }): Item => {
    const steps = acts.get(label(entry))?.map(({ step }) => step) ?? [];
    const isNew = isLackedBy(old.get(`plugin:${item.plugin}`), entry);
    return {
      ...item,
      status: statusOf(old.get(label(entry)), entry, steps),
      reason: isNew ? "new in its plugin" : undefined,
    };
  });
  const removed = summarise(scope, last.lock, workspace.layers)
    .filter(({ entry }) => !now.has(label(entry)))
    .map(({ entry, item }): Item => {
      const dropped = isLackedBy(now.get(`plugin:${item.plugin}`), entry)
        ? "dropped from its plugin"
        : undefined;
      return { ...item, status: "removed", reason: gone.has(label(entry)) ? "gone upstream" : dropped };
    });
  return sortBy([...present, ...removed], label);
}

function byLabel({ entries }: Lock): Map<string, LockEntry> {
  return new Map(entries.map((entry) => [label(entry), entry]));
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

/** Each entry of a lock as commands show it. */
export function summarise(
  scope: Scope,
  lock: Lock,
  layers: readonly Layer[],
): { entry: LockEntry; item: Omit<Item, "status"> }[] {
  const wanted = wantedIn(layers, lock);
  return lock.entries.map((entry) => {
    const { kind, name, source, targets, outputs, exec } = entry;
    const folders = unique(outputs.flatMap((output) => (output.type === "file" && output.folder) || []));
    const files = outputs.filter(
      (output) => output.type === "fragment" || !(output.folder || isAsset(output.path)),
    );
    const paths = [
      ...folders.map((folder) => `${show(scope, folder)}/`),
      ...unique(files.map(({ path }) => show(scope, path))),
    ].sort();
    const version = versionOf(lock.sources.get(source));
    return {
      entry,
      item: {
        kind,
        name,
        source,
        version,
        targets,
        paths,
        program: exec !== undefined,
        enabled: (isPlugin(entry) ? wanted.get(lockedKey(entry))?.entry : entry)?.enabled ?? true,
        plugin: wanted.get(lockedKey(entry))?.requiredBy?.entry.name,
      },
    };
  });
}

export function movesOf(lock: Lock, pins: ReadonlyMap<string, Pin>): Move[] {
  return sortBy(pins, ([source]) => source).flatMap(([source, to]) => {
    const from = lock.sources.get(source);
    return from && from.commit !== to.commit ? [{ source, from, to }] : [];
  });
}

/** Names the variables that an entry needs now, and did not before. */
export function variableNotes(before: Lock, { entries }: Lock): Note[] {
  const old = byLabel(before);
  return entries.flatMap((entry) => {
    const added = entry.variables?.filter((name) => !old.get(label(entry))?.variables?.includes(name)) ?? [];
    const message = `Set these where the harness starts:\n${added.map((name) => `export ${name}=…`).join("\n")}`;
    return added.length > 0 ? [info("export", message, { entity: label(entry) })] : [];
  });
}
