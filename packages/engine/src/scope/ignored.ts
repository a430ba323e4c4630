import { dirname, join } from "node:path";
import {
  below,
  groupBy,
  joinPath,
  type Note,
  someOf,
  type Tree,
  Unavailable,
  unique,
  warning,
  withChanges,
} from "@palm/core/internal";
import { isFolder } from "@palm/disk/internal";
import { ignoredByGit } from "@palm/sources/internal";
import { pasted } from "../hints";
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
  const ignored = await askGit(scope, from, asked);
  const isAll = ignored.length > 0 && ignored.length === paths.length && (await isPrivate(scope));
  return new Set(isAll ? [] : ignored.map(({ path }) => below(path, way)));
}

async function isPrivate(scope: Scope): Promise<boolean> {
  return (
    scope.name === "global" ||
    scope.isPersonal ||
    (await askGit(scope, scope.root, [scope.manifestPath])).length > 0
  );
}

function askGit(scope: Scope, folder: string, paths: readonly string[]): ReturnType<typeof ignoredByGit> {
  return ignoredByGit(folder, paths, scope.context).catch((error: unknown) => {
    if (scope.isGitOptional && error instanceof Unavailable) return [];
    throw error;
  });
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

/** A clone must work without palm, so all that palm writes has to be committed. One note for each rule that prevents that. */
export async function ignoredNotes(
  scope: Scope,
  reals: readonly string[],
): Promise<(Note & { fix: string })[]> {
  const ignored = scope.name === "project" ? await ignoredInProject(scope, reals) : [];
  return [...groupBy(ignored, ({ rule }) => rule)].map(([rule, files]) => {
    const paths = files.map(({ path }) => path);
    const hint = pasted(scope, ["git", "add", "--force", ...paths.slice(0, 20)]);
    const message = `Git ignores ${someOf(paths, 3)}, so a clone would not have it.`;
    return {
      ...warning("git-ignored", message, { path: paths[0], hint }),
      fix: `Narrow the rule at ${rule}, or: ${hint}`,
    };
  });
}

/** Those of some real paths in a project that git ignores, each with its rule. */
export async function ignoredInProject(
  scope: Scope,
  reals: readonly string[],
): ReturnType<typeof ignoredByGit> {
  if (repositoryOf(scope.root) === undefined) return [];
  return askGit(scope, scope.root, unique(reals.flatMap((real) => pathInside(scope.root, real) ?? [])));
}
