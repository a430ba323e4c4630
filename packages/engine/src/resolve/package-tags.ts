import { asText, baseOf, foldersAbove, isWithin, joinPath, quietly, unique } from "@palm/core/internal";
import { type Refs, type Repository, readTag, resolveRef } from "@palm/sources/internal";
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

/** Whether a tag is of a package whose folder lies apart from `root`, so that its releases say nothing about `root`. */
export async function isOfOtherFolder(
  repository: Repository,
  refs: Refs,
  root: string,
  tag: string,
): Promise<boolean> {
  const [family, tip] = [readTag(tag)?.family, resolveRef(refs, "HEAD")];
  if (!family || !tip) return false;
  const { files } = await repository.tree(tip.commit);
  const folders = unique([...files.keys()].flatMap(foldersAbove)).filter(
    (folder) => baseOf(folder) === baseOf(family),
  );
  return folders.length > 0 && !folders.some((folder) => isWithin(folder, root) || isWithin(root, folder));
}
