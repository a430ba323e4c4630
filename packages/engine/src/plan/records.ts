import { canonicalJson, encode, filled, isAsset, lineEndOf, toLf, uniqueBy } from "@palm/core/internal";
import type { Change } from "@palm/disk/internal";
import {
  digestOfEntry,
  isFromRendererOne,
  type Lock,
  type LockEntry,
  type LockedOutput,
  type LockedSwitch,
  type Pin,
  writeLock,
} from "@palm/lock";
import { EMPTY_MANIFEST, writeManifest } from "@palm/manifest";
import { patchPath } from "../patches/files";
import type { Built } from "../render/render-entry";
import type { DiskView } from "../scope/disk-view";
import { type Scope, show } from "../scope/scope";
import { type Claim, claimsOf, keyOf } from "../workspace/claims";
import { recordChange } from "../workspace/global-record";
import { baselinesOf, type Layer } from "../workspace/layers";
import { type ForeignLink, isBehind, linkedFolders } from "../workspace/links";
import { type Mode, removes, renders } from "../workspace/mode";
import type { Workspace } from "../workspace/workspace";
import { backupName, textChange } from "./changes";
import type { ChangePlan } from "./plan";
import type { States } from "./states";
import type { Step } from "./steps";
import { toolFileChanges } from "./tool-files";

interface Result extends Pick<States, "copies" | "links"> {
  /** As the run leaves their manifests. */
  layers: readonly Layer[];
  built: readonly Built[];
  mode: Mode;
  pins: ReadonlyMap<string, Pin>;
  /** For the personal layer: what switches the team's things off. */
  switches?: readonly Claim[];
}

export interface Records {
  /** What will be on this machine. */
  written: Lock;
  /** To palm's own two files, and its blocks for git and Prettier. They come last, so that they never describe what is not there yet. */
  changes: Change[];
  /** To this machine's state. */
  local: Change[];
}

export function recordsFor(workspace: Workspace, result: Result, plan: ChangePlan): Records {
  const { scope, disk, last } = workspace;
  const { layers, built, mode, pins, copies, links, switches = [] } = result;
  const steps = new Map(plan.steps.map((step) => [keyOf(step.claim), step]));
  const settled = built.map(({ entry }) =>
    settleEntry(disk, { entry, claims: claimsOf(workspace, entry) }, { steps, links }),
  );
  const kept = copies.map((copy) =>
    copy.claims.every(({ isHeld }) => isHeld)
      ? copy
      : { ...copy, entry: settleEntry(disk, copy, { steps, links }) },
  );
  const homes = new Map(kept.map((copy) => [copy.entry, copy.homes]));
  const fragmentsOf = (all: readonly LockEntry[]): Claim[] =>
    all
      .filter(({ outputs }) => outputs.some(({ type }) => type === "fragment"))
      .flatMap((entry) =>
        !renders(mode) && homes.has(entry)
          ? last.claims(entry)
          : claimsOf(workspace, entry, { homes: homes.get(entry) }),
      )
      .filter(({ container }) => container);
  const next = (before: Lock): Lock => {
    const staying = renders(mode) ? settled : before.entries.filter((entry) => !removes(mode, entry));
    const shared = [...fragmentsOf(staying), ...switches].flatMap(({ real, locked }) => {
      const record = plan.shared.get(real);
      return record?.created || record?.blank || record?.keep?.length || record?.added?.length
        ? [[locked.path, record] as const]
        : [];
    });
    const used = new Set(staying.map(({ source }) => source));
    const sources = [...(renders(mode) ? pins : before.sources)].filter(([name]) => used.has(name));
    return { sources: new Map(sources), entries: staying, shared: new Map(shared) };
  };

  const after: Lock = {
    ...next(workspace.lock),
    baselines: filled(baselinesOf(layers).map(({ locked }) => locked)),
    off: filled(
      uniqueBy(switches, keyOf).map((claim) => settle(claim, steps.get(keyOf(claim))) as LockedSwitch),
    ),
  };
  const relocked = lockChange(workspace, portable(scope, after));
  const isIdle = relocked.length + plan.changes.length === 0;
  const changes = [
    ...(mode.name === "keep" || scope.isPersonal
      ? []
      : toolFileChanges(workspace, after, { isIdle, steps: plan.steps })),
    ...built.flatMap(({ wanted: { patch }, movedPatch }) =>
      patch && movedPatch ? textChange(disk, disk.real(patchPath(scope, patch.path)), movedPatch) : [],
    ),
    ...manifestChange(workspace, workspace.layers.at(-1)?.manifest, layers.at(-1)?.manifest),
    ...relocked,
  ];
  const written = next(last.lock);
  if (scope.name === "project") return { written, changes, local: [] };

  const main = new Set(written.entries);
  const others = kept.filter(({ entry }) => !main.has(entry));
  const inUse = new Set(fragmentsOf([...main, ...others.map(({ entry }) => entry)]).map(({ real }) => real));
  const local = recordChange(scope, disk, {
    lock: written,
    copies: written.entries.map((entry) => ({ entry, homes: homes.get(entry) })),
    others,
    shared: new Map([...plan.shared].filter(([real]) => inUse.has(real))),
  });
  return { written, changes, local };
}

/** The global lock travels to machines that have other links. */
function portable({ name }: Scope, lock: Lock): Lock {
  const entries = lock.entries.map((entry) =>
    entry.through && name === "global" ? { ...entry, through: undefined } : entry,
  );
  return { ...lock, entries };
}

/** An entry with what the plan found out about its outputs. It is the same object if that is nothing new. */
function settleEntry(
  disk: DiskView,
  { entry, claims }: { entry: LockEntry; claims: readonly Claim[] },
  { steps, links }: { steps: ReadonlyMap<string, Step>; links: readonly ForeignLink[] },
): LockEntry {
  const outputs = claims.map((claim) => settle(claim, steps.get(keyOf(claim))));
  const followed = claims.filter(({ real }, index) => !outputs[index]?.adopted && !isBehind(links, real));
  const through = isFromRendererOne(entry) ? [] : linkedFolders(disk, followed);
  const isSame = outputs.every((output, index) => output === entry.outputs[index]);
  if (isSame && through.join() === (entry.through ?? []).join()) return entry;
  return { ...entry, outputs, through: filled(through), digest: digestOfEntry({ ...entry, outputs }) };
}

function settle({ locked }: Claim, step: Step | undefined): LockedOutput {
  if (!step) return locked;
  const isNewlyAdopted = step.verdict === "adopt" && !isAsset(locked.path);
  const hash = step.adoptedHash ?? step.claim.locked.hash;
  const adopted = isNewlyAdopted || (step.verdict === "keep" && step.last?.locked.adopted === true);
  return hash === locked.hash && adopted === (locked.adopted ?? false)
    ? locked
    : { ...locked, hash, adopted };
}

function manifestChange(
  { scope, disk }: Workspace,
  before = EMPTY_MANIFEST,
  manifest = EMPTY_MANIFEST,
): Change[] {
  const file = scope.manifestPath;
  const path = disk.real(file);
  const old = disk.text(path);
  const text = writeManifest(old?.text ?? "", before, manifest, show(scope, file));
  return text === (old?.text ?? "") ? [] : textChange(disk, path, text);
}

/** Saves printing a large lock only to find it the same. */
function isUntouched(before: Lock, after: Lock): boolean {
  const standing = new Set(before.entries);
  const rest = ({ sources, shared, baselines, off }: Lock): string =>
    canonicalJson([Object.fromEntries(sources), Object.fromEntries(shared), baselines, off]);
  return (
    after.entries.length === standing.size &&
    after.entries.every((entry) => standing.has(entry)) &&
    rest(before) === rest(after)
  );
}

function lockChange({ scope, disk, lock: before, isRebuilding, merge }: Workspace, lock: Lock): Change[] {
  if (!isRebuilding && !merge && isUntouched(before, lock)) return [];
  const path = disk.real(scope.lockPath);
  const old = disk.text(path);
  const text = writeLock(lock, scope);
  if (old ? text === toLf(old.text) : lock.entries.length === 0 && !lock.baselines && !lock.off) return [];
  const bytes = encode(text.replaceAll("\n", lineEndOf(old?.text ?? "")));
  const backupAs = isRebuilding ? backupName(disk.show(path)) : undefined;
  return [{ path, expect: old?.hash, content: { bytes }, backupAs, isRecord: true }];
}
