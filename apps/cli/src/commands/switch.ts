import { disable, enable } from "@palm/engine";
import { writeOptions } from "../flags";
import { reportOutcome } from "../output/report";
import type { Handler } from "../session";

function handlerFor(setSwitch: typeof enable): { run: Handler } {
  return {
    run: async (names, flags, session) =>
      reportOutcome(
        await setSwitch(session.context, { ...writeOptions(flags), names, targets: flags.target }),
        session,
      ),
  };
}

export const [on, off] = [handlerFor(enable), handlerFor(disable)];
