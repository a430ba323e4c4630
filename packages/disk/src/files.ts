import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { Stopped } from "@palm/core/internal";
import { sha256, shortKey } from "@palm/core/internal/hash";
import { ABSENT, bytesAt, entryAt, exists, ignoringCodes, LINK_MODE } from "./read";

/** Another program changed a file after the plan read it. Nothing was written; plan again. */
export class StalePlan extends Stopped {
  constructor(readonly path: string) {
    super("E_CONFLICT", (wasWritten) => `${path} keeps changing while palm works. Nothing ${wasWritten}.`);
  }
}

/** Gives the bytes of a file, which must still have the hash that was seen. */
export function verify(path: string, expect: string | undefined): Uint8Array | undefined {
  const bytes = bytesAt(path);
  if ((bytes && sha256(bytes)) !== expect) throw new StalePlan(path);
  return bytes;
}

/** Every operation by which a transaction changes the disk. A test can make any of them fail. */
export interface FileSystem {
  /** `durable` waits until the bytes are on the device. The mode `0o120000` makes a symlink to them. */
  write(
    path: string,
    bytes: Uint8Array,
    options: { mode: number; exactMode?: boolean; durable?: boolean },
  ): void;
  /** With `keepsLinks`, the other hard links of `to` get the new bytes too. */
  rename(from: string, to: string, options?: { keepsLinks?: boolean }): void;
  removeFile(path: string): void;
  makeFolder(path: string): void;
  /** Does nothing to a folder that is not empty. */
  removeFolder(path: string): void;
}

export type FileOptions = Parameters<FileSystem["write"]>[2];

/** The operations on the real disk. Wrap them to watch, or to fail, what palm writes. */
export const realFileSystem: FileSystem = {
  write(path, bytes, { mode, exactMode, durable }) {
    if (mode === LINK_MODE) return fs.symlinkSync(Buffer.from(bytes), path);
    // "wx" refuses to write through a symlink that someone left under this name.
    const file = fs.openSync(path, "wx", mode);
    try {
      fs.writeFileSync(file, bytes);
      if (exactMode) fs.fchmodSync(file, mode);
      if (durable) fs.fsyncSync(file);
    } finally {
      fs.closeSync(file);
    }
  },
  rename: renameOver,
  // A read-only file system refuses even to remove what is not there.
  removeFile: (path) => void ignoringCodes(ABSENT, () => fs.lstatSync(path) && fs.unlinkSync(path)),
  makeFolder,
  removeFolder: (path) =>
    void ignoringCodes(
      [...ABSENT, "ENOTEMPTY", "EEXIST", "EBUSY"],
      () => fs.lstatSync(path) && fs.rmdirSync(path),
    ),
};

/**
 * A rename puts another file in the place of the old one. Where that would lose its owner or its other names, or where
 * it is mounted and cannot be replaced, the bytes go into the old file instead.
 */
function renameOver(from: string, to: string, { keepsLinks = false } = {}): void {
  const old = fs.lstatSync(to, { throwIfNoEntry: false });
  const fresh = old?.isFile() ? fs.lstatSync(from) : undefined;
  if (!old || !fresh?.isFile()) return void fs.renameSync(from, to);
  const succeeds = (codes: readonly string[], work: () => void): boolean =>
    ignoringCodes(codes, () => [work()]) !== undefined;
  const hasOwner =
    (old.uid === fresh.uid && old.gid === fresh.gid) ||
    succeeds(["EPERM", "EINVAL", "ENOTSUP"], () => fs.chownSync(from, old.uid, old.gid));
  if (
    (!hasOwner || (keepsLinks && old.nlink > 1)) &&
    succeeds(["EACCES", "ETXTBSY"], () => moveInto(from, to))
  )
    return;
  // On Windows the same code means that another program has the file open.
  if (!succeeds(process.platform === "win32" ? [] : ["EBUSY"], () => fs.renameSync(from, to)))
    moveInto(from, to);
}

function moveInto(from: string, to: string): void {
  const [bytes, { mode }] = [fs.readFileSync(from), fs.statSync(from)];
  const file = fs.openSync(to, "r+");
  try {
    // The file is never empty meanwhile, since a harness may read it.
    fs.writeFileSync(file, bytes);
    fs.ftruncateSync(file, bytes.length);
    if (fs.fstatSync(file).mode !== mode) fs.fchmodSync(file, mode);
    fs.fsyncSync(file);
  } finally {
    fs.closeSync(file);
  }
  fs.unlinkSync(from);
}

/** One level at a time, since Node's recursive form reports a read-only or full disk as a missing folder. */
export function makeFolder(path: string, mode?: number): void {
  if (fs.statSync(path, { throwIfNoEntry: false })?.isDirectory()) return;
  if (dirname(path) !== path) makeFolder(dirname(path), mode);
  try {
    fs.mkdirSync(path, { mode });
  } catch (error) {
    // Another run may have made it meanwhile.
    if (!fs.statSync(path, { throwIfNoEntry: false })?.isDirectory()) throw error;
  }
}

/** Where a file is written before it is renamed into place. The name is fixed, so that recovery finds it. */
export function temporaryPath(path: string): string {
  return join(dirname(path), `.palm-${shortKey(basename(path))}.tmp`);
}

export function isTemporaryName(name: string): boolean {
  return /^\.palm-[0-9a-f]{16}\.tmp$/.test(name);
}

export function writeTemporary(
  files: FileSystem,
  path: string,
  bytes: Uint8Array,
  options: FileOptions,
): void {
  // A run whose journal was lost may have left one.
  if (exists(path)) files.removeFile(path);
  files.write(path, bytes, options);
}

/**
 * Renames `temporary` over a file, so that no reader ever sees half of it, or without one deletes the file.
 * It must still have the hash `expect`.
 */
export function replaceFile(
  files: FileSystem,
  { path, expect, keepsLinks }: { path: string; expect: string | undefined; keepsLinks?: boolean },
  temporary: string | undefined,
): void {
  retryWhileBusy(() => {
    // Writing, and waiting, take long enough for another program to save the file meanwhile.
    verify(path, expect);
    if (temporary === undefined) files.removeFile(path);
    else files.rename(temporary, path, { keepsLinks });
  });
}

const PAUSES_MS = [10, 20, 50, 100, 200, 400, 800];

/** Windows will not replace or delete a file while a virus scanner or an editor has it open. That soon passes. */
export function retryWhileBusy(operation: () => void): void {
  for (const pause of PAUSES_MS) {
    const isDone = ignoringCodes(["EPERM", "EBUSY"], () => {
      operation();
      return true;
    });
    if (isDone) return;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pause);
  }
  operation();
}

/** Removes a folder that holds nothing but empty folders. */
export function removeEmptyTree(files: FileSystem, folder: string): void {
  if (!entryAt(folder)?.isDirectory()) return;
  for (const name of fs.readdirSync(folder)) removeEmptyTree(files, join(folder, name));
  files.removeFolder(folder);
}
