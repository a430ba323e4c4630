/** Gives undefined for any failure: for what can be worked out again or done without, and for a process that may have ended. */
export function orNothing<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
