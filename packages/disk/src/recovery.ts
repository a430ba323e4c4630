import { basename, dirname, join, sep } from "node:path";
import { foldName, guarded } from "@palm/core/internal";
import { sha256, shortKey } from "@palm/core/internal/hash";
import {
  bytesAt,
  type FileOptions,
  type FileSystem,
  realFileSystem,
  removeEmptyTree,
  replaceFile,
  temporaryPath,
} from "./files";
import {
  type Contents,
  clearJournal,
  closeJournal,
  hasJournal,
  type Journal,
  type JournalStep,
  readJournal,
} from "./journal";
import { isMadeFrom } from "./likeness";
import { isTurnTaken } from "./lock";
import { exists, fileState, modeOf } from "./read";
import { createRealPath } from "./real-path";
import { newBackupFolder, type ScopeState } from "./state";
import { StalePlan, verify } from "./verify";

/** What became of a run that was cut short. */
export type Recovery =
  /** `keptIn` has the files of the run that may hold the only copy of something. */
  | { outcome: "undone" | "finished"; keptIn?: string }
  /** Its journal is damaged, or no longer about these files. It was moved to `keptIn`, and nothing else was touched. */
  | { outcome: "damaged" | "outdated"; keptIn: string };

/** A step, with its file as it is now. */
interface Seen extends JournalStep {
  now: string | undefined;
  /** Set where someone else has changed the file since: the version that they started from. */
  editedFrom?: "before" | "after";
}

/** Whether a run was cut short, and nothing has recovered it yet. */
export function needsRecovery(state: ScopeState): boolean {
  return hasJournal(state) && !isTurnTaken(state);
}

/**
 * Ends a run that was killed, if there was one. A file that was edited since is never touched. The run is undone,
 * unless it had made all its changes, or an edit builds on what it wrote: a config would then keep a hook whose
 * script has gone and that the lock does not know, so the run is finished instead.
 */
export function recover(state: ScopeState, files: FileSystem = realFileSystem): Recovery | undefined {
  if (!hasJournal(state)) return void clearJournal(files, state);
  const saved = readJournal(state);
  if (!saved) return setAside(files, state, "damaged");
  const { journal, contents } = saved;
  if (hasMoved(journal, state)) return setAside(files, state, "outdated");
  return whileStale((): Recovery => {
    const steps = journal.steps.map((step) => look(step, contents));
    if (steps.some(({ isRecord, editedFrom }) => isRecord && editedFrom === "before")) {
      for (const { path } of steps) dropTemporary(files, path);
      return setAside(files, state, "outdated");
    }
    const goesOn = steps.some(isBuiltOn) || steps.every(isMade);
    const doomed = steps.filter(({ now, after, editedFrom }) =>
      goesOn ? editedFrom === "before" : now === after,
    );
    const keptIn = keep(files, state, doomed, contents);
    (goesOn ? finish : undo)(files, { ...journal, steps }, contents);
    closeJournal(files, state);
    clearJournal(files, state);
    return { outcome: goesOn ? "finished" : "undone", ...(keptIn && { keptIn }) };
  });
}

/** Undoes the run that has just failed. One that an edit already builds on is left for `recover` to finish. */
export function rollBack(files: FileSystem, state: ScopeState, journal: Journal, contents: Contents): void {
  whileStale(() => {
    if (hasJournal(state)) {
      const steps = journal.steps.map((step) => look(step, contents));
      if (steps.some(isBuiltOn)) return;
      if (steps.some(({ editedFrom }) => editedFrom))
        keep(
          files,
          state,
          steps.filter(({ now, after }) => now === after),
          contents,
        );
      undo(files, { ...journal, steps }, contents);
      closeJournal(files, state);
    }
    clearJournal(files, state);
  });
}

/** Starts again when another program saves a file meanwhile. */
function whileStale<T>(work: () => T, tries = 3): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof StalePlan && tries > 1) return whileStale(work, tries - 1);
    throw error;
  }
}

/** Whether a link now leads one of its paths elsewhere. Those in the state folder were never resolved. */
function hasMoved({ steps }: Journal, state: ScopeState): boolean {
  const realPath = createRealPath();
  const folders = new Set(
    steps.filter(({ path }) => !path.startsWith(state.root + sep)).map(({ path }) => dirname(path)),
  );
  return [...folders].some((folder) => foldName(realPath(folder)) !== foldName(folder));
}

function isMade({ path, before, after, now, options }: Seen): boolean {
  return now === after && (before !== after || modeOf(path) === options?.mode);
}

/** Saves what these steps wrote, where it may be the only copy: its original can have been deleted or replaced since. */
function keep(
  files: FileSystem,
  state: ScopeState,
  steps: readonly Seen[],
  contents: Contents,
): string | undefined {
  const precious = steps.filter(({ isPrecious }) => isPrecious);
  if (precious.length === 0) return undefined;
  const folder = join(state.backups, "recovered");
  for (const { path, after = "" } of precious) {
    // Named for its content, so that a recovery which is itself killed makes no second copy.
    const copy = join(folder, `${shortKey(after)}-${basename(path)}`);
    dropTemporary(files, copy);
    if (!exists(copy))
      put(files, { path: copy, now: undefined }, contents.get(after), { mode: 0o600, durable: true });
  }
  return folder;
}

const isBuiltOn = ({ editedFrom }: Seen): boolean => editedFrom === "after";

function look(step: JournalStep, contents: Contents): Seen {
  const bytes = guarded("read", step.path, () => bytesAt(step.path));
  const now = bytes && sha256(bytes);
  if (now === step.before || now === step.after) return { ...step, now };
  const [before, after] = [step.before, step.after].map((hash) => contents.get(hash ?? ""));
  const isOnTop = bytes && after && isMadeFrom(bytes, { before, after });
  return { ...step, now, editedFrom: isOnTop ? "after" : "before" };
}

type Progress = Omit<Journal, "steps"> & { steps: Seen[] };

function undo(files: FileSystem, { steps, folders }: Progress, contents: Contents): void {
  // A backup may be the last copy of a file that cannot be put back.
  const unrestored = new Set(steps.flatMap(({ before, editedFrom }) => (editedFrom ? [before] : [])));
  for (const { path, before, after, now, mode = 0o644, isBackup } of steps.toReversed()) {
    dropTemporary(files, path);
    if (now !== after || (isBackup && unrestored.has(after))) continue;
    // A step that only changes the mode may not have been reached.
    if (now === before && modeOf(path) === mode) continue;
    put(files, { path, now }, contents.get(before ?? ""), { mode, exactMode: true, durable: true });
  }
  removeFolders(files, folders.toReversed());
}

function finish(files: FileSystem, { steps, prune }: Progress, contents: Contents): void {
  // A config that has missed its change may still name what the later steps delete.
  let isBehind = false;
  for (const { path, before, after, now, editedFrom, options = { mode: 0o644 } } of steps) {
    dropTemporary(files, path);
    isBehind ||= editedFrom === "before" && now !== undefined;
    if (now !== before || (isBehind && after === undefined)) continue;
    put(files, { path, now }, contents.get(after ?? ""), options);
  }
  removeFolders(files, prune);
}

function dropTemporary(files: FileSystem, path: string): void {
  if (exists(temporaryPath(path))) guarded("write", path, () => files.removeFile(temporaryPath(path)));
}

function put(
  files: FileSystem,
  { path, now }: Pick<Seen, "path" | "now">,
  bytes: Uint8Array | undefined,
  options: FileOptions,
): void {
  guarded("write", path, () => {
    if (!bytes) {
      verify(path, now);
      return files.removeFile(path);
    }
    removeEmptyTree(files, path);
    // What stands in the way is the user's.
    if (!bytesAt(path) && (exists(path) || fileState(path).type !== "missing")) return;
    if (!exists(dirname(path))) files.makeFolder(dirname(path));
    replaceFile(files, path, bytes, options, () => verify(path, now));
  });
}

export function removeFolders(files: FileSystem, folders: readonly string[]): void {
  for (const folder of folders) guarded("write", folder, () => files.removeFolder(folder));
}

function setAside(files: FileSystem, state: ScopeState, outcome: "damaged" | "outdated"): Recovery {
  const keptIn = newBackupFolder(state);
  guarded("write", keptIn, () => {
    files.makeFolder(state.backups);
    files.rename(state.journal, keptIn);
  });
  return { outcome, keptIn };
}
