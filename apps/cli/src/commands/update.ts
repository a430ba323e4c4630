import { update } from "@palm/engine";
import { writeOptions } from "../flags";
import { reportOutcome } from "../output/report";
import type { CommandHandler } from "../session";

export const run: CommandHandler = async (sources, flags, session) => {
  return reportOutcome(
    await update(session.context, { ...writeOptions(flags), sources, to: flags.to }),
    session,
  );
};
