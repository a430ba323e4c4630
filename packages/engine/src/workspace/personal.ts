import { join } from "node:path";
import {
  baseOf,
  ENTITY_KINDS,
  foldersAbove,
  label,
  PalmError,
  parentOf,
  portableName,
  quietly,
  unique,
} from "@palm/core/internal";
import { LOCAL_LOCK_FILE, type LockEntry } from "@palm/lock";
import { type Entry, LOCAL_MANIFEST_FILE, MANIFEST_FILE, type Manifest } from "@palm/manifest";
import { visibleToGit } from "@palm/sources/internal";
import { allPlaces, asPersonal, personalFiles, type Target } from "@palm/targets";
import type { Context } from "../context";
import { pasted } from "../hints";
import { pathInside, repositoryOf } from "../scope/paths";
import { type Call, inScope, targetsOf } from "../scope/scope";
import { locationsFor } from "../scope/site";
import { effectiveManifest, type Layer } from "./layers";
import { asPersonalOnDisk } from "./personal-outputs";
import { openWorkspace, type Team, type Workspace } from "./workspace";

const OWN_FILES = [LOCAL_MANIFEST_FILE, LOCAL_LOCK_FILE];

/** Runs a command that only reads, on the layer that the context names. */
export function inWorkspace<T>(
  context: Context,
  call: Call,
  work: (workspace: Workspace) => Promise<T> | T,
): Promise<T> {
  return inScope(context, call, async (scope) => {
    const workspace = openWorkspace(scope);
    return work(context.local ? await openPersonal(workspace) : workspace);
  });
}

/** The personal layer above a project. It has a workspace of its own, so that nothing of the team's depends on it. */
export async function openPersonal(project: Workspace, rebuildsLock?: boolean): Promise<Workspace> {
  const { scope, disk } = asPersonalOnDisk(project);
  const own = openWorkspace(scope, { rebuildsLock, disk });
  const ids = [project.manifest?.targets, own.manifest?.targets, scope.call.targets].flatMap(
    (some) => some ?? [],
  );
  const targets = project.manifest || own.manifest ? targetsOf(scope, ids) : [...scope.adapters];
  const team = await teamBelow(project, own, targets);
  const committed = OWN_FILES.filter((path) => team.tracked.has(disk.real(path)));
  if (committed.length > 0) {
    const message = `Git tracks ${committed.join(" and ")}, so it may be someone else's, and palm does not follow it. If it is yours:`;
    throw new PalmError("E_UNSAFE", message, {
      hint: pasted(scope, ["git", "rm", "--cached", ...committed]),
    });
  }
  const layers = [{ manifest: inherited(project.manifest), has: nameTest(team, targets) }, ...own.layers];
  const adapters = project.scope.adapters.map((target) => asPersonal(target, team.isTaken));
  return { ...own, team, layers, manifest: effectiveManifest(layers), site: { ...own.site, adapters } };
}

/** A personal entry has the team's targets and options, and follows the team's ref for a source that both use. */
function inherited(manifest: Manifest | undefined): Manifest | undefined {
  if (!manifest) return undefined;
  const { targets, loadOnce, bridgeHooks } = manifest;
  const sources = manifest.sources.filter(({ name }) => baseOf(name) !== MANIFEST_FILE);
  return { targets, loadOnce, bridgeHooks, sources: sources.map((source) => ({ ...source, entries: [] })) };
}

async function teamBelow(
  workspace: Workspace,
  { lock }: Workspace,
  targets: readonly Target[],
): Promise<Team> {
  const { scope, disk } = workspace;
  const realOf = (path: string): string | undefined => quietly(() => disk.real(path));
  const places = targets.flatMap((target) =>
    ENTITY_KINDS.flatMap((kind) => allPlaces(target, kind, "project")),
  );
  const folders = places.map(({ path }) => (path.includes("<") ? parentOf(path.replace(/<.*/, "x")) : path));
  const written = lock.entries.flatMap(({ outputs }) =>
    outputs.flatMap((one) => ("folder" in one && one.folder ? [] : one.path)),
  );
  const asked = unique([...OWN_FILES, ...folders, ...personalFiles(targets), ...written]).flatMap(
    (path) => pathInside(scope.root, realOf(path) ?? "") || [],
  );
  const isInRepository = repositoryOf(scope.root) !== undefined;
  const visible = isInRepository ? await visibleToGit(scope.root, asked, scope.context) : undefined;
  const [tracked, untracked] = [visible?.tracked, visible?.untracked].map(
    (paths = []) => new Set(paths.map((path) => join(scope.root, path))),
  ) as [Set<string>, Set<string>];
  const claimed = new Set(
    workspace.lock.entries.flatMap(({ outputs }) =>
      outputs.flatMap((one) => ("folder" in one && one.folder ? [] : disk.real(one.path))),
    ),
  );
  const ownFiles = [
    ...targets.flatMap(({ personal }) => personal?.files ?? []),
    ...written,
    ...(lock.off ?? []).map(({ path }) => path),
  ];
  const isTaken = (path: string): boolean => {
    if (path.startsWith("<")) return false;
    const real = realOf(path);
    if (real === undefined || tracked.has(real) || claimed.has(real)) return true;
    // A file that someone has yet to commit is the team's too.
    return !ownFiles.includes(path) && (isInRepository ? untracked.has(real) : scope.probe.exists(path));
  };
  return { workspace, tracked, isTaken };
}

/** The team has a name if its lock installs it, or if someone has committed a file in its place. */
function nameTest({ workspace, tracked }: Team, targets: readonly Target[]): Layer["has"] {
  const { scope, disk, lock } = workspace;
  const plain = ({ kind, name }: Pick<Entry, "kind" | "name">): string =>
    label({ kind, name: portableName(name) });
  const isInstalled = ({ enabled, targets: own }: LockEntry): boolean => enabled !== false && own.length > 0;
  const names = new Set(lock.entries.filter(isInstalled).map(plain));
  const committed = new Set(
    [...tracked]
      .map((real) => pathInside(scope.root, real) ?? "")
      .flatMap((path) => [path, ...foldersAbove(path)]),
  );
  const ids = targets.map(({ id }) => id);
  return (entry) =>
    names.has(plain(entry)) ||
    locationsFor(scope, entry, ids).some(
      ({ type, path }) =>
        type !== "fragment" &&
        path.includes(entry.name) &&
        committed.has(pathInside(scope.root, disk.locate(path)) ?? "/"),
    );
}
