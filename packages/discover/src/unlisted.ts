import { cached, groupBy, isSkillFolder, label } from "@palm/core/internal";
import type { Candidate, Offer } from "./offer";
import { isInMarketplace, type Plugin } from "./plugins/find";

// What a source has but does not put forward. It still installs by name.

/**
 * A plugin that is kept once per harness has one name at several roots. The first is the plugin, and the rest mirror
 * it. One that merely has the name of a marketplace's entry is a mirror too, but can still be named by its path.
 */
export function splitMirrors(plugins: readonly Plugin[]): { offered: Plugin[]; mirrors: Set<string> } {
  const formatOf = ({ manifests }: Plugin): string | undefined => manifests[0]?.format;
  const byName = groupBy(plugins, ({ name }) => name);
  const firstOf = (plugin: Plugin): Plugin => byName.get(plugin.name)?.[0] ?? plugin;
  const offered = plugins.filter((plugin) => {
    const first = firstOf(plugin);
    return plugin === first || (formatOf(plugin) === formatOf(first) && plugin.root !== first.root);
  });
  const main = offered.filter((plugin) => isInMarketplace(plugin) || !isInMarketplace(firstOf(plugin)));
  const roots = new Set(main.map(({ root }) => root));
  return { offered, mirrors: new Set(plugins.map(({ root }) => root).filter((root) => !roots.has(root))) };
}

export function isExampleFolder(folder: string): boolean {
  return /(?:^|\/)(?<!plugins\/)(?:examples?|samples?)(?:\/|$)/.test(folder);
}

/** Unlists the examples that no plugin puts forward, and what a collection has under a name that is taken outside it. */
export function markExtras(
  offers: readonly Offer[],
  candidates: readonly Candidate[],
  putForward: (offer: Offer) => boolean,
): Offer[] {
  const collected = new Set(candidates.filter(({ isCollected }) => isCollected).map(({ file }) => file));
  const taken = new Set(
    offers.filter(({ path, isUnlisted }) => !isUnlisted && !collected.has(path)).map(label),
  );
  const isExtra = (offer: Offer): boolean =>
    (isExampleFolder(offer.root) && !putForward(offer)) ||
    (collected.has(offer.path) && taken.has(label(offer)));
  return offers.map((offer) => (isExtra(offer) ? { ...offer, isUnlisted: true } : offer));
}

/** Offers in a harness's folder are listed only when the source has nothing else, and a mirror's only under a new name. */
export function markUnlisted(offers: readonly Offer[], mirrors: ReadonlySet<string>): Offer[] {
  const isMirror = ({ root }: Offer): boolean => mirrors.has(root);
  const primary = offers.filter((offer) => !offer.isUnlisted && !isMirror(offer));
  // The skills in a harness's folder stay listed when the rest of the source has only rules or servers.
  const kinds = new Set(primary.map(({ kind }) => kind));
  const hasPrimary = ({ kind }: Offer): boolean =>
    kinds.has("skill") || kinds.has("agent") || kinds.has(kind);
  const taken = new Set(primary.map(label));
  const skills = groupBy(offers.filter(isSkillFolder), ({ name }) => name);
  // A harness without skills is given a skill as a rule, and the skill's references as further rules.
  const isRetold = (offer: Offer): boolean =>
    offer.kind === "instruction" &&
    (skills.get(offer.name)?.every((skill) => dotFolderOf(skill) !== dotFolderOf(offer)) ?? false);
  const retelling = new Set(offers.filter(isRetold).map(dotFolderOf).filter(Boolean));
  const firstFolder = new Map<string, string>();
  return offers.map((offer) => {
    if (hasPrimary(offer) && offer.isUnlisted) return offer;
    if (!offer.isUnlisted && !isMirror(offer)) return offer;
    // Of one name in several harnesses' folders, the first is listed.
    const folder = isMirror(offer) ? offer.root : dotFolderOf(offer);
    const isCopy = offer.kind === "instruction" && retelling.has(dotFolderOf(offer));
    const isFirst = !isCopy && cached(firstFolder, label(offer), () => folder) === folder;
    return { ...offer, isUnlisted: taken.has(label(offer)) || !isFirst };
  });
}

function dotFolderOf({ path }: Offer): string {
  return /(?:^|\/)\.[^/]+/.exec(path)?.[0] ?? "";
}
