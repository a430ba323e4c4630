import { type Examined, examine } from "@palm/consent";
import { PalmError } from "@palm/core/internal";

/** What concerns one entity's content refuses that entity. Anything else, such as the network, ends the run. */
const REFUSING: readonly PalmError["code"][] = ["E_UNSAFE", "E_SECRET", "E_NOT_FOUND", "E_LIMIT", "E_PARSE"];

export async function examineOrRefuse(...args: Parameters<typeof examine>): Promise<Examined | PalmError> {
  try {
    return await examine(...args);
  } catch (error) {
    if (error instanceof PalmError && REFUSING.includes(error.code)) return error;
    throw error;
  }
}
