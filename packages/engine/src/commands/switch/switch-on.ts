import { isUtf8 } from "node:buffer";
import { encode, groupBy, label, type Note, PalmError, unique, uniqueBy, warning } from "@palm/core/internal";
import { sha256 } from "@palm/core/internal/hash";
import { LINK_MODE, readLink } from "@palm/disk/internal";
import { applyPermanently, undoToggles } from "@palm/merge";
import { splitBlocks, withBlocks } from "../../inventory/blocks";
import { withoutSuffix } from "../../inventory/documents";
import { type Cause, isOn, type LoadedItem } from "../../inventory/found";
import { hashIn } from "../../plan/changes";
import type { FileEdits } from "../../plan/edits";
import type { Workspace } from "../../workspace/workspace";
import { sharingNotes } from "./notes";
import { type Snapshot, type SnapshotSubject, snapshotChange } from "./snapshots";
import { setting, taking } from "./toggles";

/** Takes back what `disable` did to a file, for the things that are picked. */
export function restore(
  workspace: Workspace,
  edits: FileEdits,
  snapshot: Snapshot,
  isPicked: (subject: SnapshotSubject) => boolean,
): void {
  const { disk } = workspace;
  const { path, file, created } = snapshot;
  const isFilePicked = file !== undefined && isPicked(file.subject);
  if (isFilePicked) restoreFile(workspace, edits, path, file);
  const isUndone = ({ subject }: Snapshot["toggles"][number]): boolean => isPicked(subject);
  let { toggles } = snapshot;
  if (toggles.some(isUndone)) {
    const before = disk.text(path)?.text;
    const { text, left } = undoToggles(before ?? "", toggles, { file: disk.show(path), isUndone });
    edits.setText(path, text === "" && (created || before === undefined) ? undefined : text);
    toggles = left;
  }
  edits.make(snapshotChange(workspace, { ...snapshot, toggles, file: isFilePicked ? undefined : file }));
}

function restoreFile(
  { disk }: Workspace,
  edits: FileEdits,
  path: string,
  { subject, base64, mode }: NonNullable<Snapshot["file"]>,
): void {
  const bytes = Buffer.from(base64, "base64");
  if (mode === LINK_MODE) {
    if (!bytes.equals(readLink(path) ?? new Uint8Array())) edits.create(path, { bytes, mode });
    return;
  }
  const expect = hashIn(disk.state(path));
  if (expect === sha256(bytes)) return;
  // palm's blocks may have stayed behind, come or gone since. The old text gets just those that are there now.
  const isFileOrFree = expect !== undefined || disk.state(path).type === "missing";
  const mayHoldBlocks = subject.kind === "instruction" && isFileOrFree && isUtf8(bytes);
  const now = mayHoldBlocks ? splitBlocks(disk.text(path)?.text ?? "", disk.show(path)) : undefined;
  if (now?.own.trim() !== "") {
    edits.create(path, { bytes, mode });
    return;
  }
  const text = withBlocks(bytes.toString(), now.blocks, disk.show(path));
  edits.make({ path, expect, content: { bytes: encode(text), mode, isPrecious: true } });
}

/**
 * Switches on what is off with no snapshot: renamed skills, and whatever was switched off in the harness.
 * For a name whose `disable` this run takes back (`undone`, or a rename), the latter stays: it was off before.
 */
export function switchOn(
  workspace: Workspace,
  edits: FileEdits,
  chosen: readonly LoadedItem[],
  all: readonly LoadedItem[],
  undone: readonly string[] = [],
): { switched: LoadedItem[]; notes: Note[] } {
  const { disk } = workspace;
  const isRenamed = ({ type }: Cause): boolean => type === "renamed";
  const off = chosen.filter((found) => !isOn(found));
  const undoing = new Set([...undone, ...off.filter(({ offBy }) => offBy.some(isRenamed)).map(label)]);
  const causesOf = (found: LoadedItem): Cause[] =>
    found.offBy.filter((cause) => isRenamed(cause) || !undoing.has(label(found)));
  const causes = off.flatMap((found) => causesOf(found).map((cause) => ({ found, cause })));
  const stillOff = off.filter(
    (found) => !isOn({ ...found, offBy: found.offBy.filter((cause) => !causesOf(found).includes(cause)) }),
  );
  const placeOf = ({ found, cause }: (typeof causes)[number]): string =>
    cause.type === "entry"
      ? `${cause.inConfig.real} ${cause.inConfig.entry.path}`
      : `${cause.type} ${found.key}`;
  for (const { found, cause } of uniqueBy(causes, placeOf)) {
    if (cause.type === "by-hand") {
      throw new PalmError(
        "E_CONFLICT",
        `${label(found)} is switched off by a line in ${disk.show(cause.real)} that palm does not edit. Change that.`,
      );
    }
    if (cause.type === "renamed") edits.rename(found.real, withoutSuffix(found.real));
    else {
      const { inConfig, flag } = cause;
      const toggle = flag ? setting(inConfig, flag, !flag.off) : taking(inConfig);
      edits.setText(
        inConfig.real,
        applyPermanently(disk.text(inConfig.real)?.text ?? "", toggle, disk.show(inConfig.real)),
      );
    }
  }
  const results = [...groupBy(off, ({ key }) => key)].map(([key, same]) => {
    const isFreed = (found: LoadedItem): boolean =>
      same.includes(found)
        ? !stillOff.includes(found)
        : found.offBy.length === 1 && found.offBy.every(isRenamed);
    const affected = all.filter((found) => found.key === key && isFreed(found));
    return { affected, notes: sharingNotes(workspace, same, affected, "on") };
  });
  return {
    switched: results.flatMap(({ affected }) => affected),
    notes: [
      ...results.flatMap(({ notes }) => notes),
      ...[...groupBy(stillOff, label)].map(([entity, same]) => {
        const ids = unique(same.map(({ target }) => target.id)).join(", ");
        return warning(
          "kept",
          `Still off for ${ids}, by a switch that palm did not set. Enable it again to change that too.`,
          { entity },
        );
      }),
    ],
  };
}
