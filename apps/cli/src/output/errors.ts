import type { PalmError } from "@palm/core/internal";
import { printLine } from "./terminal";

/** The cause with its code, and on the last line the command to run next. */
export function printError({ code, message, hint }: PalmError): void {
  printLine(`${code}: ${message}${hint ? `\n  ${hint.replaceAll("\n", "\n  ")}` : ""}`, "x");
}
