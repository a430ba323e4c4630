import { asText, info, isPlugin, type Note, PalmError, settled } from "@palm/core/internal";
import { findOffers, type Offer } from "@palm/discover/internal";
import type { Source } from "@palm/manifest";
import { readTag } from "@palm/sources/internal";
import type { Sources } from "../../resolve/sources";
import { parseSelector, type Selector } from "../../selector";

// A plugin marketplace takes a plugin from the default branch, and a release is a new version in its manifest. Many authors
// stop tagging, or tag something else in the repository, so the newest tag can be far from what the README describes.

/** A new source, on its default branch if that has a named plugin which the newest tag lacks or has in another version. */
export async function withPluginRef(
  sources: Sources,
  declared: Source,
  names: readonly string[] = [],
): Promise<{ declared: Source; notes: Note[] }> {
  const unchanged = { declared, notes: [] };
  if (declared.ref !== undefined) return unchanged;
  const { origin, pin, contents } = await sources.open(declared, undefined);
  if (origin.type !== "git" || pin?.tag === undefined) return unchanged;
  const { offers: tagged } = (await contents()).catalog;
  const { defaultBranch: ref } = await (await sources.repository(origin)).refs();
  const [family, plugins] = [readTag(pin.tag)?.family, tagged.filter(isPlugin)];
  if (plugins.length > 1 && plugins.some(({ name, root }) => name === family && root !== "")) {
    const message = `Saved ref: ${ref} for ${declared.name}, since ${pin.tag} is a release of only one of its plugins. Edit palm.yaml to follow another.`;
    return { declared: { ...declared, ref }, notes: [info("ref-saved", message)] };
  }
  const selectors = names
    .map(parseSelector)
    .filter(({ kind, matches }) => !matches && (kind ?? "plugin") === "plugin")
    .filter((one) => pluginNamed(tagged, one) || findOffers(tagged, one.kind, one.name).length === 0);
  if (selectors.length === 0) return unchanged;

  // Offline, the cache may have only the tag.
  const newest = await settled(sources.open({ ...declared, ref }, undefined).then((one) => one.contents()));
  if (newest instanceof PalmError) return unchanged;
  const released = selectors.find((selector) => {
    const [before, after] = [tagged, newest.catalog.offers].map((offers) => pluginNamed(offers, selector));
    return after && (!before || declaredVersion(before) !== declaredVersion(after));
  });
  if (!released) return unchanged;
  const message = `Saved ref: ${ref} for ${declared.name}, since ${pin.tag} lacks the newest version of plugin:${released.name}. Edit palm.yaml to follow another.`;
  return { declared: { ...declared, ref }, notes: [info("ref-saved", message)] };
}

function pluginNamed(offers: readonly Offer[], { name }: Selector): Offer | undefined {
  return findOffers(offers, "plugin", name).find(({ hostedAt }) => hostedAt === undefined);
}

/** The plugin's own manifest wins over its marketplace's entry. */
function declaredVersion({ manifests = [] }: Offer): string | undefined {
  const own = manifests.find(({ isMarketplaceEntry }) => !isMarketplaceEntry);
  return asText(own?.data.version) ?? asText(manifests[0]?.data.version);
}
