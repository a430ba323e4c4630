import { dirname, join } from "node:path";
import { below, groupBy, joinPath, type Tree, unique, withChanges } from "@palm/core/internal";
import { isFolder } from "@palm/disk/internal";
import { ignoredByGit } from "@palm/sources/internal";
import { ancestry, pathInside, repositoryOf } from "./paths";
import type { Scope } from "./scope";

/**
 * Those of a folder's files that git ignores. They are private, so palm copies none. A folder that is ignored as a
 * whole says nothing about any one file where palm's own files are private too: with `-g`, or where git ignores `palm.yaml`.
 */
export async function ignoredIn(
  scope: Scope,
  folder: string,
  paths: readonly string[],
): Promise<Set<string>> {
  if (repositoryOf(folder) === undefined) return new Set();
  // `create` and `adopt` ask about a folder that they have yet to make.
  const from = ancestry(folder).find(isFolder) ?? folder;
  const way = pathInside(from, folder) ?? "";
  const asked = paths.map((path) => joinPath(way, path));
  const ignored = await ignoredByGit(from, asked, scope.context);
  const isAll = ignored.length > 0 && ignored.length === paths.length && (await isPrivate(scope));
  return new Set(isAll ? [] : ignored.map(({ path }) => below(path, way)));
}

async function isPrivate({ name, root, manifestPath, context }: Scope): Promise<boolean> {
  return name === "global" || (await ignoredByGit(root, [manifestPath], context)).length > 0;
}

/** The same for real paths anywhere. Each is asked about in its own repository. */
export async function ignoredAmong(scope: Scope, reals: readonly string[]): Promise<Set<string>> {
  const byRepository = groupBy(reals, (real) => repositoryOf(real) ?? dirname(real));
  const ignored = [...byRepository].map(async ([folder, own]) => {
    const paths = own.map((real) => pathInside(folder, real) ?? "");
    return [...(await ignoredIn(scope, folder, paths))].map((path) => join(folder, path));
  });
  return new Set((await Promise.all(ignored)).flat());
}

/** A folder as a clone would have it. */
export async function withoutIgnored(scope: Scope, folder: string, tree: Tree): Promise<Tree> {
  const ignored = await ignoredIn(scope, folder, [...tree.files.keys()]);
  return ignored.size > 0 ? withChanges(tree, new Map([...ignored].map((path) => [path, undefined]))) : tree;
}

/** Those of a project's instruction files that decide where a rule goes and that git ignores. */
export async function ignoredInstructions(scope: Scope): Promise<string[]> {
  const paths = scope.adapters.flatMap(({ instructions }) => instructions?.importsIn?.project ?? []);
  const present = scope.name === "project" ? unique(paths).filter(scope.probe.exists) : [];
  // A command that needs no git must work without one.
  return present.length > 0 ? [...(await ignoredIn(scope, scope.root, present).catch(() => []))] : [];
}

/** Those of some real paths in a project that git ignores, each with its rule. */
export function ignoredInProject(
  { root, context }: Scope,
  reals: readonly string[],
): ReturnType<typeof ignoredByGit> {
  return ignoredByGit(root, unique(reals.flatMap((real) => pathInside(root, real) ?? [])), context);
}
