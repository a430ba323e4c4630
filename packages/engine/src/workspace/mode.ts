import type { LockEntry } from "@palm/lock";
import { lockedKey, type Wanted } from "./wanted";

type Keys = ReadonlySet<string>;

/** How a run brings the disk into line with the layers. Entries are given by `Wanted.key`. */
export type Mode =
  /** Is about every entry: `--force` replaces any edit, and without it an edit that stays fails the run. */
  | { name: "sync" }
  /** Is about the `named` entries. An `optional` one is left out, with a note, if it cannot go in or needs consent. */
  | { name: "add"; named: Keys; optional?: Keys }
  /** The same, and what the named entries find in place, already as wanted, becomes palm's own. */
  | { name: "takeOver"; named: Keys; optional?: Keys }
  /** `takeOver` after edits went into patches. Where a `merged` entry comes out otherwise than its edits, those are replaced. */
  | { name: "patch"; named: Keys; merged: Keys }
  /** Moves these sources to the newest commit that their ref allows, and renders their entries again. */
  | { name: "update"; sources: Keys }
  /** Renders only what the edits have changed. */
  | { name: "reconcile" }
  /** Takes these entries out, and leaves the others as they are. */
  | { name: "remove"; removed: Keys }
  /** Leaves every entry as it is. */
  | { name: "keep" };

/** A mode that does not render needs no source, cache or network. */
export function renders({ name }: Mode): boolean {
  return name !== "remove" && name !== "keep";
}

export function removes(mode: Mode, entry: LockEntry): boolean {
  return mode.name === "remove" && mode.removed.has(lockedKey(entry));
}

/** Naming a plugin names its members. */
function isAmong(keys: Keys | undefined, wanted: Wanted | undefined): boolean {
  return (
    wanted !== undefined && keys !== undefined && (keys.has(wanted.key) || isAmong(keys, wanted.requiredBy))
  );
}

export function isNamed(mode: Mode, wanted: Wanted): boolean {
  return "named" in mode && isAmong(mode.named, wanted);
}

export function isOptional(mode: Mode, wanted: Wanted): boolean {
  return "optional" in mode && isAmong(mode.optional, wanted);
}

/** Whether `--force` replaces the user's edits of an entry. */
export function isAbout(mode: Mode, wanted: Wanted): boolean {
  return mode.name === "sync" || isNamed(mode, wanted);
}
