import { PalmError, printable, truncate } from "@palm/core/internal";
import type * as z from "zod";

type Issue = z.core.$ZodIssue;

/**
 * A newer palm wrote the lock. Unlike a damaged one it must not be rebuilt, which would drop what this palm cannot read.
 */
export class NewerLock extends PalmError {
  constructor(file: string, feature: string) {
    const message = `${file} has ${feature}, which needs a newer palm than this one.\nTo use it, upgrade palm.`;
    super("E_PARSE", message, { next: { run: "--version", global: false } });
  }
}

/** Names the first key or value among a lock's schema issues that a newer palm may have added. */
export function newerFeature(issues: readonly Issue[]): string | undefined {
  const shown = (word: unknown): string => printable(truncate(String(word), 100));
  const missing = issues.filter(({ input }) => input === undefined).map(({ path }) => path);
  const features = issues.flatMap((issue) => {
    const { code, path, input } = issue;
    const where = path.join(".") || "the top level";
    if (code === "unrecognized_keys") {
      // Beside a missing key, an unknown one is a misspelling, or the file is no lock.
      const isMisspelt = missing.some((key) => key.slice(0, -1).join() === path.join());
      return isMisspelt ? [] : `the key "${shown(issue.keys[0])}" at ${shown(where)}`;
    }
    if (code !== "invalid_value") return [];
    const [known] = issue.values;
    if (typeof known === "number")
      return typeof input === "number" && input > known ? `${where} ${input}` : [];
    // A lock that is cut off inside an entry's kind has lost the name that follows it.
    const isCutOff = missing.some((key) => key.join() === [...path.slice(0, -1), "name"].join());
    const isWord = typeof input === "string" && typeof known === "string";
    return isWord && !isCutOff ? `the value "${shown(input)}" at ${shown(where)}` : [];
  });
  return features[0];
}
