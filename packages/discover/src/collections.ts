import { baseOf, joinPath, parentOf, type SourceFiles } from "@palm/core/internal";
import type { Shape } from "@palm/targets";

const SERVER_FOLDER = /^mcps?(?:[-_](?:servers|configs?))?$/;
const NO_CATEGORY =
  /^(?:_.*|tests?|testdata|fixtures|examples?|samples?|templates?|references|node_modules)$/;
const TOOL_CONFIG = /^(?:package(?:-lock)?|tsconfig.*|plugin|marketplace)\.json$/;

/**
 * Whether a JSON file may be one of a collection of hooks or servers, as `hooks/git/guard.json` and
 * `mcps/db/postgres.json` are. `above` is the folders that lead to the collection.
 */
export function matchCollection(
  source: SourceFiles,
  file: string,
): { shape: Shape; above: string[] } | undefined {
  if (!file.endsWith(".json") || TOOL_CONFIG.test(baseOf(file))) return undefined;
  const folders = file.split("/").slice(0, -1);
  const index = folders.findIndex((folder) => folder === "hooks" || SERVER_FOLDER.test(folder));
  if (index === -1 || folders.slice(index + 1).some((folder) => NO_CATEGORY.test(folder))) return undefined;
  const shape = folders[index] === "hooks" ? "hook" : "mcp";
  // A folder with a `hooks.json` is one set, and its other files are that set's data.
  const isData = shape === "hook" && source.tree.files.has(joinPath(parentOf(file), "hooks.json"));
  return isData ? undefined : { shape, above: folders.slice(0, index) };
}
