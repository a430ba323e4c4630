import { PalmError } from "@palm/core/internal";
import { withAnswers } from "../hints";
import type { Command } from "../pipeline/run";
import type { Report } from "../report";
import { commandLine, type Scope } from "../scope/scope";

/** An update cannot be applied, and there is no one to ask. It carries the plan, to be shown. */
export class UnconfirmedUpdate extends PalmError {
  constructor(
    hint: string,
    readonly plan: Report,
  ) {
    super(
      "E_NON_INTERACTIVE",
      "This update needs a yes, and there is no terminal to ask on. Nothing was written.",
      { hint },
    );
  }
}

/** Gives the function that asks about an update, at most once in a command. It throws unless the answer is yes. */
export function createConfirm(scope: Scope, command: Command): (report: Report) => Promise<void> {
  const { confirm } = scope.context;
  let isConfirmed = command.yes === true;
  return async (report) => {
    if (isConfirmed || !command.needsYes?.(report)) return;
    if (!confirm)
      throw new UnconfirmedUpdate(commandLine(scope, withAnswers({ ...command, yes: true })), report);
    isConfirmed = await confirm(report);
    if (isConfirmed) return;
    throw new PalmError("E_CANCELLED", "Declined, so nothing was written. To read what it changes:", {
      hint: commandLine(scope, [...command.words, "--dry-run", "--review"]),
    });
  };
}
