import { attempt, decode, type Note, PalmError, someOf, warning } from "@palm/core/internal";
import { inspectFile } from "@palm/guard/internal";

/** Scans a file that a skill works without. What would refuse the skill only keeps that file out. */
export function scanOptional(path: string, bytes: Uint8Array): { isSafe: boolean; notes: Note[] } {
  const notes = attempt(() => inspectFile(path, bytes));
  return notes instanceof PalmError
    ? { isSafe: false, notes: [warning("left-out", `${notes.message} It is not copied.`, { path })] }
    : { isSafe: true, notes };
}

const MAX_POINTER_BYTES = 1024;

/** Names the files for which git holds only a Git LFS pointer. */
export function pointerNotes(files: readonly { path: string; bytes: Uint8Array }[]): Note[] {
  const pointers = files
    .filter(({ bytes }) => bytes.length < MAX_POINTER_BYTES && bytes[0] === "v".charCodeAt(0))
    .filter(({ bytes }) =>
      /^version https:\/\/git-lfs\.\S+\r?\n(?:ext-.*\r?\n)*oid sha256:/.test(decode(bytes)),
    )
    .map(({ path }) => path);
  const message = `Git LFS holds the content of ${someOf(pointers)}, and palm copies only the pointer. For the content, install from a clone in which git lfs pull has run.`;
  return pointers.length > 0 ? [warning("unresolved", message, { path: pointers[0] })] : [];
}
