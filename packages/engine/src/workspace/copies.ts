import { isFolder } from "@palm/disk/internal";
import type { LockEntry } from "@palm/lock";
import type { DiskView } from "../scope/disk-view";
import type { Homes, Scope } from "../scope/scope";
import { variablesSet } from "../scope/site";

/**
 * An entry as palm wrote it on this machine. A variable that moves a harness's home gives it several
 * profiles, so with `-g` an entry has one copy for each that palm has run in.
 */
export interface WrittenCopy {
  entry: LockEntry;
  /** Undefined for today's. */
  homes?: Homes;
}

/** The variables that chose an entry's paths by moving a home. */
function profileVariables({ adapters }: Scope, { switches = [] }: Pick<LockEntry, "switches">): string {
  const moves = (name: string): boolean =>
    adapters.some(({ homes }) => Object.values(homes).some(({ override }) => override?.variable === name));
  return switches.filter(moves).join();
}

/** Whether the variables that chose a copy's paths are the ones that are set now. */
export function hasTodaysPaths(scope: Scope, entry: LockEntry): boolean {
  const switches = variablesSet(scope, entry, entry.targets);
  return profileVariables(scope, entry) === profileVariables(scope, { switches });
}

/** Whether a copy is in the profile that this run is for. */
export function isInProfile(scope: Scope, disk: DiskView, { entry, homes }: WrittenCopy): boolean {
  const isToday = ([token, home]: [string, string]): boolean => disk.real(home) === disk.real(`<${token}>`);
  return homes === undefined || (Object.entries(homes).every(isToday) && hasTodaysPaths(scope, entry));
}

/** A home that is gone was moved or given up, and is no profile to keep. Its files are looked for in today's. */
export function withoutLostHomes({ entry, homes = {} }: WrittenCopy): WrittenCopy {
  return { entry, homes: Object.fromEntries(Object.entries(homes).filter(([, home]) => isFolder(home))) };
}
