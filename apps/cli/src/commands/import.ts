import { importManifest } from "@palm/engine";
import { writeOptions } from "../flags";
import { reportOutcome } from "../output/report";
import { fit, printLine } from "../output/terminal";
import type { CommandHandler } from "../session";

export const run: CommandHandler = async ([file], flags, session) => {
  const report = await importManifest(session.context, {
    ...writeOptions(flags),
    file,
    targets: flags.target,
    literal: flags.literal,
  });
  const outcome = reportOutcome(report, session);
  return {
    ...outcome,
    fields: { ...outcome.fields, file: report.file },
    summarise() {
      outcome.summarise?.();
      if (!report.dryRun && report.changes.length > 0)
        printLine(
          fit(`${report.file} is unchanged. Stop using its tool here, or both will write the same files.`),
        );
    },
  };
};
