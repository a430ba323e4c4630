import { type Examined, type ExamineOptions, examine } from "@palm/consent";
import { type ErrorCode, PalmError, type SourceFiles, settled } from "@palm/core/internal";
import type { Loaded, Offer } from "@palm/discover/internal";

/** What concerns one entity's content refuses that entity. Anything else, such as the network, ends the run. */
const REFUSING: readonly ErrorCode[] = ["E_UNSAFE", "E_SECRET", "E_NOT_FOUND", "E_LIMIT", "E_PARSE"];

/** An offer that `loadOffers` has read, made safe to write and with what it runs; or why it is refused. */
export async function examineOffer(
  files: SourceFiles,
  [{ root }, loaded]: [Offer, Loaded | PalmError],
  options: Omit<ExamineOptions, "root">,
): Promise<Examined | PalmError> {
  if (loaded instanceof PalmError) return loaded;
  const examined = await settled(examine(files, loaded.entity, { ...options, root }), REFUSING);
  return examined instanceof PalmError
    ? examined
    : { ...examined, notes: [...loaded.notes, ...examined.notes] };
}
