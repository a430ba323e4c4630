import { groupBy, isStep, type Note, once, STEP, type StepNote } from "@palm/core/internal";
import type { Lock, LockEntry } from "@palm/lock";
import { allLocationsFor } from "../scope/site";
import { byLabel } from "../workspace/wanted";
import type { Workspace } from "../workspace/workspace";
import type { ChangePlan } from "./plan";

/** The notes without those steps in a harness that the run gives no new cause for. */
export function withNeededSteps(
  { scope, last }: Workspace,
  notes: readonly Note[],
  { after, plan }: { after: Lock; plan: ChangePlan },
): Note[] {
  const entries = byLabel(after);
  const writes = once(() =>
    groupBy(
      plan.steps.flatMap(({ verdict, owners, claim }) =>
        verdict === "write" ? owners.map((owner) => ({ owner, path: claim.locked.path })) : [],
      ),
      ({ owner }) => owner,
    ),
  );
  const reaches = (entry: LockEntry, target: string, outputs: readonly { path: string }[]): boolean =>
    entry.targets.includes(target) &&
    allLocationsFor(scope, entry, [target]).some(
      ({ path: place, companion }) =>
        !companion && outputs.some(({ path }) => path === place || path.startsWith(`${place}/`)),
    );
  const isNeeded = ({ entity = "", target = "", [STEP]: { kinds, isOnce } }: StepNote): boolean => {
    const entry = entries.get(entity);
    const wasTold = (old: LockEntry): boolean =>
      kinds.some((kind) => kind === old.kind) && reaches(old, target, old.outputs);
    if (isOnce && last.lock.entries.some(wasTold)) return false;
    return entry !== undefined && reaches(entry, target, writes().get(entity) ?? []);
  };
  return notes.filter((note) => !isStep(note) || isNeeded(note));
}
