import { baseOf, groupBy, type Kind, label, PalmError, unique, warning } from "@palm/core/internal";
import { EMPTY_MANIFEST } from "@palm/manifest";
import { locationsOf } from "@palm/targets";
import { shownPath } from "../../inventory/documents";
import { isOn, type LoadedItem } from "../../inventory/found";
import { takeInventory } from "../../inventory/inventory";
import type { Goal } from "../../pipeline/prepare";
import { createEdits } from "../../plan/edits";
import type { Item } from "../../report";
import { pickNames } from "../../resolve/installed";
import { pathInside } from "../../scope/paths";
import { locate, targetsOf } from "../../scope/scope";
import { lockedKey, type Wanted, wantedWithLock } from "../../workspace/wanted";
import type { Workspace } from "../../workspace/workspace";
import { widerNotes } from "./notes";
import { withSwitch } from "./own-entries";
import { allSnapshots, type Snapshot, type SnapshotSubject, subjectsOf } from "./snapshots";
import { switchOff } from "./switch-off";
import { restore, switchOn } from "./switch-on";

/** Something that was switched. Only palm's own have a source. */
export type Switched = Pick<Item, "kind" | "name" | "targets" | "paths" | "enabled" | "status"> &
  Partial<Item> & { managed: boolean };

export interface Decision extends Goal {
  /** The things that were named, as `kind:name`. */
  picked: ReadonlySet<string>;
  /** The ones among them that palm did not write, and that this run switches. */
  others: Switched[];
  /** How the asked-for harnesses loaded palm's own among them, before this run. */
  loaded: { entity: string; target: string; path: string }[];
}

/** What switching some names takes: palm's own change in the manifest, and anyone else's in their files. */
export function decideSwitch(
  workspace: Workspace,
  { names, targets: only }: { names: readonly string[]; targets?: readonly string[] },
  { on, retry }: { on: boolean; retry(names: string[]): string[] },
): Decision {
  const { scope, disk, lock, manifest: before = EMPTY_MANIFEST } = workspace;
  const { found, hidden, notes } = takeInventory(workspace, only);
  const isAsked = (ids: readonly string[]): boolean => only?.some((id) => ids.includes(id)) ?? true;
  const snapshots = allSnapshots(workspace).filter(
    (snapshot): snapshot is Snapshot => !(snapshot instanceof PalmError),
  );
  const subjects = snapshots.flatMap(subjectsOf);
  const isHere = (subject: SnapshotSubject): boolean =>
    subject.scope === scope.root && isAsked(subject.targets);
  const installedAs = new Map(lock.entries.map((entry) => [lockedKey(entry), entry.name]));
  const entries = wantedWithLock(before, lock)
    .filter(({ entry, plugin }) => isAsked((plugin?.entry ?? entry).targets ?? before.targets))
    .map((wanted) => ({
      wanted,
      kind: wanted.entry.kind,
      name: installedAs.get(wanted.key) ?? wanted.entry.as ?? baseOf(wanted.entry.name),
    }));
  const asked = (all: readonly LoadedItem[]): LoadedItem[] =>
    all.filter(({ target }) => isAsked([target.id]));

  const picked = pickNames(
    scope,
    [...entries, ...asked(found), ...subjects.filter(isHere).flatMap(namesOf)],
    names,
    retry,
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
  const isWanted = (subject: SnapshotSubject): boolean =>
    on && isHere(subject) && namesOf(subject).some(isPicked);
  const isRestored = (subject: SnapshotSubject): boolean =>
    isWanted(subject) && !isDisplaced(subject, subject.file);
  const restored = subjects.filter(isRestored);
  const opened = snapshots.filter((one) => subjectsOf(one).some(isRestored));
  for (const snapshot of opened) restore(workspace, edits, snapshot, isRestored);
  const now = restored.length > 0 ? takeInventory(workspace, only).found : found;
  const isBlocked = (thing: LoadedItem): boolean =>
    !thing.owner && !isOn(thing) && isDisplaced(thing, thing.real);
  const chosen = asked(now).filter((thing) => isPicked(thing) && !isBlocked(thing));
  const displaced = [
    ...now.filter(isBlocked),
    ...subjects.filter((subject) => isWanted(subject) && !isRestored(subject)),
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

function namesOf({ kind, name, aliases = [] }: SnapshotSubject): { kind: Kind; name: string }[] {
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
