import { type Kind, unique } from "@palm/core/internal";
import { LOCK_FILE, type Pin } from "./lock";
import { readLock } from "./read";

/** What a lock says is installed, in a form that stays the same when the lock's own changes. */
export interface LockSummary {
  /** Each git source's pin, by its name in `palm.yaml`. */
  sources: Record<string, Pin>;
  /** `paths` are the files that an entry wrote or wrote into. `program` is the hash of what it runs, if anything. */
  entries: {
    kind: Kind;
    name: string;
    source: string;
    targets: string[];
    paths: string[];
    program?: string;
  }[];
}

/** Reads the text of a `palm.lock.yaml`. Throws `E_PARSE` if it is damaged, or comes from a newer palm. */
export function summariseLock(text: string): LockSummary {
  const { sources, entries } = readLock(text, LOCK_FILE);
  return {
    sources: Object.fromEntries(sources),
    entries: entries.map(({ kind, name, source, targets, outputs, exec }) => {
      const paths = unique(outputs.map(({ path }) => path));
      return { kind, name, source, targets, paths, program: exec?.hash };
    }),
  };
}
