import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { encode } from "@palm/core/internal";
import { sha256 } from "@palm/core/internal/hash";
import { guarded } from "./errors";
import {
  bytesAt,
  type FileSystem,
  realFileSystem,
  removeEmptyTree,
  replaceFile,
  temporaryPath,
} from "./files";
import { fileState, namesIn } from "./read";
import type { ScopeState } from "./state";

/** What a transaction is about to do. The files it replaces lie beside the journal, named by their step. */
export interface Journal {
  version: 1;
  /** `before` and `after` are hashes of exact bytes, absent where there is no file. */
  steps: { path: string; before?: string; after?: string; mode?: number }[];
  /** The folders that it creates, outermost first. */
  folders: string[];
}

const JOURNAL_FILE = "journal.json";

export function saveOriginal(files: FileSystem, state: ScopeState, step: number, bytes: Uint8Array): void {
  files.write(join(state.journal, String(step)), bytes, { mode: 0o600 });
}

export function openJournal(files: FileSystem, state: ScopeState, journal: Journal): void {
  replaceFile(files, join(state.journal, JOURNAL_FILE), encode(JSON.stringify(journal)), { mode: 0o600 });
}

/** From here on the transaction has happened. */
export function closeJournal(files: FileSystem, state: ScopeState): void {
  files.removeFile(join(state.journal, JOURNAL_FILE));
}

export function clearJournal(files: FileSystem, state: ScopeState): void {
  for (const name of namesIn(state.journal)) files.removeFile(join(state.journal, name));
}

/**
 * Undoes a run that failed or was killed, and says whether there was one. A file that is no longer as
 * that run left it belongs to whoever changed it, and stays.
 */
export function recover(state: ScopeState, files: FileSystem = realFileSystem): boolean {
  return guarded("write", state.journal, () => {
    const bytes = bytesAt(join(state.journal, JOURNAL_FILE));
    if (bytes) {
      undo(files, state, JSON.parse(bytes.toString()) as Journal);
      closeJournal(files, state);
    }
    clearJournal(files, state);
    return bytes !== undefined;
  });
}

function undo(files: FileSystem, state: ScopeState, journal: Journal): void {
  for (const [step, { path, before, after, mode = 0o644 }] of [...journal.steps.entries()].reverse()) {
    guarded("write", path, () => {
      files.removeFile(temporaryPath(path));
      const bytes = bytesAt(path);
      if ((bytes && sha256(bytes)) !== after) return;
      if (before === undefined) return files.removeFile(path);
      removeEmptyTree(files, path);
      if (!bytes && fileState(path).type !== "missing") return;
      files.makeFolder(dirname(path));
      replaceFile(files, path, readFileSync(join(state.journal, String(step))), { mode, exactMode: true });
    });
  }
  for (const folder of journal.folders.toReversed()) files.removeFolder(folder);
}
