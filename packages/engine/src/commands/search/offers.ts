import { canonicalJson, isPlugin, oneLine, quietly, truncate } from "@palm/core/internal";
import { shortKey } from "@palm/core/internal/hash";
import { brokenManifestIn, type Offer } from "@palm/discover/internal";
import type { Source } from "@palm/manifest";
import { openCache } from "@palm/sources/internal";
import type { OpenSource } from "../../resolve/sources";
import type { Scope } from "../../scope/scope";

/** Raise it when `listed` or discovery gives something else for the same commit. */
const REVISION = 1;
const MAX_DESCRIPTION = 600;

/** What a search keeps of an offer. */
export interface ListedOffer extends Pick<Offer, "kind" | "name" | "reference" | "path" | "description"> {
  hostedAt?: string;
  problem?: string;
}

/** What a source offers. A commit is read once, and its listing then comes from the cache without git. */
export async function listedOffers(
  scope: Scope,
  { layout }: Source,
  source: OpenSource,
): Promise<ListedOffer[]> {
  const { name, origin, pin } = source;
  const cache = pin && openCache(scope.cacheFolder, pin.url);
  const root = origin.type === "git" ? origin.root : "";
  const key = `offers-${shortKey(canonicalJson([REVISION, pin?.commit, root, layout]))}`;
  // palm wrote the record whole, under this revision, so its thousands of items are not checked again.
  const saved = cache?.savedRecord(key);
  if (Array.isArray(saved)) return saved;
  scope.context.onProgress?.({ step: "fetch", message: `Reading what ${name} offers` });
  const { catalog } = await source.contents();
  const broken = brokenManifestIn(catalog);
  if (broken) throw broken;
  const fresh = catalog.offers.filter(({ isUnlisted }) => !isUnlisted).map(listed);
  quietly(() => cache?.saveRecord(key, fresh));
  return fresh;
}

function listed(offer: Offer): ListedOffer {
  const { kind, name, reference, path, description } = offer;
  return {
    kind,
    name,
    reference,
    path,
    description: description && truncate(oneLine(description), MAX_DESCRIPTION),
    hostedAt: offer.hostedAt?.source || undefined,
    problem: problemOf(offer),
  };
}

function problemOf(offer: Offer): string | undefined {
  const { reference, hostedAt, problem } = offer;
  if (/\p{Cc}/u.test(reference)) return "Its folder's name has a control character.";
  if (!hostedAt?.source) return problem?.message;
  // `install` follows a marketplace's entry to its repository, but no submodule.
  return isPlugin(offer) ? undefined : `It is a submodule. Install it from ${hostedAt.source}.`;
}
