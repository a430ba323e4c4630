import { printable, truncate } from "@palm/core/internal";

const CLEAR_LINE = "\r\u001b[2K";

/** One line on stderr that says what palm is waiting for. It shows on a terminal only. */
export interface ProgressLine {
  show(message: string): void;
  clear(): void;
}

export function createProgress(): ProgressLine {
  const { stderr } = process;
  let shown: string | undefined;
  return {
    show(message) {
      if (!stderr.isTTY || process.env.TERM === "dumb" || message === shown) return;
      stderr.write(CLEAR_LINE + truncate(`${printable(message)}…`, (stderr.columns || 80) - 1));
      shown = message;
    },
    clear() {
      if (shown !== undefined) stderr.write(CLEAR_LINE);
      shown = undefined;
    },
  };
}
