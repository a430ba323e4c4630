import { disable, enable } from "@palm/engine";
import { writeOptions } from "../flags";
import { reportOutcome } from "../output/report";
import type { Handler } from "../session";

function handlerFor(setSwitch: typeof enable): Handler {
  return async (names, flags, session) =>
    reportOutcome(
      await setSwitch(session.context, { ...writeOptions(flags), names, targets: flags.target }),
      session,
    );
}

export const [runEnable, runDisable] = [handlerFor(enable), handlerFor(disable)];
