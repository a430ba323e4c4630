import { decode, groupBy, PalmError, unique } from "@palm/core/internal";
import { readBytes } from "@palm/disk/internal";
import { hasConflictMarkers } from "@palm/lock";
import type { DiskView } from "../scope/disk-view";
import { type Claim, conditionOf, findFragment, isSameOutput, keyOf } from "../workspace/claims";
import { judge, type Verdict } from "./judge";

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
  /** The hash of a hand-written entry that is adopted although it differs from the render. */
  adoptedHash?: string;
}

export function isActing({ verdict }: Step): boolean {
  return verdict === "write" || verdict === "delete";
}

export interface StepInput {
  wanted: readonly Claim[];
  last: readonly Claim[];
  disk: DiskView;
  force: boolean;
  /** The entries whose changed outputs `force` makes palm's own again. */
  overwritten: ReadonlySet<string>;
  /** The lock held git's conflict markers, so an output that holds them too is no edit of the user's. */
  isMerging: boolean;
  /** The entries that own what they find in place, and do not merely adopt it. */
  takenOver: ReadonlySet<string>;
}

export function decideSteps(input: StepInput): Step[] {
  const { wanted, last, disk, force, overwritten, isMerging, takenOver } = input;
  const wantedByKey = groupBy(wanted, keyOf);
  const lastByKey = groupBy(last, keyOf);
  const onDisk = (claim: Claim): ReturnType<typeof conditionOf> => conditionOf(claim, disk);

  return unique([...wantedByKey.keys(), ...lastByKey.keys()]).flatMap((key): Step[] => {
    const all = wantedByKey.get(key) ?? [];
    const wants = all.some(({ isHeld }) => !isHeld) ? all.filter(({ isHeld }) => !isHeld) : all;
    const lasts = lastByKey.get(key) ?? [];
    const want = wants.find(({ output }) => output) ?? wants[0];
    if (want?.isHeld) return [];
    if (want) assertAgreed(want, wants, disk);
    // A new symlink can make two old outputs one; the one that matches the disk is what is there.
    const previous = lasts.find((claim) => lasts.length > 1 && onDisk(claim) === "intact") ?? lasts[0];
    const adoptedHash =
      want && !(previous && !previous.locked.adopted) ? handWrittenHash(want, disk) : undefined;
    const judged = adoptedHash ? "adopt" : judge({ wanted: want, last: previous, onDisk });
    const isTaken = judged === "adopt" && want !== undefined && takenOver.has(want.owner);
    const isRewritten = adoptedHash && adoptedHash !== want?.locked.hash && want?.output;
    const verdict = isTaken ? (isRewritten ? "write" : "none") : judged;
    const owners = unique((want ? wants : lasts).map(({ owner }) => owner));
    const isOverwritten = verdict === "keep" && want?.output !== undefined && overwritten.has(want.owner);
    const claim = (want ?? previous) as Claim;
    const isInTheWay =
      verdict === "conflict" || isOverwritten || (verdict === "leave" && takenOver.has(claim.owner));
    const isUnmerged =
      isMerging &&
      previous &&
      (verdict === "conflict" || (verdict === "keep" && claim.output)) &&
      holdsMarkers(previous, disk);
    const isForced = (force && !disk.isStaged(claim.real) && isInTheWay) || Boolean(isUnmerged);
    const forced = want ? "write" : "delete";
    return [
      {
        claim,
        owners,
        last: previous,
        isWanted: want !== undefined,
        verdict: isForced ? forced : verdict,
        isForced,
        adoptedHash: isTaken ? undefined : adoptedHash,
      },
    ];
  });
}

function holdsMarkers(claim: Claim, disk: DiskView): boolean {
  const bytes = claim.container ? undefined : readBytes(claim.real);
  return hasConflictMarkers(bytes ? decode(bytes) : String(findFragment(claim, disk)?.value));
}

/** A hook that runs the same command on the same event is the same hook, whatever its timeout. */
function handWrittenHash({ real, locked, container }: Claim, disk: DiskView): string | undefined {
  if (!container?.identity || locked.type !== "fragment") return undefined;
  return disk.shared(real, container.format).find({ container, id: locked.id })?.hash;
}

function assertAgreed(want: Claim, wants: readonly Claim[], disk: DiskView): void {
  const rival = wants.find((other) => other.owner !== want.owner && !isSameOutput(other, want));
  // Two hook sets may run one command with different timeouts. It is written once, as the first has it.
  if (!rival || want.container?.identity) return;
  throw new PalmError(
    "E_CONFLICT",
    `${want.owner} and ${rival.owner} would both write ${disk.show(want.real)}. Remove one.`,
  );
}
