import { isUtf8 } from "node:buffer";
import { lstatSync, readdirSync, readFileSync, readlinkSync, type Stats, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { decode, enforceLimit, guarded, hintWord, PalmError, sortBy, systemCode } from "@palm/core/internal";
import { hashText, sha256 } from "@palm/core/internal/hash";

/** What stands at a real path. */
export type FileState =
  | { type: "missing" }
  | {
      type: "file";
      /** Of its exact bytes. */
      hash: string;
      /** Of its text with LF line ends. */
      textHash: string;
      /** Undefined on a system without mode bits. */
      executable: boolean | undefined;
    }
  /** A folder stands at the path, or a file stands above it. These files would have to go. */
  | { type: "blocked"; by: string[] };

/** Runs `work`, and gives undefined when it fails for one of the expected reasons. */
export function ignoringCodes<T>(codes: readonly string[], work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (codes.includes(systemCode(error) ?? "")) return undefined;
    throw error;
  }
}

export const ABSENT = ["ENOENT", "ENOTDIR"];

/** Gives undefined where there is nothing to read, and `E_IO` for any other failure. */
function readIfThere<T>(path: string, work: () => T, codes = ABSENT): T | undefined {
  return guarded("read", path, () => ignoringCodes(codes, work));
}

export function entryAt(path: string): Stats | undefined {
  return readIfThere(path, () => lstatSync(path, { throwIfNoEntry: false }));
}

export function exists(path: string): boolean {
  return entryAt(path) !== undefined;
}

export function isFolder(path: string): boolean {
  return readIfThere(path, () => statSync(path).isDirectory(), [...ABSENT, "ELOOP"]) ?? false;
}

export function fileState(path: string): FileState {
  const stats = readIfThere(path, () => lstatSync(path, { throwIfNoEntry: false }) ?? "missing", ["ENOTDIR"]);
  if (stats === "missing") return { type: "missing" };
  if (stats === undefined) return { type: "blocked", by: [fileAbove(path)] };
  if (stats.isDirectory()) return { type: "blocked", by: filesBelow(path) };
  if (!stats.isFile()) throw new PalmError("E_CONFLICT", `${path} is in the way, and is not a regular file.`);
  enforceLimit("fileBytes", stats.size, path);
  const bytes = guarded("read", path, () => readFileSync(path));
  return stateOf(bytes, process.platform === "win32" ? undefined : (stats.mode & 0o100) !== 0);
}

export function stateOf(bytes: Uint8Array, executable: boolean | undefined): FileState {
  const hash = sha256(bytes);
  return { type: "file", hash, textHash: bytes.includes(0x0d) ? hashText(bytes) : hash, executable };
}

export interface TextFile {
  text: string;
  hash: string;
}

/** Reads a config file. Text that is not UTF-8 is refused, since writing it back would damage it. */
export function readText(path: string, shownAs = path): TextFile | undefined {
  const stats = entryAt(path);
  if (!stats) return undefined;
  if (!stats.isFile()) {
    const hint = `mv ${hintWord(path, process.platform)} ${hintWord(`${path}.old`, process.platform)}`;
    const message = `${shownAs} is in the way: palm needs a file there. Move it first:`;
    throw new PalmError("E_CONFLICT", message, { hint });
  }
  enforceLimit("configBytes", stats.size, shownAs);
  const bytes = guarded("read", shownAs, () => readFileSync(path));
  if (!isUtf8(bytes)) throw new PalmError("E_PARSE", `${shownAs} is not UTF-8 text. Save it as UTF-8.`);
  return { text: decode(bytes), hash: sha256(bytes) };
}

export function namesIn(folder: string): string[] {
  return readIfThere(folder, () => readdirSync(folder).sort()) ?? [];
}

export interface FolderEntry {
  name: string;
  type: "file" | "folder" | "link";
}

/** What is directly in a folder, sorted. Devices, pipes and sockets are left out. */
export function listFolder(folder: string): FolderEntry[] {
  const entries = readIfThere(folder, () => readdirSync(folder, { withFileTypes: true })) ?? [];
  return sortBy(entries, ({ name }) => name).flatMap((entry): FolderEntry[] => {
    const type = entry.isFile() ? "file" : entry.isDirectory() ? "folder" : entry.isSymbolicLink() && "link";
    return type ? [{ name: entry.name, type }] : [];
  });
}

/** Every file and symlink below a folder, apart from those with, or inside a folder with, a name to `skip`. */
export function filesBelow(folder: string, skip?: (name: string) => boolean): string[] {
  return listFolder(folder).flatMap(({ name, type }) => {
    if (skip?.(name)) return [];
    return type === "folder" ? filesBelow(join(folder, name), skip) : [join(folder, name)];
  });
}

/** As in git, a symlink is content of this mode whose bytes are its target. */
export const LINK_MODE = 0o120000;

export function modeOf(path: string): number | undefined {
  const stats = entryAt(path);
  return stats && (stats.isSymbolicLink() ? LINK_MODE : stats.mode & 0o777);
}

/** The target of the symlink at a path, as it is written. */
export function readLink(path: string): Uint8Array | undefined {
  return modeOf(path) === LINK_MODE ? guarded("read", path, () => readlinkSync(path, "buffer")) : undefined;
}

function fileAbove(path: string): string {
  const parent = dirname(path);
  return exists(parent) ? parent : fileAbove(parent);
}

/** The bytes of the file at a real path, or undefined when there is none. */
export function readBytes(path: string): Uint8Array | undefined {
  return entryAt(path)?.isFile() ? guarded("read", path, () => readFileSync(path)) : undefined;
}

/** The bytes of the file or symlink at a path, or undefined when there is none. */
export function bytesAt(path: string): Uint8Array | undefined {
  return readBytes(path) ?? readLink(path);
}
