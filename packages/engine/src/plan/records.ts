import { canonicalJson, encode, isAsset, lineEndOf, toLf } from "@palm/core/internal";
import type { Change } from "@palm/disk/internal";
import { type Lock, type LockEntry, type LockedOutput, type Pin, writeLock } from "@palm/lock/internal";
import { EMPTY_MANIFEST, type Manifest, writeManifest } from "@palm/manifest/internal";
import { lockedKey } from "../build/wanted";
import { type Claim, claimsOf, keyOf } from "../scope/claims";
import { recordChange } from "../scope/last-written";
import { type Homes, show } from "../scope/scope";
import type { Workspace } from "../scope/workspace";
import { backupName } from "./changes";
import type { Plan } from "./plan";
import type { Step } from "./steps";

interface Result {
  manifest: Manifest;
  entries: readonly LockEntry[];
  /** When set, `entries` is empty and the old ones stay, less those with these keys. */
  removed: ReadonlySet<string> | undefined;
  pins: ReadonlyMap<string, Pin>;
}

export interface Records {
  /** What will be on this machine. */
  written: Lock;
  /** To palm's own two files. They come last, so that they never describe what is not there yet. */
  changes: Change[];
  /** To this machine's state. */
  local: Change[];
}

export function recordsFor(
  workspace: Workspace,
  { manifest, entries, removed, pins }: Result,
  plan: Plan,
): Records {
  const { scope, disk, last, isRebuilding } = workspace;
  const steps = new Map(plan.steps.map((step) => [keyOf(step.claim), step]));
  const settled = entries.map((entry) => {
    const outputs = claimsOf(scope, disk, entry).map((claim) =>
      settle(claim, steps.get(keyOf(claim)), isRebuilding),
    );
    return outputs.every((output, index) => output === entry.outputs[index]) ? entry : { ...entry, outputs };
  });
  const homesOf = (entry: LockEntry): Homes | undefined => (removed ? last.homes(entry) : undefined);
  const fragmentsOf = (lock: Pick<Lock, "entries">): Claim[] =>
    lock.entries
      .filter(({ outputs }) => outputs.some(({ type }) => type === "fragment"))
      .flatMap((entry) => claimsOf(scope, disk, entry, { homes: homesOf(entry) }))
      .filter(({ container }) => container);

  const next = (before: Lock): Lock => {
    const kept = removed ? before.entries.filter((entry) => !removed.has(lockedKey(entry))) : settled;
    const shared = fragmentsOf({ entries: kept }).flatMap(({ real, locked }) => {
      const record = plan.shared.get(real);
      return record?.created || record?.blank || record?.keep?.length || record?.added?.length
        ? [[locked.path, record] as const]
        : [];
    });
    const used = new Set(kept.map(({ source }) => source));
    const sources = [...(removed ? before.sources : pins)].filter(([name]) => used.has(name));
    return { sources: new Map(sources), entries: kept, shared: new Map(shared) };
  };
  const lock = next(workspace.lock);
  const changes = [...manifestChange(workspace, manifest), ...lockChange(workspace, lock)];
  if (scope.name === "project") return { written: lock, changes, local: [] };

  const written = next(last.lock);
  const inUse = new Set(fragmentsOf(written).map(({ real }) => real));
  const shared = new Map([...plan.shared].filter(([real]) => inUse.has(real)));
  return { written, changes, local: recordChange(scope, disk, { lock: written, homes: homesOf, shared }) };
}

function settle({ locked }: Claim, step: Step | undefined, isRebuilding: boolean): LockedOutput {
  if (!step) return locked;
  // With the old lock lost, files that equal the render are far more likely palm's than the user's.
  const isNewlyAdopted = step.verdict === "adopt" && !isRebuilding && !isAsset(locked.path);
  const hash = step.adoptedHash ?? step.claim.locked.hash;
  const adopted = isNewlyAdopted || (step.verdict === "keep" && step.last?.locked.adopted === true);
  return hash === locked.hash && adopted === (locked.adopted ?? false)
    ? locked
    : { ...locked, hash, adopted };
}

function manifestChange(
  { scope, disk, manifest: before = EMPTY_MANIFEST }: Workspace,
  manifest: Manifest,
): Change[] {
  const path = disk.real(scope.manifestPath);
  const old = disk.text(path);
  const text = writeManifest(old?.text ?? "", before, manifest, show(scope, scope.manifestPath));
  return text === (old?.text ?? "") ? [] : [{ path, expect: old?.hash, content: { bytes: encode(text) } }];
}

/** Saves printing a large lock only to find it the same. */
function isUntouched(before: Lock, after: Lock): boolean {
  const standing = new Set(before.entries);
  const rest = ({ sources, shared }: Lock): string =>
    canonicalJson([Object.fromEntries(sources), Object.fromEntries(shared)]);
  return (
    after.entries.length === standing.size &&
    after.entries.every((entry) => standing.has(entry)) &&
    rest(before) === rest(after)
  );
}

function lockChange({ scope, disk, isRebuilding, wasMerged, lock: before }: Workspace, lock: Lock): Change[] {
  if (!isRebuilding && !wasMerged && isUntouched(before, lock)) return [];
  const path = disk.real(scope.lockPath);
  const old = disk.text(path);
  const text = writeLock(lock);
  if (old ? text === toLf(old.text) : lock.entries.length === 0) return [];
  const bytes = encode(text.replaceAll("\n", lineEndOf(old?.text ?? "")));
  return [
    {
      path,
      expect: old?.hash,
      content: { bytes },
      backupAs: isRebuilding ? backupName(disk, path) : undefined,
      isRecord: true,
    },
  ];
}
