import { attempt, PalmError, toPointer } from "@palm/core/internal";
import type { LockEntry } from "@palm/lock";
import type { SharedEntry } from "@palm/merge";
import { findFragment } from "../workspace/claims";
import type { Workspace } from "../workspace/workspace";

export interface Owners {
  /** The entry of the lock that wrote a file, or an entry in it. */
  of(real: string, entry?: SharedEntry): LockEntry | undefined;
}

export function ownersIn({ disk, last }: Workspace): Owners {
  const owners = new Map<string, LockEntry>();
  const keyOf = (real: string, { path }: SharedEntry): string => `${real}\n${toPointer(path)}`;
  for (const entry of last.lock.entries) {
    // What cannot be read here gets its warning when it is scanned.
    const claims = attempt(() => last.claims(entry));
    for (const claim of claims instanceof PalmError ? [] : claims) {
      const found = attempt(() => findFragment(claim, disk));
      if (claim.locked.type === "file") owners.set(claim.real, entry);
      else if (found && !(found instanceof PalmError)) owners.set(keyOf(claim.real, found), entry);
    }
  }
  return { of: (real, entry) => owners.get(real) ?? (entry && owners.get(keyOf(real, entry))) };
}
