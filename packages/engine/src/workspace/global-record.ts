import { join } from "node:path";
import {
  attempt,
  canonicalJson,
  encode,
  filled,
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
  NewerLock,
  readLock,
  type SharedRecord,
  writeLock,
} from "@palm/lock";
import { parseDocument } from "@palm/merge";
import type { DiskView } from "../scope/disk-view";
import { splitToken } from "../scope/paths";
import { type Homes, locate, type Scope } from "../scope/scope";
import { allLocationsFor } from "../scope/site";
import { type WrittenCopy, withoutLostHomes } from "./copies";

/** What `-g` has written on this machine. */
export interface GlobalRecord {
  /** One for each entry of `lock`. */
  copies: WrittenCopy[];
  /** The copies in other profiles than the one of the last run. */
  others: WrittenCopy[];
  lock: Lock;
  /** By real path. */
  shared: Map<string, SharedRecord>;
}

interface StoredRecord {
  version: 1;
  lock: string;
  homes: Record<string, Homes>;
  shared: [real: string, SharedRecord][];
  /** Each lock has one entry. */
  others?: { lock: string; homes: Homes }[];
}

function recordPath({ state }: Scope): string {
  return join(state.root, "global.json");
}

/** `current` is the scope's lock, which is nearly always the recorded one and need not be parsed again. */
export function readGlobalRecord(scope: Scope, disk: DiskView, current: Lock): GlobalRecord {
  const file = recordPath(scope);
  const text = disk.text(disk.real(file))?.text;
  if (text === undefined) return { copies: [], others: [], lock: EMPTY_LOCK, shared: new Map() };
  const stored = attempt(() => parseDocument(text, { format: "json", file }));
  if (isObject(stored) && Number(stored.version) > 1) throw new NewerLock(file, `version ${stored.version}`);
  if (!isStoredRecord(stored))
    throw new PalmError("E_PARSE", `${file} is damaged. Delete it, and palm finds its files again.`);
  const isCurrent = stored.lock === disk.text(disk.real(scope.lockPath))?.text;
  const lock = isCurrent ? current : readLock(stored.lock, file);
  return {
    lock,
    copies: lock.entries.map((entry) => withoutLostHomes({ entry, homes: own(stored.homes, label(entry)) })),
    others: (stored.others ?? []).flatMap(({ lock: one, homes }) =>
      readLock(one, file).entries.map((entry) => withoutLostHomes({ entry, homes })),
    ),
    shared: new Map(stored.shared),
  };
}

function isStoredRecord(value: unknown): value is StoredRecord {
  return isObject(value) && value.version === 1 && typeof value.lock === "string";
}

/** The change that brings the record up to date, if it is not. */
export function recordChange(scope: Scope, disk: DiskView, record: GlobalRecord): Change[] {
  // An entry that is switched off has no outputs, and must still know its profile.
  const pathsOf = (entry: LockEntry): readonly { path: string }[] =>
    entry.enabled === false ? allLocationsFor(scope, entry, entry.targets) : entry.outputs;
  const used = ({ entry, homes }: WrittenCopy): Homes =>
    Object.fromEntries(
      unique(pathsOf(entry).flatMap(({ path }) => splitToken(path)[0] ?? []))
        .sort()
        .map((token) => [token, locate(scope, `<${token}>`, homes)]),
    );
  const others = record.others.map((copy) => ({
    lock: writeLock({ ...EMPTY_LOCK, entries: [copy.entry] }),
    homes: used(copy),
  }));
  const stored: StoredRecord = {
    version: 1,
    lock: writeLock(record.lock),
    homes: Object.fromEntries(
      sortBy(record.copies, ({ entry }) => label(entry)).map((copy) => [label(copy.entry), used(copy)]),
    ),
    shared: sortBy(record.shared, ([real]) => real),
    others: filled(sortBy(others, canonicalJson)),
  };
  const path = disk.real(recordPath(scope));
  const [before, text] = [disk.text(path), JSON.stringify(stored)];
  const isNeeded = before ? before.text !== text : record.lock.entries.length > 0;
  return isNeeded ? [{ path, expect: before?.hash, content: { bytes: encode(text), isPrivate: true } }] : [];
}
