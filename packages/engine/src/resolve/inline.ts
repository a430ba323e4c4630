import {
  memoryTree,
  nearest,
  openFiles,
  PalmError,
  PROJECT_ROOT,
  parentOf,
  resolvePath,
  type Server,
  type SourceFiles,
  type Tree,
} from "@palm/core/internal";
import { type Catalog, serverOffer } from "@palm/discover/internal";
import { MANIFEST_FILE, type Source } from "@palm/manifest";
import { folderTree } from "@palm/sources/internal";
import { LAUNCH_KEYS, serverFilesOf } from "@palm/targets";
import type { Scope } from "../scope/scope";
import { readDeclared } from "./inline-definition";

/** The servers that `palm.yaml` declares by itself. Their source is the part of the project that they name. */
export async function inlineContents(
  scope: Scope,
  source: Source,
  filter: (folder: string, tree: Tree) => Promise<Tree>,
): Promise<{ files: SourceFiles; catalog: Catalog }> {
  const catalog = declaredCatalog(scope, source);
  const servers = serversIn(catalog.offers);
  const words = servers.flatMap(({ command = "", args }) => [command, ...args]);
  const scripts = words.flatMap(
    (word) => (/\.\w+$|^\.\/./.test(word) && resolvePath("", word.replace(`${PROJECT_ROOT}/`, ""))) || [],
  );
  // A script's own folder may hold what it imports. The project's root holds everything, and is not searched.
  const folders = scope.name === "project" ? scripts.map((script) => parentOf(script) || script) : [];
  const tree = folders.length > 0 ? folderTree(scope.root, folders) : memoryTree({});
  return {
    files: await openFiles(await filter(scope.root, tree)),
    catalog,
  };
}

/** What the `mcp` key of a manifest offers. */
export function declaredCatalog(scope: Scope, { entries }: Source): Catalog {
  const offers = entries.flatMap(({ name, definition }) =>
    definition ? serverOffer(readDeclared(name, definition, MANIFEST_FILE)) : [],
  );
  for (const server of serversIn(offers)) assertKeysFit(scope, server);
  return { offers, rules: [], passedOver: [] };
}

function serversIn(offers: Catalog["offers"]): Server[] {
  return offers.flatMap(({ content }) => (content?.entity.kind === "mcp" ? content.entity : []));
}

function assertKeysFit({ adapters }: Scope, { name, path, harnessKeys = {} }: Server): void {
  const ids = serverFilesOf(adapters).map(({ id }) => id);
  for (const [id, keys] of Object.entries(harnessKeys)) {
    const where = `${path}: mcp.${name}.harnessKeys.${id}`;
    if (!ids.includes(id)) {
      const [meant] = nearest(id, ids);
      const advice = meant ? ` Did you mean ${meant}?` : "";
      throw new PalmError("E_PARSE", `${where} names no harness with servers.${advice}`);
    }
    const shared = LAUNCH_KEYS.find((key) => key in keys);
    if (shared)
      throw new PalmError("E_PARSE", `${where} cannot set ${shared}, which is the same for every harness.`);
  }
}
