import { below, canonicalJson, decode, groupBy, readFiles, type SourceFiles } from "@palm/core/internal";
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
  const namesakes = [...groupBy(offers, ({ kind, name }) => `${kind}:${name}`).values()]
    .filter(({ length }) => length > 1)
    .flat();
  const mainDigests = new Map(
    namesakes.filter(({ problem }) => !problem).map((offer) => [offer, digestOf(offer, mainFileOf(offer))]),
  );
  const alike = [...groupBy(mainDigests.keys(), (offer) => mainDigests.get(offer)).values()]
    .filter(({ length }) => length > 1)
    .flat();

  // Only skills whose SKILL.md is the same are worth reading in full.
  const folders = new Map(alike.map((offer) => [offer, offer.content ? [] : source.list(offer.path).files]));
  const files = await readFiles(
    source,
    [...folders.values()].flat().map(({ path }) => path),
  );
  const groups = groupBy(alike, (offer) => {
    const listing = folders
      .get(offer)
      ?.map(({ path, executable }) => [
        below(path, offer.path),
        hashText(files.get(path) ?? new Uint8Array()),
        executable,
      ]);
    return hashValue([mainDigests.get(offer), listing]);
  });

  const replaced = new Map<Offer, Offer | undefined>();
  for (const group of groups.values()) {
    const [kept = group[0], ...copies] = group.toSorted(
      (a, b) => Number(a.isUnlisted) - Number(b.isUnlisted) || depthOf(a) - depthOf(b),
    );
    replaced.set(kept, {
      ...kept,
      copies: [...kept.copies, ...copies.flatMap((copy) => [copy.path, ...copy.copies])],
    });
    for (const copy of copies) replaced.set(copy, undefined);
  }
  return offers.flatMap((offer) => (replaced.has(offer) ? (replaced.get(offer) ?? []) : offer));
}

function depthOf({ path }: Offer): number {
  return path.split("/").length;
}

function digestOf({ kind, name, root, content }: Offer, mainFile: Uint8Array): string {
  const entity = content?.entity;
  const text =
    entity?.kind === "mcp"
      ? canonicalJson({ ...entity, path: "", root: "" })
      : decode(mainFile).replaceAll("\r\n", "\n");
  // The same words mean other files in another plugin.
  const isRooted =
    kind === "hook" ||
    /PLUGIN_ROOT|extensionPath/.test(text) ||
    (entity?.kind === "mcp" && entity.args.some((arg) => /\.\w{2,3}$/.test(arg)));
  return hashValue([kind, name, text, isRooted && root]);
}
