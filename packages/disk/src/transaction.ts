import { dirname, join } from "node:path";
import { attempt, cached, groupBy, guarded, PalmError } from "@palm/core/internal";
import { sha256, shortKey } from "@palm/core/internal/hash";
import {
  type FileOptions,
  type FileSystem,
  realFileSystem,
  removeEmptyTree,
  replaceFile,
  StalePlan,
  verify,
  writeTemporary,
} from "./files";
import {
  type Contents,
  clearJournal,
  closeJournal,
  hasJournal,
  type Journal,
  type JournalStep,
  openJournal,
} from "./journal";
import { isFolder, modeOf } from "./read";
import { removeFolders, rollBack } from "./recovery";
import { newBackupFolder, type ScopeState } from "./state";

/** One file to write or delete. */
export interface Change {
  /** Absolute, with symlinks resolved. */
  path: string;
  /** The hash of the exact bytes that the plan saw there, or undefined where it saw no file. */
  expect: string | undefined;
  /** Undefined to delete the file. */
  content: Content | undefined;
  /** Keeps the old bytes under this relative path in a backup folder. */
  backupAs?: string;
  /** The file is the lock. If someone replaces it after a run was killed, recovery leaves that run alone. */
  isRecord?: boolean;
}

interface Content {
  bytes: Uint8Array;
  /** Undefined keeps the mode of the file that is there. */
  executable?: boolean;
  /** A new file is then readable by its owner alone. */
  isPrivate?: boolean;
  /** The exact mode, for a file that is moved or put back. */
  mode?: number;
  /** It may become the only copy of something of the user's, so it must reach the device before the run goes on. */
  isPrecious?: boolean;
  /** The file is the user's, so a hard link to it is meant. One to a generated file is a snapshot's, and must not change. */
  keepsLinks?: boolean;
}

export interface Transaction {
  /** Applied in order. */
  changes: readonly Change[];
  /** Folders to remove afterwards if they are empty, innermost first. */
  prune: readonly string[];
}

/** Several changes to one file as a single one, in the place of the last. */
export function coalesce(changes: readonly Change[]): Change[] {
  const byPath = groupBy(changes, ({ path }) => path);
  return changes.flatMap((change) => {
    const [first = change, ...later] = byPath.get(change.path) ?? [];
    if (later.length === 0) return change;
    if (change !== later.at(-1) || (first.expect === undefined && !change.content)) return [];
    return { ...change, expect: first.expect, backupAs: first.backupAs ?? change.backupAs };
  });
}

/** Applies every change or none. Returns the backup folder, if a change asked for one. */
export function commit(
  transaction: Transaction,
  state: ScopeState,
  files: FileSystem = realFileSystem,
): { backup?: string } {
  if (transaction.changes.length === 0) return {};
  const backup = newBackupFolder(state);
  const { journal, contents } = journalFor(transaction, backup);
  try {
    guarded("write", state.journal, () => openJournal(files, state, journal, contents));
    apply(files, journal, contents);
    removeFolders(files, journal.prune);
    closeJournal(files, state);
  } catch (error) {
    attempt(() => rollBack(files, state, journal, contents));
    // If the rollback fails too, the journal stays for the next run, and the first cause is the one to report.
    if (!(error instanceof PalmError) || !hasJournal(state)) throw error;
    const cause = error instanceof StalePlan ? `${error.path} changed while palm worked.` : error.message;
    const message = `${cause}\nThe run could not be undone. The next command that writes recovers it first.`;
    throw new PalmError("E_IO", message, { cause: error });
  }
  attempt(() => clearJournal(files, state));
  return journal.steps.some(({ isBackup }) => isBackup) ? { backup } : {};
}

/** Backups are steps like any other, and come first. */
function journalFor(
  { changes, prune }: Transaction,
  backup: string,
): { journal: Journal; contents: Contents } {
  const contents = new Map<string, Uint8Array>();
  const backups: JournalStep[] = [];
  // The copies of a skill share their bytes.
  const hashes = new Map<Uint8Array, string>();
  const edits = changes.map(({ path, expect: before, content, backupAs, isRecord }): JournalStep => {
    const original = before === undefined ? undefined : verify(path, before);
    const mode = original && modeOf(path);
    if (before && original) contents.set(before, original);
    if (original && backupAs !== undefined) {
      const options = { mode: mode ?? 0o600, durable: true };
      backups.push({ path: join(backup, backupAs), after: before, options, isBackup: true });
    }
    if (!content) return { path, before, mode };
    const after = cached(hashes, content.bytes, () => sha256(content.bytes));
    contents.set(after, content.bytes);
    const { isPrecious, keepsLinks } = content;
    return {
      path,
      before,
      after,
      mode,
      options: optionsFor(mode, content),
      isPrecious,
      keepsLinks,
      isRecord,
    };
  });
  const steps = [...backups, ...edits];
  return { journal: { ...withStaging(steps), prune }, contents };
}

/** Finds the folders to create, and stages each new file in the nearest folder above it that is there already. */
function withStaging(steps: readonly JournalStep[]): Pick<Journal, "steps" | "folders"> {
  const nearest = new Map<string, string>();
  const folders: string[] = [];
  const existingFolder = (folder: string): string =>
    cached(nearest, folder, () => {
      if (isFolder(folder)) return folder;
      const above = existingFolder(dirname(folder));
      folders.push(folder);
      return above;
    });
  const stagedAt = (path: string): string =>
    join(existingFolder(dirname(path)), `.palm-${shortKey(path)}.tmp`);
  return { steps: steps.map((step) => ({ ...step, staged: step.after && stagedAt(step.path) })), folders };
}

function apply(files: FileSystem, { steps, folders }: Journal, contents: Contents): void {
  const pendingFolders = new Set(folders);
  const unstaged = steps.filter(({ staged }) => staged).reverse();
  const stageNext = (): void => {
    const { path = "", staged, after = "", options } = unstaged.pop() ?? {};
    const bytes = contents.get(after);
    if (staged && bytes && options)
      guarded("write", path, () => writeTemporary(files, staged, bytes, options));
  };
  stageNext();
  for (const { path, before, staged, keepsLinks } of steps) {
    if (staged) stageNext();
    guarded("write", path, () => {
      if (staged && pendingFolders.delete(dirname(path))) files.makeFolder(dirname(path));
      if (staged && before === undefined) removeEmptyTree(files, path);
      replaceFile(files, { path, expect: before, keepsLinks }, staged);
    });
  }
}

function optionsFor(old: number | undefined, content: Content): FileOptions {
  return {
    mode: content.mode ?? nextMode(old, content),
    exactMode: (content.mode ?? old) !== undefined,
    // A file that can be made again cannot lose something to a power cut.
    durable: old !== undefined || content.isPrecious,
  };
}

function nextMode(old: number | undefined, { executable, isPrivate }: Content): number {
  if (old === undefined) return (executable ? 0o777 : 0o666) & (isPrivate ? 0o700 : 0o777);
  if (executable === undefined) return old;
  return executable ? old | ((old & 0o444) >> 2) : old & ~0o111;
}
