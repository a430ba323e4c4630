import {
  baseOf,
  below,
  canonicalJson,
  decode,
  groupBy,
  label,
  mapOf,
  parentOf,
  readFiles,
  type SourceFiles,
  toLf,
} from "@palm/core/internal";
import { hashText, hashValue } from "@palm/core/internal/hash";
import type { Offer } from "./offer";

/** Keeps the first of offers that have one name and the same content. */
export async function mergeCopies(
  source: SourceFiles,
  offers: readonly Offer[],
  contents: ReadonlyMap<string, Uint8Array>,
): Promise<Offer[]> {
  const mainFileOf = (offer: Offer): Uint8Array =>
    contents.get(offer.content ? offer.path : `${offer.path}/SKILL.md`) ?? new Uint8Array();
  const namesakes = withDuplicateKeys(offers, label).filter(({ problem }) => !problem);
  const mainDigests = mapOf(namesakes, (offer) => digestOf(offer, mainFileOf(offer)));
  const alike = withDuplicateKeys(namesakes, (offer) => mainDigests.get(offer));

  // Only skills whose SKILL.md is the same are worth reading in full.
  const folders = new Map(alike.map((offer) => [offer, offer.content ? [] : source.list(offer.path).files]));
  const paths = [...folders.values()].flat().map(({ path }) => path);
  const files = await readFiles(source, paths);
  const groups = groupBy(alike, (offer) => {
    const hashOf = (path: string): string => hashText(files.get(path) ?? new Uint8Array());
    const listing = folders
      .get(offer)
      ?.map(({ path, executable }) => [below(path, offer.path), hashOf(path), executable]);
    return hashValue([mainDigests.get(offer), listing]);
  });

  const replaced = new Map<Offer, Offer[]>();
  for (const group of groups.values()) {
    const [kept = group[0], ...copies] = group.toSorted(
      (a, b) =>
        Number(a.isUnlisted) - Number(b.isUnlisted) ||
        depthOf(a) - depthOf(b) ||
        Number(isInSkills(b)) - Number(isInSkills(a)),
    );
    const copyPaths = copies.flatMap((copy) => [copy.path, ...copy.copies]);
    for (const copy of copies) replaced.set(copy, []);
    replaced.set(kept, [{ ...kept, copies: [...kept.copies, ...copyPaths] }]);
  }
  return offers.flatMap((offer) => replaced.get(offer) ?? offer);
}

function withDuplicateKeys(offers: readonly Offer[], keyOf: (offer: Offer) => unknown): Offer[] {
  return [...groupBy(offers, keyOf).values()].filter(({ length }) => length > 1).flat();
}

/** The copy in a `skills` folder is its plugin's, and the others mirror it. */
function isInSkills({ path }: Offer): boolean {
  return baseOf(parentOf(path)) === "skills";
}

function depthOf({ path }: Offer): number {
  return path.split("/").length;
}

function digestOf({ kind, name, root, content }: Offer, mainFile: Uint8Array): string {
  const entity = content?.entity;
  const text =
    entity?.kind === "mcp" ? canonicalJson({ ...entity, path: "", root: "" }) : toLf(decode(mainFile));
  // A text that names its plugin's files is a copy only within that plugin.
  const isRooted =
    kind === "hook" ||
    /PLUGIN_ROOT|extensionPath/.test(text) ||
    (entity?.kind === "mcp" && entity.args.some((arg) => /\.\w{2,3}$/.test(arg)));
  return hashValue([kind, name, text, isRooted && root]);
}
