import { formatBriefReview, formatReview, formatScripts, type Review } from "@palm/consent";
import { decode, groupBy, isBinary, plural, shortCommit } from "@palm/core/internal";
import type { Move, Report, Status } from "@palm/engine";
import type { CommandResult, Session } from "../session";
import { itemLines, MARKS, type ShownItem } from "./items";
import { fit, type Mark, printLine, widthOf } from "./terminal";

type WriteReport = Omit<Report, "items"> & { items: readonly ShownItem[] };

/** A wrapped command is indented deeper than any line of a review, so that its rest cannot pass for such a line. */
const HANG = 6;

/** `advice` is a last line, for a run that was no dry run. */
export function reportOutcome(
  report: WriteReport,
  { shown, verb, flags }: Pick<Session, "shown" | "verb" | "flags">,
  { fields, advice }: { fields?: object; advice?: string | false } = {},
): CommandResult {
  const { items, notes, failure, dryRun, changes, moves, serverMoves, review, diff } = report;
  return {
    items,
    notes,
    failure,
    fields: {
      dryRun,
      changes,
      moves,
      serverMoves,
      diff,
      programs: review && programsAsData(review, flags.review),
      ...fields,
    },
    print() {
      const isBrief = !flags.verbose && !flags.review;
      // Whoever gives a program's hash has it from a review.
      const wasReviewed = !dryRun && !flags.allowExec?.includes("all");
      if (review && !shown.review) {
        if (isBrief && wasReviewed) printLine(fit(formatBriefReview(review, verb), process.stdout, HANG));
        else printReview(review, verb, flags.review);
      }
      if (shown.plan) return;
      for (const { text, mark } of planLines(report, process.stdout, isBrief)) printLine(text, mark);
      if (diff) printLine(`\n${diff}\n`);
    },
    summarise() {
      printSummary(report);
      if (advice && !dryRun) printLine(fit(advice));
    },
  };
}

export function reviewText(
  review: Review,
  style: Parameters<typeof formatReview>[1],
  stream: NodeJS.WriteStream,
): string {
  return `${fit(formatReview(review, style), stream, HANG)}\n`;
}

export function printReview(review: Review, verb: string, withScripts = false): void {
  printLine(reviewText(review, { verb, isAsked: false }, process.stdout));
  if (withScripts) printLine(`${formatScripts(review)}\n`);
}

export function programsAsData({ programs }: Review, withScripts = false): object[] {
  return programs.map(({ files, ...program }) => ({
    ...program,
    files: files.map(({ bytes, ...file }) => ({
      ...file,
      size: bytes.length,
      text: withScripts && !isBinary(bytes) ? decode(bytes) : undefined,
    })),
  }));
}

/** What a run changes, a line for each source or item. */
export function planLines(
  { moves, serverMoves = [], items }: WriteReport,
  stream: NodeJS.WriteStream,
  folds: boolean,
): { text: string; mark: Mark | undefined }[] {
  return [
    ...moves.map((move) => ({ text: describeMove(move), mark: "~" as const })),
    ...serverMoves.map(({ registry, from, to, url }) => ({
      text: `server ${registry}  ${from} -> ${to}${url ? `, now at ${url}` : ""}`,
      mark: "~" as const,
    })),
    ...itemLines(items, { width: widthOf(stream) - "+ ".length, folds }),
  ];
}

function describeMove({ source, from, to }: Move): string {
  const [before, after] = [from, to].map(({ tag, commit }) =>
    tag ? `${tag} (${shortCommit(commit)})` : shortCommit(commit),
  );
  return `source ${source}  ${before} -> ${after}`;
}

function printSummary({ items, changes, dryRun }: WriteReport): void {
  const byStatus = groupBy(items, ({ status }) => status);
  const counts = (Object.keys(MARKS) as Status[]).flatMap((status) => {
    const count = byStatus.get(status)?.length;
    return count ? [`${count} ${status}`] : [];
  });
  const tally = counts.length > 0 ? `${counts.join(", ")}. ` : "";
  if (changes.length === 0) printLine(`${tally}Nothing to write.`);
  else if (dryRun)
    printLine(`${tally}Dry run: ${plural(changes.length, "file")} would change, and none did.`);
  else printLine(`${tally}${plural(changes.length, "file")} changed.`);
}
