import { info, label, type Note, uniqueBy } from "@palm/core/internal";
import type { Change } from "@palm/disk/internal";
import { patchesIn, patchPath } from "../patches/files";
import { conflictError, keptError } from "../plan/explain";
import { baselineMoves, itemsOf, movesOf, variableNotes } from "../plan/items";
import { withNeededSteps } from "../plan/manual-steps";
import type { ChangePlan } from "../plan/plan";
import { recordsFor } from "../plan/records";
import type { Step } from "../plan/steps";
import { overlapError } from "../render/patched";
import type { Report } from "../report";
import { programChanges } from "../review/diffs";
import { isPending, type Pending, reviewOf } from "../review/programs";
import { show } from "../scope/scope";
import type { LayerPart } from "./part";

/** What a plan means for one lock. */
export interface LockOutcome extends Pick<Report, "items" | "moves" | "notes" | "review" | "failure"> {
  /** To palm's own files. */
  changes: Change[];
  /** The notes on variables to set, which come last. */
  variables: Note[];
  pending: Pending[];
  programChanges(): Promise<string>;
}

/** Throws if the plan would lose something of the user's there. */
export async function outcomeOf(part: LayerPart, whole: ChangePlan): Promise<LockOutcome> {
  const { workspace, sources, wanted, mode, built, pins, gone, states, switches } = part;
  const { layers } = wanted;
  // An edit of a personal file is in the way of the team's too, and is dealt with in the personal layer.
  const isOwn = ({ claim, last, verdict }: Step): boolean =>
    ((verdict === "conflict" && last) || claim).isPersonal === workspace.scope.isPersonal;
  const plan = { ...whole, steps: whole.steps.filter(isOwn) };
  const conflict = conflictError(wanted, built, plan);
  if (conflict) throw conflict;

  const records = recordsFor(workspace, { ...states, layers, built, mode, pins, switches }, plan);
  const pending = built.filter((item) => isPending(workspace, item));
  const overlap = overlapError(wanted, built);
  const wasHeld = new Set(workspace.lock.entries.filter(({ held }) => held).map(label));
  const isNews =
    mode.name === "update" || built.some(({ entry }) => entry.held && !wasHeld.has(label(entry)));
  return {
    changes: [...records.changes, ...records.local],
    items: itemsOf(workspace, { after: records.written, layers, gone }, plan),
    moves: uniqueBy(
      [...baselineMoves(workspace.lock, layers), ...movesOf(workspace.lock, pins, layers)],
      ({ source }) => source,
    ),
    notes: [
      ...withNeededSteps(workspace, part.notes, { after: records.written, plan }),
      ...leftPatchNotes(part),
    ],
    variables: variableNotes(workspace.last.lock, records.written),
    pending,
    review: pending.length > 0 ? await reviewOf(workspace, sources, { built, pending, pins }) : undefined,
    failure:
      (isNews ? overlap : undefined) ?? (mode.name === "sync" ? keptError(wanted, built, plan) : undefined),
    programChanges: () => programChanges(workspace, sources, pending),
  };
}

/** A patch is the user's work, so it outlives its entry. */
function leftPatchNotes({ workspace: { scope, disk, layers }, wanted }: LayerPart): Note[] {
  const staying = patchesIn(wanted.layers);
  return patchesIn(layers)
    .filter((path) => !staying.includes(path) && disk.text(disk.real(patchPath(scope, path))))
    .map((path) =>
      info("patch", `Left the patch ${show(scope, patchPath(scope, path))}, which nothing uses now.`),
    );
}
