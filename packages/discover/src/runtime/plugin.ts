import {
  asText,
  baseOf,
  cached,
  decode,
  foldersAbove,
  groupBy,
  isNeverCopied,
  isPlugin,
  isSafeName,
  isTestMaterial,
  joinPath,
  readFiles,
  type SourceFiles,
} from "@palm/core/internal";
import { isConfig, SOURCE_FORMATS } from "@palm/targets";
import type { Catalog, Offer } from "../offer";
import type { PluginManifest } from "../plugins/find";

/** A source's files and what they offer. */
export interface Offering {
  files: SourceFiles;
  catalog: Catalog;
}

const pluginsByRoot = new WeakMap<Catalog, Map<string, Offer[]>>();

/** The plugin whose folder an offer lies in. Of several in one folder, it is the first that lists the offer, Claude Code's before others. */
export function pluginOf(offer: Offer, catalog: Catalog): Offer | undefined {
  const byRoot = cached(pluginsByRoot, catalog, () =>
    groupBy(
      catalog.offers
        .filter((other) => isPlugin(other) && other.members)
        .toSorted((a, b) => Number(isClaudes(b)) - Number(isClaudes(a))),
      ({ root }) => root,
    ),
  );
  const plugins = byRoot.get(offer.root) ?? [];
  return plugins.find(({ members }) => members?.some(({ path }) => path === offer.path)) ?? plugins[0];
}

/** Whether what describes a plugin with most authority is for Claude Code. */
export function isClaudes({ manifests }: Pick<Offer, "manifests">): boolean {
  return manifests?.[0]?.format === SOURCE_FORMATS[0]?.id;
}

/** What Claude Code puts before a member's name. That is the name in the plugin's manifest, whatever its marketplace calls it. */
export function prefixOf(plugin: Offer): string {
  const declared = asText(claudesManifestOf(plugin)?.data.name);
  return declared !== undefined && isSafeName(declared) ? declared : plugin.name;
}

/** A plugin's own manifest for Claude Code. */
export function claudesManifestOf({ manifests = [] }: Pick<Offer, "manifests">): PluginManifest | undefined {
  return manifests.find((one) => !one.isMarketplaceEntry && one.format === SOURCE_FORMATS[0]?.id);
}

/** A plugin's `bin` comes last on the PATH, so these stay the system's. */
const SYSTEM_COMMANDS = new Set(
  `awk bash cat cd cp curl date diff echo env find git grep head install kill ln ls make mkdir mv node npm npx open printf
  python python3 read rm sed set sh sort sync tail tar test time touch watch`.split(/\s+/),
);

/** The programs that Claude Code puts on the PATH for a plugin. */
export function commandsOf(root: string, source: SourceFiles): string[] {
  const bin = joinPath(root, "bin");
  return source.names(bin).filter((name) => {
    if (SYSTEM_COMMANDS.has(name)) return false;
    const found = source.find(`${bin}/${name}`);
    return (
      /^\w[\w.-]*$/.test(name) && found.type === "file" && source.tree.files.get(found.real) === "executable"
    );
  });
}

export function serverPrefixOf(plugin: Offer): string {
  return `plugin_${prefixOf(plugin).replace(/[^\w-]/g, "_")}_`;
}

/** How Claude Code spells a plugin's server in its tools' names. */
export function nativeServerName(plugin: Offer, server: Offer): string {
  return serverPrefixOf(plugin) + (server.aliases[0] ?? server.name).replace(/[^\w-]/g, "_");
}

/** What a plugin's scripts call its members. palm never edits a script, so these names must go on working. */
export interface ScriptedNames {
  /** The words that follow `plugin:`. An empty one is computed, and so may be any member. */
  members: ReadonlySet<string>;
  /** Whether a script or a hook's matcher knows its servers as a plugin's. */
  namesServers: boolean;
}

const SCRIPT = /\.(?:sh|bash|zsh|[cm]?js|py|rb|pl|php|ps1)$|(?<!\.d)\.[cm]?ts$|(?:^|\/)[^./A-Z]+$/;
const scripted = new WeakMap<Offer, Promise<ScriptedNames>>();

export function scriptedNames(plugin: Offer, source: SourceFiles): Promise<ScriptedNames> {
  return cached(scripted, plugin, async () => {
    const programs = plugin.members?.filter(isConfig) ?? [];
    const isLeftOut = (path: string, isFolder: boolean): boolean =>
      isNeverCopied(path) || isTestMaterial(path, isFolder);
    // Only a hook or a server speaks to the model without being asked to.
    const listed = programs.length > 0 ? source.list(plugin.root, isLeftOut).files : [];
    const contents = await readFiles(
      source,
      listed.map(({ path }) => path).filter((path) => SCRIPT.test(baseOf(path))),
    );
    const matchers = JSON.stringify(programs.map(({ content }) => content?.entity));
    const members = new Set<string>();
    let namesServers = false;
    const toolPrefix = serverPrefixOf(plugin);
    const scan = (text: string): void => {
      namesServers ||= text.includes("mcp__plugin_") || text.includes(toolPrefix);
    };
    scan(matchers);
    for (const bytes of contents.values()) {
      const text = decode(bytes);
      scan(text);
      for (const name of wordsAfter(text, `${prefixOf(plugin)}:`)) members.add(name);
    }
    return { members, namesServers };
  });
}

function wordsAfter(text: string, prefix: string): string[] {
  const words: string[] = [];
  for (let at = text.indexOf(prefix); at !== -1; at = text.indexOf(prefix, at + 1)) {
    const rest = text.slice(at + prefix.length, at + prefix.length + 130);
    const word = /^(?:[\w-]+|(?=[$%{]|["'] ?\+))/.exec(rest)?.[0];
    if (word !== undefined && !/[\w-]/.test(text[at - 1] ?? "")) words.push(word);
  }
  return words;
}

/** The skill whose folder is an offer's root, or failing a plugin holds that. Its README has it cloned as one folder. */
export function rootSkillOf(offer: Offer, { files, catalog }: Offering): Offer | undefined {
  const folders = pluginOf(offer, catalog) ? [offer.root] : [offer.root, ...foldersAbove(offer.root)];
  const folder = folders.findLast((path) => files.find(joinPath(path, "SKILL.md")).type === "file");
  return folder === undefined
    ? undefined
    : catalog.offers.find(({ kind, path }) => kind === "skill" && path === folder);
}
