import {
  asciiName,
  cached,
  groupBy,
  isSkillFolder,
  type Kind,
  portableName,
  unique,
} from "@palm/core/internal";
import type { Offer } from "./offer";

/** Gives each offer whose name another has too, in any spelling, a reference and a name that tell them apart. */
export function qualify(offers: readonly Offer[]): Offer[] {
  const keyOf = ({ kind, name }: Offer): string => `${kind}:${portableName(name)}`;
  const groups = groupBy(offers, keyOf);
  const taken = new Set(groups.keys());
  return offers.map((offer) => {
    const namesakes = (groups.get(keyOf(offer)) ?? []).filter(
      (other) => other !== offer && (offer.isUnlisted || !other.isUnlisted),
    );
    if (namesakes.length === 0) return offer;
    const own = qualifiersOf(offer).find(
      (word) => !namesakes.some((namesake) => qualifiersOf(namesake).includes(word)),
    );
    const isFileOfItsOwn = !namesakes.some(({ path }) => path === offer.path);
    const reference =
      own !== undefined ? `${own}/${offer.name}` : isFileOfItsOwn ? `./${offer.path}` : offer.name;
    if (namesakes.every((other) => keepsNameAgainst(offer, other))) return { ...offer, qualified: reference };
    const base = portableName(reference.replace(/\.(mdc?|toml)$/, ""));
    let distinctName = base;
    for (let count = 2; taken.has(`${offer.kind}:${distinctName}`); count++)
      distinctName = `${base.slice(0, 58)}-${count}`;
    taken.add(`${offer.kind}:${distinctName}`);
    const yieldsName = namesakes.some((other) => keepsNameAgainst(other, offer));
    return { ...offer, reference, distinctName, yieldsName };
  });
}

/** A command with a skill's name is as a rule a thin way to call that skill. */
function keepsNameAgainst(skill: Offer, command: Offer): boolean {
  return isSkillFolder(skill) && command.kind === "skill" && !isSkillFolder(command);
}

/** Each folder on the way to an offer, outermost first, then each run of them. */
function qualifiersOf({ path }: Pick<Offer, "path">): string[] {
  const folders = path.split("/").slice(0, -1);
  const runs = folders.flatMap((_, start) =>
    folders.slice(start + 1).map((_, more) => folders.slice(start, start + more + 2)),
  );
  const plain = folders.filter((folder) => !GENERIC_FOLDER.test(folder));
  return [...plain, ...folders, ...runs.map((run) => run.join("/"))];
}

const GENERIC_FOLDER = /^(?:plugins|packages|skills|agents|commands|prompts|rules|instructions|hooks)$/;

/** The offers that a name picks: none, one, or several when it is ambiguous. */
export function findOffers(offers: readonly Offer[], kind: Kind | undefined, reference: string): Offer[] {
  const all = findNamesakes(offers, kind, reference);
  const listed = all.filter(({ isUnlisted }) => !isUnlisted);
  const found = listed.length > 0 ? listed : all;
  // A README names the marketplace's entry, so nothing outside that plugin contests its name.
  const entries = found.filter(({ manifests, problem }) => manifests?.[0]?.isMarketplaceEntry && !problem);
  const contenders = found.filter(
    (offer) =>
      entries.length === 0 || entries.some((entry) => entry === offer || entry.members?.includes(offer)),
  );
  return withoutWrappers(
    contenders.filter((offer) => !contenders.some((other) => keepsNameAgainst(other, offer))),
  );
}

/** The offers that a name fits, also those that give way to another. One of them may be installed under it already. */
export function findNamesakes(offers: readonly Offer[], kind: Kind | undefined, reference: string): Offer[] {
  const slash = reference.lastIndexOf("/");
  const [qualifier, name] = [reference.slice(0, Math.max(slash, 0)), reference.slice(slash + 1)];
  const isPlaced = (offer: Offer): boolean =>
    qualifier === "" ||
    [offer.path, ...offer.copies].some((path) => qualifiersOf({ path }).includes(qualifier));
  // From the most exact reading to the loosest. The first that finds anything decides.
  const readings: ((offer: Offer) => boolean)[] = [
    (offer) => !reference.startsWith("./") && offer.name === name && isPlaced(offer),
    (offer) => reference.includes("/") && offer.path === reference.replace(/^\.\//, ""),
    (offer) => offer.aliases.includes(reference) || (offer.aliases.includes(name) && isPlaced(offer)),
    (offer) =>
      [offer.name, ...offer.aliases].some((other) => loosely(other) === loosely(name)) && isPlaced(offer),
    // An older manifest has `daily` for `daily-新闻`.
    (offer) => name !== "" && asciiName(offer.name) === name && isPlaced(offer),
  ];
  const ofKind = candidatesFor(offers, [loosely(name), reference, reference.replace(/^\.\//, "")]).filter(
    (offer) => kind === undefined || offer.kind === kind,
  );
  for (const reading of readings) {
    const found = ofKind.filter(reading);
    if (found.length > 0) return found;
  }
  return [];
}

function loosely(text: string): string {
  return portableName(text) || text;
}

/** Each entry in `palm.yaml` is looked up, which without an index is quadratic in a large source. */
const indexes = new WeakMap<readonly Offer[], Map<string, number[]>>();

/** The offers that have one of these words as a name, an alias or a path, in their order. */
function candidatesFor(offers: readonly Offer[], words: readonly string[]): Offer[] {
  const index = cached(indexes, offers, () => {
    const positions = new Map<string, number[]>();
    for (const [position, { path, name, aliases }] of offers.entries())
      for (const word of [path, asciiName(name), ...aliases, ...[name, ...aliases].map(loosely)])
        cached(positions, word, () => []).push(position);
    return positions;
  });
  const positions = unique(words.flatMap((word) => index.get(word) ?? []));
  return positions.sort((a, b) => a - b).flatMap((position) => offers[position] ?? []);
}

/** A plugin and a member of its name are not ambiguous. The name means the plugin, unless that has no other member. */
function withoutWrappers(found: readonly Offer[]): Offer[] {
  const kept = found.filter(
    ({ members }) => !(members?.length === 1 && found.some((other) => other === members[0])),
  );
  return kept.filter((offer) => !kept.some(({ members }) => members?.includes(offer)));
}
