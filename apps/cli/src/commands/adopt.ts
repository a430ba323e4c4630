import { adopt } from "@palm/engine";
import { writeOptions } from "../flags";
import { reportOutcome } from "../output/report";
import type { Handler } from "../session";

export const run: Handler = async (names, flags, session) => {
  const { from, as, target: targets, literal } = flags;
  return reportOutcome(
    await adopt(session.context, { ...writeOptions(flags), names, from, as, targets, literal }),
    session,
  );
};
