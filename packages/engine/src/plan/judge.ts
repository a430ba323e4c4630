import { type Claim, type Condition, isSameOutput } from "../workspace/claims";

export type Verdict =
  | "none"
  | "write"
  | "delete"
  /** Someone else's, and already as wanted. */
  | "adopt"
  /** Changed by the user, and in no need of a write. */
  | "keep"
  /** No longer wanted, but not palm's to delete. */
  | "leave"
  /** The step would lose something of the user's. */
  | "conflict";

export interface ThreeStates {
  wanted: Claim | undefined;
  last: Claim | undefined;
  /** How the disk compares with a claim. */
  onDisk(claim: Claim): Condition;
}

/** What to do with one output, given what is wanted, what palm last wrote, and what is on disk. */
export function judge({ wanted, last, onDisk }: ThreeStates): Verdict {
  const isOurs = last !== undefined && !last.locked.adopted;
  if (!wanted) {
    if (!last || onDisk(last) === "missing") return "none";
    if (!isOurs) return "leave";
    return onDisk(last) === "intact" && !last.isUsers ? "delete" : "conflict";
  }
  if (onDisk(wanted) === "missing" && !(last?.hookScripts && onDisk(last) === "changed")) return "write";
  if (onDisk(wanted) === "intact") return isOurs ? "none" : "adopt";
  if (last && isSameOutput(wanted, last)) return "keep";
  return isOurs && onDisk(last) === "intact" ? "write" : "conflict";
}
