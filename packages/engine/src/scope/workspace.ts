import { attempt, PalmError } from "@palm/core";
import { EMPTY_LOCK, type Lock, NewerLock, readLock } from "@palm/lock";
import { type Manifest, readManifest } from "@palm/manifest";
import { assertLockFits } from "./claims";
import { type DiskView, viewDisk } from "./disk-view";
import { commandLine, type Scope, show } from "./scope";

/** A scope with its manifest and lock, read once. */
export interface Workspace {
  scope: Scope;
  disk: DiskView;
  /** Undefined before `palm init`. */
  manifest: Manifest | undefined;
  lock: Lock;
  /** The lock was unreadable and is being made anew. */
  isRebuilding: boolean;
}

export function openWorkspace(scope: Scope, { rebuildLock = false } = {}): Workspace {
  const disk = viewDisk(scope);
  const manifestText = disk.text(disk.real(scope.manifestPath))?.text;
  const targetIds = scope.adapters.map(({ id }) => id);
  const manifest =
    manifestText === undefined
      ? undefined
      : readManifest(manifestText, { file: show(scope, scope.manifestPath), targetIds });

  const lockText = disk.text(disk.real(scope.lockPath))?.text;
  const lock = lockText === undefined ? EMPTY_LOCK : attempt(() => loadLock(scope, lockText));
  if (!(lock instanceof PalmError)) return { scope, disk, manifest, lock, isRebuilding: false };
  if (lock instanceof NewerLock) throw lock;
  if (rebuildLock) return { scope, disk, manifest, lock: EMPTY_LOCK, isRebuilding: true };
  const advice = "Restore it from git, or make it anew at the newest commits that palm.yaml allows:";
  throw new PalmError(lock.code, `${lock.message}\n${advice}`, {
    hint: commandLine(scope, ["install", "--force"]),
  });
}

function loadLock(scope: Scope, text: string): Lock {
  const lock = readLock(text, show(scope, scope.lockPath));
  assertLockFits(scope, lock);
  return lock;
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
