import { remove } from "@palm/engine";
import { writeOptions } from "../flags";
import { reportOutcome } from "../output/report";
import type { CommandHandler } from "../session";

export const run: CommandHandler = async (names, flags, session) => {
  return reportOutcome(
    await remove(session.context, { ...writeOptions(flags), names, all: flags.all }),
    session,
  );
};
