import { basename, dirname } from "node:path";
import { filled, groupBy, label, type Note, PalmError, unique, warning } from "@palm/core/internal";
import { modeOf, readBytes } from "@palm/disk/internal";
import { applyToggle, type Toggle } from "@palm/merge/internal";
import { DISABLED_SUFFIX, type Found, isOn } from "../inventory/found";
import { asListed, filesOf } from "../inventory/off-lists";
import type { Edits } from "../plan/edits";
import { shiftNotes } from "../plan/shifts";
import { pathInside } from "../scope/paths";
import type { Workspace } from "../scope/workspace";
import { sharingNotes } from "./notes";
import { foldersMadeFor, type Subject, snapshotChange, snapshotOf } from "./snapshots";
import { setting, taking } from "./toggles";

type Placed = { real: string; toggle: Toggle };

/** Switches off things that palm did not write. `all` says who else loads them. Gives those that were on. */
export function switchOff(
  workspace: Workspace,
  edits: Edits,
  chosen: readonly Found[],
  all: readonly Found[],
): { switched: Found[]; notes: Note[] } {
  const results = [...groupBy(chosen.filter(isOn), ({ key }) => key).values()].map((same) => {
    const [thing] = same;
    const readers = all.filter(({ key }) => key === thing.key);
    const native = same.map((found) => ({ found, toggles: ownSwitch(workspace, found) }));
    const isNative = native.every(({ toggles }) => toggles.length > 0);
    const shifts = isNative || !thing.spot ? [] : shiftNotes(workspace.disk, [thing.spot]);
    if (!isNative) takeAway(workspace, edits, thing, readers);
    for (const { found, toggles } of isNative ? native : []) {
      const forced = found.forcedBy.map((spot) => ({ real: spot.real, toggle: taking(spot) }));
      for (const placed of [...toggles, ...forced])
        toggle(workspace, edits, placed, subjectOf(workspace, [found], false));
    }
    const hasFlag = ({ load }: Found): boolean =>
      same.some(({ load: { flag } }) => flag?.isUsed && flag.key === load.flag?.key);
    const affected = readers.filter(
      (reader) => isOn(reader) && (!isNative || same.includes(reader) || hasFlag(reader)),
    );
    return {
      switched: affected,
      notes: [
        ...sharingNotes(workspace, same, affected, "off"),
        ...(isNative
          ? native.flatMap(({ found, toggles }) => reachNotes(workspace, found, toggles))
          : shifts),
      ],
    };
  });
  return {
    switched: results.flatMap(({ switched }) => switched),
    notes: results.flatMap(({ notes }) => notes),
  };
}

function ownSwitch(workspace: Workspace, found: Found): Placed[] {
  const {
    target,
    load: { flag },
    kind,
    spot,
  } = found;
  const listed = (target.offLists ?? []).flatMap((list): Placed[] => {
    const value = list.kind === kind ? list.entryFor?.(asListed(workspace.scope, found)) : undefined;
    const [real] = value === undefined ? [] : filesOf(workspace, list);
    return real && value !== undefined
      ? [{ real, toggle: { op: "add", container: list.container, value } }]
      : [];
  });
  return [
    ...listed,
    ...(spot && flag?.isUsed ? [{ real: spot.real, toggle: setting(spot, flag, flag.off) }] : []),
  ];
}

/** For a harness with no switch of its own. A skill is renamed, and anything else goes into a snapshot. */
function takeAway(workspace: Workspace, edits: Edits, thing: Found, readers: readonly Found[]): void {
  const { disk } = workspace;
  const { kind, real, spot } = thing;
  // Through a link, other readers may know it by another name than the one that was typed.
  const subject = {
    ...subjectOf(workspace, readers, true),
    name: thing.name,
    aliases: filled(unique(readers.map(({ name }) => name)).filter((name) => name !== thing.name)),
  };
  // Behind a link to the file itself, a new name would be out of the harness's sight, and so of palm's.
  const isLinked = ({ file }: Found): boolean =>
    basename(file) !== basename(real) || disk.realAnywhere(dirname(file)) !== dirname(real);
  if (spot) toggle(workspace, edits, { real, toggle: taking(spot) }, subject);
  else if (kind === "skill" && !readers.some(isLinked)) edits.rename(real, real + DISABLED_SUFFIX);
  else {
    const snapshot = snapshotOf(workspace, real);
    if (snapshot.file)
      throw new PalmError(
        "E_CONFLICT",
        `An earlier ${disk.show(real)} is disabled already. Move the new one away, and enable that first.`,
      );
    const file = {
      subject,
      base64: Buffer.from(readBytes(real) ?? []).toString("base64"),
      mode: modeOf(real) ?? 0o644,
    };
    edits.make(snapshotChange(workspace, { ...snapshot, file }));
    if (kind === "instruction") edits.removeText(real);
    else edits.remove(real);
  }
}

function toggle(
  workspace: Workspace,
  edits: Edits,
  { real, toggle: wanted }: Placed,
  subject: Subject,
): void {
  const { disk } = workspace;
  const before = disk.text(real)?.text;
  const snapshot = snapshotOf(workspace, real);
  const isSameName = ({ toggle: old, subject: { name } }: (typeof snapshot.toggles)[number]): boolean =>
    old.op === "take" &&
    wanted.op === "take" &&
    name === old.id &&
    old.id === wanted.id &&
    old.container.at.join() === wanted.container.at.join();
  if (snapshot.toggles.some(isSameName)) {
    throw new PalmError(
      "E_CONFLICT",
      `An earlier ${label(subject)} from ${disk.show(real)} is disabled already. Rename the new one.`,
    );
  }
  const { text, toggled } = applyToggle(before ?? "", wanted, disk.show(real));
  if (text === before) return;
  const origin = before === undefined ? { created: true, folders: foldersMadeFor(workspace, real) } : {};
  edits.make(
    snapshotChange(workspace, {
      ...snapshot,
      ...origin,
      toggles: [...snapshot.toggles, { ...toggled, subject }],
    }),
  );
  edits.setText(real, text);
}

function subjectOf({ scope }: Workspace, readers: readonly Found[], isTakenOut: boolean): Subject {
  const [{ kind, name, real, event, commands, url, secrets }] = readers as [Found];
  return {
    kind,
    name,
    scope: scope.root,
    file: real,
    targets: unique(readers.map(({ target }) => target.id)),
    event,
    commands,
    url,
    secrets,
    isTakenOut,
  };
}

/** A list in the home folder knows a project's thing by its name alone. */
function reachNotes({ scope, disk }: Workspace, found: Found, toggles: readonly Placed[]): Note[] {
  const list = toggles.find(({ real }) => pathInside(scope.root, real) === undefined);
  if (!list || scope.name === "global") return [];
  const path = disk.show(list.real);
  const message = `Its switch is in ${path}, so one of that name is off in every project.`;
  return [warning("shared", message, { entity: label(found), target: found.target.id, path })];
}
