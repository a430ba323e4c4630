import {
  baseOf,
  groupBy,
  isPlugin,
  isSkillFolder,
  isWithin,
  label,
  portableName,
  resolvePath,
} from "@palm/core/internal";
import { findOffers, type Offer } from "@palm/discover/internal";
import { isFolderKind } from "@palm/targets";
import { APM_FOLDER } from "./apm-yml";
import type { NamedSelection, OfferSelection } from "./imported";

export type OfferPick = MatchedOffer | UnmatchedName;

interface MatchedOffer {
  offer: Offer;
  /** The other tool's manifest names it, and does not merely cover it. */
  isNamed: boolean;
  /** The name to install it under, where that is not its own. */
  as?: string;
}

/** A name that picks no offer, or several. */
export interface UnmatchedName {
  what: string;
  choices: Offer[];
}

/** The offers that a selection stands for. */
export function offersFor(offers: readonly Offer[], selection: OfferSelection): OfferPick[] {
  const listed = offers.filter((offer) => !isPlugin(offer) && !offer.isUnlisted);
  switch (selection.type) {
    case "named":
      return [pickNamed(offers, selection)];
    case "everything":
      return covered(listed);
    case "skills": {
      const excluded = selection.exclude.map(portableName);
      return covered(
        listed.filter((offer) => isSkillFolder(offer) && !excluded.includes(portableName(offer.name))),
      );
    }
    case "package": {
      const members = packageMembers(offers, listed);
      if (!selection.skills) return covered(members);
      const skills = offers.filter(isSkillFolder);
      return [
        ...selection.skills.map((name) => pickOne(findOffers(skills, "skill", name), `skill:${name}`)),
        ...covered(members).filter(({ offer }) => !isSkillFolder(offer)),
      ];
    }
  }
}

/** A skill keeps its name, and a command of the same name goes in beside it under another. */
function covered(offers: readonly Offer[]): MatchedOffer[] {
  const namesakes = groupBy(offers, label);
  return offers.map((offer) => {
    const same = namesakes.get(label(offer)) ?? [offer];
    const keepsName = offer === (same.find(isSkillFolder) ?? same[0]);
    return { offer, isNamed: false, as: keepsName ? undefined : offer.distinctName };
  });
}

export function describeNamed({ kind, name, path = "" }: NamedSelection): string {
  return label({ kind, name: name ?? baseOf(path) });
}

/** The offer at a path, which a tool may have written with `./` or a trailing slash. */
export function offerAt(offers: readonly Offer[], { kind, path }: NamedSelection): Offer | undefined {
  const clean = path === undefined ? undefined : resolvePath("", path);
  return offers.find(
    (offer) => offer.kind === kind && [offer.path, ...offer.copies].some((p) => p === clean),
  );
}

/** The path tells namesakes apart, and the name finds what has moved. */
function pickNamed(offers: readonly Offer[], named: NamedSelection): OfferPick {
  const { kind, name } = named;
  const offer = offerAt(offers, named);
  const candidates = isFolderKind({ kind }) ? offers.filter(isSkillFolder) : offers;
  if (!offer)
    return pickOne(name === undefined ? [] : findOffers(candidates, kind, name), describeNamed(named));
  const isRenamed = name !== undefined && portableName(name) !== portableName(offer.name);
  return { offer, isNamed: true, as: isRenamed ? portableName(name) : undefined };
}

function pickOne(choices: Offer[], what: string): OfferPick {
  return choices[0] && choices.length === 1 ? { offer: choices[0], isNamed: true } : { what, choices };
}

/** APM takes a package for one thing: its `.apm` folder or a single skill, else a plugin, else a set of skills. */
function packageMembers(offers: readonly Offer[], listed: readonly Offer[]): readonly Offer[] {
  const isNative = ({ kind, path }: Offer): boolean =>
    isWithin(path, APM_FOLDER) || (isFolderKind({ kind }) && path === "");
  const isRootHook = ({ kind, path }: Offer): boolean => kind === "hook" && isWithin(path, "hooks");
  if (listed.some(isNative)) return listed.filter((offer) => isNative(offer) || isRootHook(offer));
  const plugins = offers.filter(({ kind, path, hostedAt }) => isPlugin({ kind }) && path === "" && !hostedAt);
  if (plugins.length === 1 && plugins[0]?.members?.length) return plugins[0].members;
  return listed.some(isSkillFolder) ? listed.filter(isSkillFolder) : listed;
}
