import {
  asObject,
  below,
  decode,
  type EntityFile,
  encode,
  info,
  type JsonObject,
  joinPath,
  jsonText,
  label,
  mainFileOf,
  type Note,
  notesAbout,
  type SourceFiles,
  warning,
} from "@palm/core/internal";
import { dependenciesOf, otherPartNotes } from "@palm/discover/internal";
import { inspectFile } from "@palm/guard/internal";
import { parseDocument } from "@palm/merge";
import { type PluginFormat, type PluginIdentity, renderInPlugin, type Target } from "@palm/targets";
import { wholeFiles } from "../out-folder";
import { namedIn, ownFiles, scriptsAmong, withCopies } from "./copies";
import type { ExportedMember } from "./members";
import type { AuthoredPlugin } from "./plugins";

/** One plugin for one harness. */
export interface Assembled {
  /** From the plugin's folder. */
  files: EntityFile[];
  /** The members that the harness gets. */
  carried: ExportedMember[];
  notes: Note[];
}

interface Assembly {
  source: SourceFiles;
  plugin: AuthoredPlugin;
  identity: PluginIdentity;
  members: readonly ExportedMember[];
  target: Target;
  formats: readonly Target[];
}

export function jsonFile(path: string, value: JsonObject): EntityFile {
  const bytes = encode(jsonText(value));
  inspectFile(path, bytes);
  return { path, bytes, executable: false };
}

/** Renders a plugin's members, and puts its manifest and the files that they need beside them. */
export async function assemble(assembly: Assembly): Promise<Assembled> {
  const { source, plugin, identity, members, target, formats } = assembly;
  const format = target.pluginFormat as PluginFormat;
  const namesOf = (kind: string): string[] =>
    members.flatMap(({ entity, name }) => (entity.kind === kind ? name : []));
  const [skills, servers] = [namesOf("skill"), namesOf("mcp")];
  const isRead = namedIn(scriptsAmong(members.flatMap(({ assets = [] }) => assets)));
  const rendered = members.map((member) => {
    const { entity, name, assets, offer } = member;
    const path = below(mainFileOf(offer), offer.root);
    // The plugin has the licence once, at its root.
    const bare = "licences" in entity ? { ...entity, licences: undefined } : entity;
    const options = {
      target,
      plugin: identity,
      formats,
      name,
      skills,
      servers,
      path,
      isRead: isRead(path),
      hasFiles: assets !== undefined,
    };
    return { member, ...renderInPlugin(bare, options) };
  });
  const carried = rendered.filter(({ outputs }) => outputs.length > 0).map(({ member }) => member);
  const written = wholeFiles(rendered.flatMap(({ outputs }) => outputs));
  const manifestPath = target.pluginManifest ?? "";
  const inline = written.find(({ path }) => path === manifestPath);
  const manifest = format.manifest(identity, {
    paths: written.map(({ path }) => path),
    inline: asObject(
      parseDocument(inline ? decode(inline.bytes) : "", { format: "json", file: manifestPath }),
    ),
  });

  const own = await ownFiles(source, plugin, identity, format);
  const { files, notes: copyNotes } = withCopies(
    [jsonFile(manifestPath, manifest), ...written.filter((file) => file !== inline)],
    [...carried.flatMap(({ assets = [] }) => assets), ...own.files],
    { members, carried, format },
  );
  const notes = [
    ...rendered.flatMap(({ member, notes }) => [
      ...notesAbout({ ...member.entity, ...member }, member.notes),
      ...notes,
    ]),
    ...rendered
      .filter(({ outputs, notes }) => outputs.length + notes.length === 0)
      .map(({ member: { entity, name } }) =>
        info("skipped-target", "Left out, as the plugin's manifest for this harness says.", {
          entity: label({ kind: entity.kind, name }),
          target: target.id,
        }),
      ),
    ...[...own.notes, ...copyNotes].map((note) => ({ ...note, target: target.id })),
    ...notesAbout({ kind: "plugin", name: plugin.name }, lostParts(assembly)),
  ];
  return { files, carried, notes };
}

/** What a plugin has beside its members, and this harness's plugins cannot carry. */
function lostParts({ source, plugin: { offer, root }, identity, target, formats }: Assembly): Note[] {
  if (!offer) return [];
  const { hasRuntime, ownParts = [] } = target.pluginFormat as PluginFormat;
  const has = (part: string): boolean =>
    source.find(joinPath(root, part)).type !== "missing" ||
    (offer.manifests ?? []).some(({ data }) => part in data);
  const claimed = formats
    .filter(({ id }) => offer.manifests?.some(({ format }) => format === id))
    .flatMap(({ pluginFormat }) =>
      pluginFormat?.hasRuntime ? ["output-styles"] : (pluginFormat?.ownParts ?? []),
    )
    .filter((part) => has(part) && !ownParts.includes(part));
  const needed = hasRuntime && identity.own.dependencies ? [] : dependenciesOf(offer);
  const hasSettings = !hasRuntime && offer.manifests?.some(({ data }) => data.userConfig);
  return [
    ...(hasRuntime ? [] : otherPartNotes(offer, source, "exported")),
    ...claimed.map((part) => warning("left-out", `The harness's plugins cannot carry ${part}.`)),
    ...(needed.length > 0
      ? [warning("left-out", "The harness does not install its dependencies, so its users must add them.")]
      : []),
    ...(hasSettings
      ? [
          warning(
            "left-out",
            "The harness does not ask for userConfig. A setting has its default, and a secret or required one comes from a variable of its name.",
          ),
        ]
      : []),
  ].map((note) => ({ ...note, target: target.id }));
}
