import { formatReview, formatScripts, type Review } from "@palm/consent";
import { decode, groupBy, isBinary, plural, shortCommit, someOf } from "@palm/core/internal";
import type { Move, Report, Status, Switched } from "@palm/engine";
import type { CommandResult, Session } from "../session";
import { align, fit, type Mark, printLine, widthOf } from "./terminal";

type WriteReport = Omit<Report, "items"> & { items: readonly Omit<Switched, "managed">[] };

const MARKS: Record<Status, Mark | undefined> = {
  added: "+",
  changed: "~",
  restored: "~",
  enabled: "+",
  disabled: "-",
  removed: "-",
  unchanged: undefined,
};

/** `advice` is a last line, for a run that was no dry run. */
export function reportOutcome(
  report: WriteReport,
  { shown, verb, flags }: Pick<Session, "shown" | "verb" | "flags">,
  { fields, advice }: { fields?: object; advice?: string | false } = {},
): CommandResult {
  const { items, notes, failure, dryRun, changes, moves, review, diff } = report;
  return {
    items,
    notes,
    failure,
    fields: {
      dryRun,
      changes,
      moves,
      diff,
      programs: review && programsAsData(review, flags.review),
      ...fields,
    },
    print() {
      if (review && !shown.review) printReview(review, verb, flags.review);
      if (shown.plan) return;
      for (const { text, mark } of plan(report, process.stdout)) printLine(text, mark);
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
  // A wrapped command is indented deeper than any line of a review, so that its rest cannot pass for such a line.
  const HANG = 6;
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

/** What a run changes, as plain lines. */
export function planLines(report: Report, stream: NodeJS.WriteStream): string[] {
  return plan(report, stream).map(({ text, mark }) => `${mark} ${text}`);
}

function plan(
  { moves, items }: WriteReport,
  stream: NodeJS.WriteStream,
): { text: string; mark: Mark | undefined }[] {
  const changing = items.filter(({ status }) => MARKS[status]);
  const lines = itemLines(changing, widthOf(stream) - "+ ".length);
  return [
    ...moves.map((move) => ({ text: describeMove(move), mark: "~" as const })),
    ...changing.map(({ status }, index) => ({ text: lines[index] ?? "", mark: MARKS[status] })),
  ];
}

/** Each item's line, with as many of its paths as the window has room for. `describe` shows them all. */
function itemLines(items: WriteReport["items"], width: number, maxPaths = 2): string[] {
  const lines = align(items.map((item) => cellsOf(item, maxPaths)));
  const fits = lines.every(({ length }) => length <= width);
  return fits || maxPaths === 0 ? lines : itemLines(items, width, maxPaths - 1);
}

function describeMove({ source, from, to }: Move): string {
  const [before, after] = [from, to].map(({ tag, commit }) =>
    tag ? `${tag} (${shortCommit(commit)})` : shortCommit(commit),
  );
  return `source ${source}  ${before} -> ${after}`;
}

function cellsOf(
  { kind, name, source, version, paths, status, reason }: WriteReport["items"][number],
  maxPaths: number,
): string[] {
  const remark = reason ?? (["restored", "enabled", "disabled"].includes(status) ? status : undefined);
  const from = [source, version, remark && `(${remark})`].filter(Boolean).join(" ");
  const places = maxPaths > 0 ? someOf(paths, maxPaths).replace(/ and (\d+) more$/, " +$1") : "";
  return [kind, name, from, places];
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
