import { cached, groupBy, isAsset, type Json, label, parentOf, quietly } from "@palm/core/internal";
import { exists } from "@palm/disk/internal";
import { isFromRendererOne, type Lock, type LockEntry, type SharedRecord } from "@palm/lock";
import type { DiskView } from "../scope/disk-view";
import { locate, type Scope } from "../scope/scope";
import { allLocationsFor } from "../scope/site";
import { type Claim, claimsOf, findFragment, namesPath } from "./claims";
import { isInProfile, type WrittenCopy } from "./copies";
import { readGlobalRecord } from "./global-record";

/**
 * What palm last wrote on this machine. In a project the lock says so, since it is committed with the
 * files. The global lock can arrive alone from another machine, so that scope keeps a record of its own.
 */
export interface LastWritten {
  /** Each entry once: as this run's profile has it, or failing that as another does. */
  lock: Lock;
  /** Those entries, and their copies in other profiles. */
  copies: WrittenCopy[];
  /** For the entry of one of `copies`. */
  claims(entry: LockEntry): Claim[];
  /** By real path. */
  shared(): Map<string, SharedRecord>;
}

export function lastWritten(scope: Scope, disk: DiskView, lock: Lock): LastWritten {
  const record = scope.name === "global" ? readGlobalRecord(scope, disk, lock) : undefined;
  const all = record ? [...record.copies, ...record.others] : lock.entries.map((entry) => ({ entry }));
  const versions = [...groupBy<WrittenCopy, string>(all, ({ entry }) => label(entry)).values()];
  const entries = versions.map(
    (same) => (same.find((copy) => isInProfile(scope, disk, copy)) ?? same[0]).entry,
  );
  const homes = new Map(all.map((copy: WrittenCopy) => [copy.entry, copy.homes]));
  const known = new Map<LockEntry, Claim[]>();
  const found = (entry: LockEntry): Claim[] =>
    claimsOf({ scope, disk }, entry, { homes: homes.get(entry) }).map((claim) =>
      claim.container ? asFound(scope, disk, { entry, homes: homes.get(entry) }, claim) : claim,
    );
  // After a lost lock, renderer 1 called all of palm's own outputs adopted. One that marks itself as palm's shows that.
  const suspects = entries.filter(isAllAdopted);
  const wasLost = suspects.some((entry) =>
    found(entry).some(({ locked }) => !locked.adopted && !isAsset(locked.path)),
  );
  const claims = (entry: LockEntry): Claim[] =>
    cached(known, entry, () =>
      wasLost && suspects.includes(entry) ? found(entry).map(asOurs) : found(entry),
    );
  const shared = (): Map<string, SharedRecord> => {
    const fragments = all.flatMap(({ entry }) => claims(entry)).filter(({ container }) => container);
    const records = fragments.flatMap(({ real, direct, locked }) => {
      const kept = record
        ? (record.shared.get(real) ?? record.shared.get(direct))
        : lock.shared.get(locked.path);
      return kept ? [[real, kept] as const] : [];
    });
    return new Map(records);
  };
  return { lock: { ...(record?.lock ?? lock), entries }, copies: all, claims, shared };
}

/**
 * A fragment's claim, corrected by what the disk shows. A config that was renamed to another of its harness's
 * names still holds palm's entries, and an entry that runs palm's copy of a script is not the user's.
 */
function asFound(scope: Scope, disk: DiskView, { entry, homes }: WrittenCopy, claim: Claim): Claim {
  const { locked, container } = claim;
  const find = (candidate: Claim): Json | undefined => {
    const found = quietly(() => findFragment(candidate, disk));
    return found?.hash === locked.hash ? found.value : undefined;
  };
  const renamed = (exists(claim.real) ? [] : allLocationsFor(scope, entry, entry.targets))
    .filter((location) => location.type === "fragment" && location.container.format === container?.format)
    .filter(({ path }) => parentOf(path) === parentOf(locked.path))
    .map(({ path }) => ({ ...claim, real: disk.real(locate(scope, path, homes)) }))
    .find((candidate) => find(candidate) !== undefined);
  const found = renamed ?? claim;
  const isOurs = locked.adopted && isMarkedAsOurs(entry, found, find(found));
  return isOurs ? asOurs(found) : found;
}

function asOurs(claim: Claim): Claim {
  return { ...claim, locked: { ...claim.locked, adopted: false } };
}

function isAllAdopted(entry: LockEntry): boolean {
  return isFromRendererOne(entry) && entry.outputs.every(({ adopted, path }) => adopted || isAsset(path));
}

/** Whether a fragment shows by itself that palm wrote it: it is a managed block, or names its entry's asset folder. */
export function isMarkedAsOurs(
  { scripts = "" }: LockEntry,
  { container }: Claim,
  value: Json = null,
): boolean {
  return container?.holds === "blocks" || (isAsset(scripts) && namesPath(value, scripts));
}
