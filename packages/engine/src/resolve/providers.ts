import { posix } from "node:path";
import {
  asText,
  baseOf,
  isPlugin,
  joinPath,
  label,
  type Note,
  PalmError,
  quietly,
  resolvePath,
  unique,
  warning,
} from "@palm/core/internal";
import { type Dependency, findOffers, type Offer } from "@palm/discover/internal";
import type { LockedNeed } from "@palm/lock";
import {
  hostAndPath,
  isFolderAddress,
  isInAll,
  isSameRepository,
  rangeIn,
  readTag,
  tagsOfPackage,
  withoutCredentials,
} from "@palm/sources/internal";
import type { IndirectSource, Provider } from "../workspace/dependencies";
import { kindOfFile, parsePackage } from "./apm-address";
import { gitAddress, isRefreshed, openWanted, pinned, type Resolver } from "./indirect";
import { originOf } from "./origin";
import { assertAllowed } from "./policy";

/** One plugin's need, with the way by which the manifest leads to that plugin. */
export interface Demand extends LockedNeed {
  chain: string;
}

/** A plugin that declares dependencies. `catalog` is where it looks for plugins, and `home` has its files. */
export interface Declarer {
  catalog: IndirectSource;
  home: IndirectSource;
  offer: Offer;
  marketplace?: { name?: string; trusts: string[] };
}

/** `hostRef` is the tag for a plugin that its marketplace points to. `catalog` is where its own dependencies are. */
type Chosen = Provider & { catalog: IndirectSource; hostRef?: string };

/** A dependency that can be looked for. */
export interface Findable {
  need: LockedNeed;
  find(demands: readonly Demand[]): Promise<Chosen[]>;
}

/** A dependency as a need, or the warning that palm cannot install it. */
export async function findable(
  resolver: Resolver,
  dependency: Dependency,
  from: Declarer,
): Promise<Findable | Note> {
  const lacking = (what: string): Note =>
    warning("needs", `One of its dependencies is not installed: ${what}.`);
  if (dependency.type === "other") return lacking(dependency.what);
  if (dependency.type === "package")
    return (
      (await packageNeed(resolver, dependency, from)) ??
      lacking(
        `${withoutCredentials(dependency.git ?? dependency.path ?? "")}, which is no repository or folder that it can name`,
      )
    );
  const { name, marketplace, version } = dependency;
  const need = { id: `plugin:${name}`, version };
  const isOwn = marketplace === undefined || marketplace === from.marketplace?.name;
  const declared = resolver.workspace.manifest?.sources ?? [];
  const others = from.marketplace?.trusts.includes(marketplace ?? "") ? declared : [];
  const having = declared.filter(({ entries }) => entries.some((entry) => label(entry) === need.id));
  for (const catalog of unique([...having, ...(isOwn ? [from.catalog] : others)])) {
    const [offer] = findOffers(
      (await (await openWanted(resolver, catalog)).contents()).catalog.offers,
      "plugin",
      name,
    );
    const isListed =
      isOwn ||
      having.includes(catalog) ||
      (offer?.listedBy ?? offer?.manifests?.[0])?.marketplace?.name === marketplace;
    if (offer && isListed)
      return {
        need,
        find: (demands) =>
          findPlugin(resolver, { catalog, offer, isDeclared: having.includes(catalog) }, demands),
      };
  }
  return lacking(
    isOwn
      ? `${name}, which ${from.catalog.name} does not have`
      : `${name} from the marketplace ${marketplace}. Install it from there`,
  );
}

function rangesOf(demands: readonly Demand[]): string[] {
  return demands.flatMap(({ version }) => (version && rangeIn(version)) || []);
}

/** Whether what was chosen is right for each demand. A copy that states no version is taken at its word. */
export function meetsAll({ source, meets }: Provider, demands: readonly Demand[]): boolean {
  const refs = demands.flatMap(({ version }) => (version && !rangeIn(version) ? version : []));
  return (
    refs.every((ref) => ref === source.ref) &&
    (meets.version === undefined || isInAll(meets.version, rangesOf(demands)))
  );
}

export function impossible(demands: readonly Demand[], has: string): PalmError {
  const lines = unique(
    demands.flatMap(({ chain, version }) => (version ? `  ${chain} needs ${version}` : [])),
  );
  const message = [
    `No version of ${demands[0]?.id} suits all that need it. ${has}`,
    ...lines,
    "Do without one of them, or move it to another version. To see what is installed:",
  ];
  return new PalmError("E_CONFLICT", message.join("\n"), { next: { run: "list" } });
}

/** The newest tag that suits every range. Undefined where there is no range, or the package has no tags. */
async function tagFor(
  { workspace, sources }: Resolver,
  url: string | undefined,
  name: string,
  demands: readonly Demand[],
  orPlain: boolean,
): Promise<string | undefined> {
  const ranges = rangesOf(demands);
  if (url === undefined || ranges.length === 0) return undefined;
  assertAllowed(workspace, { name, url, entries: [] });
  const tags = tagsOfPackage((await (await sources.repository({ url })).refs()).tags.keys(), name, orPlain);
  return tags.find(({ version }) => isInAll(version.version, ranges))?.tag;
}

const versionIn = (tag: string | undefined): string | undefined => readTag(tag ?? "")?.version.version;

/** A range is over the tags `<name>--v<version>`, and without a match the marketplace's own copy must suit. */
async function findPlugin(
  resolver: Resolver,
  { catalog, offer, isDeclared }: { catalog: IndirectSource; offer: Offer; isDeclared: boolean },
  demands: readonly Demand[],
): Promise<Chosen[]> {
  const { id } = demands[0] as Demand;
  const entry = { kind: offer.kind, name: isDeclared ? id.slice("plugin:".length) : offer.reference };
  const { origin, pin } = await openWanted(resolver, catalog);
  const host = offer.hostedAt && gitAddress(offer.hostedAt.source);
  const url = offer.hostedAt ? host?.url : pin?.url;
  const tag = isDeclared ? undefined : await tagFor(resolver, url, offer.name, demands, Boolean(host));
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
  const hasTags =
    !isDeclared &&
    own.meets.version === undefined &&
    (await tagFor(
      resolver,
      url,
      offer.name,
      rangesOf(demands).map(() => ({ id, chain: "", version: ">=0.0.0" })),
      Boolean(host),
    ));
  if (meetsAll(own, demands) && !hasTags) return [own];
  const has = own.meets.version ?? versionIn(hasTags || undefined);
  throw impossible(
    demands,
    `${isDeclared ? `palm.yaml has it from ${catalog.name}` : `${catalog.name} has it`}${has ? ` at ${has}` : ""}.`,
  );
}

/** Where an APM package is. `file` is for one that is a single file of that source. */
type PackagePlace = Pick<IndirectSource, "name" | "url" | "root" | "ref"> & { file?: string };

async function packageNeed(
  resolver: Resolver,
  dependency: Extract<Dependency, { type: "package" }>,
  from: Declarer,
): Promise<Findable | undefined> {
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
  { home, offer }: Declarer,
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
  from: Declarer,
): Promise<Chosen[]> {
  const [{ id, chain }] = demands as [Demand];
  const source = declaredAt(resolver, place) ?? (await packageSource(resolver, place, demands, from));
  const opened = await openWanted(resolver, source);
  const meets = { id, version: versionIn(opened.pin?.tag), root: source.root };
  const offers = selected((await opened.contents()).catalog.offers, place.file, demands);
  if (offers.length === 0)
    throw new PalmError("E_NOT_FOUND", `${chain} needs ${id}, which has nothing to install.`);
  const chosen = offers.map(({ kind, reference: name }) => ({
    source,
    entry: { kind, name },
    meets,
    catalog: source,
  }));
  if (chosen.every((one) => meetsAll(one, demands))) return chosen;
  throw impossible(demands, source.entries.length > 0 ? `palm.yaml has it at ${source.ref}.` : "");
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
  from: Declarer,
): Promise<IndirectSource> {
  if (url === undefined) return { name, entries: [] };
  const [{ chain }] = demands as [Demand];
  const exact = demands.find(({ version }) => version && !rangeIn(version))?.version;
  const tag = exact ? undefined : await tagFor(resolver, url, baseOf(root ?? name), demands, true);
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
