import type { PalmError } from "@palm/core/internal";
import { printMessage } from "./terminal";

/** The cause with its code, and on the last line the command to run next. */
export function printError({ code, message, hint }: PalmError): void {
  printMessage(`${code}: ${message}`, "x", hint && `  ${hint.replaceAll("\n", "\n  ")}`);
}
