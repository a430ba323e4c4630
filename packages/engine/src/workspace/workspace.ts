import { attempt, PalmError } from "@palm/core/internal";
import { EMPTY_LOCK, hasConflictMarkers, type Lock, NewerLock, readLockSides } from "@palm/lock";
import { type Entry, type Manifest, readManifest } from "@palm/manifest";
import type { Context } from "../context";
import { type DiskView, viewDisk } from "../scope/disk-view";
import { type Call, inScope, type Scope, show } from "../scope/scope";
import { type Site, siteOf } from "../scope/site";
import { assertLockFits } from "./claims";
import { type ManifestEdit, withEdits } from "./edits";
import { joinLocks, type Merge } from "./join-locks";
import { type LastWritten, lastWritten } from "./last-written";
import { effectiveLock, effectiveManifest, type Layer } from "./layers";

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

/** `mendLock` resolves conflict markers in the lock, and in a forced run starts a damaged one anew. */
export function openWorkspace(scope: Scope, { mendLock = false }: { mendLock?: boolean } = {}): Workspace {
  const disk = viewDisk(scope);
  const manifestText = disk.text(disk.real(scope.manifestPath))?.text;
  const targetIds = scope.adapters.map(({ id }) => id);
  const manifest =
    manifestText === undefined
      ? undefined
      : readManifest(manifestText, { file: show(scope, scope.manifestPath), targetIds });

  const { lock, ...state } = openLock(scope, disk, mendLock);
  const files = { manifest: scope.manifestPath, lock: scope.lockPath };
  const opened = withLayers(scope, disk, [{ id: "main", manifest, lock, files }]);
  return { ...opened, ...state, last: lastWritten(scope, disk, opened.lock) };
}

function withLayers(scope: Scope, disk: DiskView, layers: Layer[]): Omit<Workspace, "last"> {
  const site = siteOf(scope, disk);
  return { scope, disk, site, layers, manifest: effectiveManifest(layers), lock: effectiveLock(layers) };
}

/** The workspace as these edits would leave it. */
export function edited(workspace: Workspace, edits: readonly ManifestEdit[]): Workspace {
  const layers = withEdits(workspace.layers, edits);
  return { ...workspace, layers, manifest: effectiveManifest(layers) };
}

/** A scope whose own files cannot be read, or do not matter. */
export function bareWorkspace(scope: Scope): Workspace {
  const last = { lock: EMPTY_LOCK, copies: [], claims: () => [], shared: () => new Map() };
  const empty: Layer = { id: "main", manifest: undefined, lock: EMPTY_LOCK };
  return { ...withLayers(scope, viewDisk(scope), [empty]), last };
}

function openLock(
  scope: Scope,
  disk: DiskView,
  mendLock: boolean,
): Pick<Workspace, "lock" | "isRebuilding" | "merge"> {
  const text = disk.text(disk.real(scope.lockPath))?.text;
  const file = show(scope, scope.lockPath);
  const wasMerged = text !== undefined && hasConflictMarkers(text);
  if (wasMerged && !mendLock) {
    throw new PalmError("E_PARSE", `${file} holds git's conflict markers. To resolve them:`, {
      next: { run: "install" },
    });
  }
  const lock = attempt(() => {
    const sides = text === undefined ? [EMPTY_LOCK] : readLockSides(text, file);
    for (const side of sides) assertLockFits(scope, side);
    return sides;
  });
  if (!(lock instanceof PalmError))
    return wasMerged ? joinLocks(lock, { scope, disk }) : { lock: lock[0] as Lock };
  if (lock instanceof NewerLock) throw lock;
  if (mendLock && scope.call.force) return { lock: EMPTY_LOCK, isRebuilding: true };
  const advice = "Restore it from git, or make it anew at the newest commits that palm.yaml allows:";
  throw new PalmError(lock.code, `${lock.message}\n${advice}`, {
    next: { run: "install", force: true },
  });
}

export function requireManifest({ scope, manifest }: Workspace): Manifest {
  if (manifest) return manifest;
  const targets = [scope.adapters[0]?.id ?? ""];
  const message = `There is no palm.yaml in ${scope.root}. Start one, naming your harnesses:`;
  throw new PalmError("E_NOT_FOUND", message, { next: { run: "init", targets } });
}

/** Runs a command that only reads. */
export function inWorkspace<T>(
  context: Context,
  call: Call,
  work: (workspace: Workspace) => Promise<T> | T,
): Promise<T> {
  return inScope(context, call, (scope) => work(openWorkspace(scope)));
}
