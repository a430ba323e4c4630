import { groupBy, plural, someOf } from "@palm/core";
import type { Item, Report, Status } from "@palm/engine";
import type { Outcome } from "../session";
import { align, type Mark, printLine } from "./terminal";

const MARKS: Record<Status, Mark | undefined> = {
  added: "+",
  changed: "~",
  restored: "~",
  removed: "-",
  unchanged: undefined,
};

export function reportOutcome(report: Report): Outcome {
  const { items, notes, failure, dryRun, changes } = report;
  return {
    items,
    notes,
    failure,
    fields: { dryRun, changes },
    print: () => printItems(items),
    summarise: () => printSummary(report),
  };
}

function printItems(items: readonly Item[]): void {
  const shown = items.filter(({ status }) => MARKS[status]);
  const lines = align(
    shown.map(({ kind, name, source, version, paths, status }) => {
      const from = [source, version, status === "restored" && "(restored)"].filter(Boolean).join(" ");
      return [kind, name, from, someOf(paths, 2).replace(/ and (\d+) more$/, " +$1")];
    }),
  );
  for (const [index, { status }] of shown.entries()) printLine(lines[index] ?? "", MARKS[status]);
}

function printSummary({ items, changes, dryRun }: Report): void {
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
