import {
  attempt,
  baseOf,
  groupBy,
  label,
  type Note,
  PalmError,
  shellWord,
  unique,
  warning,
} from "@palm/core/internal";
import { AGAIN, pasted, spell } from "../../hints";
import { isOn, type LoadedItem } from "../../inventory/found";
import { type Inventory, takeInventory, unreadableNotes } from "../../inventory/inventory";
import { type FoundPlugin, findPlugins } from "../../inventory/plugins";
import type { Goal } from "../../pipeline/goal";
import { type StagedWorkspace, startStaging, transactionOf } from "../../plan/edits";
import type { NamedEntity } from "../../references/reference";
import type { Item } from "../../report";
import { selectHere } from "../../resolve/pools";
import { isInside } from "../../scope/paths";
import { targetsOf } from "../../scope/scope";
import { locationsFor } from "../../scope/site";
import type { ManifestEdit } from "../../workspace/edits";
import { assertInLayer, personalOutputs } from "../../workspace/personal-outputs";
import { byKey, type Wanted, wantedIn } from "../../workspace/wanted";
import { edited, type Workspace } from "../../workspace/workspace";
import { isOffByProject, stillOffNotes, usersItems } from "./layers";
import { switchEdits } from "./own-entries";
import { assertNoMember, switchPlugins } from "./plugins";
import { isStranded, readSnapshots, type SnapshotSubject, subjectsOf } from "./snapshots";
import { switchOff } from "./switch-off";
import { restoreSnapshot, switchOn } from "./switch-on";

/** Something that was switched. Only palm's own have a source. */
export type Switched = Pick<Item, "kind" | "name" | "targets" | "paths" | "enabled" | "status"> &
  Partial<Item> & { managed: boolean };

export interface SwitchDecision {
  /** The items that were named, as `kind:name`. */
  picked: ReadonlySet<string>;
  /** The ones among them that palm did not write, and that this run switches. */
  others: Switched[];
  /** How the asked-for harnesses loaded palm's own among them, before this run. */
  loaded: LoadedItem[];
}

type OwnEntry = NamedEntity & { wanted: Wanted };
type SwitchedRow = NamedEntity & { targets: string[]; path: string };
type SwitchedRows = { rows: SwitchedRow[]; notes: Note[] };

/** One run of `enable` or `disable`, once its names are resolved. */
interface SwitchRun {
  workspace: StagedWorkspace;
  inventory: Inventory;
  /** For `enable` in a project: the user's own things, as the project's settings leave them. */
  users: readonly LoadedItem[];
  only: readonly string[] | undefined;
  /** Whether the run is about this item of the inventory. */
  isChosen(item: LoadedItem): boolean;
  /** Whether it is about this subject of a snapshot. */
  isWanted(subject: SnapshotSubject): boolean;
}

/** What switching some names takes: palm's own change in the manifest, and anyone else's in their files. */
export function decideSwitch(
  unchanged: Workspace,
  { names, targets: only }: { names: readonly string[]; targets?: readonly string[] },
  on: boolean,
): Goal & { result: SwitchDecision } {
  assertInLayer(unchanged, names);
  const workspace = startStaging(unchanged);
  const inventory = takeInventory(workspace, only);
  const isAsked = (ids: readonly string[]): boolean => only?.some((id) => ids.includes(id)) ?? true;
  const isHere = ({ kind, scope, targets }: SnapshotSubject): boolean =>
    kind !== "plugin" && scope === workspace.scope.root && isAsked(targets);
  const entries = ownEntries(workspace, isAsked);
  const { plugins, problems } = findPlugins(inventory.scanner, targetsOf(workspace.scope, inventory.targets));
  const users = on ? usersItems(inventory) : [];
  const natives = plugins.filter(({ target }) => isAsked([target.id]));
  // Where palm has a plugin of that name too, the name is palm's, and the harness's own goes by its id.
  const namesOfNative = ({ kind, name, id }: FoundPlugin): NamedEntity[] =>
    [id, ...(entries.some((entry) => label(entry) === label({ kind, name })) ? [] : [name])].map((one) => ({
      kind,
      name: one,
    }));
  const candidates = [
    ...entries,
    ...natives.flatMap(namesOfNative),
    ...[...inventory.found, ...users.filter(isOffByProject)].filter(({ target }) => isAsked([target.id])),
    ...readSnapshots(workspace).subjects.filter(isHere).flatMap(namesOf),
  ];
  if (on) assertNotStranded(workspace, names, candidates);
  const picked = new Set(
    names.flatMap((text) => {
      const found = attempt(() => selectHere(candidates, text));
      if (!(found instanceof PalmError)) return found;
      if (found.code === "E_NOT_FOUND") assertNoMember(natives, text);
      throw found;
    }),
  );
  const isPicked = (item: NamedEntity): boolean => picked.has(label(item));
  const own = entries.filter(isPicked);
  const edits: ManifestEdit[] = [];
  for (const { wanted } of own) edits.push(...switchEdits(edited(workspace, edits), wanted, { on, only }));

  const personal = on ? personallyOff(workspace, picked, own) : [];
  const isChosen = (item: LoadedItem): boolean =>
    isAsked([item.target.id]) && isPicked(item) && !personal.includes(label(item));
  const isWanted = (subject: SnapshotSubject): boolean => isHere(subject) && namesOf(subject).some(isPicked);
  const run = { workspace, inventory, users, only, isChosen, isWanted };
  const { rows, notes } = on ? enableOthers(run, own) : disableOthers(run);
  const chosen = natives.filter((plugin) => namesOfNative(plugin).some(isPicked));
  const native = switchPlugins(workspace, inventory.scanner, { chosen, all: plugins, on });
  const others = [...groupBy([...rows, ...native.rows], label).values()].map(
    (same): Switched => ({
      kind: same[0].kind,
      name: same[0].name,
      targets: unique(same.flatMap(({ targets }) => targets)),
      paths: unique(same.map(({ path }) => path)),
      enabled: on,
      status: on ? "enabled" : "disabled",
      managed: false,
    }),
  );
  const named = new Set(own.map(({ wanted }) => wanted.key));
  const loaded = inventory.found.filter((item) => !on && only && item.owner && isChosen(item));
  return {
    edits,
    mode: named.size > 0 ? { name: "add", named } : { name: "keep" },
    files: transactionOf(workspace),
    notes: [
      ...unreadableNotes({ problems: [...inventory.problems, ...problems] }),
      ...notes,
      ...native.notes,
    ],
    result: { picked, loaded, others },
  };
}

/** What was taken out of a project is kept under the path that the project had then. */
function assertNotStranded(
  workspace: Workspace,
  names: readonly string[],
  here: readonly NamedEntity[],
): void {
  const isNamed = (item: NamedEntity): boolean => names.includes(item.name) || names.includes(label(item));
  const subject = readSnapshots(workspace).subjects.find(
    (one) =>
      isStranded(workspace.scope, one) && isNamed(one) && !here.some((item) => label(item) === label(one)),
  );
  if (!subject) return;
  const message = `${label(subject)} was disabled in ${subject.scope}, which is gone. If that is this project, enable it there:`;
  throw new PalmError("E_NOT_FOUND", message, { hint: againAt(workspace.scope, subject.scope) });
}

function disableOthers({ workspace, inventory, isChosen }: SwitchRun): SwitchedRows {
  const chosen = inventory.found.filter(isChosen);
  // A namesake that was hidden would take the place of the one that goes.
  const standIns = inventory.hidden.filter((item) =>
    chosen.some((other) => isOn(other) && other.target === item.target && label(other) === label(item)),
  );
  const handMade = [...chosen, ...standIns].filter(({ owner }) => !owner);
  const { switched, notes } = switchOff(workspace, handMade, [...inventory.found, ...standIns]);
  return { rows: switched.map(rowOf), notes };
}

function enableOthers(run: SwitchRun, own: readonly OwnEntry[]): SwitchedRows {
  const { workspace, inventory, users, only, isChosen, isWanted } = run;
  const { disk } = workspace;
  // One of palm's own may have taken the place of an item that was off. Then that item stays off.
  const places = own.flatMap((entry) =>
    placesOf(workspace, entry).map((place) => ({ place, entity: label(entry) })),
  );
  const isDisplaced = (item: NamedEntity, file: string): boolean =>
    places.some(({ place, entity }) => entity === label(item) && isInside(place, file));
  const isRestored = (subject: SnapshotSubject): boolean =>
    isWanted(subject) && !isDisplaced(subject, subject.file);
  const { snapshots, subjects } = readSnapshots(workspace);
  for (const snapshot of snapshots.filter((one) => subjectsOf(one).some(isRestored)))
    restoreSnapshot(workspace, snapshot, isRestored);
  const restored = subjects.filter(isRestored);
  const { found } = restored.length > 0 ? takeInventory(workspace, only) : inventory;
  const blocked = found.filter((item) => !item.owner && !isOn(item) && isDisplaced(item, item.real));
  const here = [...found, ...users.filter(isOffByProject)];
  const chosen = here.filter((item) => isChosen(item) && !blocked.includes(item));
  const { switched, notes } = switchOn(workspace, chosen, here, restored.map(label));

  const displaced = [...blocked, ...subjects.filter((subject) => isWanted(subject) && !isRestored(subject))];
  for (const entity of unique(displaced.map(label))) notes.push(warning("kept", STAYS_OFF, { entity }));
  notes.push(...stillOffNotes(inventory, chosen, [...found, ...users]));
  const rows = restored.map((subject) => ({ ...subject, path: disk.show(subject.file) }));
  for (const row of rows) {
    const others = row.targets.filter((id) => only && !only.includes(id));
    const message = `${row.path} is shared, so this also switches it on for ${others.join(", ")}.`;
    if (others.length > 0) notes.push(warning("shared", message, { entity: label(row) }));
  }
  return { rows: [...rows, ...switched.map(rowOf)], notes };
}

const STAYS_OFF =
  "Yours of this name stays off, since palm's has its place. To get yours back, remove palm's and enable it again.";

function rowOf({ kind, name, target, path }: LoadedItem): SwitchedRow {
  return { kind, name, targets: [target.id], path };
}

function namesOf({ kind, name, aliases = [] }: SnapshotSubject): NamedEntity[] {
  return [name, ...aliases].map((spelling) => ({ kind, name: spelling }));
}

/** The manifest's entries for the asked-for harnesses, each under its installed name. */
export function ownEntries(
  { lock, layers, manifest }: Workspace,
  isAsked: (ids: string[]) => boolean,
): OwnEntry[] {
  const locked = byKey(lock);
  return [...wantedIn(layers).values()]
    .filter(({ entry, requiredBy }) =>
      isAsked((requiredBy?.entry ?? entry).targets ?? manifest?.targets ?? []),
    )
    .map((wanted) => {
      const { kind, name, as } = wanted.entry;
      return { wanted, kind, name: locked.get(wanted.key)?.name ?? as ?? baseOf(name) };
    });
}

/** The real paths at which one of palm's own entries would replace a namesake. A hook joins others, and replaces none. */
function placesOf({ scope, disk, lock }: Workspace, { kind, name, wanted }: OwnEntry): string[] {
  if (kind === "hook") return [];
  const { at, subfolders } = byKey(lock).get(wanted.key) ?? {};
  const locations = locationsFor(scope, { kind, name, at, subfolders }, wanted.targets);
  return locations.map(({ path }) => disk.locate(path));
}

/** The commands that move the project to a folder, run this command there, and move it back. */
function againAt(scope: Workspace["scope"], folder: string): string {
  const { root, context } = scope;
  const again = spell(scope, AGAIN);
  // Windows will not move the folder that a shell is in.
  if (context.platform === "win32")
    return pasted(
      scope,
      "cd /",
      ["mv", root, folder],
      ["cd", folder],
      again,
      "cd /",
      ["mv", folder, root],
      ["cd", root],
    );
  const [now, then] = [root, folder].map(shellWord);
  return `mv ${now} ${then} && (cd ${then} && ${again}); mv ${then} ${now}`;
}

/** Those of some names that the personal layer switches off, which only `--local` undoes. Throws if the team has one on. */
function personallyOff(
  workspace: Workspace,
  picked: ReadonlySet<string>,
  own: readonly OwnEntry[],
): string[] {
  const switches = personalOutputs(workspace).flatMap(({ entry, claims }) => (entry ? [] : claims));
  const names = unique(switches.map(({ owner }) => owner)).filter((name) => picked.has(name));
  const isOffForTeam = (name: string): boolean =>
    own.some(
      (one) => label(one) === name && (one.wanted.entry.enabled === false || one.wanted.entry.disabledFor),
    );
  const name = names.find((one) => !isOffForTeam(one));
  if (name)
    throw new PalmError("E_USAGE", `${name} is off in your personal layer, so add --local:`, {
      next: { local: true },
    });
  return names;
}
