import type { Change, Transaction } from "@palm/disk";
import type { SharedRecord } from "@palm/lock";
import { backupName, fileChanges, hashAt, obstaclesTo, sharedChanges } from "./changes";
import { foldersToPrune } from "./folders";
import { decideSteps, type Step, type StepInput } from "./steps";

export interface PlanInput extends StepInput {
  /** By real path. */
  shared: ReadonlyMap<string, SharedRecord>;
}

export interface Plan extends Transaction {
  steps: Step[];
  /** Files of the user's that stand in the way of a folder, or the other way round. */
  obstacles: string[];
  /** By real path. */
  shared: Map<string, SharedRecord>;
}

/** Decides every change from three states: what is wanted, what palm last wrote, and what is on disk. */
export function makePlan(input: PlanInput): Plan {
  const { disk, force } = input;
  const steps = decideSteps(input);
  const files = fileChanges(steps, disk);
  const shared = sharedChanges(steps, disk, input.shared);

  const inTheWay = new Set(obstaclesTo([...files, ...shared.changes], disk));
  const deletes = files.filter(({ content }) => !content);
  const deleted = new Set(deletes.map(({ path }) => path));
  const obstacles = [...inTheWay].filter((path) => !deleted.has(path));
  const cleared = (force ? obstacles : []).map((path): Change => {
    return { path, expect: hashAt(disk, path), content: undefined, backupAs: backupName(disk, path) };
  });
  const removed = steps.filter(({ isWanted, claim }) => !isWanted && claim.locked.type === "file");
  const removedReals = new Set(removed.map(({ claim }) => claim.real));
  return {
    steps,
    obstacles: force ? [] : obstacles,
    shared: shared.records,
    // A file lands before the config that names it, and leaves after it.
    changes: [
      ...cleared,
      ...deletes.filter(({ path }) => inTheWay.has(path)),
      ...files.filter(({ content }) => content),
      ...shared.changes,
      ...deletes.filter(({ path }) => !inTheWay.has(path)),
    ],
    prune: foldersToPrune(
      input.last.filter(({ real }) => removedReals.has(real)).map(({ locked }) => locked.path),
      disk,
    ),
  };
}
