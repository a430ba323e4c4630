import { isUtf8 } from "node:buffer";
import { encode, groupBy, label, PalmError, unique, warning } from "@palm/core/internal";
import { sha256 } from "@palm/core/internal/hash";
import { LINK_MODE, readLink } from "@palm/disk/internal";
import { applyToggle, undoToggles } from "@palm/merge";
import { KIND_TABLE } from "@palm/targets";
import { isOn, type LoadedItem, type OffCause, withoutSuffix } from "../../inventory/found";
import { hashIn } from "../../plan/changes";
import {
  createFile,
  flagToggle,
  renameFile,
  type StagedWorkspace,
  setText,
  stage,
  takeToggle,
} from "../../plan/edits";
import { splitBlocks, withBlocks } from "../../scope/blocks";
import { type SwitchResult, sharingNotes } from "./notes";
import { type Snapshot, type SnapshotSubject, saveSnapshot } from "./snapshots";

/** Takes back what `disable` did to a file, for the subjects that are picked. */
export function restoreSnapshot(
  workspace: StagedWorkspace,
  snapshot: Snapshot,
  isPicked: (subject: SnapshotSubject) => boolean,
): void {
  const { disk } = workspace;
  const { path, file, created } = snapshot;
  const isFilePicked = file !== undefined && isPicked(file.subject);
  if (isFilePicked) restoreFile(workspace, path, file);
  const isUndone = ({ subject }: Snapshot["toggles"][number]): boolean => isPicked(subject);
  let { toggles } = snapshot;
  if (toggles.some(isUndone)) {
    const before = disk.text(path)?.text;
    const { text, left } = undoToggles(before ?? "", toggles, { file: disk.show(path), isUndone });
    setText(workspace, path, text === "" && (created || before === undefined) ? undefined : text);
    toggles = left;
  }
  workspace.emptied.push(...(snapshot.folders ?? []));
  saveSnapshot(workspace, { ...snapshot, toggles, file: isFilePicked ? undefined : file });
}

function restoreFile(workspace: StagedWorkspace, path: string, file: NonNullable<Snapshot["file"]>): void {
  const { subject, base64, mode } = file;
  const { disk } = workspace;
  const bytes = Buffer.from(base64, "base64");
  if (mode === LINK_MODE) {
    if (!bytes.equals(readLink(path) ?? new Uint8Array())) createFile(workspace, path, { bytes, mode });
    return;
  }
  const expect = hashIn(disk.state(path));
  if (expect === sha256(bytes)) return;
  // palm's blocks may have stayed behind, come or gone since. The old text gets just those that are there now.
  const isFileOrFree = expect !== undefined || disk.state(path).type === "missing";
  const mayHoldBlocks = KIND_TABLE[subject.kind].sharesFiles && isFileOrFree && isUtf8(bytes);
  const now = mayHoldBlocks ? splitBlocks(disk.text(path)?.text ?? "", disk.show(path)) : undefined;
  if (now?.own.trim() !== "") {
    createFile(workspace, path, { bytes, mode });
    return;
  }
  const text = withBlocks(bytes.toString(), now.blocks, disk.show(path));
  stage(workspace, { path, expect, content: { bytes: encode(text), mode, isPrecious: true } });
}

/**
 * Switches on what is off with no snapshot: renamed skills, and whatever was switched off in the harness.
 * For a name whose `disable` this run takes back (`undone`, or a rename), the harness's switch stays: it was off before.
 */
export function switchOn(
  workspace: StagedWorkspace,
  chosen: readonly LoadedItem[],
  all: readonly LoadedItem[],
  undone: readonly string[],
): SwitchResult {
  const isRenamed = ({ type }: OffCause): boolean => type === "renamed";
  const off = chosen.filter((item) => !isOn(item));
  const undoing = new Set([...undone, ...off.filter(({ offBy }) => offBy.some(isRenamed)).map(label)]);
  const stays = (item: LoadedItem, cause: OffCause): boolean => !isRenamed(cause) && undoing.has(label(item));
  const cleared = new Set<string>();
  for (const item of off) {
    for (const cause of item.offBy.filter((one) => !stays(item, one))) {
      const place =
        cause.type === "entry"
          ? `${cause.inConfig.real} ${cause.inConfig.entry.path}`
          : `${cause.type} ${item.key}`;
      if (!cleared.has(place)) clearCause(workspace, item, cause);
      cleared.add(place);
    }
  }
  const stillOff = off.filter(
    (item) => !isOn({ ...item, offBy: item.offBy.filter((cause) => stays(item, cause)) }),
  );
  const result: SwitchResult = { switched: [], notes: [] };
  for (const [key, asked] of groupBy(off, (item) => item.key)) {
    const isFreed = (item: LoadedItem): boolean =>
      asked.includes(item)
        ? !stillOff.includes(item)
        : item.offBy.length === 1 && item.offBy.every(isRenamed);
    const affected = all.filter((item) => item.key === key && isFreed(item));
    result.switched.push(...affected);
    result.notes.push(...sharingNotes(workspace, asked, affected, "on"));
  }
  for (const [entity, items] of groupBy(stillOff, label)) {
    const ids = unique(items.map(({ target }) => target.id)).join(", ");
    const message = `Still off for ${ids}, by a switch that palm did not set. Enable it again to change that too.`;
    result.notes.push(warning("kept", message, { entity }));
  }
  return result;
}

function clearCause(workspace: StagedWorkspace, item: LoadedItem, cause: OffCause): void {
  const { disk } = workspace;
  if (cause.type === "by-hand") {
    const message = `${label(item)} is switched off by a line in ${disk.show(cause.real)} that palm does not edit. Change that.`;
    throw new PalmError("E_CONFLICT", message);
  }
  if (cause.type === "renamed") renameFile(workspace, item.real, withoutSuffix(item.real));
  else {
    const { inConfig, flag } = cause;
    const { real } = inConfig;
    const toggle = flag ? flagToggle(inConfig, flag, !flag.off) : takeToggle(inConfig);
    setText(workspace, real, applyToggle(disk.text(real)?.text ?? "", toggle, disk.show(real)).text);
  }
}
