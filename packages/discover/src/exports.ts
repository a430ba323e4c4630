import {
  baseOf,
  isWithin,
  joinPath,
  openFiles,
  parentOf,
  type SourceFiles,
  withChanges,
} from "@palm/core/internal";
import { TARGETS } from "@palm/targets";

/** The file in which `palm export` lists what it wrote, beside each harness's folder. */
export const EXPORT_RECORD = ".palm-export.json";

/** The folders that `palm export` writes to, going by the records among some paths. */
export function exportedFolders(paths: readonly string[]): string[] {
  return paths
    .filter((path) => baseOf(path) === EXPORT_RECORD)
    .flatMap((path) =>
      TARGETS.flatMap(({ id, pluginFormat }) => (pluginFormat ? joinPath(parentOf(path), id) : [])),
    );
}

/** A source without the exports in its subfolders, which are its own plugin over again. */
export async function withoutExports(source: SourceFiles): Promise<SourceFiles> {
  const paths = [...source.tree.files.keys()];
  const folders = exportedFolders(paths);
  if (folders.length === 0) return source;
  const hidden = paths.filter((path) => folders.some((folder) => isWithin(path, folder)));
  return openFiles({
    ...source.tree,
    ...withChanges(source.tree, new Map(hidden.map((path) => [path, undefined]))),
  });
}
