import { create } from "@palm/engine";
import { writeOptions } from "../flags";
import { reportOutcome } from "../output/report";
import { fit, printLine } from "../output/terminal";
import type { CommandHandler } from "../session";

export const run: CommandHandler = async ([kind = "", name = ""], flags, session) => {
  const report = await create(session.context, { ...writeOptions(flags), kind, name, targets: flags.target });
  const outcome = reportOutcome(report, session);
  return {
    ...outcome,
    fields: { ...outcome.fields, files: report.files },
    summarise() {
      outcome.summarise?.();
      if (!report.dryRun)
        printLine(
          fit(`Edit ${report.files.join(" and ")}, then run: palm install${flags.global ? " -g" : ""}`),
        );
    },
  };
};
