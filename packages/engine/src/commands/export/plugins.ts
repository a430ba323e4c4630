import {
  asFlag,
  asObject,
  asText,
  defined,
  FileError,
  helpFor,
  isObject,
  isPlugin,
  type Json,
  type JsonObject,
  label,
  mapValues,
  type Note,
  omit,
  PalmError,
  pickBy,
  portableName,
  someOf,
  warning,
} from "@palm/core/internal";
import {
  type Catalog,
  isPathHook,
  MEMBER_KEYS,
  type Offer,
  type PluginManifest,
  prefixOf,
} from "@palm/discover/internal";
import { withoutCredentials } from "@palm/sources/internal";
import type { PluginFormat, PluginIdentity, Target } from "@palm/targets";

/** One plugin of the folder that is exported. */
export interface AuthoredPlugin {
  name: string;
  root: string;
  members: Offer[];
  /** Absent for a folder that has no manifest. */
  offer?: Offer;
}

const ABOUT = ["version", "description", "author", "homepage", "repository", "license", "keywords"];
/** These keys of a marketplace's entry are about the listing, and no plugin's manifest takes them. */
const LISTING = ["category", "tags", "policy"];
const UNVERSIONED = "0.0.0";

/** The plugins of a folder. One without a manifest is a plugin of all that it offers, under the folder's name. */
export function pluginsIn({ offers }: Catalog, folder: string): { plugins: AuthoredPlugin[]; notes: Note[] } {
  const listed = offers.filter(({ isUnlisted }) => !isUnlisted);
  const entities = listed.filter((offer) => !isPlugin(offer) && !offer.hostedAt);
  const declared = listed.filter((offer) => isPlugin(offer) && !offer.hostedAt);
  const broken = declared.find(
    ({ problem }) => problem && (problem.code !== "E_NOT_FOUND" || declared.length === 1),
  );
  if (broken?.problem) throw broken.problem;
  if (declared.length === 0 && entities.length === 0)
    throw new PalmError("E_NOT_FOUND", `${folder} has nothing to export.`, helpFor("export"));
  if (declared.length === 0) {
    const name = portableName(folder) || "plugin";
    const message = `The folder has no manifest, so the plugin is ${name} ${UNVERSIONED}. A plugin.json can give its name, version, author and license.`;
    return { plugins: [{ name, root: "", members: entities }], notes: [warning("manual-step", message)] };
  }
  const plugins = declared.map((offer) => ({
    name: prefixOf(offer),
    root: offer.root,
    members: (offer.members ?? []).filter((member) => !isPathHook(member)),
    offer,
  }));
  const members = new Set(declared.flatMap((offer) => offer.members ?? []));
  const leftOut = (which: readonly Offer[], reason: string): Note[] =>
    which.length > 0 ? [warning("left-out", `Not exported, ${reason}: ${someOf(which.map(label))}.`)] : [];
  const notes = [
    ...leftOut(
      entities.filter((offer) => !members.has(offer)),
      "since no plugin's first manifest has them",
    ),
    ...leftOut(
      listed.filter(({ hostedAt }) => hostedAt),
      "since they are hosted elsewhere",
    ),
    ...declared.flatMap(({ lacks = [] }) => lacks.map(({ message }) => warning("left-out", message))),
  ];
  return { plugins, notes };
}

/** A plugin's own manifests count more than its marketplace's entry. */
function manifestsOf({ offer }: AuthoredPlugin): PluginManifest[] {
  const manifests = offer?.manifests ?? [];
  return manifests.toSorted((a, b) => Number(a.isMarketplaceEntry ?? 0) - Number(b.isMarketplaceEntry ?? 0));
}

/** What a harness's manifest says of a plugin. Throws if a field that the harness needs is missing or refused. */
export function identityOf(plugin: AuthoredPlugin, target: Target): PluginIdentity {
  const manifests = manifestsOf(plugin);
  const fieldOf = (key: string): Json | undefined =>
    manifests
      .map(({ data }) => data[key])
      .find((value) => value !== undefined && value !== null && value !== "");
  const fields = defined<Json>(Object.fromEntries(ABOUT.map((key) => [key, fieldOf(key)])));
  const about = plugin.offer ? inCommonForm(fields) : { version: UNVERSIONED };
  const [first] = manifests;
  // A harness reads one manifest, so the name must stand in the one that counts most.
  const stated: JsonObject = { ...about, name: first ? (asText(first.data.name) ?? "") : plugin.name };
  for (const [key, allowed] of Object.entries((target.pluginFormat as PluginFormat).requires)) {
    const value = asText(stated[key]);
    if (allowed.test(value ?? "")) continue;
    const fault = value
      ? `has a "${key}" that ${target.name} refuses: it must match ${allowed.source}`
      : `lacks "${key}", which ${target.name} requires`;
    const path = first?.path ?? ".";
    throw new FileError(
      "E_PARSE",
      `${path} ${fault}. ${key === "name" ? "" : `Mend that, or leave ${target.id} out with --target. `}Nothing was written.`,
      { path, word: key },
    );
  }
  const own = manifests
    .filter(({ format }) => format === target.id)
    .map(({ data, isMarketplaceEntry }) =>
      omit(data, isMarketplaceEntry ? ["source", "strict", ...LISTING] : []),
    );
  const merged: JsonObject = Object.assign({}, ...own.toReversed());
  return {
    name: plugin.name,
    about,
    own: withoutSecretDefaults(omit(merged, ["$schema", "name", ...ABOUT, ...MEMBER_KEYS])),
  };
}

/** How the author's marketplace for this harness lists a plugin. */
export function listingOf(plugin: AuthoredPlugin, target: Target): JsonObject {
  const entry = manifestsOf(plugin).find(
    ({ isMarketplaceEntry, format }) => isMarketplaceEntry && format === target.id,
  );
  return pickBy(entry?.data ?? {}, (_, key) => LISTING.includes(key));
}

/** The default of a sensitive setting is the author's own secret. */
function withoutSecretDefaults(manifest: JsonObject): JsonObject {
  const { userConfig } = manifest;
  const cleaned = (setting: Json): Json =>
    isObject(setting) && asFlag(setting.sensitive) ? omit(setting, ["default"]) : setting;
  return isObject(userConfig) ? { ...manifest, userConfig: mapValues(userConfig, cleaned) } : manifest;
}

/** Some manifests take npm's forms, or YAML's number for a version. */
function inCommonForm(fields: JsonObject): JsonObject {
  const { version, author, repository, homepage } = fields;
  const address = (url: Json | undefined): string | undefined =>
    asText(url) && withoutCredentials(String(url));
  const [name, email] = [/^[^<(]+/, /(?<=<)[^<>]+/].map((part) =>
    part.exec(asText(author) ?? "")?.[0].trim(),
  );
  return defined<Json>({
    ...fields,
    version: version === undefined ? undefined : String(version),
    author: isObject(author) ? author : name && defined({ name, email }),
    repository: address(asText(repository) ?? asObject(repository).url),
    homepage: address(homepage),
  });
}
