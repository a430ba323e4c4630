import { cached, groupBy, label, PalmError, portableName, settled, uniqueBy } from "@palm/core/internal";
import { brokenManifestIn, dependenciesOf, findOffers, type Offer } from "@palm/discover/internal";
import type { Source } from "@palm/manifest";
import { resolveRef } from "@palm/sources/internal";
import { isLinked } from "../../resolve/pasted-link";
import { offerPool, selectorFor } from "../../resolve/pools";
import type { OpenSource, Sources } from "../../resolve/sources";
import { fits, parseSelector, type Selector, select } from "../../selector";

export interface Choice {
  offer: Offer;
  /** The name that picked it, unless `--all` or a glob did. */
  typed?: string;
  /** Whether the offer must be renamed, since another of its name goes in too. */
  needsDistinctName: boolean;
}

interface Offering {
  sources: Sources;
  declared: Source;
  source: OpenSource;
  offers: readonly Offer[];
  /** The file or folder that a pasted link showed. Globs keep to it. */
  linked?: string;
}

/** The offers that the names, globs and `--all` of a command pick. */
export async function chooseOffers(
  offering: Offering,
  { source: address, names = [], all }: { source: string; names?: readonly string[]; all?: boolean },
): Promise<Choice[]> {
  const { source, offers, linked } = offering;
  const pool = offerPool(source, offers, { run: "install", source: address });
  const selectors = [...names, ...(all ? ["**"] : [])].map(parseSelector);
  const typed = new Map<Offer, string>();
  for (const selector of selectors.filter(({ matches }) => !matches)) {
    const isMissing = pool.find(selector).length === 0;
    if (isMissing && (await isRef(offering, selector.text))) {
      const message = `"${selector.text}" is a version of ${source.name}, and a version goes after a #:`;
      const others = names.filter((name) => name !== selector.text);
      const next = { source: `${address.split("#")[0]}#${selector.text}`, names: others };
      throw new PalmError("E_NOT_FOUND", message, { next });
    }
    const broken = isMissing ? brokenManifestIn((await source.contents()).catalog) : undefined;
    if (broken)
      throw new PalmError(
        broken.code,
        `${source.name} has no "${selector.text}" that palm can read. ${broken.message}`,
        { next: pool.listing },
      );
    const branch = isMissing ? await branchThatHas(offering, selector) : undefined;
    if (branch !== undefined) {
      const message = `${source.name} has no "${selector.text}" at ${source.pin?.tag}, but has it on ${branch}:`;
      throw new PalmError("E_NOT_FOUND", message, { next: { source: `${address.split("#")[0]}#${branch}` } });
    }
    cached(typed, select(pool, selector)[0], () => selector.text);
  }
  const globs = selectors.filter(({ matches }) => matches);
  const matched = linked
    ? offers.filter(
        (offer) => isLinked(offer, linked) && globs.some((glob) => fits(glob, offer.kind, [offer.name])),
      )
    : [
        ...globs.flatMap((glob) => select(pool, glob)),
        // All of a package includes what it depends on.
        ...offers.filter(
          (offer) => all && offer.root === "" && !offer.problem && dependenciesOf(offer).length > 0,
        ),
      ];
  // A link to one file names it.
  for (const offer of matched.filter(({ path }) => path === linked))
    cached(typed, offer, () => selectorFor(offer));
  const spelling = ({ kind, name }: Offer): string => label({ kind, name: portableName(name) });
  const namesakes = groupBy(typed.keys(), spelling);
  return uniqueBy([...typed.keys(), ...matched], ({ kind, path, name }) => `${kind} ${path} ${name}`).map(
    (offer) => ({
      offer,
      typed: typed.get(offer),
      needsDistinctName:
        !typed.has(offer) || offer.yieldsName === true || namesakes.get(spelling(offer))?.length !== 1,
    }),
  );
}

/** npm and GitHub Actions write a version as `acme/kit@v1`, where palm reads a name. */
async function isRef({ sources, source: { origin } }: Offering, text: string): Promise<boolean> {
  if (origin.type !== "git") return false;
  const refs = await settled((await sources.repository(origin)).refs());
  return !(refs instanceof PalmError) && resolveRef(refs, text, origin) !== undefined;
}

/** A repository's newest tag is often far behind, so a name that it lacks is looked for on the default branch. */
async function branchThatHas(
  { sources, declared, source }: Offering,
  selector: Selector,
): Promise<string | undefined> {
  if (source.origin.type !== "git" || source.pin?.tag === undefined) return undefined;
  try {
    const { defaultBranch } = await (await sources.repository(source.origin)).refs();
    const { catalog } = await (await sources.open({ ...declared, ref: defaultBranch }, undefined)).contents();
    return findOffers(catalog.offers, selector.kind, selector.name).length > 0 ? defaultBranch : undefined;
  } catch (error) {
    // The default branch is read only for a better hint, so a failure there leaves the first error.
    if (error instanceof PalmError) return undefined;
    throw error;
  }
}
