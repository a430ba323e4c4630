import { attempt, type Hunk, hunksIn, PalmError } from "@palm/core/internal";
import { EMPTY_LOCK, type Lock, NewerLock, readLockSides } from "@palm/lock";
import { type Entry, type Manifest, type ReadOptions, readManifest } from "@palm/manifest";

import { type DiskView, viewDisk } from "../scope/disk-view";
import { type Scope, show } from "../scope/scope";
import { type Site, siteOf } from "../scope/site";
import { baselineLayers } from "./baselines";
import { assertLockFits } from "./claims";
import { type ManifestEdit, withEdits } from "./edits";
import { joinLocks, type Merge } from "./join-locks";
import { type LastWritten, lastWritten } from "./last-written";
import { effectiveManifest, type Layer } from "./layers";
import { personalFileTest } from "./personal-outputs";

/** A scope with its layers, read once. */
export interface Workspace {
  scope: Scope;
  disk: DiskView;
  site: Site;
  layers: readonly Layer[];
  /** The layers as one. Undefined before `palm init`. */
  manifest: Manifest | undefined;
  lock: Lock;
  /** The lock was unreadable and is being made anew. */
  isRebuilding?: boolean;
  /** Set when the lock held conflict markers, and is both sides joined. */
  merge?: Merge;
  last: LastWritten;
  installing?: Installing;
  /** The baselines that `extends` names and the lock does not have. */
  missingBaselines: readonly string[];
  /** For the personal layer. */
  team?: Team;
}

/** The project as the personal layer must leave it. */
export interface Team {
  workspace: Workspace;
  /** The real paths, among those that a harness reads, that git tracks. */
  tracked: ReadonlySet<string>;
  /** Whether a file that several entities share is the team's. */
  isTaken(path: string): boolean;
}

/** What the running `install <source>` or `adopt` picked. Its hints repeat what was typed, since the source may never be saved. */
export interface Installing {
  /** Its name in `palm.yaml`. */
  source: string;
  /** `typed` is the name that picked the entry, unless a glob or `--all` did. */
  picked: readonly { entry: Entry; typed: string | undefined }[];
  /** The names to repeat, where what was typed would pick others once a part has been done. */
  names?: readonly string[];
  /** The targets of the `palm.yaml` that the run would start, if there is none yet. */
  firstTargets?: readonly string[];
}

/** One of the files that palm writes to holds a merge conflict, which `install` takes up. */
export class UnresolvedMerge extends PalmError {
  constructor(file: string, { line }: Hunk) {
    super("E_PARSE", `${file}:${line} holds git's conflict markers. To resolve the merge conflict:`, {
      next: { run: "install", local: false },
    });
  }
}

interface OpenOptions {
  /** In a forced run, a damaged lock is started anew. */
  rebuildsLock?: boolean;
  /** After a failed merge: the disk with its other files resolved, and the two locks to join, if they could be read. */
  merged?: { disk: DiskView; sides: Lock[] | undefined };
  disk?: DiskView;
}

export function openWorkspace(
  scope: Scope,
  { rebuildsLock = false, merged, disk = merged?.disk ?? viewDisk(scope) }: OpenOptions = {},
): Workspace {
  for (const path of merged ? [] : [scope.manifestPath, scope.lockPath]) {
    const [hunk] = hunksIn(disk.text(disk.real(path))?.text ?? "");
    if (hunk) throw new UnresolvedMerge(show(scope, path), hunk);
  }
  const manifestText = disk.text(disk.real(scope.manifestPath))?.text;
  const manifest = manifestText === undefined ? undefined : readManifest(manifestText, readOptions(scope));

  const { lock, ...state } = merged?.sides
    ? joinLocks(merged.sides, { scope, disk })
    : openLock(scope, disk, rebuildsLock);
  const site = siteOf(scope, disk, personalFileTest(scope, disk));
  const opened = { scope, disk, site, lock, ...state, last: lastWritten(scope, disk, lock) };
  return withBaselines({ ...opened, layers: [{ manifest, lock }] }, lock.baselines);
}

export function readOptions(scope: Scope): ReadOptions {
  return {
    file: show(scope, scope.manifestPath),
    targetIds: scope.adapters.map(({ id }) => id),
    role: scope.isPersonal ? "personal" : undefined,
  };
}

/** The workspace with the layers that its manifest inherits, out of these records. */
export function withBaselines(
  workspace: Omit<Workspace, "manifest" | "missingBaselines">,
  records: Lock["baselines"],
): Workspace {
  const top = workspace.layers.slice(-1);
  const { layers: lower, missing } = baselineLayers(workspace.scope, top[0]?.manifest, records);
  const layers = [...lower, ...top];
  return { ...workspace, layers, manifest: effectiveManifest(layers), missingBaselines: missing };
}

/** The workspace as these edits would leave it. */
export function edited(workspace: Workspace, edits: readonly ManifestEdit[]): Workspace {
  const layers = withEdits(workspace.layers, edits);
  return { ...workspace, layers, manifest: effectiveManifest(layers) };
}

/** A scope whose own files cannot be read, or do not matter. */
export function bareWorkspace(scope: Scope): Workspace {
  const last = { lock: EMPTY_LOCK, copies: [], claims: () => [], shared: () => new Map() };
  const disk = viewDisk(scope);
  const layers = [{ manifest: undefined }];
  return withBaselines({ scope, disk, site: siteOf(scope, disk), layers, lock: EMPTY_LOCK, last }, []);
}

/** The lock, or the two that git could not merge. */
export function lockSides(scope: Scope, text: string | undefined): Lock[] {
  const sides = text === undefined ? [EMPTY_LOCK] : readLockSides(text, show(scope, scope.lockPath));
  for (const side of sides) assertLockFits(scope, side);
  return sides;
}

function openLock(
  scope: Scope,
  disk: DiskView,
  rebuildsLock: boolean,
): Pick<Workspace, "lock" | "isRebuilding" | "merge"> {
  const text = disk.text(disk.real(scope.lockPath))?.text;
  const lock = attempt(() => lockSides(scope, text));
  if (!(lock instanceof PalmError))
    return lock.length > 1 ? joinLocks(lock, { scope, disk }) : { lock: lock[0] as Lock };
  if (lock instanceof NewerLock) throw lock;
  if (rebuildsLock && scope.call.force) return { lock: EMPTY_LOCK, isRebuilding: true };
  const advice = `${scope.isPersonal ? "Make" : "Restore it from git, or make"} it anew at the newest commits that ${scope.isPersonal ? scope.manifestPath : "palm.yaml"} allows:`;
  throw new PalmError(lock.code, `${lock.message}\n${advice}`, {
    next: { run: "install", force: true, local: scope.isPersonal },
  });
}

export function requireManifest({ scope, manifest }: Workspace): Manifest {
  if (manifest) return manifest;
  const targets = [scope.adapters[0]?.id ?? ""];
  const message = `There is no palm.yaml in ${scope.root}. Start one, naming your harnesses:`;
  throw new PalmError("E_NOT_FOUND", message, { next: { run: "init", targets } });
}
