import { remove } from "@palm/engine";
import { reportOutcome } from "../output/report";
import type { Handler } from "../session";

export const run: Handler = async (names, { all, dryRun, force }, { context }) => {
  return reportOutcome(await remove(context, { names, all, dryRun, force }));
};
