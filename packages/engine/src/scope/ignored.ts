import { dirname, join } from "node:path";
import { groupBy, type Tree, withChanges } from "@palm/core/internal";
import { ignoredByGit } from "@palm/sources/internal";
import { pathInside, repositoryOf } from "./paths";
import type { Scope } from "./scope";
/**
 * Those of a folder's files that git ignores. They are private, so palm copies none. With `-g`, a folder that is
 * ignored as a whole, as below a home that is a repository, says nothing about any one file.
 */
export async function ignoredIn(
  scope: Scope,
  folder: string,
  paths: readonly string[],
): Promise<Set<string>> {
  if (repositoryOf(folder) === undefined) return new Set();
  const ignored = await ignoredByGit(folder, paths, scope.context);
  const isAll = scope.name === "global" && ignored.length === paths.length;
  return new Set(isAll ? [] : ignored.map(({ path }) => path));
}

/** The same for real paths anywhere. Each is asked about in its own repository. */
export async function ignoredAmong(scope: Scope, reals: readonly string[]): Promise<Set<string>> {
  const ignored = [...groupBy(reals, (real) => repositoryOf(real) ?? dirname(real))].map(
    async ([folder, own]) => {
      const paths = await ignoredIn(
        scope,
        folder,
        own.map((real) => pathInside(folder, real) ?? ""),
      );
      return [...paths].map((path) => join(folder, path));
    },
  );
  return new Set((await Promise.all(ignored)).flat());
}

/** A folder as a clone would have it. */
export async function withoutIgnored(scope: Scope, folder: string, tree: Tree): Promise<Tree> {
  const ignored = await ignoredIn(scope, folder, [...tree.files.keys()]);
  return ignored.size > 0 ? withChanges(tree, new Map([...ignored].map((path) => [path, undefined]))) : tree;
}
