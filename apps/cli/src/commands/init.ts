import { init } from "@palm/engine";
import { writeOptions } from "../flags";
import { reportOutcome } from "../output/report";
import { printLine } from "../output/terminal";
import type { CommandHandler } from "../session";

export const run: CommandHandler = async (_, flags, session) => {
  const report = await init(session.context, { ...writeOptions(flags), targets: flags.target });
  const outcome = reportOutcome(report, session);
  const verb = report.changes.length === 0 ? "has" : report.dryRun ? "would have" : "now has";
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
