import { join } from "node:path";
import {
  attempt,
  cached,
  encode,
  isObject,
  label,
  own,
  PalmError,
  sortBy,
  unique,
} from "@palm/core/internal";
import type { Change } from "@palm/disk/internal";
import {
  EMPTY_LOCK,
  type Lock,
  type LockEntry,
  readLock,
  type SharedRecord,
  writeLock,
} from "@palm/lock/internal";
import { parseDocument } from "@palm/merge/internal";
import { type Claim, claimsOf } from "./claims";
import type { DiskView } from "./disk-view";
import { splitToken } from "./paths";
import { type Homes, locate, type Scope } from "./scope";

/**
 * What palm last wrote on this machine. In a project the lock says so, since it is committed with the
 * files. The global lock can arrive alone from another machine, so that scope keeps a record of its own.
 */
export interface LastWritten {
  lock: Lock;
  claims(entry: LockEntry): Claim[];
  /** By real path. */
  shared(): Map<string, SharedRecord>;
  /** The homes that an entry was written under. */
  homes(entry: LockEntry): Homes | undefined;
}

interface GlobalRecord {
  version: 1;
  lock: string;
  homes: Record<string, Homes>;
  shared: [real: string, SharedRecord][];
}

export function lastWritten(scope: Scope, disk: DiskView, lock: Lock): LastWritten {
  const record = scope.name === "global" ? readRecord(scope, disk) : undefined;
  // `claimsOf` remembers only claims under today's homes.
  const known = new Map<LockEntry, Claim[]>();
  const homes = (entry: LockEntry): Homes | undefined => own(record?.homes, label(entry));
  const claims = (entry: LockEntry): Claim[] =>
    cached(known, entry, () => claimsOf(scope, disk, entry, { homes: homes(entry) }));
  if (scope.name === "project") {
    const used = new Set(lock.entries.flatMap(({ outputs }) => outputs.map(({ path }) => path)));
    const shared = [...lock.shared].filter(([path]) => used.has(path));
    return {
      lock,
      claims,
      homes,
      shared: () => new Map(shared.map(([path, kept]) => [disk.real(path), kept])),
    };
  }
  const isCurrent = record?.lock === disk.text(disk.real(scope.lockPath))?.text;
  const written = !record ? EMPTY_LOCK : isCurrent ? lock : readLock(record.lock, recordPath(scope));
  return { lock: written, claims, homes, shared: () => new Map(record?.shared) };
}

function recordPath({ state }: Scope): string {
  return join(state.root, "global.json");
}

function readRecord(scope: Scope, disk: DiskView): GlobalRecord | undefined {
  const text = disk.text(disk.real(recordPath(scope)))?.text;
  const record = text === undefined ? undefined : attempt(() => parseRecord(text));
  if (!(record instanceof PalmError)) return record;
  throw new PalmError(
    "E_PARSE",
    `${recordPath(scope)} is damaged. Delete it, and palm adopts the files that are there.`,
  );
}

function parseRecord(text: string): GlobalRecord {
  const value = parseDocument(text, { format: "json", file: "" });
  if (isObject(value) && value.version === 1 && typeof value.lock === "string")
    return value as unknown as GlobalRecord;
  throw new PalmError("E_PARSE", "");
}

/** The change that brings the global scope's record up to date, if it is not. */
export function recordChange(
  scope: Scope,
  disk: DiskView,
  written: {
    lock: Lock;
    homes(entry: LockEntry): Homes | undefined;
    shared: ReadonlyMap<string, SharedRecord>;
  },
): Change[] {
  const used = (entry: LockEntry): Homes =>
    Object.fromEntries(
      unique(entry.outputs.flatMap(({ path }) => splitToken(path)[0] ?? []))
        .sort()
        .map((token) => [token, locate(scope, `<${token}>`, written.homes(entry))]),
    );
  const record: GlobalRecord = {
    version: 1,
    lock: writeLock(written.lock),
    homes: Object.fromEntries(
      sortBy(written.lock.entries, label).map((entry) => [label(entry), used(entry)]),
    ),
    shared: sortBy(written.shared, ([real]) => real),
  };
  const path = disk.real(recordPath(scope));
  const [before, text] = [disk.text(path), JSON.stringify(record)];
  const isNeeded = before ? before.text !== text : written.lock.entries.length > 0;
  return isNeeded ? [{ path, expect: before?.hash, content: { bytes: encode(text), isPrivate: true } }] : [];
}
