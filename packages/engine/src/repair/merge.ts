import { join } from "node:path";
import {
  encode,
  groupBy,
  type Hunk,
  hunksIn,
  isSameJson,
  plural,
  quietly,
  Stopped,
} from "@palm/core/internal";
import { type Change, isFolder } from "@palm/disk/internal";
import type { Lock } from "@palm/lock";
import { resolveManifest } from "@palm/manifest";
import { type OwnEntry, type Resolution, resolveShared, type Versions } from "@palm/merge";
import { isNewer, unmergedIn } from "@palm/sources/internal";
import { localSources } from "../resolve/origin";
import { textAt, viewDisk } from "../scope/disk-view";
import { isInside } from "../scope/paths";
import type { Scope } from "../scope/scope";
import { keyOf, type ScopeOnDisk, slotOf } from "../workspace/claims";
import { lockSides, openWorkspace, readOptions, type Workspace } from "../workspace/workspace";
import { type MarkedFile, markedFile, markedSharedFiles } from "./markers";

/**
 * Opens a workspace in which git left conflicts, with those resolved that lie between palm's own entries. The entries
 * in question are then missing from the shared files, so the run writes them again. Throws for any other conflict.
 */
export async function openMerged(scope: Scope): Promise<{ workspace: Workspace; changes: Change[] }> {
  const disk = viewDisk(scope);
  const sides = await locksInGit({ scope, disk });
  // Opening the workspace says what is wrong with a lock.
  const locks = sides ?? quietly(() => lockSides(scope, disk.text(disk.real(scope.lockPath))?.text)) ?? [];
  const manifest = await markedFile({ scope, disk }, disk.real(scope.manifestPath));
  const files = [...(manifest ? [manifest] : []), ...(await markedSharedFiles({ scope, disk }, locks))];
  const results = files.map((file) => ({
    file,
    resolution: file === manifest ? ofManifest(scope, file, locks) : ofShared({ scope, disk }, file, locks),
  }));
  assertNone(
    results.flatMap(({ file: { real, hunks }, resolution }) => {
      if (!("disputed" in resolution)) return [];
      const isDisputed = ({ text, sides }: Hunk): boolean =>
        !sides || resolution.disputed.some((piece) => text.includes(piece));
      return `${disk.show(real)}:${(hunks.find(isDisputed) ?? hunks[0]).line}`;
    }),
  );
  const changes = results.flatMap(({ file: { real }, resolution }): Change | [] => {
    if (!("text" in resolution)) return [];
    const content = resolution.isHollow ? undefined : { bytes: encode(resolution.text) };
    return { path: real, expect: disk.text(real)?.hash, content };
  });
  for (const change of changes) disk.stage(change);
  const workspace = openWorkspace(scope, { mendLock: true, merged: { disk, sides } });
  assertNone(await conflictsInSources(workspace, files));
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

function resolving({ readings }: MarkedFile, resolve: (versions: Versions) => Resolution): Resolution {
  const results = readings.map(resolve);
  return results.find((result) => "text" in result) ?? results.at(-1) ?? { disputed: [] };
}

/** The two locks as git has them. A pin that only one side has moved is the pin of both. */
async function locksInGit(workspace: ScopeOnDisk): Promise<Lock[] | undefined> {
  const { scope, disk } = workspace;
  const [{ base = "", ours, theirs } = { ours: "", theirs: "" }] =
    (await markedFile(workspace, disk.real(scope.lockPath)))?.readings ?? [];
  const read = (text: string): Lock | undefined => quietly(() => lockSides(scope, text)[0]);
  const [old, left, right] = [base, ours, theirs].map(read);
  if (!left || !right) return undefined;
  const withMoves = (lock: Lock, other: Lock): Lock => {
    const moves = [...other.sources].filter(
      ([name]) => old?.sources.has(name) && isSameJson(lock.sources.get(name), old.sources.get(name)),
    );
    return { ...lock, sources: new Map([...lock.sources, ...moves]) };
  };
  return [withMoves(left, right), withMoves(right, left)];
}

function ofManifest(scope: Scope, file: MarkedFile, locks: readonly Lock[]): Resolution {
  const laterRef = (source: string, ...refs: [string, string]): string | undefined => {
    const pins = locks.flatMap(({ sources }) => sources.get(source) ?? []);
    const tagOf = (ref: string): string | undefined => pins.find((pin) => pin.ref === ref)?.tag;
    return refs.find((ref) => refs.some((other) => isNewer(tagOf(ref), tagOf(other))));
  };
  return resolving(file, (versions) => resolveManifest(versions, { ...readOptions(scope), laterRef }));
}

function ofShared({ disk }: ScopeOnDisk, file: MarkedFile, locks: readonly Lock[]): Resolution {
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

/** Rendering a folder source with a conflict in it would copy the markers to every target. */
async function conflictsInSources(workspace: Workspace, resolved: readonly MarkedFile[]): Promise<string[]> {
  const { scope, disk } = workspace;
  const found = localSources(workspace)
    .filter(({ folder }) => isFolder(folder))
    .map(async ({ folder, entities }) => {
      const reals = (await unmergedIn(folder, scope.context)).map(({ path }) => join(folder, path));
      // A source that is the project itself holds palm's own files too.
      const isInSource = (real: string): boolean =>
        folder !== scope.root || entities.some((entity) => entity !== folder && isInside(entity, real));
      return reals
        .filter((real) => isInSource(real) && !resolved.some((file) => file.real === real))
        .flatMap((real) =>
          hunksIn(textAt(real))
            .slice(0, 1)
            .map(({ line }) => `${disk.show(real)}:${line}`),
        );
    });
  return (await Promise.all(found)).flat();
}
