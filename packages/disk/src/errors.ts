import { systemCode } from "@palm/core/internal";

/** Runs `work`, and gives undefined when it fails for one of the expected reasons. */
export function ignoringCodes<T>(codes: readonly string[], work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (codes.includes(systemCode(error) ?? "")) return undefined;
    throw error;
  }
}

export const ABSENT = ["ENOENT", "ENOTDIR"];
