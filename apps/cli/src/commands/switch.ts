import { disable, enable } from "@palm/engine";
import { writeOptions } from "../flags";
import { reportOutcome } from "../output/report";
import type { CommandHandler } from "../session";

function handlerFor(setSwitch: typeof enable): CommandHandler {
  return async (names, flags, session) =>
    reportOutcome(
      await setSwitch(session.context, { ...writeOptions(flags), names, targets: flags.target }),
      session,
    );
}

export const [runEnable, runDisable] = [handlerFor(enable), handlerFor(disable)];
