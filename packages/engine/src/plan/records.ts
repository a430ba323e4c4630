import { encode, lineEndOf, toLf } from "@palm/core";
import type { Change } from "@palm/disk";
import { type Lock, type LockEntry, type Pin, type SharedRecord, writeLock } from "@palm/lock";
import { EMPTY_MANIFEST, type Manifest, writeManifest } from "@palm/manifest";
import { claimsOf, keyOf } from "../scope/claims";
import { show } from "../scope/scope";
import type { Workspace } from "../scope/workspace";
import { backupName } from "./changes";
import type { Plan } from "./plan";

/** The lock as it will be once the plan is applied. */
export function nextLock(
  { scope, disk, isRebuilding }: Workspace,
  entries: readonly LockEntry[],
  pins: ReadonlyMap<string, Pin>,
  plan: Plan,
): Lock {
  const steps = new Map(plan.steps.map((step) => [keyOf(step.claim), step]));
  const shared = new Map<string, SharedRecord>();
  const locked = entries.map((entry) => {
    const outputs = claimsOf(scope, disk, entry).map((claim) => {
      const record = claim.container && plan.shared.get(claim.real);
      if (record?.created || record?.keep?.length) shared.set(claim.locked.path, record);
      const step = steps.get(keyOf(claim));
      if (!step) return claim.locked;
      // With the old lock lost, files that equal the render are far more likely palm's than the user's.
      const adopted =
        step.verdict === "adopt" ? !isRebuilding : step.verdict === "keep" && step.last?.locked.adopted;
      return { ...claim.locked, adopted };
    });
    return { ...entry, outputs };
  });
  const used = new Set(entries.map(({ source }) => source));
  return { sources: new Map([...pins].filter(([name]) => used.has(name))), entries: locked, shared };
}

/** The changes to palm's own two files. They come last, so that they never describe what is not there yet. */
export function recordChanges(workspace: Workspace, manifest: Manifest, lock: Lock): Change[] {
  const { scope, disk, isRebuilding } = workspace;
  const manifestFile = disk.real(scope.manifestPath);
  const lockFile = disk.real(scope.lockPath);
  const [oldManifest, oldLock] = [disk.text(manifestFile), disk.text(lockFile)];
  const changes: Change[] = [];

  const before = workspace.manifest ?? EMPTY_MANIFEST;
  const manifestText = writeManifest(
    oldManifest?.text ?? "",
    before,
    manifest,
    show(scope, scope.manifestPath),
  );
  if (manifestText !== oldManifest?.text) {
    changes.push({ path: manifestFile, expect: oldManifest?.hash, content: { bytes: encode(manifestText) } });
  }
  const lockText = writeLock(lock);
  if (oldLock ? lockText !== toLf(oldLock.text) : lock.entries.length > 0) {
    const bytes = encode(lockText.replaceAll("\n", lineEndOf(oldLock?.text ?? "")));
    const backupAs = isRebuilding ? backupName(disk, lockFile) : undefined;
    changes.push({ path: lockFile, expect: oldLock?.hash, content: { bytes }, backupAs });
  }
  return changes;
}
