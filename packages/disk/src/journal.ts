import { join } from "node:path";
import { decode, encode, guarded, inBatches } from "@palm/core/internal";
import { sha256 } from "@palm/core/internal/hash";
import type { FileOptions, FileSystem } from "./files";
import { retryWhileBusy, temporaryPath, writeTemporary } from "./files";
import { bytesAt, exists, namesIn } from "./read";
import type { ScopeState } from "./state";

/** One file that a transaction writes or deletes. */
export interface JournalStep {
  path: string;
  /** Hashes of exact bytes, absent where there is no file. */
  before?: string;
  after?: string;
  /** The mode of the file before. */
  mode?: number;
  /** How the new file is written. */
  options?: FileOptions;
  /**
   * Where the new file waits for its rename. It is written before the step ahead of it is made, so the first of these
   * files on the disk records how far a killed run came. The journals of earlier versions have none.
   */
  staged?: string;
  isBackup?: boolean;
  /** These three are copied from its `Change`. */
  keepsLinks?: boolean;
  isPrecious?: boolean;
  isRecord?: boolean;
}

/** What a transaction is about to do. */
export interface Journal {
  steps: JournalStep[];
  /** The folders that it creates, outermost first. */
  folders: string[];
  /** The folders that it removes if they end up empty, innermost first. */
  prune: readonly string[];
}

/** The bytes before and after every step, by hash. */
export type Contents = ReadonlyMap<string, Uint8Array>;

/** The contents lie beside the journal, joined into a few numbered files. This lists what one of them holds. */
type Pack = [hash: string, size: number][];

const JOURNAL_FILE = "journal";
const PACK_BYTES = 4 * 1024 * 1024;
const PRIVATE = { mode: 0o600, durable: true };

/** Covers the format's version, so that a journal of another format is never acted on. */
const checksum = (text: string): string => sha256(`2\n${text}`);

export function openJournal(
  files: FileSystem,
  state: ScopeState,
  journal: Journal,
  contents: Contents,
): void {
  files.makeFolder(state.journal);
  const sizes: Pack = [...contents].map(([hash, { length }]) => [hash, length]);
  const packs: Pack[] = inBatches(sizes, PACK_BYTES, ([, size]) => size);
  // One buffer serves every pack, or the run would hold all its contents twice.
  const buffer = Buffer.allocUnsafe(
    Math.max(0, ...packs.map((pack) => pack.reduce((sum, [, size]) => sum + size, 0))),
  );
  for (const [index, pack] of packs.entries()) {
    let end = 0;
    for (const [hash, size] of pack) {
      buffer.set(contents.get(hash) ?? [], end);
      end += size;
    }
    files.write(join(state.journal, String(index)), buffer.subarray(0, end), PRIVATE);
  }
  const text = JSON.stringify({ journal, packs });
  const path = join(state.journal, JOURNAL_FILE);
  writeTemporary(files, temporaryPath(path), encode(`${checksum(text)}\n${text}`), PRIVATE);
  retryWhileBusy(() => files.rename(temporaryPath(path), path));
}

export function hasJournal(state: ScopeState): boolean {
  return exists(join(state.journal, JOURNAL_FILE));
}

/** Undefined unless every byte is as it was written. */
export function readJournal(state: ScopeState): { journal: Journal; contents: Contents } | undefined {
  const read = (name: string): Uint8Array => bytesAt(join(state.journal, name)) ?? new Uint8Array();
  const [sum, text = ""] = decode(read(JOURNAL_FILE)).split("\n");
  if (sum !== checksum(text)) return undefined;
  const { journal, packs } = JSON.parse(text) as { journal: Journal; packs: Pack[] };
  const contents = new Map<string, Uint8Array>();
  for (const [index, pack] of packs.entries()) {
    let rest = read(String(index));
    for (const [hash, size] of pack) {
      contents.set(hash, rest.subarray(0, size));
      rest = rest.subarray(size);
    }
  }
  return [...contents].every(([hash, bytes]) => sha256(bytes) === hash) ? { journal, contents } : undefined;
}

/** From here on the transaction has happened, or has been undone. */
export function closeJournal(files: FileSystem, state: ScopeState): void {
  guarded("write", state.journal, () => files.removeFile(join(state.journal, JOURNAL_FILE)));
}

export function clearJournal(files: FileSystem, state: ScopeState): void {
  for (const name of namesIn(state.journal))
    guarded("write", state.journal, () => files.removeFile(join(state.journal, name)));
}
