import { cached, type EntityKind, type Hook, isPlugin, isSafeName, portableName } from "@palm/core/internal";
import { isConfig, isFolderKind, mapHandlers } from "@palm/targets";
import type { Catalog, Offer } from "../offer";
import { BUILT_IN_COMMANDS } from "./built-ins";
import { nativeServerName, pluginOf, prefixOf, type ScriptedNames, serverPrefixOf } from "./plugin";

/** The name that an offer is installed under unless the user picks one. */
export function defaultName(offer: Offer, catalog: Catalog, scripted?: ScriptedNames): string {
  const plugin = pluginOf(offer, catalog);
  if (!plugin) return offer.name;
  // An exported server has the long name already.
  if (offer.kind === "mcp" && scripted?.namesServers && !offer.name.startsWith(serverPrefixOf(plugin)))
    return nativeServerName(plugin, offer);
  if (!isFolderKind(offer) || !BUILT_IN_COMMANDS.has(offer.name)) return offer.name;
  const prefixed = portableName(`${prefixOf(plugin)}-${offer.name}`);
  const isTaken = catalog.offers.some((other) => isFolderKind(other) && other.name === prefixed);
  return isTaken ? portableName(`${prefixed}-command`) : prefixed;
}

/** What its own plugin calls an offer. A server's name in that plugin's file may be none that palm can install under. */
export function ownName({ kind, name, aliases }: Offer): string {
  const [written = name] = kind === "mcp" ? aliases : [];
  return isSafeName(written) ? written : name;
}

const qualified = new WeakMap<Catalog, Map<string, Offer>>();

/** The skills and agents of a source's plugins, by `plugin:member`. A skill wins over a command of its name. */
function membersByName(catalog: Catalog): Map<string, Offer> {
  return cached(qualified, catalog, () => {
    const pairs = catalog.offers.filter(isPlugin).flatMap((plugin) =>
      (plugin.members ?? [])
        .filter((member) => !isConfig(member) && member.kind !== "instruction")
        .toSorted(
          (a, b) =>
            Number(isFolderKind(a)) - Number(isFolderKind(b)) || Number(!a.content) - Number(!b.content),
        )
        .flatMap((member) =>
          [plugin.name, prefixOf(plugin)].flatMap((prefix) =>
            spellingsOf(member).map((own) => [`${prefix}:${own}`, member] as const),
          ),
        ),
    );
    return new Map(pairs);
  });
}

/** The `plugin:member` by which a plugin's scripts know an offer, if they do. */
export function aliasOf(
  offer: Offer,
  catalog: Catalog,
  scripted: ScriptedNames | undefined,
): string | undefined {
  const plugin = pluginOf(offer, catalog);
  const alias = `${plugin && prefixOf(plugin)}:${offer.name}`;
  const isScripted = ["", offer.name].some((word) => scripted?.members.has(word));
  return isScripted && membersByName(catalog).get(alias) === offer ? alias : undefined;
}

/** A command or agent in a category folder has that folder in its name: `kit:git:commit`. */
function spellingsOf({ name, aliases, path, content }: Offer): string[] {
  const categories = content && /(?:^|\/)(?:commands|agents)\/(.+)\/[^/]+$/.exec(path)?.[1];
  const names = [...aliases, name];
  return categories ? [...names, ...names.map((own) => `${categories.replaceAll("/", ":")}:${own}`)] : names;
}

const QUALIFIED_NAME = /(?<![\w.:@-])\w[\w.-]{0,63}(?::[\p{L}\p{N}][\p{L}\p{N}_-]{0,63}){1,3}/gu;
/** A task of a build tool is spelt the same way, after its tool or as a key in `package.json`. */
const AFTER_RUNNER =
  /\b(?:(?:npm|pnpm|yarn|bun|mise|turbo|nx|composer) run(?:-script)?|deno task|pnpm|yarn|bun|npx|rails|rake|artisan|console|composer|gradlew?|mvn|mix|sequelize(?:-cli)?|knex|gulp|grunt)(?: --?[\w-]{1,20})? $|(?:^|[\n`$] ?)(?:make|just|task) $/;
const SERVER_PREFIX = /mcp__(plugin_[\w-]{1,200}?)(?=__|(?![\w-]))/g;

/** What a plugin's texts must call things. */
export interface Naming {
  catalog: Catalog;
  plugin: Offer | undefined;
  nameOf(offer: Offer): string;
  /** For a plugin that stays whole: the kinds that its harness calls by the plugin's name too. */
  host?: { prefixes: readonly EntityKind[] };
}

/** The name by which the model or a matcher calls an offer. */
function callOf(offer: Offer, { catalog, nameOf, host }: Naming): string {
  const plugin = host?.prefixes.includes(offer.kind as EntityKind) && pluginOf(offer, catalog);
  if (!plugin) return nameOf(offer);
  return offer.kind === "mcp" ? nativeServerName(plugin, offer) : `${prefixOf(plugin)}:${nameOf(offer)}`;
}

/** A text with each `plugin:member`, and each tool of its plugin's servers, under the name that it is installed by. */
export function withInstalledNames(text: string, naming: Naming): string {
  const members = membersByName(naming.catalog);
  if (members.size === 0 && !naming.plugin) return text;
  const named = text.replace(QUALIFIED_NAME, (name, at: number) => {
    const member = members.get(name);
    const isTask = (): boolean =>
      AFTER_RUNNER.test(text.slice(Math.max(0, at - 40), at)) ||
      /^"\s?:/.test(text.slice(at + name.length, at + name.length + 3));
    return member && !isTask() ? callOf(member, naming) : name;
  });
  return withServerNames(named, naming);
}

function withServerNames(text: string, naming: Naming): string {
  const { plugin } = naming;
  return text.replace(SERVER_PREFIX, (whole, name: string) => {
    const server = plugin?.members?.find(
      (member) => member.kind === "mcp" && nativeServerName(plugin, member) === name,
    );
    return server ? `mcp__${callOf(server, naming).replace(/[^\w-]/g, "_")}` : whole;
  });
}

/** A hook whose matchers and filters find the plugin's members under their installed names. */
export function withMatchedNames(hook: Hook, naming: Naming): Hook {
  const { catalog, plugin } = naming;
  if (!plugin) return hook;
  const nameOf = (offer: Offer): string => callOf(offer, naming);
  const members = membersByName(catalog);
  const everyAgent = (plugin.members ?? []).filter(({ kind }) => kind === "agent").map(nameOf);
  // A matcher is a pattern, which may match part of a name.
  const either = (written: string, names: readonly string[]): string =>
    names.some((name) => name !== written)
      ? `(?:${[written, ...names.map((name) => `^${name}$`)].join("|")})`
      : written;
  const rewrite = (matcher: string): string =>
    withServerNames(matcher, naming)
      .replace(QUALIFIED_NAME, (name) => either(name, [members.get(name) ?? []].flat().map(nameOf)))
      .replaceAll(`${prefixOf(plugin)}:.*`, (all) => either(all, everyAgent));
  return mapHandlers(hook, (handler) => ({
    ...handler,
    ...(handler.matcher && { matcher: rewrite(handler.matcher) }),
    ...(handler.if && { if: withInstalledNames(handler.if, naming) }),
    ...(typeof handler.options.prompt === "string" && {
      options: { ...handler.options, prompt: withInstalledNames(handler.options.prompt, naming) },
    }),
  }));
}
