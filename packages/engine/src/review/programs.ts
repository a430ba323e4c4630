import {
  type Program,
  type ProgramId,
  type ProgramReview,
  promptHooksOf,
  type Review,
  reviewCommands,
  sealed,
} from "@palm/consent";
import {
  canonicalJson,
  type Entity,
  groupBy,
  type Invocation,
  isAsset,
  isSameJson,
  label,
  unique,
} from "@palm/core/internal";
import type { LockEntry, Pin } from "@palm/lock";
import { isTrusted } from "../render/locked-programs";
import { hadAYes } from "../render/outdated";
import type { Built } from "../render/render-entry";
import type { Sources } from "../resolve/sources";
import { scriptsOf } from "../scope/assets";
import { bridgeAt } from "../scope/bridges";
import { folderOf } from "../scope/outputs";
import { locationsFor, type Site } from "../scope/site";
import { lockedKey } from "../workspace/wanted";
import type { Workspace } from "../workspace/workspace";

/** A built entry that runs code which no one has said yes to. */
export type Pending = Built & { program: Program; entity: Entity };

/** The locked entry that a built one follows, also under a new name. */
export function predecessorOf(
  { lock }: Pick<Workspace, "lock">,
  { wanted, entry }: Built,
): LockEntry | undefined {
  const isSame = (old: LockEntry): boolean =>
    lockedKey(old) === wanted.key || (old.source === entry.source && label(old) === label(entry));
  return lock.entries.find((old) => old.exec !== undefined && isSame(old));
}

export function isPending(workspace: Pick<Workspace, "lock">, built: Built): built is Pending {
  if (!built.program) return false;
  const { entry, program } = built;
  const before = predecessorOf(workspace, built);
  return !(before && (before.trust?.includes(program.exec.hash) || hadAYes(before, { entry, program })));
}

export function idOf({ entry: { kind, name, source }, program }: Pending): ProgramId {
  return { kind, name, source, hash: program.exec.hash };
}

/** The review of a run's new and changed programs. */
export async function reviewOf(
  workspace: Pick<Workspace, "site" | "lock">,
  sources: Sources | undefined,
  run: { built: readonly Built[]; pending: readonly Pending[]; pins: ReadonlyMap<string, Pin> },
): Promise<Review> {
  const entities = run.built.flatMap(({ entity, program }) => (entity ? [{ entity, program }] : []));
  const commitOf = async (pin: Pin | undefined): Promise<ProgramReview["commit"]> =>
    pin &&
    sources && {
      id: pin.commit,
      tag: pin.tag,
      date: (await (await sources.repository(pin)).date(pin.commit)).toISOString().slice(0, 10),
    };
  return {
    programs: await Promise.all(
      run.pending.map(async (item) => ({
        ...describe(workspace, item, run.pins.get(item.entry.source)),
        commit: await commitOf(run.pins.get(item.entry.source)),
      })),
    ),
    promptHooks: entities.flatMap(({ entity }) => promptHooksOf(entity)),
    remoteServers: entities
      .filter(({ entity, program }) => "url" in entity && entity.url && !program)
      .map(({ entity }) => entity.name),
  };
}

function describe(
  workspace: Pick<Workspace, "site" | "lock">,
  pending: Pending,
  pin: Pin | undefined,
): ProgramReview {
  const { site } = workspace;
  const { homePath } = site.machine;
  const { entry, entity, program, runs = [] } = pending;
  const before = predecessorOf(workspace, pending);
  const places = runs.length > 0 ? runs : markdownPlaces(site, pending);
  const targets = [...groupBy(places, ({ target }) => target)].map(([target, own]) => {
    return { target, paths: unique(own.map(({ path }) => homePath(path))) };
  });
  const hashes = new Map(program.exec.files.map(({ path, hash }) => [path, hash]));
  const trusted = before && isTrusted(before) ? before : undefined;
  const isSameCommit = pin !== undefined && workspace.lock.sources.get(entry.source)?.commit === pin.commit;
  const added = trusted && additionsTo(trusted, program, isSameCommit);
  return {
    ...idOf(pending),
    trusted: trusted?.exec?.hash,
    commands: reviewCommands(entity, program, runs),
    added: added && {
      files: added.files,
      commands: reviewCommands(entity, { ...program, invocations: added.invocations }, runs),
    },
    targets,
    skipped: entry.targets.filter((id) => !targets.some(({ target }) => target === id)),
    bridges: entry.outputs
      .map(({ path }) => path)
      .filter((path) => bridgeAt(site, path) && !path.endsWith("/.gitattributes"))
      .map((path) => homePath(path)),
    files: program.files.map((file) => ({ ...file, hash: hashes.get(file.path) ?? "" })),
    folder:
      entry.scripts === undefined
        ? undefined
        : { path: homePath(entry.scripts), isCopy: isAsset(entry.scripts) },
    reads: program.reads,
    isWholePlugin: program.isWholePlugin,
  };
}

/**
 * What a program has beyond its trusted version, when it keeps every trusted file and gains others. It may lose files,
 * or differ in its commands, only at the same commit, where the difference is palm's own.
 */
function additionsTo(
  trusted: LockEntry,
  { exec, invocations, shipped }: Program,
  isSameCommit: boolean,
): { files: string[]; invocations: Invocation[] } | undefined {
  const before = trusted.exec;
  // Under another root, the same commands would run other files.
  if (!before || (before.root !== exec.root && scriptsOf(trusted).length > 0)) return undefined;
  const kept = new Set([...exec.files, ...shipped.files].map(canonicalJson));
  const paths = new Set(exec.files.map(({ path }) => path));
  const isDropped = ({ path }: { path: string }): boolean => isSameCommit && !paths.has(path);
  if (!before.files.every((file) => kept.has(canonicalJson(file)) || isDropped(file))) return undefined;
  if (!isSameCommit && !isSameJson(before.commands, exec.commands)) return undefined;
  const known = new Set(before.files.map(({ path }) => path));
  const files = exec.files.map(({ path }) => path).filter((path) => !known.has(path));
  const fresh = exec.commands.filter((command) => !before.commands.some((old) => isSameJson(old, command)));
  const isFresh = (invocation: Invocation): boolean =>
    fresh.some((command) => isSameJson(command, sealed(invocation)));
  return files.length > 0 ? { files, invocations: invocations.filter(isFresh) } : undefined;
}

/** A skill's or agent's code lies in the entity's own file. */
function markdownPlaces(site: Site, { entry, entity }: Pending): { target: string; path: string }[] {
  const ids = "format" in entity ? [entity.format] : entry.targets;
  const written = new Set(entry.outputs.map((output) => folderOf(output) || output.path));
  return locationsFor(site, entry, ids)
    .filter(({ path }) => written.has(path))
    .map(({ target, path }) => ({ target: target.id, path }));
}
