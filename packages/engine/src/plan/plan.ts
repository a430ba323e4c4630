import { baseOf, isAsset, isData, isWithin, parentOf } from "@palm/core/internal";
import type { Change } from "@palm/disk/internal";
import type { SharedRecord } from "@palm/lock";
import type { HiddenServers } from "../inventory/hidden-servers";
import { changeAt, fileChanges, obstaclesTo, sharedChanges } from "./changes";
import type { ClaimPair, OnDisk } from "./observe";
import { withWholeSkills } from "./order";
import { decideStep, type Permissions, type Step } from "./steps";
import { isDeleted, type Stray } from "./strays";

export interface PlanOptions extends Permissions {
  /** What palm remembers of each shared file, by real path. */
  shared: ReadonlyMap<string, SharedRecord>;

  hidden?: readonly HiddenServers[];
}

export interface ChangePlan {
  steps: Step[];
  changes: Change[];
  /** The files whose going may leave folders empty. */
  vacated: { path: string; direct: string }[];
  /** Files of the user's that stand in the way of a folder, or the other way round. */
  obstacles: string[];
  /** Files that appeared among a program's, and stay. */
  strays: Stray[];
  /** Files of the user's in a folder that is otherwise gone. */
  leftovers: Stray[];
  /** By real path. */
  shared: Map<string, SharedRecord>;
}

/** A pure function of three states: what is wanted and what palm last wrote, paired up, and what is on disk. */
export function makePlan(pairs: readonly ClaimPair[], disk: OnDisk, options: PlanOptions): ChangePlan {
  const { force } = options;
  const kept = disk.strays.filter((stray) => !isDeleted(stray, options));
  const steps = pairs.map((pair) => withIgnoresKept(decideStep(pair, disk, options), kept));
  // Scripts, and the bridge that runs them.
  const isSupport = ({ claim }: Step): boolean => /^(\.palm|<palm>)\//.test(claim.locked.path);
  const assets = fileChanges(steps.filter(isSupport), disk);
  const others = steps.filter((step) => !isSupport(step));
  const files = withWholeSkills(fileChanges(others, disk));
  const shared = sharedChanges(steps, disk, options);
  const isWrite = ({ content }: Change): boolean => content !== undefined;
  const clear = (path: string, isBackedUp = true): Change => changeAt(disk, path, undefined, isBackedUp);

  const inTheWay = new Set(obstaclesTo([...assets, ...files, ...shared.changes], disk));
  const deletes = [...files, ...assets].filter((change) => !isWrite(change));
  const deleted = new Set(deletes.map(({ path }) => path));
  const obstacles = [...inTheWay].filter((path) => !deleted.has(path));

  const found = disk.strays.filter(({ real }) => !inTheWay.has(real));
  const staying = found.filter((stray) => !isDeleted(stray, options));
  const evicted = found.filter((stray) => isDeleted(stray, options) && !stray.isAbandoned);
  const swept = found.filter((stray) => isDeleted(stray, options) && stray.isAbandoned);

  const gone = new Set(steps.filter(({ isWanted }) => !isWanted).map(({ claim }) => claim.real));
  const vacated = pairs
    .flatMap(({ lasts }) => lasts)
    .filter(({ real, locked }) => locked.type === "file" && gone.has(real))
    .map(({ locked, direct }) => ({ path: locked.path, direct }));
  return {
    steps,
    obstacles: force ? [] : obstacles,
    strays: staying.filter((stray) => stray.isInProgram && !stray.isAbandoned && !stray.isLitter),
    leftovers: staying.filter((stray) => stray.isAbandoned && !isData(stray.path)),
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
    vacated: [...vacated, ...evicted, ...swept],
  };
}

/** A plugin's data outlives it, as does what it installed beside itself. So does the file that keeps those out of git. */
function withIgnoresKept(step: Step, staying: readonly Stray[]): Step {
  const { path } = step.claim.locked;
  const isIgnoreFile = !step.isWanted && isAsset(path) && baseOf(path) === ".gitignore";
  const isIgnored = (stray: Stray): boolean =>
    isWithin(stray.path, parentOf(path)) && (isData(path) || stray.isLitter);
  return isIgnoreFile && staying.some(isIgnored)
    ? { ...step, verdict: isData(path) ? "leave" : "none", isForced: false }
    : step;
}
