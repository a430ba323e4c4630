import { type Container, cached, isSafePath, label, type Output, PalmError, toPointer } from "@palm/core";
import type { FileState } from "@palm/disk";
import type { Lock, LockEntry, LockedFile, LockedOutput } from "@palm/lock";
import { type Location, locationsOf } from "@palm/targets";
import type { DiskView } from "./disk-view";
import { type Scope, show } from "./scope";

/** One output of one entry, at the place on disk where it really is. */
export interface Claim {
  /** Its entry, as `kind:name`. */
  owner: string;
  real: string;
  locked: LockedOutput;
  /** For a fragment. */
  container?: Container;
  /** Its content, when the entry was rendered in this run. */
  output?: Output;
}

export type Condition = "intact" | "missing" | "changed";

export function claimsOf(
  scope: Scope,
  disk: DiskView,
  entry: LockEntry,
  outputs?: readonly Output[],
): Claim[] {
  const locations = locationsFor(scope, entry);
  return entry.outputs.map((locked, index) => {
    const location = locations.find((candidate) => fits(candidate, entry, locked));
    return {
      owner: label(entry),
      real: disk.real(locked.path),
      locked,
      container: location?.type === "fragment" ? location.container : undefined,
      output: outputs?.[index],
    };
  });
}

/** Claims with one key are one thing on disk. */
export function keyOf({ real, locked }: Claim): string {
  return locked.type === "file" ? real : `${real}\n${locked.at}\n${locked.id}`;
}

export function conditionOf(claim: Claim, disk: DiskView): Condition {
  const { real, locked, container } = claim;
  if (locked.type === "file") {
    const state = disk.state(real);
    if (state.type !== "file") return "missing";
    return isAsLocked(state, locked) ? "intact" : "changed";
  }
  const found = container && disk.shared(real, container.format).find({ container, id: locked.id });
  if (!found) return "missing";
  return found.hash === locked.hash ? "intact" : "changed";
}

function isAsLocked(state: Extract<FileState, { type: "file" }>, locked: LockedFile): boolean {
  return state.textHash === locked.hash && (state.executable ?? locked.executable) === locked.executable;
}

/** A lock can come from anyone, so it may only name places where an adapter would put that very entry. */
export function assertLockFits(scope: Scope, lock: Lock): void {
  const seen = new Map<string, LockEntry>();
  for (const entry of lock.entries) {
    const file = show(scope, scope.lockPath);
    if (cached(seen, label(entry), () => entry) !== entry) {
      throw new PalmError("E_PARSE", `${file} lists ${label(entry)} twice.`);
    }
    const locations = locationsFor(scope, entry);
    const stray = entry.outputs.find(
      (locked) => !locations.some((location) => fits(location, entry, locked)),
    );
    if (stray) {
      throw new PalmError(
        "E_UNSAFE",
        `${file} names ${stray.path} for ${label(entry)}, where palm never writes it.`,
      );
    }
  }
}

function locationsFor(scope: Scope, entry: LockEntry): Location[] {
  return locationsOf(entry, scope.adapters, scope.name);
}

function fits(location: Location, entry: LockEntry, locked: LockedOutput): boolean {
  if (locked.type === "fragment") {
    if (location.type !== "fragment" || location.path !== locked.path) return false;
    const { at, holds } = location.container;
    return toPointer(at) === locked.at && (holds !== "blocks" || locked.id === label(entry));
  }
  if (location.type === "folder") return locked.folder === location.path && isSafePath(locked.path);
  return location.type === "file" && location.path === locked.path;
}
