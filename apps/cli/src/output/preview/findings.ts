import { groupBy, someOf, spaced, unique } from "@palm/core/internal";
import type { PreviewFinding } from "@palm/engine";
import { fit, heightOf, printLine } from "../terminal";

const HEADINGS: Record<PreviewFinding["type"], string> = {
  rejected: "Rejected as written",
  unresolved: "Cannot be resolved",
  loss: "Lost in conversion",
};

/** In the short form, one fix stands below at most this many messages. */
const MAX_MESSAGES = 3;

export function printAllFindings(findings: readonly PreviewFinding[]): void {
  for (const [type, heading] of Object.entries(HEADINGS)) {
    const own = findings.filter((finding) => finding.type === type);
    if (own.length > 0) printLine(`\n${heading}`);
    for (const { path, line, entity, targets, level, code, message, fix } of own) {
      const subject = spaced(
        `${path}:${line}`,
        code,
        entity,
        targets,
        level && [code ? "doubtful" : "cosmetic"],
      );
      printLine(fit(`  ${subject}\n    ${message}\n    fix: ${fix}`));
    }
  }
}

/** Prints as much as fits in `room` lines, each fix once. Gives the number of findings that it told. */
export function printFirstFindings(findings: readonly PreviewFinding[], room: number): number {
  let [left, told] = [room, 0];
  for (const [fix, same] of groupBy(findings, (finding) => finding.fix)) {
    const alike = [...groupBy(same, ({ message }) => message).values()].slice(0, MAX_MESSAGES);
    const textOf = (some: typeof alike): string => `\n${some.map(describe).join("\n")}\n  fix: ${fix}`;
    const fitting = alike.filter((_, index) => heightOf(textOf(alike.slice(0, index + 1))) <= left);
    // The first is told however long it is.
    const shown = told === 0 && fitting.length === 0 ? alike.slice(0, 1) : fitting;
    if (shown.length === 0) break;
    printLine(fit(textOf(shown)));
    left -= heightOf(textOf(shown));
    told += shown.flat().length;
  }
  return told;
}

/** Findings with one message, at the place of the first. */
function describe(alike: readonly [PreviewFinding, ...PreviewFinding[]]): string {
  const places = unique(alike.map(({ path, line }) => `${path}:${line}`));
  const targets = unique(alike.flatMap((finding) => finding.targets));
  const isForAll = alike.some((finding) => finding.targets.length === 0);
  return `${spaced(someOf(places, 1), !isForAll && [someOf(targets, 3)])}\n  ${alike[0].message}`;
}
