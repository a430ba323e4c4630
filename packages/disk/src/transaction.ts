import { randomUUID } from "node:crypto";
import { dirname, join } from "node:path";
import { attempt, groupBy, PalmError } from "@palm/core/internal";
import { sha256 } from "@palm/core/internal/hash";
import { guarded } from "./errors";
import { bytesAt, type FileSystem, realFileSystem, removeEmptyTree, replaceFile } from "./files";
import { clearJournal, closeJournal, type Journal, openJournal, recover, saveOriginal } from "./journal";
import { isFolder, modeOf } from "./read";
import type { ScopeState } from "./state";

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
}

export interface Content {
  bytes: Uint8Array;
  /** Undefined keeps the mode of the file that is there. */
  executable?: boolean;
  /** A new file is then readable by its owner alone. */
  isPrivate?: boolean;
  /** The exact mode, for a file that is moved or put back. */
  mode?: number;
  /** It may become the only copy of something of the user's, so it must reach the device before the run goes on. */
  isPrecious?: boolean;
}

export interface Transaction {
  /** Applied in order. */
  changes: readonly Change[];
  /** Folders to remove afterwards if they are empty, innermost first. */
  prune: readonly string[];
}

/** Another program changed a file after the plan read it. Nothing was written; plan again. */
export class StalePlan extends PalmError {
  constructor(path: string) {
    super("E_CONFLICT", `${path} keeps changing while palm works. Nothing was written.`);
  }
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
  const { changes, prune } = transaction;
  if (changes.length === 0) return {};
  let backup: string | undefined;
  try {
    const journal = guarded("write", state.journal, () => begin(changes, state, files));
    backup = guarded("write", state.backups, () => saveBackups(changes, state, files));
    const pending = new Set(journal.folders);
    for (const change of changes) guarded("write", change.path, () => apply(change, pending, files));
    for (const folder of prune) guarded("write", folder, () => files.removeFolder(folder));
    guarded("write", state.journal, () => closeJournal(files, state));
  } catch (error) {
    // If the rollback fails too, the journal stays for the next run, and the first cause is the one to report.
    attempt(() => recover(state, files));
    throw error;
  }
  attempt(() => guarded("write", state.journal, () => clearJournal(files, state)));
  return { backup };
}

function begin(changes: readonly Change[], state: ScopeState, files: FileSystem): Journal {
  files.makeFolder(state.journal);
  const steps = changes.map(({ path, expect, content }, step) => {
    const original = expect === undefined ? undefined : verify(path, expect);
    if (original) saveOriginal(files, state, step, original);
    const mode = original && modeOf(path);
    return { path, before: expect, after: content && sha256(content.bytes), mode };
  });
  const journal: Journal = { version: 1, steps, folders: missingFolders(changes) };
  openJournal(files, state, journal);
  return journal;
}

function missingFolders(changes: readonly Change[]): string[] {
  const seen = new Set<string>();
  const missing: string[] = [];
  const visit = (folder: string): void => {
    if (seen.has(folder)) return;
    seen.add(folder);
    if (isFolder(folder)) return;
    visit(dirname(folder));
    missing.push(folder);
  };
  for (const { path, content } of changes) if (content) visit(dirname(path));
  return missing;
}

function saveBackups(changes: readonly Change[], state: ScopeState, files: FileSystem): string | undefined {
  const stamp = new Date().toISOString().slice(0, 19).replaceAll(":", "-");
  const folder = join(state.backups, `${stamp}-${randomUUID().slice(0, 4)}`);
  let isUsed = false;
  for (const { path, expect, backupAs } of changes) {
    const bytes = backupAs === undefined ? undefined : verify(path, expect);
    if (backupAs === undefined || !bytes) continue;
    files.makeFolder(dirname(join(folder, backupAs)));
    files.write(join(folder, backupAs), bytes, { mode: modeOf(path) ?? 0o600, durable: true });
    isUsed = true;
  }
  return isUsed ? folder : undefined;
}

function apply({ path, expect, content }: Change, pendingFolders: Set<string>, files: FileSystem): void {
  verify(path, expect);
  if (!content) {
    files.removeFile(path);
    return;
  }
  if (pendingFolders.delete(dirname(path))) files.makeFolder(dirname(path));
  const old = expect === undefined ? undefined : modeOf(path);
  if (old === undefined) removeEmptyTree(files, path);
  // A file that can be made again cannot lose something to a power cut.
  const durable = old !== undefined || content.isPrecious;
  const options = {
    mode: content.mode ?? nextMode(old, content),
    exactMode: (content.mode ?? old) !== undefined,
    durable,
  };
  replaceFile(files, path, content.bytes, options);
}

function verify(path: string, expect: string | undefined): Buffer | undefined {
  const bytes = bytesAt(path);
  if ((bytes && sha256(bytes)) !== expect) throw new StalePlan(path);
  return bytes;
}

function nextMode(old: number | undefined, { executable, isPrivate }: Content): number {
  if (old === undefined) return (executable ? 0o777 : 0o666) & (isPrivate ? 0o700 : 0o777);
  if (executable === undefined) return old;
  return executable ? old | ((old & 0o444) >> 2) : old & ~0o111;
}
