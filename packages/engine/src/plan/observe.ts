import { groupBy, hasConflictMarkers, unique } from "@palm/core/internal";
import type { FileState } from "@palm/disk/internal";
import type { SharedEntry, SharedFile } from "@palm/merge";
import { conflictLine } from "../scope/conflicts";
import {
  type Claim,
  type Condition,
  conditionOf,
  findFragment,
  keyOf,
  rootOf,
  textOnDisk,
} from "../workspace/claims";
import type { Workspace } from "../workspace/workspace";
import type { Permissions } from "./steps";
import { findStrays, isDeleted, type Stray } from "./strays";

/** The claims that are on one file or fragment: those of this run, and those that palm last wrote. */
export interface ClaimPair {
  wants: Claim[];
  lasts: Claim[];
}

/** What the disk holds where a claim is. */
export interface ClaimOnDisk {
  condition: Condition;
  /** For a fragment: its entry, also if that was edited. */
  found?: SharedEntry;
  /** For a hook: the hash of an entry that runs the same command on the same event, whatever its timeout. */
  equivalentHash?: string;
  /** Whether the output holds git's conflict markers, after a merge that left some in the lock too. */
  isUnmerged: boolean;
  /** For an edited file: the line of a merge conflict in it. */
  conflictLine?: number;
}

export interface FileOnDisk {
  state: FileState;
  shown: string;
  /** Whether the file is shown as the command's own edits will leave it. No backup could hold that. */
  isStaged: boolean;
  /** For a shared file. */
  shared?: SharedFile;
}

/** Everything that a plan needs of the disk, as it was read. */
export interface OnDisk {
  claims: ReadonlyMap<Claim, ClaimOnDisk>;
  /** By real path. */
  files: ReadonlyMap<string, FileOnDisk>;
  strays: readonly Stray[];
}

/** Pairs the two states by file or fragment. What only held claims want stays as it is, and is left out. */
export function pairUp(wanted: readonly Claim[], last: readonly Claim[]): ClaimPair[] {
  const [wantedByKey, lastByKey] = [groupBy(wanted, keyOf), groupBy(last, keyOf)];
  return unique([...wantedByKey.keys(), ...lastByKey.keys()]).flatMap((key) => {
    const wants = wantedByKey.get(key)?.filter(({ isHeld }) => !isHeld);
    return wants?.length === 0 ? [] : { wants: wants ?? [], lasts: lastByKey.get(key) ?? [] };
  });
}

export function observe(
  { disk, merge }: Workspace,
  pairs: readonly ClaimPair[],
  { held, ...permissions }: Permissions & { held: readonly Claim[] },
): OnDisk {
  const claims = pairs.flatMap(({ wants, lasts }) => [...wants, ...lasts]);
  const observeClaim = (claim: Claim): ClaimOnDisk => {
    const { locked, container } = claim;
    const [condition, found] = [conditionOf(claim, disk), findFragment(claim, disk)];

    const equivalentHash =
      container?.identity && locked.type === "fragment" && found?.id === locked.id ? found.hash : undefined;
    const isUnmerged = merge !== undefined && hasConflictMarkers(textOnDisk(claim, disk));
    const line = condition === "changed" && !container ? conflictLine(textOnDisk(claim, disk)) : undefined;
    return { condition, found, equivalentHash, isUnmerged, conflictLine: line };
  };
  const observed = new Map(claims.map((claim) => [claim, observeClaim(claim)]));
  const leaving = pairs.flatMap(({ wants, lasts }) => (wants.length > 0 ? [] : lasts));
  const own = pairs.map(({ wants, lasts }) => (wants[0] ?? lasts[0]) as Claim);
  // A plugin's members that the run leaves alone have files in the same folder as those that it changes.
  const folders = new Set(own.map(rootOf));
  const strays = findStrays([...own, ...held.filter((claim) => folders.has(rootOf(claim)))], disk, leaving);

  const files = new Map<string, FileOnDisk>();
  const look = ({ real, container }: Pick<Claim, "real" | "container">): void => {
    if (files.has(real) && !container) return;
    const state = disk.state(real);
    files.set(real, {
      state,
      shown: disk.show(real),
      isStaged: disk.isStaged(real),
      shared: container && disk.shared(real, container.format),
    });
    if (state.type === "blocked") for (const obstacle of state.by) look({ real: obstacle });
  };
  for (const item of [...claims, ...strays.filter((stray) => isDeleted(stray, permissions))]) look(item);
  return { claims: observed, files, strays };
}
