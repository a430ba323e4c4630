import { PalmError } from "./errors";
import { AGAIN } from "./next-command";
import { decode } from "./text";

/** What git holds in place of a file that Git LFS stores. */
export interface LfsPointer {
  /** The content's SHA-256. */
  id: string;
  size: number;
}

/** A pointer's bytes, with the reason that they were not replaced. One such file must not fail a whole batch. */
export type UnfetchedPointer = Uint8Array & { reason?: string; isLost?: boolean };

const MAX_POINTER_BYTES = 1024;
const POINTER =
  /^version https:\/\/git-lfs\.\S+\r?\n(?:ext-.*\r?\n)*oid sha256:([0-9a-f]{64})\r?\nsize (\d+)/;

export function readLfsPointer(bytes: Uint8Array): LfsPointer | undefined {
  if (bytes.length >= MAX_POINTER_BYTES || bytes[0] !== "v".charCodeAt(0)) return undefined;
  const [, id, size] = POINTER.exec(decode(bytes)) ?? [];
  return id ? { id, size: Number(size) } : undefined;
}

/** Refuses a pointer, which would be installed as if it were the file. */
export function assertNoPointer(path: string, bytes: UnfetchedPointer): void {
  if (!readLfsPointer(bytes)) return;
  const { reason = "the folder has only its pointer. Run git lfs pull there", isLost } = bytes;
  throw new PalmError("E_NOT_FOUND", `${path} is stored in Git LFS, and ${reason}.`, {
    next: isLost ? [] : AGAIN,
  });
}
