import {
  decode,
  encode,
  type Hook,
  type HookVariant,
  info,
  joinPath,
  type Note,
  omit,
  PLUGIN_ROOT,
  readMarkdown,
  resolvePath,
  type SourceFiles,
  warning,
  writeMarkdown,
} from "@palm/core/internal";
import { SOURCE_FORMATS } from "@palm/targets";
import { type Loaded, newOffer, type Offer } from "../offer";
import type { PluginManifest } from "../plugins/find";
import { claudesManifestOf, commandsOf, isClaudes } from "./plugin";

const ADD_TO_PATH = `[ -z "$CLAUDE_ENV_FILE" ] || printf 'export PATH="$PATH:%s"\\n' "${PLUGIN_ROOT}/bin" >> "$CLAUDE_ENV_FILE"`;

/**
 * A plugin with the hook that puts its `bin` on Claude Code's PATH, if a member's text names a program there. Many
 * repositories have a `bin` that is no part of their plugin. `texts` has each member's main file.
 */
export function withPathHook(
  plugin: Offer,
  source: SourceFiles,
  texts: ReadonlyMap<string, Uint8Array>,
): Offer {
  const { name, root, members = [] } = plugin;
  const commands = commandsOf(root, source);
  const namesOne = ({ path, content }: Offer): boolean => {
    const bytes = texts.get(content ? path : joinPath(path, "SKILL.md"));
    return decode(bytes ?? new Uint8Array())
      .split(/[\s`"'(]/)
      .some((word) => commands.includes(word));
  };
  if (
    commands.length === 0 ||
    !members.filter(({ kind }) => kind === "skill" || kind === "agent").some(namesOne)
  )
    return plugin;
  const path = joinPath(root, "bin");
  const handler = { type: "command", event: "SessionStart", command: ADD_TO_PATH, options: {} };
  // Only the first format, Claude Code's, lets a hook change the PATH.
  const variants = SOURCE_FORMATS.filter(({ hooks }) => hooks).map(
    ({ id }, index): HookVariant => ({ format: id, path, handlers: index === 0 ? [handler] : [] }),
  );
  const base = {
    kind: "hook",
    name: `${name}-bin`,
    path,
    root,
    description: "Puts the plugin's bin folder on the PATH",
  } as const;
  const hook = newOffer({ ...base, isProgram: true, content: { entity: { ...base, variants }, notes: [] } });
  return { ...plugin, members: [...members, hook], isProgram: true };
}

/** A hook set with an empty variant for each harness whose own manifest declares hooks and gives it none. */
export function withEmptyVariants(hook: Hook, plugin: Offer | undefined, source: SourceFiles): Hook {
  const declaring = (plugin?.manifests ?? []).filter(
    ({ format, data }) =>
      format !== undefined && format !== SOURCE_FORMATS[0]?.id && data.hooks !== undefined,
  );
  const empty = declaring.flatMap(({ format = "", path, data }) => {
    const named = hookFilesOf({ path, data }, hook.root);
    const isServed = hook.variants.some(
      (variant) => variant.format === format || named.includes(variant.path),
    );
    const isThere = named.every((file) => source.find(file).type === "file");
    return isThere && !isServed ? { format, path, handlers: [] } : [];
  });
  return { ...hook, variants: [...hook.variants, ...empty] };
}

/** A hook set that only other harnesses' manifests declare, as theirs alone: Claude Code would load none of it. */
export function withoutForeignHooks(hook: Hook, plugin: Offer | undefined): Hook {
  const claude = SOURCE_FORMATS[0]?.id ?? "";
  const manifests = plugin?.manifests ?? [];
  const declarersOf = ({ path }: HookVariant): string[] =>
    path === joinPath(hook.root, "hooks/hooks.json")
      ? [claude]
      : manifests.flatMap((one) =>
          one.format && hookFilesOf(one, hook.root).includes(path) ? one.format : [],
        );
  const isForeign = (variant: HookVariant): boolean =>
    declarersOf(variant).length > 0 && !declarersOf(variant).includes(claude);
  if (!plugin || !claudesManifestOf(plugin) || !hook.variants.every(isForeign)) return hook;
  const variants = hook.variants.map((variant) =>
    variant.format === claude ? { ...variant, format: declarersOf(variant)[0] ?? claude } : variant,
  );
  return { ...hook, variants: [...variants, { format: claude, path: hook.path, handlers: [] }] };
}

/** The hook files that a manifest names, or the manifest itself if it has them written out. */
function hookFilesOf({ path, data }: PluginManifest, root: string): string[] {
  return [data.hooks ?? []]
    .flat()
    .map((file) => (typeof file === "string" && resolvePath(root, file)) || path);
}

/** Claude Code ignores `paths` in a plugin's skill. In any other, it hides the skill until such a file is read. */
export function withoutPathScope(loaded: Loaded, plugin: Offer | undefined): Loaded {
  const { entity, notes } = loaded;
  if (entity.kind !== "skill" || !plugin || !isClaudes(plugin)) return loaded;
  const main = entity.files.find(({ path }) => path === "SKILL.md");
  const text = main ? decode(main.bytes) : "";
  const { data, body } = /^paths:/m.test(text) ? readMarkdown(text, entity.path) : { data: {}, body: "" };
  if (!("paths" in data)) return loaded;
  const bytes = encode(writeMarkdown(omit(data, ["paths"]), body));
  const message = "Dropped paths, so that it is always on offer, as a plugin's skill is.";
  return {
    entity: { ...entity, files: entity.files.map((file) => (file === main ? { ...file, bytes } : file)) },
    notes: [...notes, info("dropped-field", message, { fields: ["paths"] })],
  };
}

/** The parts of a plugin that are no entity, each with its manifest's key and its usual place. */
const OTHER_PARTS = [
  { what: "language servers", key: "lspServers", path: ".lsp.json" },
  { what: "workflows", key: "workflows", path: "workflows", holds: /\.[cm]?js$/ },
  { what: "monitors", key: "monitors", path: "monitors/monitors.json" },
  { what: "themes", key: "themes", path: "themes" },
  { what: "settings for the harness", key: "settings", path: "settings.json" },
];

/** Names the parts of a plugin that palm does not install or, as `verb` says, export. */
export function otherPartNotes(
  { root, manifests = [] }: Offer,
  source: SourceFiles,
  verb = "installed",
): Note[] {
  const own = manifests.filter(({ format }) => format === SOURCE_FORMATS[0]?.id);
  return OTHER_PARTS.flatMap(({ what, key, path, holds }) => {
    const isDeclared = ({ data }: (typeof own)[number]): boolean =>
      typeof data[key] === "string" || Object.keys(data[key] ?? {}).length > 0;
    // Many plugins keep plain documents in a folder of that name.
    const isThere = (place: string): boolean =>
      holds ? source.names(place).some((name) => holds.test(name)) : source.find(place).type !== "missing";
    const usual = own.length > 0 && path && isThere(joinPath(root, path));
    const file = own.find(isDeclared)?.path ?? (usual ? joinPath(root, path) : undefined);
    return file ? warning("left-out", `Its ${what} are not ${verb}: see ${file}.`, { path: file }) : [];
  });
}

/** Whether an offer is the hook that `withPathHook` adds. */
export function isPathHook({ kind, path, root }: Offer): boolean {
  return kind === "hook" && path === joinPath(root, "bin");
}
