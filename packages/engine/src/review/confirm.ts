import { type NextCommand, type PalmError, Stopped } from "@palm/core/internal";
import { AGAIN, spell } from "../hints";
import type { Report } from "../report";
import type { Scope } from "../scope/scope";

/** An update cannot be applied, and there is no one to ask. It carries the plan, to be shown. */
export class UnconfirmedUpdate extends Stopped {
  constructor(
    hint: string,
    readonly plan: Report,
  ) {
    super(
      "E_NON_INTERACTIVE",
      (wasWritten) => `This update needs a yes, and none was given. Nothing ${wasWritten}.`,
      { hint },
    );
  }
}

/** Gives the function that asks about an update, at most once in a command. It throws unless the answer is yes. */
export function createConfirm(scope: Scope): (report: Report) => Promise<void> {
  const { confirm } = scope.context;
  let isConfirmed = scope.call.yes === true;
  return async (report) => {
    if (isConfirmed) return;
    if (!confirm) throw new UnconfirmedUpdate(spell(scope, { ...AGAIN, yes: true }), report);
    isConfirmed = await confirm(report);
    if (!isConfirmed) throw declined("To read what it changes:");
  };
}

export function declined(
  advice: string,
  next: NextCommand = { keepsAnswers: false, dryRun: true, review: true },
): PalmError {
  return new Stopped("E_CANCELLED", (wasWritten) => `Declined, so nothing ${wasWritten}. ${advice}`, {
    next,
  });
}
