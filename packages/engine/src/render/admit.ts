import { groupBy, label, type Note, portableName, warning } from "@palm/core/internal";
import { type Entry, isSameEntry, type Manifest, withSource } from "@palm/manifest";
import { lockedKey, type Wanted } from "../workspace/wanted";
import type { Workspace } from "../workspace/workspace";
import { weighBlocks } from "./block-sizes";
import type { Build } from "./build";
import { doubleLoads } from "./double-loads";
import type { Refusal } from "./job";
import { nameClashes } from "./names";
import { needNotes } from "./needs";
import { cannotInstall, hintAfterwards } from "./refusals";
import type { Built } from "./render-entry";

export interface Admission {
  /** Whether an entry is left out, with a note, if it cannot be installed. */
  isOptional(wanted: Wanted): boolean;
  /** The note for a program that is left out without a question, or was declined. */
  leaveOut(built: Built): Note | undefined;
  force: boolean;
}

export interface Admitted {
  built: Built[];
  manifest: Manifest;
  notes: Note[];
  /** The entries that an update drops because their source no longer has them, as `kind:name`. */
  gone: Set<string>;
}

/** Takes out of the run, and out of the manifest, what cannot go in and need not. Any other refusal ends the run. */
export function admit(
  workspace: Workspace,
  start: Manifest,
  result: Build,
  { isOptional, leaveOut, force }: Admission,
): Admitted {
  const { lock } = workspace;
  let { built } = result;
  let manifest = start;
  const notes: Note[] = [];
  const gone = new Set<string>();
  const locked = new Map(lock.entries.map((entry) => [lockedKey(entry), entry]));
  const dropped = new Set<Wanted>();
  const drop = (wanted: Wanted, note?: Note): void => {
    dropped.add(wanted);
    if (note) notes.push(note);
  };
  const settle = (): void => {
    manifest = without(start, [...dropped]);
    built = built.filter(({ wanted }) => !dropped.has(wanted));
  };
  const refuse = (refusals: readonly Refusal[]): void => {
    for (const refusal of refusals) {
      const { wanted, error, isGone } = refusal;
      const [before, after] = [lock.sources, result.pins].map((pins) => pins.get(wanted.source.name)?.commit);
      const installed = locked.get(wanted.key);
      if (isGone && installed && before !== after) {
        gone.add(label(installed));
        drop(wanted);
      } else if (isOptional(wanted)) {
        drop(
          wanted,
          warning("left-out", `Left out. ${error.message}`, {
            entity: label(wanted.entry),
            hint: error.hint ?? hintAfterwards(workspace, refusal),
          }),
        );
      } else throw cannotInstall(workspace, refusal, installed !== undefined);
    }
    settle();
  };

  refuse(result.refusals);
  for (const item of built) {
    const note = leaveOut(item);
    if (note) drop(item.wanted, note);
  }
  settle();
  refuse(nameClashes(workspace, built));
  const weighed = weighBlocks({ ...workspace, manifest }, built, force);
  refuse(weighed.refusals);
  const twice = built.flatMap(({ entry, outputs }) =>
    outputs ? doubleLoads({ ...workspace, manifest }, entry, weighed.texts) : [],
  );
  return {
    built,
    manifest,
    gone,
    notes: [
      ...built.flatMap((item) => item.notes),
      ...notes,
      ...weighed.notes,
      ...twice,
      ...needNotes(workspace, built),
    ],
  };
}

/** The manifest without these entries. A plugin's member is put in the plugin's `exclude`. */
export function without(manifest: Manifest, unwanted: readonly Wanted[]): Manifest {
  return [...groupBy(unwanted, ({ source }) => source.name)].reduce((rest, [name, own]) => {
    const source = rest.sources.find((other) => other.name === name);
    const byOwner = groupBy(own, (wanted) => label((wanted.plugin ?? wanted).entry));
    const entries = source?.entries.flatMap((entry): Entry | [] => {
      const leaving = byOwner.get(label(entry));
      if (!leaving) return entry;
      if (leaving.some(({ plugin }) => !plugin)) return [];
      return {
        ...entry,
        exclude: [...(entry.exclude ?? []), ...leaving.map((member) => label(member.entry))],
      };
    });
    return source && entries ? withSource(rest, { ...source, entries }) : rest;
  }, manifest);
}

/** Gives each plugin member that clashes with another of its own source a name of its own, and records it. */
export function withRenamedMembers(
  workspace: Workspace,
  manifest: Manifest,
  built: readonly Built[],
): Manifest {
  return nameClashes(workspace, built).reduce((renamed, { wanted, owner }) => {
    const { plugin, entry } = wanted;
    if (!plugin || entry.as !== undefined || owner.entry.source !== wanted.source.name) return renamed;
    const name = portableName(entry.name.includes("/") ? entry.name : `${plugin.entry.name}-${entry.name}`);
    return changeEntry(renamed, plugin, (old) => ({
      ...old,
      rename: { ...old.rename, [label(entry)]: name },
    }));
  }, manifest);
}

function changeEntry(manifest: Manifest, wanted: Wanted, change: (entry: Entry) => Entry): Manifest {
  const source = manifest.sources.find(({ name }) => name === wanted.source.name);
  const entries = source?.entries.map((entry) => (isSameEntry(entry, wanted.entry) ? change(entry) : entry));
  return source && entries ? withSource(manifest, { ...source, entries }) : manifest;
}
