import type { RemoteCall } from "./connection";
import { gitSaid, REFUSED_REQUEST, TURNED_AWAY } from "./failures";

// Fetching a commit together with its small files only saves requests, so palm gives that up where it does not pay.

/** The largest file that counts as small. Nearly every skill's text is. */
export const SMALL_BYTES = 32 * 1024;

/** Up to this many files, one request for all the small ones costs less than several for those that are needed. */
export const FEW_FILES = 500;

/** How many files and trees are worth downloading, by what palm expects of them. */
const MAX_OBJECTS = {
  few: 2 * FEW_FILES,
  // At a usual 2 KB each, these take about as long as the six requests that they save.
  mostWanted: 5000,
};

export type Expectation = keyof typeof MAX_OBJECTS;

interface SmallFetch {
  expected: Expectation;
  /** Whether git has had the refs, and asked for the pack. Any earlier failure would meet another request too. */
  hasAskedForPack(): boolean;
  /** Asked from then on. */
  isWanted?(): boolean;
}

/** Watches one such fetch. It can fail where a plainer one works: to tell the files' sizes, a server must have them all. */
export async function trySmallFiles(
  fetch: (watch: Pick<RemoteCall, "onLine" | "isAvoidable" | "signal">) => Promise<void>,
  { expected, hasAskedForPack, isWanted = () => true }: SmallFetch,
): Promise<"fetched" | "given-up" | "failed"> {
  const waste = new AbortController();
  let maxObjects = MAX_OBJECTS[expected];
  function onLine(line: string): void {
    // From a server that does not filter, any other fetch would be as large.
    if (line.startsWith("warning: filtering not recognized")) maxObjects = Number.POSITIVE_INFINITY;
    const objects = Number(/^remote: Enumerating objects: (\d+)/.exec(line)?.[1]);
    if (objects > maxObjects || (hasAskedForPack() && !isWanted())) waste.abort();
  }
  // git says nothing of a server that has gone silent, which would only be waited for a second time.
  const isAvoidable = (error: unknown): boolean =>
    gitSaid(error, REFUSED_REQUEST) ||
    (hasAskedForPack() && gitSaid(error, /./) && !gitSaid(error, TURNED_AWAY));
  try {
    await fetch({ onLine, isAvoidable, signal: waste.signal });
    return "fetched";
  } catch (error) {
    if (!isAvoidable(error)) throw error;
    return waste.signal.aborted ? "given-up" : "failed";
  }
}
