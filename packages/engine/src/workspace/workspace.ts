import { attempt, PalmError } from "@palm/core/internal";
import { conflictSides, EMPTY_LOCK, hasConflictMarkers, type Lock, NewerLock, readLock } from "@palm/lock";
import { type Entry, type Manifest, readManifest } from "@palm/manifest";
import { type DiskView, viewDisk } from "../scope/disk-view";
import { commandLine, type Scope, show } from "../scope/scope";
import { assertLockFits } from "./claims";
import { joinLocks, type Merge } from "./join-locks";
import { type LastWritten, lastWritten } from "./last-written";

/** A scope with its manifest and lock, read once. */
export interface Workspace {
  scope: Scope;
  disk: DiskView;
  /** Undefined before `palm init`. */
  manifest: Manifest | undefined;
  lock: Lock;
  /** The lock was unreadable and is being made anew. */
  isRebuilding: boolean;
  /** Set when the lock held conflict markers, and is both sides joined. */
  merge?: Merge;
  last: LastWritten;
  installing?: Installing;
}

/** The `install <source>` that is running. Its hints repeat what was typed, since the source may never be saved. */
export interface Installing {
  /** Its name in `palm.yaml`. */
  source: string;
  /** The words of the whole command, with `--force`. */
  forced(): string[];
  /** The words that install only these from the source, once the command has run. */
  only(names: readonly string[], targets?: readonly string[]): string[];
  /** The commands that do all that was typed, with a remedy for this entry alone. */
  apart(entry: Pick<Entry, "kind" | "name">, remedy: Remedy): string[][];
}

/** The options with which a refused entry would go in. */
export type Remedy = Pick<Entry, "as" | "targets" | "exclude">;

interface OpenOptions {
  /** Resolves conflict markers in the lock; with `force`, also starts a damaged one anew. */
  mendLock?: boolean;
  force?: boolean;
}

export function openWorkspace(scope: Scope, options: OpenOptions = {}): Workspace {
  const disk = viewDisk(scope);
  const manifestText = disk.text(disk.real(scope.manifestPath))?.text;
  const targetIds = scope.adapters.map(({ id }) => id);
  const manifest =
    manifestText === undefined
      ? undefined
      : readManifest(manifestText, { file: show(scope, scope.manifestPath), targetIds });

  const opened = openLock(scope, disk, options);
  return { scope, disk, manifest, ...opened, last: lastWritten(scope, disk, opened.lock) };
}

/** A scope as if palm had never run in it. */
export function bareWorkspace(scope: Scope): Workspace {
  const last = { lock: EMPTY_LOCK, copies: [], claims: () => [], shared: () => new Map() };
  return {
    scope,
    disk: viewDisk(scope),
    manifest: undefined,
    lock: EMPTY_LOCK,
    isRebuilding: false,
    last,
  };
}

function openLock(
  scope: Scope,
  disk: DiskView,
  { mendLock, force }: OpenOptions,
): Pick<Workspace, "lock" | "isRebuilding" | "merge"> {
  const text = disk.text(disk.real(scope.lockPath))?.text;
  const file = show(scope, scope.lockPath);
  const wasMerged = text !== undefined && hasConflictMarkers(text);
  if (wasMerged && !mendLock) {
    throw new PalmError("E_PARSE", `${file} holds git's conflict markers. To resolve them:`, {
      hint: commandLine(scope, ["install"]),
    });
  }
  const lock = attempt(() => {
    const sides =
      text === undefined
        ? [EMPTY_LOCK]
        : (wasMerged ? conflictSides(text) : [text]).map((side) => readLock(side, file));
    for (const side of sides) assertLockFits(scope, side);
    return sides;
  });
  if (!(lock instanceof PalmError))
    return {
      ...(wasMerged ? joinLocks(lock, scope, disk) : { lock: lock[0] ?? EMPTY_LOCK }),
      isRebuilding: false,
    };
  if (lock instanceof NewerLock) throw lock;
  if (mendLock && force) return { lock: EMPTY_LOCK, isRebuilding: true };
  const advice = "Restore it from git, or make it anew at the newest commits that palm.yaml allows:";
  throw new PalmError(lock.code, `${lock.message}\n${advice}`, {
    hint: commandLine(scope, ["install", "--force"]),
  });
}

export function requireManifest({ scope, manifest }: Workspace): Manifest {
  if (manifest) return manifest;
  const example = ["--target", scope.adapters[0]?.id ?? ""];
  throw new PalmError(
    "E_NOT_FOUND",
    `There is no palm.yaml in ${scope.root}. Start one, naming your harnesses:`,
    {
      hint: commandLine(scope, ["init", ...example]),
    },
  );
}
