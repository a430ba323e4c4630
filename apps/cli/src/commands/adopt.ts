import { adopt } from "@palm/engine";
import { writeOptions } from "../flags";
import { reportOutcome } from "../output/report";
import type { CommandHandler } from "../session";

export const run: CommandHandler = async (names, flags, session) => {
  const { from, as, target: targets, literal } = flags;
  return reportOutcome(
    await adopt(session.context, { ...writeOptions(flags), names, from, as, targets, literal }),
    session,
  );
};
