import { unique } from "@palm/core/internal";
import type { Change, Transaction } from "@palm/disk/internal";
import type { SharedRecord } from "@palm/lock";
import { backupName, fileChanges, hashAt, obstaclesTo, sharedChanges } from "./changes";
import { foldersToPrune } from "./folders";
import { withWholeSkills } from "./order";
import { decideSteps, type Step, type StepInput } from "./steps";
import { findStrays, type Stray } from "./strays";

export interface PlanInput extends StepInput {
  /** By real path. */
  shared: ReadonlyMap<string, SharedRecord>;
  /** Whether new files that can hold secrets are for their owner alone. */
  isPrivate: boolean;
}

export interface ChangePlan extends Transaction {
  steps: Step[];
  /** Files of the user's that stand in the way of a folder, or the other way round. */
  obstacles: string[];
  /** Files that appeared among a program's, and stay. */
  strays: Stray[];
  /** Files of the user's in a folder that is otherwise gone. */
  leftovers: Stray[];
  /** By real path. */
  shared: Map<string, SharedRecord>;
}

/** Decides every change from three states: what is wanted, what palm last wrote, and what is on disk. */
export function makePlan(input: PlanInput): ChangePlan {
  const { disk, force, overwritten } = input;
  const steps = decideSteps(input);
  // Scripts, and the bridge that runs them.
  const isSupport = ({ claim }: Step): boolean => /^(\.palm|<palm>)\//.test(claim.locked.path);
  const assets = fileChanges(steps.filter(isSupport), disk);
  const files = withWholeSkills(
    fileChanges(
      steps.filter((step) => !isSupport(step)),
      disk,
    ),
  );
  const shared = sharedChanges(steps, input);
  const isWrite = ({ content }: Change): boolean => content !== undefined;
  const clear = (path: string, backUp = true): Change => {
    return {
      path,
      expect: hashAt(disk, path),
      content: undefined,
      backupAs: backUp ? backupName(disk, path) : undefined,
    };
  };

  const inTheWay = new Set(obstaclesTo([...assets, ...files, ...shared.changes], disk));
  const deletes = [...files, ...assets].filter((change) => !isWrite(change));
  const deleted = new Set(deletes.map(({ path }) => path));
  const obstacles = [...inTheWay].filter((path) => !deleted.has(path));

  const found = findStrays(steps, disk).filter(({ real }) => !inTheWay.has(real));
  const strays = found.filter((stray) => stray.isInProgram && !stray.isAbandoned && !stray.isLitter);
  const evicted = strays.filter(({ owner }) => force && overwritten.has(owner));
  const swept = found.filter(
    (stray) => stray.isAbandoned && /\/(__pycache__\/[^/]+\.pyc|\.DS_Store)$/.test(stray.path),
  );

  const gone = new Set(steps.filter(({ isWanted }) => !isWanted).map(({ claim }) => claim.real));
  const vacated = input.last
    .filter(({ real, locked }) => locked.type === "file" && gone.has(real))
    .map(({ locked, direct }) => ({ path: locked.path, direct }));
  return {
    steps,
    obstacles: force ? [] : obstacles,
    strays: strays.filter((stray) => !evicted.includes(stray)),
    leftovers: found.filter((stray) => stray.isAbandoned && !swept.includes(stray)),
    shared: shared.records,
    // A script lands before the config that names it, and leaves after it.
    changes: [
      ...[...(force ? obstacles : []), ...evicted.map(({ real }) => real)].map((path) => clear(path)),
      ...deletes.filter(({ path }) => inTheWay.has(path)),
      ...[...assets, ...files].filter(isWrite),
      ...shared.changes,
      ...deletes.filter(({ path }) => !inTheWay.has(path)),
      ...swept.map(({ real }) => clear(real, false)),
    ],
    prune: foldersToPrune(
      [...vacated, ...evicted, ...swept],
      disk,
      unique(input.last.flatMap(({ subfolders }) => subfolders)),
    ),
  };
}
