import { label, type Note, warning } from "@palm/core/internal";
import { hashValue } from "@palm/core/internal/hash";
import type { LockEntry } from "@palm/lock";
import { spell } from "../hints";
import { isNamed } from "../workspace/mode";
import { RENDERER_REVISION, standsAside, type Wanted } from "../workspace/wanted";
import { isRefusal, type Job, offerFor, type Refusal } from "./job";
import { type Built, bareEntry, installedName } from "./render-entry";

/** An entry that is switched off has no outputs. It keeps what it was trusted for, so switching it on asks nothing. */
export async function buildDisabled(job: Job, wanted: Wanted): Promise<Built | Refusal> {
  const { source, options } = job;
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
  const isNews =
    standsAside(wanted) && (locked?.enabled !== false || (options.mode && isNamed(options.mode, wanted)));
  return {
    wanted,
    entry: isSame ? locked : entry,
    outputs: [],
    notes: isNews ? [asideNote(job, wanted, entry)] : [],
  };
}

function asideNote({ workspace: { scope } }: Job, { source, entry: asked }: Wanted, entry: LockEntry): Note {
  const message = `The team has one of this name, so yours stands aside. It stays in ${scope.manifestPath}, and returns if theirs goes.`;
  const next = { run: "install", source: source.name, names: [label(asked)], as: `my-${entry.name}` };
  const both = asked.definition ? {} : { message: `${message} To have both:`, hint: spell(scope, next) };
  return { ...warning("overridden", message, { entity: label(entry) }), ...both };
}
