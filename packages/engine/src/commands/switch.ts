import {
  baseOf,
  groupBy,
  info,
  type Kind,
  label,
  type Note,
  PalmError,
  unique,
  warning,
} from "@palm/core/internal";
import { EMPTY_MANIFEST } from "@palm/manifest/internal";
import { locationsOf } from "@palm/targets/internal";
import { lockedKey, type Wanted, wantedWithLock } from "../build/wanted";
import type { Context, WriteOptions } from "../context";
import { targetFlag } from "../hints";
import { checkRequest } from "../input";
import { shownPath } from "../inventory/documents";
import { type Found, isOn } from "../inventory/found";
import { takeInventory } from "../inventory/inventory";
import { runPipeline } from "../pipeline";
import type { Goal } from "../prepare";
import type { Item, Report } from "../report";
import { pathInside } from "../scope/paths";
import { locate, openScope, targetsOf } from "../scope/scope";
import { checkTargets } from "../scope/targets";
import type { Workspace } from "../scope/workspace";
import { createEdits } from "../switching/edits";
import { withSwitch } from "../switching/own-entries";
import { allSnapshots, type Snapshot, type Subject, subjectsOf } from "../switching/snapshots";
import { switchOff } from "../switching/switch-off";
import { restore, switchOn } from "../switching/switch-on";
import { pickNames } from "./installed";

/** What to switch off or on. */
export interface SwitchRequest extends WriteOptions {
  /** Each a `[kind:]name` or a glob, as `scan` shows it. */
  names: readonly string[];
  /** The harnesses to switch it for. All that load it unless given. */
  targets?: readonly string[];
}

/** Something that was switched. Only palm's own have a source. */
export type Switched = Pick<Item, "kind" | "name" | "targets" | "paths" | "enabled" | "status"> &
  Partial<Item> & { managed: boolean };

/** A report whose items are just what was named. */
export type SwitchReport = Omit<Report, "items"> & { items: Switched[] };

/** Switches things off so that `enable` gives back the same bytes, whoever wrote them. */
export function disable(context: Context, request: SwitchRequest): Promise<SwitchReport> {
  return setSwitch(context, request, false);
}

/** Switches things on again. It never overwrites something that has taken their place. */
export function enable(context: Context, request: SwitchRequest): Promise<SwitchReport> {
  return setSwitch(context, request, true);
}

interface Decision extends Goal {
  /** The things that were named, as `kind:name`. */
  picked: ReadonlySet<string>;
  /** The ones among them that palm did not write, and that this run switches. */
  others: Switched[];
  /** How the asked-for harnesses loaded palm's own among them, before this run. */
  loaded: { entity: string; target: string; path: string }[];
}

async function setSwitch(context: Context, request: SwitchRequest, on: boolean): Promise<SwitchReport> {
  checkRequest(request, "names");
  const scope = openScope(context);
  const wordsFor = (changes: Partial<SwitchRequest>): string[] => {
    const { names, targets } = { ...request, ...changes };
    return [on ? "enable" : "disable", ...names, ...targetFlag(targets)];
  };
  if (request.targets) checkTargets(scope, request.targets, (targets) => wordsFor({ targets }));
  const decisions: Decision[] = [];
  const report = await runPipeline(scope, {
    ...request,
    words: wordsFor({}),
    decide(workspace) {
      decisions.unshift(decide(workspace, request, { on, wordsFor }));
      return decisions[0] as Decision;
    },
  });
  const { picked, others, loaded } = decisions[0] as Decision;
  const own = report.items.filter((item) => item.status !== "unchanged" || picked.has(label(item)));
  const idle =
    report.changes.length + others.length > 0
      ? []
      : [...picked]
          .filter((entity) => !loaded.some((thing) => thing.entity === entity))
          .map((entity) => info("kept", `It is ${on ? "on" : "off"} already.`, { entity }));
  return {
    ...report,
    items: [...own.map((item) => ({ ...item, managed: true })), ...others],
    notes: [...report.notes, ...stillLoadedNotes(loaded, own), ...idle],
  };
}

function decide(
  workspace: Workspace,
  { names, targets: only }: SwitchRequest,
  { on, wordsFor }: { on: boolean; wordsFor(changes: Partial<SwitchRequest>): string[] },
): Decision {
  const { scope, disk, lock, manifest: before = EMPTY_MANIFEST } = workspace;
  const { found, hidden, notes } = takeInventory(workspace, only);
  const isAsked = (ids: readonly string[]): boolean => only?.some((id) => ids.includes(id)) ?? true;
  const snapshots = allSnapshots(workspace).filter(
    (snapshot): snapshot is Snapshot => !(snapshot instanceof PalmError),
  );
  const isHere = (subject: Subject): boolean => subject.scope === scope.root && isAsked(subject.targets);
  const installedAs = new Map(lock.entries.map((entry) => [lockedKey(entry), entry.name]));
  const entries = wantedWithLock(before, lock)
    .filter(({ entry, plugin }) => isAsked((plugin?.entry ?? entry).targets ?? before.targets))
    .map((wanted) => ({
      wanted,
      kind: wanted.entry.kind,
      name: installedAs.get(wanted.key) ?? wanted.entry.as ?? baseOf(wanted.entry.name),
    }));
  const asked = (all: readonly Found[]): Found[] => all.filter(({ target }) => isAsked([target.id]));

  const picked = pickNames(
    scope,
    [...entries, ...asked(found), ...snapshots.flatMap(subjectsOf).filter(isHere).flatMap(namesOf)],
    names,
    (others) => wordsFor({ names: others }),
  );
  const isPicked = (thing: { kind: Kind; name: string }): boolean => picked.has(label(thing));
  const own = entries.filter(isPicked).map(({ wanted }) => wanted);
  const manifest = own.reduce((rest, wanted) => withSwitch(rest, lock, wanted, { on, only }), before);

  const edits = createEdits(disk);
  // One of palm's own may have taken the place of something that was off. Then that stays off.
  const returning = on
    ? entries
        .filter(isPicked)
        .flatMap((entry) => placesOf(workspace, entry).map((place) => ({ place, entity: label(entry) })))
    : [];
  const isDisplaced = (thing: { kind: Kind; name: string }, file: string): boolean =>
    returning.some(({ place, entity }) => entity === label(thing) && pathInside(place, file) !== undefined);
  const isWanted = (subject: Subject): boolean => on && isHere(subject) && namesOf(subject).some(isPicked);
  const isRestored = (subject: Subject): boolean => isWanted(subject) && !isDisplaced(subject, subject.file);
  const restored = snapshots.flatMap(subjectsOf).filter(isRestored);
  const opened = snapshots.filter((one) => subjectsOf(one).some(isRestored));
  for (const snapshot of opened) restore(workspace, edits, snapshot, isRestored);
  const now = restored.length > 0 ? takeInventory(workspace, only).found : found;
  const isBlocked = (thing: Found): boolean => !thing.owner && !isOn(thing) && isDisplaced(thing, thing.real);
  const chosen = asked(now).filter((thing) => isPicked(thing) && !isBlocked(thing));
  const displaced = [
    ...now.filter(isBlocked),
    ...snapshots.flatMap(subjectsOf).filter((subject) => isWanted(subject) && !isRestored(subject)),
  ];
  // A namesake that was hidden would take the place of the one that goes.
  const standIns = hidden.filter((thing) =>
    chosen.some((other) => isOn(other) && other.target === thing.target && label(other) === label(thing)),
  );
  const result = on
    ? switchOn(workspace, edits, chosen, now, restored.map(label))
    : switchOff(
        workspace,
        edits,
        [...chosen, ...standIns].filter(({ owner }) => !owner),
        [...now, ...standIns],
      );

  const rows = [
    ...restored.map(({ kind, name, targets, file }) => ({ kind, name, targets, path: disk.show(file) })),
    ...result.switched.map((thing) => ({
      kind: thing.kind,
      name: thing.name,
      targets: [thing.target.id],
      path: shownPath(disk, thing.file),
    })),
  ];
  return {
    manifest,
    named: new Set(own.map(({ key }) => key)),
    // With none of palm's own among them, those stay as they are, which needs no source.
    removed: own.length > 0 ? undefined : new Set(),
    edits: edits.changes,
    prune: unique(opened.flatMap(({ folders = [] }) => folders))
      .sort()
      .reverse(),
    notes: [
      ...notes,
      ...result.notes,
      ...unique(displaced.map(label)).map((entity) =>
        warning(
          "kept",
          "Yours of this name stays off, since palm's has its place. To get yours back, remove palm's and enable it again.",
          { entity },
        ),
      ),
      ...restored.flatMap((subject) => widerNotes(workspace, subject, only)),
    ],
    picked,
    loaded: chosen
      .filter(({ owner }) => owner && only && !on)
      .map((thing) => ({ entity: label(thing), target: thing.target.id, path: shownPath(disk, thing.file) })),
    others: [...groupBy(rows, label).values()].map((same) => ({
      kind: same[0].kind,
      name: same[0].name,
      targets: unique(same.flatMap(({ targets }) => targets)),
      paths: unique(same.map(({ path }) => path)),
      enabled: on,
      status: on ? "enabled" : "disabled",
      managed: false,
    })),
  };
}

function namesOf({ kind, name, aliases = [] }: Subject): { kind: Kind; name: string }[] {
  return [name, ...aliases].map((spelling) => ({ kind, name: spelling }));
}

/** The real paths at which one of palm's own entries would replace a namesake. A hook joins others, and replaces none. */
function placesOf(
  { scope, disk, lock }: Workspace,
  { kind, name, wanted }: { kind: Kind; name: string; wanted: Wanted },
): string[] {
  if (kind === "plugin" || kind === "hook") return [];
  const { at, subfolders } = lock.entries.find((entry) => lockedKey(entry) === wanted.key) ?? {};
  const locations = locationsOf({ kind, name, at, subfolders }, targetsOf(scope, wanted.targets), scope.name);
  return locations.map(({ path }) => disk.realAnywhere(locate(scope, path)));
}

function widerNotes({ disk }: Workspace, subject: Subject, only: readonly string[] | undefined): Note[] {
  const others = subject.targets.filter((id) => only && !only.includes(id));
  const message = `${disk.show(subject.file)} is shared, so this also switches it on for ${others.join(", ")}.`;
  return others.length > 0 ? [warning("shared", message, { entity: label(subject) })] : [];
}

/** A copy that stays for another target is still loaded by a harness that reads the same place. */
function stillLoadedNotes(loaded: Decision["loaded"], items: readonly Item[]): Note[] {
  return loaded.flatMap(({ entity, target, path }) => {
    const item = items.find((other) => label(other) === entity);
    const message = `Still loaded from ${path}, which is shared with ${item?.targets.join(", ")}.`;
    const stays = item?.paths.some((other) => other === path || other === `${path}/`);
    return stays ? [warning("shared", message, { entity, target, path })] : [];
  });
}
