import {
  encode,
  groupBy,
  type Hunk,
  isSameJson,
  plural,
  quietly,
  Stopped,
  sideOf,
  unique,
} from "@palm/core/internal";
import type { Change } from "@palm/disk/internal";
import type { Lock } from "@palm/lock";
import { resolveManifest } from "@palm/manifest";
import { type MergeVersions, type OwnEntry, type Resolution, resolveShared } from "@palm/merge";
import { isNewer, stoppedMerge } from "@palm/sources/internal";
import { viewDisk } from "../scope/disk-view";
import type { Scope } from "../scope/scope";
import { keyOf, type ScopeOnDisk, slotOf } from "../workspace/claims";
import { lockSides, openWorkspace, readOptions, type Workspace } from "../workspace/workspace";
import { type MergedFile, mergedFile, sharedClaims } from "./markers";

/**
 * Opens a workspace in which git left conflicts, with those resolved that lie between palm's own entries. The entries
 * in question are then missing from the shared files, so the run writes them again. Throws for any other conflict.
 *
 * Git pairs up alike lines of different entries. So the sides between its markers can be mixtures, and a file that it
 * merged without a conflict can hold an entry twice. Where git still has the whole versions, those are merged anew.
 */
export async function openMerged(
  scope: Scope,
  rebuildsLock = false,
): Promise<{ workspace: Workspace; changes: Change[] }> {
  const disk = viewDisk(scope);
  const merge = await stoppedMerge(scope.root, scope.context);
  const open = (real: string, claims?: MergedFile["claims"]): Promise<MergedFile> =>
    mergedFile({ scope, disk }, merge, real, claims);
  const [manifest, lock] = [await open(disk.real(scope.manifestPath)), await open(disk.real(scope.lockPath))];
  const sides = locksInGit(scope, lock);
  // Opening the workspace says what is wrong with a lock.
  const locks = sides ?? quietly(() => lockSides(scope, lock.text)) ?? [];
  const results = [{ file: manifest, resolution: ofManifest(scope, manifest, locks) }];
  for (const [real, claims] of sharedClaims({ scope, disk }, locks)) {
    const file = await open(real, claims);
    results.push({ file, resolution: ofShared({ scope, disk }, file, locks) });
  }
  assertNone(
    results.flatMap(({ file: { real, hunks }, resolution }) => {
      if (!("disputed" in resolution)) return [];
      const isDisputed = ({ text, sides: both }: Hunk): boolean =>
        !both || resolution.disputed.some((piece) => text.includes(piece));
      const hunk = hunks.find(isDisputed) ?? hunks[0];
      return hunk ? `${disk.show(real)}:${hunk.line}` : [];
    }),
  );
  const changes = results.flatMap(({ file: { real, text }, resolution }): Change | [] => {
    if (!("text" in resolution) || resolution.text === text) return [];
    const content = resolution.isHollow ? undefined : { bytes: encode(resolution.text) };
    return { path: real, expect: disk.text(real)?.hash, content };
  });
  for (const change of changes) disk.stage(change);
  const workspace = openWorkspace(scope, { rebuildsLock, merged: { disk, sides } });
  return { workspace, changes };
}

function assertNone(places: readonly string[]): void {
  if (places.length === 0) return;
  const say = (wasWritten: string): string =>
    [
      `${plural(places.length, "file has", "files have")} a merge conflict in your own text. Nothing ${wasWritten}.`,
      ...places.map((place) => `! merge conflict at ${place}`),
      "Resolve that by hand. palm then resolves what lies between its own entries:",
    ].join("\n");
  throw new Stopped("E_CONFLICT", say, { next: { run: "install" } });
}

/** Whether both sides changed a file, each in its own way. */
function isContested({ versions }: MergedFile): boolean {
  return unique(Object.values(versions ?? {})).length === 3;
}

function resolving(file: MergedFile, resolve: (versions: MergeVersions) => Resolution): Resolution {
  const { text, hunks, versions, isUnedited } = file;
  const anew = versions && isUnedited && isContested(file) ? resolve(versions) : { disputed: [] };
  if ("text" in anew || hunks.length === 0 || hunks.some(({ sides }) => !sides)) return anew;
  return resolve({
    base: versions?.base,
    ours: sideOf(text, "ours", hunks),
    theirs: sideOf(text, "theirs", hunks),
  });
}

/** The two locks as git has them, unless someone has settled the lock by hand. A pin that only one side has moved is the pin of both. */
function locksInGit(scope: Scope, file: MergedFile): Lock[] | undefined {
  const { versions, hunks, isUnedited } = file;
  if (!versions || !isContested(file) || (hunks.length === 0 && !isUnedited)) return undefined;
  const read = (text: string): Lock | undefined => quietly(() => lockSides(scope, text)[0]);
  const [old, left, right] = [versions.base ?? "", versions.ours, versions.theirs].map(read);
  if (!left || !right) return undefined;
  const withMoves = (lock: Lock, other: Lock): Lock => {
    const moves = [...other.sources].filter(
      ([name]) => old?.sources.has(name) && isSameJson(lock.sources.get(name), old.sources.get(name)),
    );
    return { ...lock, sources: new Map([...lock.sources, ...moves]) };
  };
  return [withMoves(left, right), withMoves(right, left)];
}

function ofManifest(scope: Scope, file: MergedFile, locks: readonly Lock[]): Resolution {
  const laterRef = (source: string, ...refs: [string, string]): string | undefined => {
    const pins = locks.flatMap(({ sources }) => sources.get(source) ?? []);
    const tagOf = (ref: string): string | undefined => pins.find((pin) => pin.ref === ref)?.tag;
    return refs.find((ref) => refs.some((other) => isNewer(tagOf(ref), tagOf(other))));
  };
  return resolving(file, (versions) => resolveManifest(versions, { ...readOptions(scope), laterRef }));
}

function ofShared({ disk }: ScopeOnDisk, file: MergedFile, locks: readonly Lock[]): Resolution {
  const { real, claims } = file;
  const written = claims.filter(({ locked }) => !locked.adopted);
  const own = [...groupBy(written, keyOf).values()].flatMap((same): OwnEntry[] =>
    [slotOf(same[0])].flat().map((slot) => ({ ...slot, hashes: same.map(({ locked }) => locked.hash) })),
  );
  const [memory] = locks.flatMap(({ shared }) =>
    claims.flatMap(({ locked }) => shared.get(locked.path) ?? []),
  );
  const format = claims[0]?.container?.format ?? "markdown";
  const resolution = resolving(file, (versions) =>
    resolveShared(versions, { format, file: disk.show(real), own, memory }),
  );
  // Only a file that palm made goes with its last entry.
  return "text" in resolution && !memory?.created ? { text: resolution.text } : resolution;
}
