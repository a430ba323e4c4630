import { basename, dirname, join, sep } from "node:path";
import { foldName, guarded } from "@palm/core/internal";
import { sha256, shortKey } from "@palm/core/internal/hash";
import {
  type FileOptions,
  type FileSystem,
  realFileSystem,
  removeEmptyTree,
  replaceFile,
  StalePlan,
  temporaryPath,
  writeTemporary,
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
import { isLocked } from "./lock";
import { bytesAt, exists, fileState, modeOf } from "./read";
import { createRealPath } from "./real-path";
import { newBackupFolder, type ScopeState } from "./state";

/** What became of a run that was cut short. */
export type Recovery =
  /** `keptIn` has the files of the run that may hold the only copy of something. */
  | { outcome: "undone" | "finished"; keptIn?: string }
  /** Its journal is damaged, or no longer about these files. It was moved to `keptIn`, and nothing else was touched. */
  | { outcome: "damaged" | "outdated"; keptIn: string };

/** A step, with the hash that its file has now. */
interface ObservedStep extends JournalStep {
  now: string | undefined;
  /** Set where someone else has changed the file since: the version that they started from. */
  editedFrom?: "before" | "after" | "either";
}

/** Whether a run was cut short, and nothing has recovered it yet. */
export function needsRecovery(state: ScopeState): boolean {
  return hasJournal(state) && !isLocked(state);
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
  return retryIfStale((): Recovery => {
    const steps = observe(journal);
    if (steps.some(({ isRecord, editedFrom }) => isRecord && editedFrom)) {
      dropTemporaries(files, steps);
      return setAside(files, state, "outdated");
    }
    const shouldFinish = steps.some(isBuiltOn) || steps.every(isMade);
    const keptIn = keepCopies(files, state, steps.filter(shouldFinish ? isMissed : isWritten), contents);
    (shouldFinish ? finish : undo)(files, steps, contents);
    removeFolders(files, shouldFinish ? journal.prune : journal.folders.toReversed());
    closeJournal(files, state);
    clearJournal(files, state);
    return { outcome: shouldFinish ? "finished" : "undone", ...(keptIn && { keptIn }) };
  });
}

/** Undoes the run that has just failed. One that an edit already builds on is left for `recover` to finish. */
export function rollBack(files: FileSystem, state: ScopeState, journal: Journal, contents: Contents): void {
  retryIfStale(() => {
    if (hasJournal(state)) {
      const steps = observe(journal);
      if (steps.some(isBuiltOn)) return;
      if (steps.some(({ editedFrom }) => editedFrom))
        keepCopies(files, state, steps.filter(isWritten), contents);
      undo(files, steps, contents);
      removeFolders(files, journal.folders.toReversed());
      closeJournal(files, state);
    }
    clearJournal(files, state);
  });
}

/** Starts again when another program saves a file meanwhile. */
function retryIfStale<T>(work: () => T, tries = 3): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof StalePlan && tries > 1) return retryIfStale(work, tries - 1);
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

function isMade({ path, before, after, now, options }: ObservedStep): boolean {
  return now === after && (before !== after || modeOf(path) === options?.mode);
}

/** Saves what these steps wrote, where it may be the only copy: its original can have been deleted or replaced since. */
function keepCopies(
  files: FileSystem,
  state: ScopeState,
  steps: readonly ObservedStep[],
  contents: Contents,
): string | undefined {
  const precious = steps.filter(({ isPrecious }) => isPrecious);
  if (precious.length === 0) return undefined;
  const folder = join(state.backups, "recovered");
  for (const { path, after = "" } of precious) {
    // Named for its content, so that a recovery which is itself killed makes no second copy.
    const copy = join(folder, `${shortKey(after)}-${basename(path)}`);

    if (!exists(copy))
      put(files, { path: copy, expect: undefined }, contents.get(after), { mode: 0o600, durable: true });
  }
  return folder;
}

/** Whether someone's edit may build on what the step wrote. */
const isBuiltOn = ({ editedFrom }: ObservedStep): boolean =>
  editedFrom === "after" || editedFrom === "either";

/** Whether an edited file may lack what the step was to write. */
const isMissed = ({ editedFrom }: ObservedStep): boolean =>
  editedFrom === "before" || editedFrom === "either";

const isWritten = ({ now, after }: ObservedStep): boolean => now === after;

function observe(journal: Journal): ObservedStep[] {
  const steps = journal.steps.map((step) => {
    const bytes = bytesAt(step.path);
    return { ...step, now: bytes && sha256(bytes) };
  });
  const reached = steps.findIndex(({ path, staged }) => exists(staged ?? temporaryPath(path)));
  const lastMade = steps.findLastIndex(isMade);
  const firstUnmade = steps.findIndex((step) => step.now === step.before && !isMade(step));
  const versionAt = (index: number): ObservedStep["editedFrom"] => {
    if (reached !== -1) return index < reached ? "after" : "before";
    // No file is staged after the last rename or once an undo has begun, and earlier versions staged none ahead.
    // Steps are made in order, so the other files then tell, unless the run stopped right at this one.
    if (index < lastMade) return "after";
    return lastMade === -1 || (firstUnmade !== -1 && firstUnmade < index) ? "before" : "either";
  };
  return steps.map((step, index) => {
    const { before, after, now, isRecord } = step;
    if (now === before || now === after) return step;
    // Nothing builds on a file that is gone, nor on a record, which is replaced and never edited.
    return { ...step, editedFrom: now && after && !isRecord ? versionAt(index) : "before" };
  });
}

function undo(files: FileSystem, steps: readonly ObservedStep[], contents: Contents): void {
  dropTemporaries(files, steps);
  // A backup may be the last copy of a file that cannot be put back.
  const unrestored = new Set(steps.flatMap(({ before, editedFrom }) => (editedFrom ? [before] : [])));
  for (const { path, before, after, now, mode = 0o644, isBackup, keepsLinks } of steps.toReversed()) {
    if (now !== after || (isBackup && unrestored.has(after))) continue;
    // A step that only changes the mode may not have been reached.
    if (now === before && modeOf(path) === mode) continue;
    put(files, { path, expect: now, keepsLinks }, contents.get(before ?? ""), {
      mode,
      exactMode: true,
      durable: true,
    });
  }
}

function finish(files: FileSystem, steps: readonly ObservedStep[], contents: Contents): void {
  // A config that has missed its change may still name what the later steps delete.
  let isBehind = false;
  for (const step of steps) {
    const { path, before, after, now, options = { mode: 0o644 } } = step;
    isBehind ||= isMissed(step) && now !== undefined;
    if (now !== before || (isBehind && after === undefined)) continue;
    put(files, { path, expect: now, keepsLinks: step.keepsLinks }, contents.get(after ?? ""), options);
  }
  // Last, so that a recovery which is itself killed still knows how far the run came.
  dropTemporaries(files, steps);
}

/** The latest go first, since the first staged file records how far the run came. */
function dropTemporaries(files: FileSystem, steps: readonly JournalStep[]): void {
  for (const { path, staged } of steps.toReversed()) {
    for (const temporary of [temporaryPath(path), staged])
      if (temporary && exists(temporary)) guarded("write", path, () => files.removeFile(temporary));
  }
}

function put(
  files: FileSystem,
  file: Parameters<typeof replaceFile>[1],
  bytes: Uint8Array | undefined,
  options: FileOptions,
): void {
  const { path } = file;
  guarded("write", path, () => {
    if (!bytes) return replaceFile(files, file, undefined);
    removeEmptyTree(files, path);
    // What stands in the way is the user's.
    if (!bytesAt(path) && (exists(path) || fileState(path).type !== "missing")) return;
    if (!exists(dirname(path))) files.makeFolder(dirname(path));
    writeTemporary(files, temporaryPath(path), bytes, options);
    replaceFile(files, file, temporaryPath(path));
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
