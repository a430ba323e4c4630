import {
  asList,
  asObject,
  asText,
  attempt,
  baseOf,
  below,
  decode,
  groupBy,
  isObject,
  isSafeName,
  type Json,
  type JsonObject,
  joinPath,
  omit,
  PalmError,
  parseYaml,
  readFiles,
  resolvePath,
  type SourceFiles,
  type Submodule,
  sortBy,
  uniqueBy,
} from "@palm/core/internal";
import { type InputFile, parseConfig, SOURCE_FORMATS, safeName } from "@palm/targets";
import { ignoredFolderReason } from "../conventions";
import type { PassedOver } from "../offer";
import { fileIn } from "../read-offer";
import { manifestFault } from "./faults";

export interface Plugin {
  name: string;
  root: string;
  description?: string;
  /** What describes it, in order of authority: its marketplace entry, then its manifest for each harness. */
  manifests: PluginManifest[];
  /** Its source, when it is not in this one. */
  hostedAt?: HostedAt;
}

/** A plugin's manifest that cannot be read. */
export interface BrokenManifest {
  root: string;
  /** The name that its text seems to give. */
  name: string;
  fault: PalmError;
  /** It is Claude Code's, which then loads nothing of the plugin. */
  isFatal: boolean;
}

export interface PluginManifest {
  path: string;
  /** The id of the target that it is written for. */
  format?: string;
  data: JsonObject;
  isMarketplaceEntry?: boolean;
  /** For such an entry: its marketplace's name, and the others whose plugins it may depend on. */
  marketplace?: { name?: string; trusts: string[] };
}

/** Another repository, as `palm install` takes it. */
export interface HostedAt {
  source: string;
  root?: string;
  /** For a marketplace's entry: a marketplace that lists just it, as the root of that source, and that file's path. */
  listing?: { path: string; text: string };
  /** Where it comes from, if that is no git repository. */
  other?: string;
}

const MANIFEST = /(?:^|\/)((?:\.[\w-]+\/(?:plugin\/)?)?plugin\.json|gemini-extension\.json|apm\.ya?ml)$/;
const MARKETPLACE = /(?:^|\/)(\.[\w-]+\/(?:plugins?\/)?marketplace\.json)$/;

interface ManifestFile extends PluginManifest {
  /** The folder that it speaks for. */
  base: string;
}

interface Plugins {
  plugins: Plugin[];
  broken: BrokenManifest[];
  rules: string[];
  passedOver: PassedOver[];
}

/** A version is text, which YAML would take for a number: `1.10` is not `1.1`. */
function parseManifest(file: InputFile): JsonObject {
  const data = parseConfig(file);
  if (typeof data.version !== "number" || !/\.ya?ml$/.test(file.path)) return data;
  return { ...data, version: String(parseYaml(decode(file.bytes), file.path, "failsafe").get("version")) };
}

/** Reads every marketplace and plugin manifest of a source. */
export async function findPlugins(source: SourceFiles, sourceName: string): Promise<Plugins> {
  const paths = [...source.tree.files.keys()].filter((path) => MANIFEST.test(path) || MARKETPLACE.test(path));
  const contents = await readFiles(source, paths);
  const submodules = (await source.tree.submodules?.()) ?? [];
  const passedOver: PassedOver[] = [];
  const broken: BrokenManifest[] = [];
  const read = (pattern: RegExp, listed: ReadonlySet<string>): ManifestFile[] =>
    sortBy(
      paths.filter((path) => pattern.test(path)),
      authority,
    ).flatMap((path) => {
      const name = pattern.exec(path)?.[1] ?? "";
      const base = path.slice(0, -name.length).replace(/\/$/, "");
      const data = attempt(() => parseManifest(fileIn(contents, path)));
      const reason = ignoredFolderReason(base, listed) ?? (data instanceof PalmError ? data : undefined);
      if (reason) passedOver.push({ path, reason });
      const isClaudes = formatOf(path) === SOURCE_FORMATS[0]?.id;
      const fault =
        reason ?? (isClaudes ? manifestFault(fileIn(contents, path), data as JsonObject) : undefined);
      if (pattern === MANIFEST && fault instanceof PalmError) {
        const written = /"name"\s*:\s*"([^"\n]+)"/.exec(decode(contents.get(path) ?? new Uint8Array()))?.[1];
        broken.push({
          root: base,
          name: safeName(written ?? baseOf(base || sourceName)),
          fault,
          isFatal: isClaudes,
        });
      }
      return reason || data instanceof PalmError ? [] : [{ path, base, data, format: formatOf(path) }];
    });

  const marketplaces = read(MARKETPLACE, new Set());
  const entries = marketplaces.flatMap((marketplace) =>
    entriesOf(marketplace, source, submodules, passedOver),
  );
  const listed = new Set(entries.filter(({ hostedAt }) => hostedAt === undefined).map(({ root }) => root));
  const manifests = read(MANIFEST, listed).filter((manifest) => isPluginManifest(manifest, source));
  const byRoot = groupBy(manifests, ({ base }) => base);

  const inMarketplace = entries.map((entry): Plugin => {
    const own = entry.hostedAt === undefined ? (byRoot.get(entry.root) ?? []) : [];
    const description = entry.description ?? asText(own[0]?.data.description);
    return { ...entry, description, manifests: [...entry.manifests, ...own] };
  });
  const hosted = groupBy(
    entries.filter(({ hostedAt }) => hostedAt !== undefined),
    ({ name }) => name,
  );
  const onDisk = [...byRoot]
    .filter(([root, own]) => !listed.has(root) || hosted.has(asText(own[0].data.name) ?? ""))
    .map(([root, own]): Plugin => {
      const name = asText(own[0].data.name) ?? baseOf(root || sourceName);
      return { name: safeName(name), root, description: asText(own[0].data.description), manifests: own };
    })
    .map((plugin, _, all): Plugin => {
      // A marketplace may list its own repository as if it were another. The entry then describes the plugin that is here.
      const isFirst = all.find(({ name }) => name === plugin.name) === plugin;
      const entry = isFirst ? hosted.get(plugin.name)?.[0] : undefined;
      return entry ? { ...plugin, manifests: [...entry.manifests, ...plugin.manifests] } : plugin;
    });
  const here = uniqueBy(
    [...inMarketplace, ...onDisk].filter(({ hostedAt }) => hostedAt === undefined),
    ({ name, root }) => `${name} ${root}`,
  );
  const names = new Set(here.map(({ name }) => name));
  const elsewhere = uniqueBy(
    inMarketplace.filter(({ hostedAt, name }) => hostedAt !== undefined && !names.has(name)),
    ({ name }) => name,
  );
  const kinds = [...groupBy(manifests, ({ path, base }) => path.slice(base.length).replace(/^\//, ""))];
  const rules = [
    ...marketplaces.map(({ path }) => path),
    ...kinds.map(([name, { length }]) => (length > 1 ? `${name} (${length})` : name)),
  ];
  return {
    plugins: [...here, ...elsewhere].filter(({ name }) => isSafeName(name)),
    broken,
    rules,
    passedOver,
  };
}

function formatOf(path: string): string | undefined {
  const manifest = path.replace(/marketplace\.json$/, "plugin.json");
  return SOURCE_FORMATS.find(
    ({ pluginManifest }) => pluginManifest && `/${manifest}`.endsWith(`/${pluginManifest}`),
  )?.id;
}

/** Manifests can disagree. The first target's counts the most, and one nearer the root more than one below. */
function authority(path: string): string {
  const rank = SOURCE_FORMATS.findIndex(({ id }) => id === formatOf(path));
  return `${String(rank === -1 ? 99 : rank).padStart(2, "0")} ${String(path.split("/").length).padStart(3, "0")} ${path}`;
}

/** Many tools have a `plugin.json`. A plain one counts when it says that it is for agents, or has their folders beside it. */
function isPluginManifest({ path, base, data }: ManifestFile, source: SourceFiles): boolean {
  if (path !== joinPath(base, "plugin.json")) return true;
  const beside = source.names(base);
  return (
    /agent-plugins/.test(asText(data.$schema) ?? "") ||
    ["skills", "agents", "commands", "hooks", "mcp.json", ".mcp.json"].some((name) => beside.includes(name))
  );
}

const GIT_TYPES = ["github", "url", "git", "git-subdir"];
/** The keys of a marketplace's entry that change nothing that is installed. */
const DESCRIBING = "description author category homepage repository license tags keywords displayName".split(
  " ",
);

function entriesOf(
  marketplace: ManifestFile,
  source: SourceFiles,
  submodules: readonly Submodule[],
  passedOver: PassedOver[],
): Plugin[] {
  const { path, base, data, format } = marketplace;
  const about = { name: asText(data.name), trusts: asList(data.allowCrossMarketplaceDependenciesOn) };
  const pluginRoot = asText(asObject(data.metadata).pluginRoot) ?? "";
  return (Array.isArray(data.plugins) ? data.plugins : []).filter(isObject).flatMap((entry): Plugin[] => {
    const name = safeName(asText(entry.name) ?? asText(entry.id) ?? "");
    const manifests = [{ path, format, data: entry, isMarketplaceEntry: true, marketplace: about }];
    const shared = { name, description: asText(entry.description), manifests };
    const local = localPath(entry.source);
    const hosted = (place: Json | undefined): HostedAt => {
      const type = asText(asObject(place).source) ?? "url";
      const plugins = [{ ...omit(entry, DESCRIBING), name, source: "./" }];
      const listing = { path: below(path, base), text: JSON.stringify({ plugins }) };
      return GIT_TYPES.includes(type) ? { ...addressOf(place), listing } : { source: "", other: type };
    };
    if (local === undefined) return [{ ...shared, root: path, hostedAt: hosted(entry.source) }];
    const folders = [joinPath(pluginRoot, local), local].flatMap(
      (candidate) => resolvePath(base, candidate) ?? [],
    );
    const root = folders.find((folder) => source.find(folder).type === "folder");
    if (root !== undefined) return [{ ...shared, root }];
    const linked = submodules.find((submodule) => folders.includes(submodule.path));
    if (linked)
      return [{ ...shared, root: linked.path, hostedAt: hosted({ url: linked.url, sha: linked.commit }) }];
    passedOver.push({ path, reason: `it lists ${name} at ${local}, which is no folder of the source` });
    return [];
  });
}

function localPath(place: Json | undefined): string | undefined {
  const text = isObject(place) ? asText(place.source === "local" ? place.path : place.url) : asText(place);
  const isRemote = text === undefined || /^[\w+]+:\/\/|@[^@:]*:/.test(text);
  return isRemote || (isObject(place) && place.source !== "local" && !text.startsWith("."))
    ? undefined
    : text;
}

/** A marketplace's pointer to another repository, as palm's command line takes it. */
export function addressOf(place: Json | undefined): HostedAt {
  const fields: JsonObject = isObject(place) ? place : { url: place ?? "" };
  const url = asText(fields.repo) ?? asText(fields.url) ?? "";
  const repository = /^(?:https:\/\/github\.com\/|git@github\.com:)?([\w-]+\/[\w.-]+?)(?:\.git)?\/?$/.exec(
    url,
  )?.[1];
  const folder = resolvePath("", asText(fields.path) ?? "") ?? "";
  const ref = asText(fields.sha) ?? asText(fields.ref);
  const address = `${repository ? joinPath(repository, folder) : url}${ref ? `#${ref}` : ""}`;
  return { source: address, root: (!repository && folder) || undefined };
}

export function isInMarketplace({ manifests }: Plugin): boolean {
  return manifests[0]?.isMarketplaceEntry === true;
}
