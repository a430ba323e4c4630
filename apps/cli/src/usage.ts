import { PalmError } from "@palm/core/internal";

/** The command line that explains a command, or without one all of palm. */
export function helpCommand(command?: string): string {
  return command ? `palm ${command} --help` : "palm --help";
}

export function usageError(message: string, command?: string): PalmError {
  return new PalmError("E_USAGE", message, { hint: helpCommand(command) });
}
