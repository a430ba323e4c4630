import { hashValue } from "@palm/core/internal/hash";
import type { LockEntry } from "@palm/lock";
import { inputsOf, RENDERER_REVISION, type Wanted } from "../workspace/wanted";
import { isRefusal, type Job, offerFor, type Refusal } from "./job";
import { type Built, installedName } from "./render-entry";

/** An entry that is switched off has no outputs. It keeps what it was trusted for, so switching it on asks nothing. */
export async function buildDisabled(job: Job, wanted: Wanted): Promise<Built | Refusal> {
  const { source } = job;
  const locked = job.locked.get(wanted.key);
  const known = locked ?? offerFor(job, wanted, (await source.contents()).catalog.offers);
  if (isRefusal(known)) return known;
  const { kind, name, at } = wanted.entry;
  const installed = installedName(wanted, known);
  const entry: LockEntry = {
    kind,
    name: installed,
    source: source.name,
    from: name === installed ? undefined : name,
    path: known.path || ".",
    targets: wanted.targets,
    at,
    enabled: false,
    subfolders: locked?.subfolders,
    switches: locked?.switches,
    oversized: locked?.oversized,
    inputs: inputsOf(wanted, source.pin?.commit ?? ""),
    renderer: locked?.renderer ?? RENDERER_REVISION,
    exec: locked?.exec,
    trust: locked?.trust,
    outputs: [],
  };
  const isSame = locked && hashValue(locked) === hashValue(entry);
  return { wanted, entry: isSame ? locked : entry, outputs: [], notes: [] };
}
