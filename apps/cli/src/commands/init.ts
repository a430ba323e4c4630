import { init } from "@palm/engine";
import { reportOutcome } from "../output/report";
import { printLine } from "../output/terminal";
import type { Handler } from "../session";

export const run: Handler = async (_, { target, dryRun, force }, { context }) => {
  const report = await init(context, { targets: target, dryRun, force });
  const outcome = reportOutcome(report);
  const verb = report.changes.length === 0 ? "has" : dryRun ? "would have" : "now has";
  return {
    ...outcome,
    fields: { ...outcome.fields, targets: report.targets },
    summarise() {
      printLine(`palm.yaml ${verb} the targets ${report.targets.join(", ")}.`);
      if (report.items.length === 0)
        printLine("Next, see what a repository offers: palm install <owner>/<repo>");
    },
  };
};
