import { groupBy, PalmError, unique } from "@palm/core/internal";
import { type Claim, conditionOf, isSameOutput, keyOf } from "../scope/claims";
import type { DiskView } from "../scope/disk-view";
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
  /** The entries whose changed outputs `force` writes again. */
  overwritten: ReadonlySet<string>;
  /** The entries that this run leaves as they are. */
  frozen: ReadonlySet<string>;
  /** The entries that own what they find in place, and do not merely adopt it. */
  takenOver: ReadonlySet<string>;
}

export function decideSteps(input: StepInput): Step[] {
  const { wanted, last, disk, force, overwritten, frozen, takenOver } = input;
  const wantedByKey = groupBy(wanted, keyOf);
  const lastByKey = groupBy(last, keyOf);
  const onDisk = (claim: Claim): ReturnType<typeof conditionOf> => conditionOf(claim, disk);

  return unique([...wantedByKey.keys(), ...lastByKey.keys()]).flatMap((key): Step[] => {
    const wants = wantedByKey.get(key) ?? [];
    const lasts = lastByKey.get(key) ?? [];
    const want = wants.find(({ output }) => output) ?? wants[0];
    if (want) assertAgreed(want, wants, disk);
    if (want && wants.every(({ owner }) => frozen.has(owner))) return [];
    // A new symlink can make two old outputs one; the one that matches the disk is what is there.
    const previous = lasts.find((claim) => lasts.length > 1 && onDisk(claim) === "intact") ?? lasts[0];
    const adoptedHash = want && !(previous && !previous.locked.adopted) ? twinOf(want, disk) : undefined;
    const judged = adoptedHash ? "adopt" : judge({ wanted: want, last: previous, onDisk });
    const isTaken = judged === "adopt" && want !== undefined && takenOver.has(want.owner);
    const verdict = isTaken ? (adoptedHash && adoptedHash !== want.locked.hash ? "write" : "none") : judged;
    const owners = unique((want ? wants : lasts).map(({ owner }) => owner));
    const isOverwritten = verdict === "keep" && want?.output !== undefined && overwritten.has(want.owner);
    const isForced =
      force && !disk.isStaged((want ?? previous)?.real ?? "") && (verdict === "conflict" || isOverwritten);
    const forced = want ? "write" : "delete";
    const claim = (want ?? previous) as Claim;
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

/** A hook that runs the same command on the same event is the same hook, whatever its timeout. */
function twinOf({ real, locked, container }: Claim, disk: DiskView): string | undefined {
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
