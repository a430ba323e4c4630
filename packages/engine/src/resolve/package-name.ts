import { asText, foldersAbove, joinPath, quietly } from "@palm/core/internal";
import { type Refs, type Repository, resolveRef } from "@palm/sources/internal";
import { parseConfig, TARGETS } from "@palm/targets";

/** The files whose `name` release tools put in a package's tags. */
const MANIFESTS = [...TARGETS.flatMap(({ pluginManifest }) => pluginManifest ?? []), "package.json"];

/** The names of the packages that a folder lies in on the default branch, nearest first. The repository's own is none of them. */
export async function packageNames(repository: Repository, refs: Refs, root: string): Promise<string[]> {
  const tip = resolveRef(refs, "HEAD");
  if (!tip) return [];
  const folders = [root, ...foldersAbove(root)].filter(Boolean);
  const paths = folders.flatMap((folder) => MANIFESTS.map((name) => joinPath(folder, name)));
  const contents = await (await repository.tree(tip.commit)).read(paths);
  return [...contents].flatMap(
    ([path, bytes]) => asText(quietly(() => parseConfig({ path, bytes }))?.name) ?? [],
  );
}
