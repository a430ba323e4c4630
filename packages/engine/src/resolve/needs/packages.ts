import { posix } from "node:path";
import { allInOrder, baseOf, isPlugin, joinPath, PalmError, quietly, resolvePath } from "@palm/core/internal";
import { type Dependency, findOffers, type Offer } from "@palm/discover/internal";
import { hostAndPath, isFolderAddress, isSameRepository, rangeIn } from "@palm/sources/internal";
import type { IndirectSource } from "../../workspace/dependencies";
import { kindOfFile, parsePackage } from "../apm-address";
import { gitAddress, isRefreshed, openWanted, pinned, type Resolver } from "../indirect";
import { originOf } from "../origin";
import type { OpenSource } from "../sources";

import {
  type Chosen,
  type Demand,
  type Dependent,
  type FindableNeed,
  impossible,
  meetsAll,
  rangesOf,
  tagFor,
  versionIn,
} from "./demands";

/** Where an APM package is. `file` is for one that is a single file of that source. */
type PackagePlace = Pick<IndirectSource, "name" | "url" | "root" | "ref"> & { file?: string };

export async function packageNeed(
  resolver: Resolver,
  dependency: Extract<Dependency, { type: "package" }>,
  from: Dependent,
): Promise<FindableNeed | undefined> {
  const { git, skills } = dependency;
  const isLocal = git === undefined || isFolderAddress(git);
  const place = isLocal
    ? await besidePlugin(resolver, git ?? dependency.path ?? "", dependency.isFromTop, from)
    : quietly(() => inRepository(git, dependency));
  if (!place) return undefined;
  const id = joinPath(
    (place.url && hostAndPath(place.url)) ?? place.name,
    place.root ?? "",
    place.file ?? "",
  );
  return {
    need: { id, version: place.ref, skills },
    find: (demands) => findPackage(resolver, place, demands, from),
  };
}

function inRepository(git: string, { path, ref }: { path?: string; ref?: string }): PackagePlace | undefined {
  const written = parsePackage(git, { isRepository: path !== undefined });
  const inside = resolvePath("", path ?? written.path ?? "");
  const file = kindOfFile(inside) && inside;
  const address = inside === undefined ? undefined : gitAddress(written.address, file ? undefined : inside);
  return (
    address && { name: address.name, url: address.url, root: address.root, ref: ref ?? written.ref, file }
  );
}

/** A package in the same commit, which may not lead out of its repository. */
async function besidePlugin(
  resolver: Resolver,
  path: string,
  isFromTop: boolean | undefined,
  { home, offer }: Dependent,
): Promise<PackagePlace | undefined> {
  const { origin, pin } = await openWanted(resolver, home);
  if (/^([/~]|\w:)/.test(path)) return undefined;
  if (origin.type !== "git") {
    const folder = posix.join(home.name, home.root ?? "", isFromTop ? "" : offer.root, path);
    return { name: isFolderAddress(folder) ? folder : `./${folder}` };
  }
  const root = resolvePath(isFromTop ? "" : joinPath(origin.root, offer.root), path);
  const address = root === undefined ? undefined : gitAddress(origin.url, root);
  return address && { name: address.name, url: address.url, root: address.root, ref: pin?.commit };
}

async function findPackage(
  resolver: Resolver,
  place: PackagePlace,
  demands: readonly Demand[],
  from: Dependent,
): Promise<Chosen[]> {
  const [{ id, chain }] = demands as [Demand];
  const source = declaredAt(resolver, place) ?? (await packageSource(resolver, place, demands, from));
  const opened = await openWanted(resolver, source);
  const meets = { id, version: versionIn(opened.pin?.tag), root: source.root };
  const offers = selected((await opened.contents()).catalog.offers, place.file, demands);
  if (offers.length === 0)
    throw new PalmError("E_NOT_FOUND", `${chain} needs ${id}, which has nothing to install.`);
  const chosen = await allInOrder(
    offers.map(async (offer): Promise<Chosen> => {
      const twin = await declaredTwin(resolver, opened, offer);
      return twin
        ? { ...twin, meets: { id, version: twin.version }, catalog: twin.source }
        : { source, entry: { kind: offer.kind, name: offer.reference }, meets, catalog: source };
    }),
  );
  if (chosen.every((one) => meetsAll(one, demands))) return chosen;
  throw impossible(demands, source.entries.length > 0 ? `palm.yaml has it at ${source.ref}.` : "");
}

/** The manifest's entry for the same folder or file of the same repository, which it has through another source. */
async function declaredTwin(
  resolver: Resolver,
  { name, origin }: OpenSource,
  { kind, path }: Offer,
): Promise<(Pick<Chosen, "source" | "entry"> & { version?: string }) | undefined> {
  const { scope, manifest } = resolver.workspace;
  for (const source of manifest?.sources ?? []) {
    const other = originOf(scope, source);
    if (
      source.name === name ||
      origin.type !== "git" ||
      other.type !== "git" ||
      !isSameRepository(other.url, origin.url)
    )
      continue;
    const { pin, contents } = await openWanted(resolver, source);
    const { offers } = (await contents()).catalog;
    const isThere = (offer: Offer): boolean =>
      offer.kind === kind && joinPath(other.root, offer.path) === joinPath(origin.root, path);
    const entry = source.entries.find((one) => findOffers(offers, one.kind, one.name).some(isThere));
    if (entry) return { source, entry: { kind, name: entry.name }, version: versionIn(pin?.tag) };
  }
  return undefined;
}

function declaredAt(
  { workspace: { scope, manifest } }: Resolver,
  { name, url, root = "" }: PackagePlace,
): IndirectSource | undefined {
  return manifest?.sources.find((source) => {
    const origin = originOf(scope, source);
    const isThere =
      origin.type === "git"
        ? url !== undefined && isSameRepository(origin.url, url) && origin.root === root
        : source.name === name;
    return isThere && source.entries.length > 0;
  });
}

async function packageSource(
  resolver: Resolver,
  { name, url, root }: PackagePlace,
  demands: readonly Demand[],
  from: Dependent,
): Promise<IndirectSource> {
  if (url === undefined) return { name, entries: [] };
  const [{ chain }] = demands as [Demand];
  const exact = demands.find(({ version }) => version && !rangeIn(version))?.version;
  const tag = exact ? undefined : await tagFor(resolver, url, baseOf(root ?? name), rangesOf(demands), true);
  if (!exact && !tag && rangesOf(demands).length > 0) throw impossible(demands, "None of its tags does.");
  const place = {
    name,
    url,
    root,
    ref: exact ?? tag ?? "HEAD",
    isRefreshed: isRefreshed(resolver.mode, from.home),
  };
  const same = resolver.named.get(name);
  // Two single files of one repository share its source.
  return same && !same.listing && same.url === url && same.ref === place.ref
    ? same
    : pinned(resolver, place, { suffix: "dependency", chain });
}

/** A package is its plugin, or else all that it offers. */
function selected(offers: readonly Offer[], file: string | undefined, demands: readonly Demand[]): Offer[] {
  if (file) return offers.filter(({ path, copies }) => [path, ...copies].includes(file));
  const usable = offers.filter(({ isUnlisted, problem }) => !isUnlisted && !problem);
  const names = demands.every(({ skills }) => skills)
    ? demands.flatMap(({ skills = [] }) => skills)
    : undefined;
  if (names)
    return usable.filter(
      ({ kind, name, aliases }) => kind === "skill" && [name, ...aliases].some((one) => names.includes(one)),
    );
  const plugin = usable.find((offer) => isPlugin(offer) && offer.root === "");
  return plugin ? [plugin] : usable.filter((offer) => !isPlugin(offer));
}
