import { PalmError, unique } from "@palm/core/internal";
import { type Claim, type Condition, isSameOutput } from "../workspace/claims";
import { judge, type Verdict } from "./judge";
import type { ClaimOnDisk, ClaimPair, FileOnDisk, OnDisk } from "./observe";

/** The decision about one file or fragment. */
export interface Step {
  /** The wanted claim, or for a removal the last one. */
  claim: Claim;
  /** Every entry that wants it, or had it. */
  owners: string[];
  last: Claim | undefined;
  isWanted: boolean;
  verdict: Verdict;
  /** What the step replaces is the user's, so it is backed up first. */
  isForced: boolean;
  /** Where git left a merge conflict in the file. */
  conflictLine?: number;
  /** The hash of a hand-written entry that is adopted although it differs from the render. */
  adoptedHash?: string;
}

export function isActing({ verdict }: Step): boolean {
  return verdict === "write" || verdict === "delete";
}

/** What the user has allowed a run. Entries are given as `kind:name`. */
export interface Permissions {
  force: boolean;
  /** The entries whose changed outputs `force` makes palm's own again. */
  overwritten: ReadonlySet<string>;
  /** The entries that own what they find in place, and do not merely adopt it. */
  takenOver: ReadonlySet<string>;
  /** The entries whose edits are in their patch now, and so may be replaced without `force`. */
  merged?: ReadonlySet<string>;
}

export function decideStep(
  { wants, lasts }: ClaimPair,
  disk: OnDisk,
  { force, overwritten, takenOver, merged }: Permissions,
): Step {
  const seen = (claim: Claim): ClaimOnDisk => disk.claims.get(claim) as ClaimOnDisk;
  const onDisk = (claim: Claim): Condition => seen(claim).condition;
  const want = wants.find(({ output }) => output) ?? wants[0];
  // A new symlink can lead two locked outputs to one file. The one that matches the disk counts.
  const last = lasts.find((claim) => onDisk(claim) === "intact") ?? lasts[0];
  const claim = (want ?? last) as Claim;
  const { shown, isStaged } = disk.files.get(claim.real) as FileOnDisk;
  if (want) assertAgreed(want, wants, shown);

  const adoptedHash = want && !(last && !last.locked.adopted) ? seen(want).equivalentHash : undefined;
  const judged = adoptedHash ? "adopt" : judge({ wanted: want, last, onDisk });
  const isTaken = judged === "adopt" && takenOver.has(claim.owner);
  const isRewritten = adoptedHash && adoptedHash !== claim.locked.hash && claim.output;
  const verdict = isTaken ? (isRewritten ? "write" : "none") : judged;
  const couldRewrite = verdict === "keep" && claim.output !== undefined;
  const isInTheWay =
    verdict === "conflict" ||
    (couldRewrite && overwritten.has(claim.owner)) ||
    (verdict === "leave" && takenOver.has(claim.owner));
  const isUnmerged = last !== undefined && (verdict === "conflict" || couldRewrite) && seen(last).isUnmerged;
  const isRecorded = verdict === "conflict" && last !== undefined && merged?.has(claim.owner) === true;
  const isForced = (force && !isStaged && isInTheWay) || isUnmerged || isRecorded;
  // The lock merged cleanly, so one side of this conflict is an edit by hand.
  const conflictLine = last && !isUnmerged && !force ? seen(last).conflictLine : undefined;
  const forced = want ? "write" : "delete";
  const unforced = conflictLine && verdict === "keep" ? "conflict" : verdict;
  return {
    claim,
    conflictLine,
    owners: unique((want ? wants : lasts).map(({ owner }) => owner)),
    last,
    isWanted: want !== undefined,
    verdict: isForced ? forced : unforced,
    isForced,
    adoptedHash: isTaken ? undefined : adoptedHash,
  };
}

function assertAgreed(want: Claim, wants: readonly Claim[], shown: string): void {
  const rival = wants.find((other) => other.owner !== want.owner && !isSameOutput(other, want));
  // Two hook sets may run one command with different timeouts. It is written once, as the first has it.
  if (!rival || want.container?.identity) return;
  throw new PalmError(
    "E_CONFLICT",
    `${want.owner} and ${rival.owner} would both write ${shown}. Remove one.`,
  );
}
