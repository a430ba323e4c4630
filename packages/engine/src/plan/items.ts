import { groupBy, info, isAsset, label, type Note, sortBy, unique } from "@palm/core";
import type { Lock, LockEntry, Pin } from "@palm/lock";
import type { Manifest } from "@palm/manifest";
import { lockedKey, wantedWithLock } from "../build/wanted";
import type { Item, Move, Status } from "../report";
import { versionOf } from "../resolve/sources";
import { type Scope, show } from "../scope/scope";
import type { Workspace } from "../scope/workspace";
import { isSameOutput } from "./judge";
import type { Plan } from "./plan";

/** One item per entry that is, or was, installed. */
export function itemsOf(
  workspace: Workspace,
  result: { after: Lock; manifest: Manifest; gone: ReadonlySet<string> },
  plan: Plan,
): Item[] {
  const { scope, last } = workspace;
  const { after, gone } = result;
  const [old, now] = [last.lock, after].map(
    ({ entries }) => new Map(entries.map((entry) => [label(entry), entry])),
  );
  const acting = plan.steps.filter(({ verdict }) => verdict === "write" || verdict === "delete");
  const acts = groupBy(
    acting.flatMap((step) => step.owners.map((owner) => ({ owner, step }))),
    ({ owner }) => owner,
  );
  const statusOf = (entry: LockEntry): Status => {
    const before = old?.get(label(entry));
    const steps = acts.get(label(entry))?.map(({ step }) => step) ?? [];
    if (!before) return "added";
    if (before.exec?.hash !== entry.exec?.hash || before.members?.join() !== entry.members?.join())
      return "changed";
    if (steps.length === 0) return "unchanged";
    return steps.every(
      ({ claim, last: written, isWanted }) => isWanted && written && isSameOutput(claim, written),
    )
      ? "restored"
      : "changed";
  };
  /** Whether a plugin that is on both sides of the run has this member on one side only. */
  const isOnlyIn = (
    side: typeof old,
    other: typeof old,
    { plugin }: Omit<Item, "status">,
    entry: LockEntry,
  ): boolean => {
    const [has, lacks] = [side, other].map((entries) =>
      entries
        ?.get(`plugin:${plugin}`)
        ?.members?.includes(label({ ...entry, name: entry.from ?? entry.name })),
    );
    return has === true && lacks === false;
  };

  const present = summarise(scope, after, result.manifest).map(({ entry, item }): Item => {
    return {
      ...item,
      status: statusOf(entry),
      reason: isOnlyIn(now, old, item, entry) ? "new in its plugin" : undefined,
    };
  });
  const removed = summarise(scope, last.lock, workspace.manifest).flatMap(({ entry, item }): Item[] => {
    const reason = gone.has(label(entry))
      ? "gone upstream"
      : isOnlyIn(old, now, item, entry)
        ? "dropped from its plugin"
        : undefined;
    return now?.has(label(entry)) ? [] : [{ ...item, status: "removed", reason }];
  });
  return sortBy([...present, ...removed], label);
}

/** Each entry of a lock as commands show it. */
export function summarise(
  scope: Scope,
  lock: Lock,
  manifest: Manifest | undefined,
): { entry: LockEntry; item: Omit<Item, "status"> }[] {
  const plugins = new Map(
    (manifest ? wantedWithLock(manifest, lock) : []).map(({ key, plugin }) => [key, plugin?.entry.name]),
  );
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
        plugin: plugins.get(lockedKey(entry)),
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

export function variableNotes({ entries }: Lock, items: readonly Item[]): Note[] {
  const written = new Set(
    items.filter(({ status }) => status === "added" || status === "changed").map(label),
  );
  return entries.flatMap((entry) => {
    const { variables = [] } = entry;
    const message = `Set these where the harness starts:\n${variables.map((name) => `export ${name}=…`).join("\n")}`;
    return variables.length > 0 && written.has(label(entry))
      ? [info("export", message, { entity: label(entry) })]
      : [];
  });
}
