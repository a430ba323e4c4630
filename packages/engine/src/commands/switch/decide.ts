import { baseOf, groupBy, type Kind, label, PalmError, unique, warning } from "@palm/core/internal";
import { EMPTY_MANIFEST } from "@palm/manifest";
import { shownPath } from "../../inventory/documents";
import { isOn, type LoadedItem } from "../../inventory/found";
import { takeInventory, unreadableNotes } from "../../inventory/inventory";
import type { Goal } from "../../pipeline/prepare";
import { createEdits } from "../../plan/edits";
import type { Item } from "../../report";
import { selectHere } from "../../resolve/pools";
import { pathInside } from "../../scope/paths";
import { locate } from "../../scope/scope";
import { locationsFor } from "../../scope/site";
import type { ManifestEdit } from "../../workspace/edits";
import { byKey, type Wanted, wantedIn } from "../../workspace/wanted";
import { edited, type Workspace } from "../../workspace/workspace";
import { widerNotes } from "./notes";
import { switchEdits } from "./own-entries";
import { allSnapshots, type Snapshot, type SnapshotSubject, subjectsOf } from "./snapshots";
import { switchOff } from "./switch-off";
import { restore, switchOn } from "./switch-on";

/** Something that was switched. Only palm's own have a source. */
export type Switched = Pick<Item, "kind" | "name" | "targets" | "paths" | "enabled" | "status"> &
  Partial<Item> & { managed: boolean };

export interface Decision {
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
  on: boolean,
): Goal & { result: Decision } {
  const { scope, disk, lock, layers, manifest = EMPTY_MANIFEST } = workspace;
  const { found, hidden, problems } = takeInventory(workspace, only);
  const isAsked = (ids: readonly string[]): boolean => only?.some((id) => ids.includes(id)) ?? true;
  const snapshots = allSnapshots(workspace).filter(
    (snapshot): snapshot is Snapshot => !(snapshot instanceof PalmError),
  );
  const subjects = snapshots.flatMap(subjectsOf);
  const isHere = (subject: SnapshotSubject): boolean =>
    subject.scope === scope.root && isAsked(subject.targets);
  const locked = byKey(lock);
  const entries = [...wantedIn(layers).values()]
    .filter(({ entry, requiredBy }) => isAsked((requiredBy?.entry ?? entry).targets ?? manifest.targets))
    .map((wanted) => ({
      wanted,
      kind: wanted.entry.kind,
      name: locked.get(wanted.key)?.name ?? wanted.entry.as ?? baseOf(wanted.entry.name),
    }));
  const asked = (all: readonly LoadedItem[]): LoadedItem[] =>
    all.filter(({ target }) => isAsked([target.id]));

  const candidates = [...entries, ...asked(found), ...subjects.filter(isHere).flatMap(namesOf)];
  const picked = new Set(names.flatMap((text) => selectHere(candidates, text)));
  const isPicked = (thing: { kind: Kind; name: string }): boolean => picked.has(label(thing));
  const own = entries.filter(isPicked).map(({ wanted }) => wanted);
  const switches: ManifestEdit[] = [];
  for (const wanted of own) switches.push(...switchEdits(edited(workspace, switches), wanted, { on, only }));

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
    edits: switches,
    mode: own.length > 0 ? { name: "add", named: new Set(own.map(({ key }) => key)) } : { name: "keep" },
    files: {
      changes: edits.changes,
      prune: unique(opened.flatMap(({ folders = [] }) => folders))
        .sort()
        .reverse(),
    },
    notes: [
      ...unreadableNotes({ problems }),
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
    result: {
      picked,
      loaded: chosen
        .filter(({ owner }) => owner && only && !on)
        .map((thing) => ({
          entity: label(thing),
          target: thing.target.id,
          path: shownPath(disk, thing.file),
        })),
      others: [...groupBy(rows, label).values()].map((same) => ({
        kind: same[0].kind,
        name: same[0].name,
        targets: unique(same.flatMap(({ targets }) => targets)),
        paths: unique(same.map(({ path }) => path)),
        enabled: on,
        status: on ? "enabled" : "disabled",
        managed: false,
      })),
    },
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
  if (kind === "hook") return [];
  const { at, subfolders } = byKey(lock).get(wanted.key) ?? {};
  const locations = locationsFor(scope, { kind, name, at, subfolders }, wanted.targets);
  return locations.map(({ path }) => disk.realAnywhere(locate(scope, path)));
}
