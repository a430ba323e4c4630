import {
  memoryTree,
  openFiles,
  PROJECT_ROOT,
  parentOf,
  resolvePath,
  type SourceFiles,
  type Tree,
} from "@palm/core/internal";
import { type Catalog, serverOffer } from "@palm/discover/internal";
import type { Source } from "@palm/manifest/internal";
import { folderTree } from "@palm/sources/internal";
import type { Scope } from "../scope/scope";

/** The servers that `palm.yaml` declares by itself. Their source is the part of the project that they name. */
export async function inlineContents(
  scope: Scope,
  { name: path, entries }: Source,
  filter: (folder: string, tree: Tree) => Promise<Tree>,
): Promise<{ files: SourceFiles; catalog: Catalog }> {
  const offers = entries.map(({ name, definition = {} }) =>
    serverOffer(name, definition, { path, root: "" }),
  );
  const words = offers.flatMap(({ content }) =>
    content?.entity.kind === "mcp" ? [content.entity.command ?? "", ...content.entity.args] : [],
  );
  const scripts = words.flatMap(
    (word) => (/\.\w+$|^\.\/./.test(word) && resolvePath("", word.replace(`${PROJECT_ROOT}/`, ""))) || [],
  );
  // A script's own folder may hold what it imports. The project's root holds everything, and is not searched.
  const tree =
    scope.name === "project" && scripts.length > 0
      ? folderTree(
          scope.root,
          scripts.map((script) => parentOf(script) || script),
        )
      : memoryTree({});
  return {
    files: await openFiles(await filter(scope.root, tree)),
    catalog: { offers, rules: [], passedOver: [] },
  };
}
