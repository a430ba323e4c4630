import { basename, dirname, join } from "node:path";
import { decode, filled, groupBy, label, type Note, PalmError, unique, warning } from "@palm/core/internal";
import { sha256 } from "@palm/core/internal/hash";
import { LINK_MODE, modeOf, readBytes, readLink } from "@palm/disk/internal";
import { applyToggle, type Toggle } from "@palm/merge";
import { isFolderKind } from "@palm/targets";
import { splitBlocks } from "../../inventory/blocks";
import { DISABLED_SUFFIX, isOn, type LoadedItem } from "../../inventory/found";
import { asListed, filesOf } from "../../inventory/off-lists";
import type { FileEdits } from "../../plan/edits";
import { shiftNotes } from "../../plan/shifts";
import { localSources } from "../../resolve/origin";
import type { DiskView } from "../../scope/disk-view";
import { pathInside, repositoryOf } from "../../scope/paths";
import { describeLink, linkOnWay, sourceBehind } from "../../workspace/links";
import type { Workspace } from "../../workspace/workspace";
import { sharingNotes } from "./notes";
import { foldersMadeFor, type SnapshotSubject, snapshotChange, snapshotOf } from "./snapshots";
import { setting, taking } from "./toggles";

type Placed = { real: string; toggle: Toggle };

/** Switches off things that palm did not write. `all` says who else loads them. Gives those that were on. */
export function switchOff(
  workspace: Workspace,
  edits: FileEdits,
  chosen: readonly LoadedItem[],
  all: readonly LoadedItem[],
): { switched: LoadedItem[]; notes: Note[] } {
  const results = [...groupBy(chosen.filter(isOn), ({ key }) => key).values()].map((same) => {
    const [thing] = same;
    const readers = all.filter(({ key }) => key === thing.key);
    const native = same.map((found) => ({ found, toggles: ownSwitch(workspace, found) }));
    const isNative = native.every(({ toggles }) => toggles.length > 0);
    const shifts = isNative || !thing.inConfig ? [] : shiftNotes(workspace.disk, [thing.inConfig]);
    if (!isNative) takeAway(workspace, edits, thing, readers);
    for (const { found, toggles } of isNative ? native : []) {
      const forced = found.forcedBy.map((inConfig) => ({ real: inConfig.real, toggle: taking(inConfig) }));
      for (const placed of [...toggles, ...forced])
        toggle(workspace, edits, placed, subjectOf(workspace, [found], false));
    }
    const hasFlag = ({ load }: LoadedItem): boolean =>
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

function ownSwitch(workspace: Workspace, found: LoadedItem): Placed[] {
  const {
    target,
    load: { flag },
    kind,
    inConfig,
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
    ...(inConfig && flag?.isUsed ? [{ real: inConfig.real, toggle: setting(inConfig, flag, flag.off) }] : []),
  ];
}

/** For a harness with no switch of its own. A skill is renamed, and anything else goes into a snapshot. */
function takeAway(
  workspace: Workspace,
  edits: FileEdits,
  thing: LoadedItem,
  readers: readonly LoadedItem[],
): void {
  const { disk } = workspace;
  const { kind, real, inConfig } = thing;
  // Through a link, other readers may know it by another name than the one that was typed.
  const subject = {
    ...subjectOf(workspace, readers, true),
    name: thing.name,
    aliases: filled(unique(readers.map(({ name }) => name)).filter((name) => name !== thing.name)),
  };
  if (inConfig) {
    assertOutsideSources(workspace, readers);
    toggle(workspace, edits, { real, toggle: taking(inConfig) }, subject);
    return;
  }
  const bytes = readBytes(real) ?? new Uint8Array();
  const links = readers.map(({ file }) => ownLink(disk, file));
  const mayHoldBlocks = kind === "instruction";
  const hasBlocks = mayHoldBlocks && splitBlocks(decode(bytes), disk.show(real)).blocks.length > 0;
  // A repository or source that the harnesses reach only through links is the user's work, so the links go instead.
  const isWork = repositoryOf(real) ?? sourceBehind(localSources(workspace), { real, direct: thing.file });
  if (isWork && !hasBlocks && links.every((link) => link !== undefined)) {
    for (const link of unique(links)) {
      const target = readLink(link) ?? new Uint8Array();
      saveFile(workspace, edits, link, { subject: { ...subject, file: link }, bytes: target });
      edits.make({ path: link, expect: sha256(target), content: undefined });
    }
    return;
  }
  assertOutsideSources(workspace, readers);
  // Behind a link to the file itself, a new name would be out of the harness's sight, and so of palm's.
  const isLinked = ({ file }: LoadedItem): boolean =>
    basename(file) !== basename(real) || disk.realAnywhere(dirname(file)) !== dirname(real);
  if (isFolderKind({ kind }) && !readers.some(isLinked)) edits.rename(real, real + DISABLED_SUFFIX);
  else {
    saveFile(workspace, edits, real, { subject, bytes });
    if (mayHoldBlocks) edits.removeText(real);
    else edits.remove(real);
  }
}

/** The link that is a skill's folder, or else the file itself. */
function ownLink(disk: DiskView, file: string): string | undefined {
  return [...(basename(file) === "SKILL.md" ? [dirname(file)] : []), file]
    .map((path) => join(disk.realAnywhere(dirname(path)), basename(path)))
    .find((path) => modeOf(path) === LINK_MODE);
}

function assertOutsideSources(workspace: Workspace, readers: readonly LoadedItem[]): void {
  const { disk } = workspace;
  const sources = localSources(workspace);
  for (const { file, real } of readers) {
    const [link, source] = [linkOnWay(disk, file), sourceBehind(sources, { real, direct: file })];
    if (link && source)
      throw new PalmError(
        "E_CONFLICT",
        `${describeLink(disk, { link, zone: real, source })} Remove the link.`,
      );
  }
}

function saveFile(
  workspace: Workspace,
  edits: FileEdits,
  path: string,
  { subject, bytes }: { subject: SnapshotSubject; bytes: Uint8Array },
): void {
  const snapshot = snapshotOf(workspace, path);
  if (snapshot.file) {
    const message = `An earlier ${workspace.disk.show(path)} is disabled already. Move the new one away, and enable that first.`;
    throw new PalmError("E_CONFLICT", message);
  }
  const file = { subject, base64: Buffer.from(bytes).toString("base64"), mode: modeOf(path) ?? 0o644 };
  edits.make(snapshotChange(workspace, { ...snapshot, file }));
}

function toggle(
  workspace: Workspace,
  edits: FileEdits,
  { real, toggle: wanted }: Placed,
  subject: SnapshotSubject,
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

function subjectOf(
  { scope }: Workspace,
  readers: readonly LoadedItem[],
  isTakenOut: boolean,
): SnapshotSubject {
  const [{ kind, name, real, event, commands, url, secrets }] = readers as [LoadedItem];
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
function reachNotes({ scope, disk }: Workspace, found: LoadedItem, toggles: readonly Placed[]): Note[] {
  const list = toggles.find(({ real }) => pathInside(scope.root, real) === undefined);
  if (!list || scope.name === "global") return [];
  const path = disk.show(list.real);
  const message = `Its switch is in ${path}, so one of that name is off in every project.`;
  return [warning("shared", message, { entity: label(found), target: found.target.id, path })];
}
