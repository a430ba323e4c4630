import { isObject, omit, PalmError, unique } from "@palm/core/internal";
import { type Change, modeOf, readBytes, type Transaction } from "@palm/disk/internal";
import { identityOf, type Toggle } from "@palm/merge";
import type { OffFlag } from "@palm/targets";
import type { ConfigEntry } from "../inventory/found";
import { splitBlocks, withBlocks } from "../scope/blocks";
import { textAt } from "../scope/disk-view";
import type { Workspace } from "../workspace/workspace";
import { backupName, hashIn, textChange } from "./changes";

/** A workspace with one-off changes to files that palm does not own. Each is staged, so whatever is planned next sees its result. */
export interface StagedWorkspace extends Workspace {
  changes: Change[];
  /** The folders that the changes may leave empty. */
  emptied: string[];
}

/** With `isBackedUp`, the old file is saved first. */
type EditOptions = { isBackedUp?: boolean };

export function startStaging(workspace: Workspace): StagedWorkspace {
  return { ...workspace, changes: [], emptied: [] };
}

export function transactionOf({
  changes,
  emptied,
}: Pick<StagedWorkspace, "changes" | "emptied">): Transaction {
  return { changes, prune: unique(emptied).sort().reverse() };
}

export function stage({ disk, changes }: StagedWorkspace, change: Change, options: EditOptions = {}): void {
  changes.push(options.isBackedUp ? { ...change, backupAs: backupName(disk.show(change.path)) } : change);
  disk.stage(change);
}

/** Undefined deletes the file. */
export function setText(staged: StagedWorkspace, path: string, text?: string, options?: EditOptions): void {
  for (const change of textChange(staged.disk, path, text)) stage(staged, change, options);
}

export function createFile(
  staged: StagedWorkspace,
  path: string,
  content: NonNullable<Change["content"]>,
): void {
  if (staged.disk.state(path).type !== "missing") {
    const message = `${staged.disk.show(path)} is there already, and palm will not overwrite it. Move or delete it.`;
    throw new PalmError("E_CONFLICT", message);
  }
  stage(staged, { path, expect: undefined, content: { ...content, isPrecious: true } });
}

export function removeFile(staged: StagedWorkspace, path: string, options?: EditOptions): void {
  stage(staged, { path, expect: hashIn(staged.disk.state(path)), content: undefined }, options);
}

/** Removes an instruction file, or where palm has blocks in it, all but those. */
export function removeOwnText(staged: StagedWorkspace, path: string, options?: EditOptions): void {
  const shown = staged.disk.show(path);
  const { blocks } = splitBlocks(textAt(path), shown);
  if (blocks.length > 0) setText(staged, path, withBlocks("", blocks, shown), options);
  else removeFile(staged, path, options);
}

export function renameFile(staged: StagedWorkspace, from: string, to: string): void {
  createFile(staged, to, { bytes: readBytes(from) ?? new Uint8Array(), mode: modeOf(from) });
  removeFile(staged, from);
}

/** The toggle that takes an entry out of its config. */
export function takeToggle({ container, entry }: ConfigEntry): Extract<Toggle, { op: "take" }> {
  // Two hooks with one command are one to `install`, but here they may have different names.
  const exact = { ...container, identity: undefined };
  const id = identityOf({ container: exact, key: entry.id, value: entry.value });
  return { op: "take", container: exact, id };
}

/** The toggle that sets an entry's flag. */
export function flagToggle({ container, entry }: ConfigEntry, { key }: OffFlag, value: boolean): Toggle {
  const rest = isObject(entry.value) ? omit(entry.value, [key]) : entry.value;
  return { op: "set", container, id: identityOf({ container, key: entry.id, value: rest }), key, value };
}
