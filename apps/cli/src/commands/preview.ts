import { plural, sortBy } from "@palm/core/internal";
import { type Preview, type PreviewFinding, preview } from "@palm/engine";
import { printAllFindings, printFirstFindings } from "../output/preview/findings";
import { printOutcomes } from "../output/preview/outcomes";
import { printReview, programsAsData } from "../output/report";
import { fit, printAside, printLine } from "../output/terminal";
import type { CommandHandler } from "../session";

/** The table and the findings share these lines, which leaves a few of a screen of 40 for the summary. */
const SCREEN_LINES = 33;
/** Unless targets are named, this many of the first have a column of their own. */
const MAIN_TARGETS = 6;

export const run: CommandHandler = async ([source = "", ...names], flags, { context }) => {
  const { target: targets, bridge: bridgeHooks, root, out, strict, verbose } = flags;
  const result = await preview(context, { source, names, targets, bridgeHooks, root, out, strict });
  const { items, findings, review, failure } = result;
  const counted = findings.filter(({ level }) => verbose || level !== "info");
  const showsReview = verbose || flags.review;
  return {
    items,
    failure,
    fields: {
      targets: result.targets,
      findings,
      programs: review ? programsAsData(review, flags.review) : [],
    },
    print() {
      if (verbose) {
        printOutcomes(result);
        printAllFindings(findings);
      } else printScreen(result, counted, targets ? result.targets : result.targets.slice(0, MAIN_TARGETS));
      if (!review || !showsReview) return;
      printLine("\nWhat users will be asked\n");
      printReview(review, "install", flags.review);
    },
    summarise() {
      const sentences = [
        `${plural(items.length, "entity", "entities")} for ${plural(result.targets.length, "target")}: ${plural(counted.length, "finding")}.`,
        review &&
          !showsReview &&
          `Users will be asked about ${plural(review.programs.length, "program")}; see --review.`,
        out !== undefined && `The converted files are in ${out}.`,
      ];
      printAside(fit(sentences.filter(Boolean).join(" "), process.stderr));
    },
  };
};

/** The table, then the findings that matter most. A limit of a harness that has no column asks nothing of the author. */
function printScreen(result: Preview, findings: readonly PreviewFinding[], shown: readonly string[]): void {
  const isShown = ({ targets }: PreviewFinding): boolean =>
    targets.length === 0 || targets.some((id) => shown.includes(id));
  const rankOf = (finding: PreviewFinding): string =>
    [!isShown(finding), finding.harnessLimit === true, finding.type === "loss"].map(Number).join("");
  const pressing = findings.filter((finding) => isShown(finding) || !finding.harnessLimit);
  const height = printOutcomes(result, shown);
  const told = printFirstFindings(sortBy(pressing, rankOf), Math.max(SCREEN_LINES - height, 0));
  const [untold, limits] = [pressing.length - told, findings.length - pressing.length];
  const rest = [
    untold > 0 && plural(untold, "more finding"),
    limits > 0 && `${plural(limits, "limit")} of the other harnesses`,
  ].filter(Boolean);
  if (rest.length > 0) printLine(fit(`\n--verbose shows ${rest.join(", and ")}.`));
}
