import { groupBy, label, plural, spaced } from "@palm/core/internal";
import { type Outcome, type Preview, type PreviewFinding, preview } from "@palm/engine";
import { printReview, programsAsData } from "../output/report";
import { fit, printAside, printLine, printTable } from "../output/terminal";
import type { CommandHandler } from "../session";

const CELLS: Record<Outcome, readonly [sign: string, words: string]> = {
  unchanged: ["=", "unchanged"],
  converted: ["~", "converted"],
  lossy: ["!", "loses something"],
  skipped: ["-", "skipped"],
};

const HEADINGS: Record<PreviewFinding["type"], string> = {
  loss: "Lost in conversion",
  rejected: "Rejected as written",
  unresolved: "Cannot be resolved",
};

export const run: CommandHandler = async ([source = "", ...names], flags, { context }) => {
  const { target: targets, bridge: bridgeHooks, root, out, strict } = flags;
  const result = await preview(context, { source, names, targets, bridgeHooks, root, out, strict });
  const { items, findings, review, failure } = result;
  const shown = findings.filter(({ level }) => flags.verbose || level !== "info");
  return {
    items,
    failure,
    fields: {
      targets: result.targets,
      findings,
      programs: review ? programsAsData(review, flags.review) : [],
    },
    print() {
      printOutcomes(result);
      printFindings(shown);
      if (!review) return;
      printLine("\nWhat users will be asked\n");
      printReview(review, "install", flags.review);
    },
    summarise() {
      const written = out === undefined ? "" : ` The converted files are in ${out}.`;
      printAside(
        `${plural(items.length, "entity", "entities")} for ${plural(result.targets.length, "target")}: ${plural(shown.length, "finding")}.${written}`,
      );
    },
  };
};

/** In words where they fit, and otherwise in signs, under names that step to the right. */
function printOutcomes({ items, targets }: Preview): void {
  const width = Math.max(...items.map((item) => label(item).length)) + 2;
  const cellsOf = (index: 0 | 1): string[][] =>
    items.map((item) => [
      label(item),
      ...Object.values(item.targets).map((outcome) => CELLS[outcome][index]),
    ]);
  const { isTTY, columns } = process.stdout;
  if (!isTTY || width + targets.length * "loses something  ".length <= columns) {
    printTable([["entity", ...targets], ...cellsOf(1)]);
    return;
  }
  const indent = Math.min(width, 32);
  for (const [column, id] of targets.entries()) printLine(`${" ".repeat(indent)}${"| ".repeat(column)}${id}`);
  for (const [name = "", ...signs] of cellsOf(0)) {
    printLine(
      (name.length < indent ? name.padEnd(indent) : `${name}\n${" ".repeat(indent)}`) + signs.join(" "),
    );
  }
  printLine(
    `\n${Object.values(CELLS)
      .map((cell) => cell.join(" "))
      .join("   ")}`,
  );
}

function printFindings(findings: readonly PreviewFinding[]): void {
  const byType = groupBy(findings, ({ type }) => type);
  for (const [type, heading] of Object.entries(HEADINGS)) {
    const own = byType.get(type as PreviewFinding["type"]) ?? [];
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
