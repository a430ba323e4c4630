import {
  cached,
  decode,
  type Entity,
  type EntityFile,
  type EntityKind,
  encode,
  foldersAbove,
  type Hook,
  isSafeName,
  joinPath,
  type Note,
  portableName,
  quietly,
  readFiles,
  type Server,
  type Skill,
  type SourceFiles,
  variableName,
  warning,
} from "@palm/core/internal";
import {
  handlerOf,
  isConfig,
  isFolderKind,
  mapHandlers,
  type PluginFormat,
  readAs,
  splitAtBody,
  type Target,
} from "@palm/targets";
import type { Loaded, Offer } from "../offer";
import { aliasOf, defaultName, type Naming, ownName, withInstalledNames, withMatchedNames } from "./names";
import { isPathHook, withEmptyVariants, withoutForeignHooks, withoutPathScope } from "./parts";
import {
  outreachingScripts,
  type PathOrigin,
  withCommandPaths,
  withOwnDocuments,
  withoutInstallPaths,
  withRootedLinks,
  withRootedReach,
  withRootedSearches,
} from "./paths";
import { commandsOf, type Offering, pluginOf, rootSkillOf, scriptedNames } from "./plugin";
import {
  type GivenSettings,
  hookWithSettings,
  isReference,
  promptWithSettings,
  type Setting,
  serverWithSettings,
  settingsOf,
  unsetSettings,
} from "./settings";
import { withWhereabouts } from "./whereabouts";

// Claude Code gives a plugin a root, settings, a `bin` on the PATH and a name prefix. palm takes the plugin apart, so
// each member's text is made to do without them. What is left to place is named from `PLUGIN_ROOT` or `SOURCE_ROOT`.

/** What the user has chosen for a source. */
export interface Choices {
  /** The name that `palm.yaml` gives an offer, if it gives one. */
  renameOf(offer: Offer): string | undefined;
  settingsFor(plugin: Offer): GivenSettings | undefined;
  formats: readonly Target[];
  /** For an export: the plugin stays whole, and its harness supplies this much of its runtime. */
  host?: Pick<PluginFormat, "prefixes" | "hasRuntime">;
}

/** How an entity stands to its plugin. */
interface Membership {
  /** The folder that `PLUGIN_ROOT` stands for. */
  root: string;
  /** The name of the folder that it shares with the rest of its plugin, or of its root skill. */
  plugin?: string;
  /** What it is installed as, unless the user picks a name. */
  name: string;
  /** The `plugin:member` by which its plugin's scripts know it. */
  alias?: string;
  /** Whether a setting is part of its text or its commands. */
  hasSettings: boolean;
  /** Whether the user's choices for its siblings or its plugin can change it. */
  isTailored(): boolean;
  /** A file of its source as it is copied: a text there calls the members by their installed names too. */
  copyOf(file: EntityFile): EntityFile;
}

/** By plugin and path. The members of a plugin share their copies. */
const copies = new WeakMap<Choices, Map<string, EntityFile>>();

/** An entity that works outside its plugin, and away from its place in the source. */
export async function withRuntime(
  shipped: Loaded,
  found: Offer,
  contents: Offering,
  { choices, isUsersOwn }: { choices: Choices; isUsersOwn: boolean },
): Promise<Loaded & Membership> {
  const { catalog, files } = contents;
  const { host } = choices;
  const plugin = pluginOf(found, catalog);
  const loaded = host?.hasRuntime ? shipped : withoutPathScope(shipped, plugin);
  const rootSkill = rootSkillOf(found, contents);
  // The skills inside a root skill are installed with it, so their paths start at its folder.
  const offer = !plugin && rootSkill && !isConfig(found) ? { ...found, root: rootSkill.path } : found;
  // What the user adopted names the project's files, and not its kit's.
  if (isUsersOwn && !plugin)
    return {
      ...loaded,
      root: offer.root,
      name: offer.name,
      hasSettings: false,
      isTailored: () => false,
      copyOf: (file) => file,
    };
  const scripted = plugin && (await scriptedNames(plugin, files));
  const given = plugin && choices.settingsFor(plugin);
  const settings = isPathHook(offer) ? [] : settingsOf(plugin, given);
  const hasSettings = !host?.hasRuntime && settings.length > 0 && (await namesSettings(loaded.entity, files));
  const usualName = (other: Offer): string =>
    host?.prefixes.includes(other.kind as EntityKind)
      ? ownName(other)
      : defaultName(other, catalog, scripted);
  let namesSiblings = false;
  const nameOf = (other: Offer): string => {
    namesSiblings = true;
    return choices.renameOf(other) ?? usualName(other);
  };
  const rootNames = [plugin, rootSkill].flatMap((owner) => (owner ? [owner.name, ...owner.aliases] : []));
  const own = new Set(
    "files" in loaded.entity ? loaded.entity.files.flatMap(({ path }) => [path, ...foldersAbove(path)]) : [],
  );
  const origin: Origin = { ...contents, offer, plugin, settings, rootNames, own, nameOf, host };
  const entity = isConfig(loaded.entity)
    ? await supplyConfig(loaded.entity, origin)
    : supplyText(loaded.entity, origin, choices.formats);
  return {
    ...loaded,
    entity,
    root: offer.root,
    notes: [...loaded.notes, ...(plugin && hasSettings && !host ? unsetNotes(plugin, given) : [])],
    hasSettings,
    plugin:
      rootNames[0] && (isSafeName(rootNames[0]) ? rootNames[0] : portableName(rootNames[0]) || "plugin"),
    name: (isFolderKind(offer) && choices.renameOf(found)) || usualName(found),
    alias: aliasOf(found, catalog, scripted),
    isTailored: () => namesSiblings || settings.length > 0,
    copyOf(file) {
      if (!plugin || !file.path.endsWith(".md")) return file;
      const copy = cached(
        cached(copies, choices, () => new Map()),
        `${plugin.name}\n${file.path}`,
        () => {
          const text = decode(file.bytes);
          const named = withInstalledNames(text, origin);
          return named === text ? file : { ...file, bytes: encode(named) };
        },
      );
      namesSiblings ||= copy !== file;
      return copy;
    },
  };
}

/** Warns of a plugin's settings that lack a value, or that `palm.yaml` has wrong. */
export function settingNotes(plugin: Offer, given: GivenSettings = {}): Note[] {
  const settings = settingsOf(plugin, given);
  const unknown = Object.keys(given).filter((key) => !settings.some((one) => one.key === key));
  const secret = settings.filter(
    ({ key, isSensitive, value }) => isSensitive && given[key] !== undefined && !isReference(value),
  );
  return [
    ...unknown.map((key) => `palm.yaml sets "${key}", which is not one of its settings.`),
    ...secret.map(
      ({ key }) =>
        `The setting ${key} is a secret, so its value in palm.yaml is not used. Take it out, and export ${variableName(key)}.`,
    ),
  ]
    .map((message) => warning("manual-step", message))
    .concat(unsetNotes(plugin, given));
}

function unsetNotes(plugin: Offer, given: GivenSettings | undefined): Note[] {
  return unsetSettings(plugin, given).map(({ key }) =>
    warning(
      "manual-step",
      `It needs the setting ${key}. Give it under settings: on the entry for plugin:${plugin.name} in palm.yaml.`,
    ),
  );
}

async function namesSettings(entity: Entity, source: SourceFiles): Promise<boolean> {
  const texts = isConfig(entity)
    ? [...(await readFiles(source, [entity.path])).values()]
    : handlerOf(entity)
        .files(entity)
        .flatMap(({ path, bytes }) => (path.endsWith(".md") ? bytes : []));
  return (
    JSON.stringify("variants" in entity && entity.variants).includes("user_config.") ||
    texts.some((bytes) => decode(bytes).includes("user_config."))
  );
}

type Origin = PathOrigin & Naming & Pick<Choices, "host"> & { settings: readonly Setting[] };

async function supplyConfig(entity: Hook | Server, origin: Origin): Promise<Entity> {
  const { files, host } = origin;
  // A harness that has settings of its own gives a hook each as a variable, and fills in a server's.
  const settings = host?.hasRuntime
    ? origin.settings.map(({ key }) => ({ key, isRequired: false, isSensitive: false }))
    : origin.settings;
  if (entity.kind === "mcp") {
    if (host?.hasRuntime) return entity;
    const definition =
      settings.length > 0 ? (await readFiles(files, [entity.path])).get(entity.path) : undefined;
    return definition ? serverWithSettings(entity, settings, decode(definition)) : entity;
  }
  return mapHandlers(
    hookWithSettings(
      withMatchedNames(
        withEmptyVariants(withoutForeignHooks(entity, origin.plugin), origin.plugin, files),
        origin,
      ),
      settings,
    ),
    (handler) =>
      handler.command
        ? { ...handler, command: withoutInstallPaths(handler.command, origin, () => false) }
        : handler,
  );
}

function supplyText(
  entity: Exclude<Entity, Hook | Server>,
  origin: Origin,
  formats: readonly Target[],
): Entity {
  if (entity.kind === "skill") return supplySkill(entity, origin);
  const { kind, name, path, original } = entity;
  const bytes = rewritten({ path, bytes: original }, origin, []);
  if (bytes === original) return entity;
  const format = formats.find(({ id }) => id === entity.format);
  const [reading] = readAs({ path, bytes }, { shape: kind, format, formats });
  return reading ? { ...reading.entity, name } : entity;
}

function supplySkill(skill: Skill, origin: Origin): Skill {
  const outreaching = skill.isCommand ? [] : outreachingScripts(skill.files, origin);
  const files = skill.files.map((file): EntityFile => {
    if (!file.path.endsWith(".md")) return file;
    const path = skill.isCommand ? skill.path : joinPath(skill.path, file.path);
    const bytes = rewritten({ path, bytes: file.bytes }, origin, outreaching);
    return bytes === file.bytes ? file : { ...file, bytes };
  });
  return { ...skill, files };
}

/** One text file, by its path in the source. It keeps its bytes unless something in it must change. */
function rewritten(
  { path, bytes }: Pick<EntityFile, "path" | "bytes">,
  origin: Origin,
  outreaching: readonly string[],
): Uint8Array {
  const { offer, plugin, settings, files, host } = origin;
  const original = decode(bytes);
  // A hook in the frontmatter is given no skill's folder.
  const isOutsideHooks = (text: string) => (at: number) =>
    at >= headOf(text, path).length || !/(?:^|\n)hooks:(?:.*\n[ \t])*.*$|"hooks":.*$/.test(text.slice(0, at));
  const inBody = (change: (body: string) => string) => (text: string) => {
    const head = headOf(text, path);
    return head + change(text.slice(head.length));
  };
  const steps = [
    (text: string) => withoutInstallPaths(text, origin, isOutsideHooks(text)),
    (text: string) =>
      offer.content ? text : withRootedReach(text, origin, outreaching, isOutsideHooks(text)),
    (text: string) => (offer.content ? text : withOwnDocuments(text, origin, isOutsideHooks(text))),
    (text: string) => withRootedSearches(text, origin),
    (text: string) => withRootedLinks(text, path, origin),
    (text: string) =>
      withCommandPaths(text, plugin && !host?.hasRuntime ? commandsOf(plugin.root, files) : []),
    (text: string) => withInstalledNames(text, origin),
    ...(plugin && isFolderKind(offer) && [offer.path, joinPath(offer.path, "SKILL.md")].includes(path)
      ? [inBody((body) => withWhereabouts(body, origin, host === undefined))]
      : []),
    ...(settings.length > 0 && !host?.hasRuntime
      ? [inBody((body) => promptWithSettings(body, settings))]
      : []),
  ];
  const text = steps.reduce((before, step) => step(before), original);
  return text === original ? bytes : encode(text);
}

function headOf(text: string, path: string): string {
  return quietly(() => splitAtBody(text, path).head) ?? "";
}
