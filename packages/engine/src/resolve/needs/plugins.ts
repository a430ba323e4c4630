import { allInOrder, asText, label } from "@palm/core/internal";
import { findOffers, type Offer } from "@palm/discover/internal";
import type { IndirectSource } from "../../workspace/dependencies";
import { gitAddress, isHostedIn, isRefreshed, openWanted, pinned, type Resolver } from "../indirect";
import { originOf } from "../origin";

import {
  type Chosen,
  type Demand,
  type Dependent,
  impossible,
  meetsAll,
  rangesOf,
  tagFor,
  versionIn,
} from "./demands";

/** A plugin in a source. `isDeclared` when the manifest installs it from there. */
interface Listed {
  catalog: IndirectSource;
  offer: Offer;
  isDeclared: boolean;
}

/** Where a plugin comes from: the marketplace that is named or else its needer's own, unless the manifest has it from its real repository. */
export async function catalogOf(
  resolver: Resolver,
  { name, marketplace }: { name: string; marketplace?: string },
  from: Dependent,
): Promise<Listed | undefined> {
  const declared = resolver.workspace.manifest?.sources ?? [];
  const having = declared.filter(({ entries }) => entries.some((entry) => label(entry) === `plugin:${name}`));
  const listedIn = async (catalogs: readonly IndirectSource[]): Promise<Listed[]> => {
    const listed = catalogs.map(async (catalog) => {
      const [offer] = findOffers(
        (await (await openWanted(resolver, catalog)).contents()).catalog.offers,
        "plugin",
        name,
      );
      return offer
        ? [{ catalog, offer, isDeclared: having.some((source) => source.name === catalog.name) }]
        : [];
    });
    return (await allInOrder(listed)).flat();
  };
  const installed = await listedIn(having);
  if (marketplace === undefined) {
    const [own] = await listedIn([from.catalog]);
    const isTheSame = ({ catalog }: Listed): boolean => {
      const origin = originOf(resolver.workspace.scope, catalog);
      return (
        !own ||
        (origin.type === "git" &&
          isHostedIn(own.offer, { ...catalog, url: origin.url, root: origin.root || undefined }))
      );
    };
    return installed.find(isTheSame) ?? own;
  }
  const trusted = from.marketplace?.trusts.includes(marketplace) ? await listedIn(declared) : [];
  const nameOf = ({ offer }: Listed): string | undefined =>
    (offer.listedBy ?? offer.manifests?.[0])?.marketplace?.name;
  return (
    [...installed, ...trusted].find((one) => nameOf(one) === marketplace) ??
    installed.find((one) => !nameOf(one))
  );
}

/** A range is over the tags `<name>--v<version>`, and without a match the marketplace's own copy must suit. */
export async function findPlugin(
  resolver: Resolver,
  { catalog, offer, isDeclared, name }: Listed & { name: string },
  demands: readonly Demand[],
): Promise<Chosen[]> {
  const { id } = demands[0] as Demand;
  const entry = { kind: offer.kind, name: isDeclared ? name : offer.reference };
  const { origin, pin } = await openWanted(resolver, catalog);
  const host = offer.hostedAt && gitAddress(offer.hostedAt.source);
  const url = offer.hostedAt ? host?.url : pin?.url;
  const tag = isDeclared
    ? undefined
    : await tagFor(resolver, url, offer.name, rangesOf(demands), Boolean(host));
  const meets = { id, version: versionIn(tag) };
  if (tag && host) return [{ source: catalog, entry, meets, catalog, hostRef: tag }];
  if (tag && origin.type === "git") {
    const place = {
      name: `${catalog.name}+${offer.name}`,
      url: origin.url,
      root: origin.root || undefined,
      ref: tag,
      isRefreshed: isRefreshed(resolver.mode, catalog),
    };
    const source = await pinned(resolver, place, { suffix: "2", chain: id });
    return [{ source, entry, meets: { ...meets, root: place.root }, catalog }];
  }
  const stated = [...(offer.manifests ?? []), ...(offer.listedBy ? [offer.listedBy] : [])].map(({ data }) =>
    asText(data.version),
  );
  const own = { source: catalog, entry, meets: { id, version: versionIn(stated[1] ?? stated[0]) }, catalog };
  // A copy that states no version is taken at its word only where no tag says otherwise.
  const isInDoubt = !isDeclared && own.meets.version === undefined && rangesOf(demands).length > 0;
  const newest = isInDoubt ? await tagFor(resolver, url, offer.name, [">=0.0.0"], Boolean(host)) : undefined;
  if (meetsAll(own, demands) && !newest) return [own];
  const has = own.meets.version ?? versionIn(newest);
  throw impossible(
    demands,
    `${isDeclared ? `palm.yaml has it from ${catalog.name}` : `${catalog.name} has it`}${has ? ` at ${has}` : ""}.`,
  );
}
