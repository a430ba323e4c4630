import { assertNoPointer, attempt, type Note, PalmError, warning } from "@palm/core/internal";
import { inspectFile } from "@palm/guard/internal";

/** Scans a file that a skill works without. What would refuse the skill only keeps that file out. */
export function scanOptional(path: string, bytes: Uint8Array): { isSafe: boolean; notes: Note[] } {
  const notes = attempt(() => {
    assertNoPointer(path, bytes);
    return inspectFile(path, bytes);
  });
  return notes instanceof PalmError
    ? { isSafe: false, notes: [warning("left-out", `${notes.message} It is not copied.`, { path })] }
    : { isSafe: true, notes };
}
