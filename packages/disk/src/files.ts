import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { shortKey } from "@palm/core/internal/hash";
import { ABSENT, tolerating } from "./errors";

/** Every operation by which a transaction changes the disk. A test can make any of them fail. */
export interface FileSystem {
  /** `durable` waits until the bytes are on the device. */
  write(
    path: string,
    bytes: Uint8Array,
    options: { mode: number; exactMode?: boolean; durable?: boolean },
  ): void;
  rename(from: string, to: string): void;
  removeFile(path: string): void;
  makeFolder(path: string): void;
  /** Does nothing to a folder that is not empty. */
  removeFolder(path: string): void;
}

/** The operations on the real disk. Wrap them to watch, or to fail, what palm writes. */
export const realFileSystem: FileSystem = {
  write(path, bytes, { mode, exactMode, durable }) {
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
  rename: fs.renameSync,
  removeFile: (path) => void tolerating(ABSENT, () => fs.unlinkSync(path)),
  makeFolder: (path) => void fs.mkdirSync(path, { recursive: true }),
  removeFolder: (path) =>
    void tolerating([...ABSENT, "ENOTEMPTY", "EEXIST", "EBUSY"], () => fs.rmdirSync(path)),
};

/** Where a file is written before it is renamed into place. The name is fixed, so that recovery finds it. */
export function temporaryPath(path: string): string {
  return join(dirname(path), `.palm-${shortKey(basename(path))}.tmp`);
}

/** Replaces a file in one step, so that no reader ever sees half of it. */
export function replaceFile(
  files: FileSystem,
  path: string,
  bytes: Uint8Array,
  options: Parameters<FileSystem["write"]>[2],
): void {
  files.write(temporaryPath(path), bytes, options);
  files.rename(temporaryPath(path), path);
}

/** The bytes of the file at a path, or undefined when there is none. */
export function bytesAt(path: string): Buffer | undefined {
  const stats = tolerating(ABSENT, () => fs.lstatSync(path, { throwIfNoEntry: false }));
  return stats?.isFile() ? fs.readFileSync(path) : undefined;
}

/** Removes a folder that holds nothing but empty folders. */
export function removeEmptyTree(files: FileSystem, folder: string): void {
  if (!tolerating(ABSENT, () => fs.lstatSync(folder, { throwIfNoEntry: false }))?.isDirectory()) return;
  for (const name of fs.readdirSync(folder)) removeEmptyTree(files, join(folder, name));
  files.removeFolder(folder);
}
