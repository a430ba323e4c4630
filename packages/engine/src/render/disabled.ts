import { hashValue } from "@palm/core/internal/hash";
import type { LockEntry } from "@palm/lock";
import { RENDERER_REVISION, type Wanted } from "../workspace/wanted";
import { isRefusal, type Job, offerFor, type Refusal } from "./job";
import { type Built, bareEntry, installedName } from "./render-entry";

/** An entry that is switched off has no outputs. It keeps what it was trusted for, so switching it on asks nothing. */
export async function buildDisabled(job: Job, wanted: Wanted): Promise<Built | Refusal> {
  const { source } = job;
  const locked = job.locked.get(wanted.key);
  const known = locked ?? offerFor(job, wanted, (await source.contents()).catalog.offers);
  if (isRefusal(known)) return known;
  const entry: LockEntry = {
    ...bareEntry(wanted, installedName(wanted, known), known, source.pin?.commit ?? ""),
    at: wanted.entry.at,
    enabled: false,
    subfolders: locked?.subfolders,
    switches: locked?.switches,
    oversized: locked?.oversized,
    renderer: locked?.renderer ?? RENDERER_REVISION,
    exec: locked?.exec,
    trust: locked?.trust,
  };
  const isSame = locked && hashValue(locked) === hashValue(entry);
  return { wanted, entry: isSame ? locked : entry, outputs: [], notes: [] };
}
