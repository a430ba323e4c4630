import { attempt, PalmError } from "@palm/core/internal";
import type { Lock } from "./lock";
import { NewerLock } from "./newer";
import { readLock } from "./read";

/** Whether git has left the markers of a failed merge in a text. @beta */
export function hasConflictMarkers(text: string): boolean {
  return /^<{7}( |\r?$)/m.test(text);
}

/**
 * The lock in a text, or the two that git could not merge: ours, then theirs.
 * @beta
 */
export function readLockSides(text: string, file: string): Lock[] {
  const texts = hasConflictMarkers(text) ? [sideOf(text, "<"), sideOf(text, "=")] : [text];
  const sides = texts.map((side) => attempt(() => readLock(side, file)));
  return sides.map((side) => {
    // Damage on one side must not hide a newer palm on the other, since a damaged lock may be rebuilt.
    if (side instanceof PalmError) throw sides.find((other) => other instanceof NewerLock) ?? side;
    return side;
  });
}

/** The lines outside any conflict, and those that follow a marker made of `opener`. */
function sideOf(text: string, opener: "<" | "="): string {
  let isKept = true;
  const lines = text.split("\n").filter((line) => {
    const marker = /^([<|=>])\1{6}(?= |\r?$)/.exec(line)?.[1];
    if (marker) isKept = marker === opener || marker === ">";
    return isKept && !marker;
  });
  return lines.join("\n");
}
