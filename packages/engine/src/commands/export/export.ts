import { basename, join, resolve } from "node:path";
import {
  asText,
  cached,
  canonicalJson,
  type EntityFile,
  encode,
  helpFor,
  type JsonObject,
  joinPath,
  label,
  type Note,
  PalmError,
  plural,
  someOf,
  sortBy,
  uniqueBy,
} from "@palm/core/internal";
import { EXPORT_RECORD, loadOffers, type Offering } from "@palm/discover/internal";
import { createRealPath, isFolder } from "@palm/disk/internal";
import { isSourceFormat, type PluginFormat, type PluginIdentity, type Target } from "@palm/targets";
import type { Context } from "../../context";
import { spell } from "../../hints";
import type { LoadedOffers } from "../../render/examine";
import type { FileChange } from "../../report";
import { pathInside } from "../../scope/paths";
import { checkRequest } from "../../scope/request";
import { inScope, type Scope, targetsOf } from "../../scope/scope";
import { checkTargets } from "../../workspace/targets";
import { writeOut } from "../out-folder";
import { type Assembled, assemble, jsonFile } from "./assemble";
import { openFolder } from "./folder";
import { folderNotes, refuseOwnPaths } from "./inspect";
import { marketplaceOf } from "./marketplace";
import { type ExportedMember, examineMembers } from "./members";
import { type AuthoredPlugin, identityOf, listingOf, pluginsIn } from "./plugins";

/** A folder to export, and where to. Both paths may start from the context's `cwd`. */
export interface ExportRequest {
  source: string;
  /** It gets a folder for each target. */
  out: string;
  /** Every harness that has a plugin format, unless given. */
  targets?: readonly string[];
  /** Writes nothing, and gives a `failure` if `out` is stale. */
  check?: boolean;
}

/** What one harness gets. */
export interface Exported {
  target: string;
  /** From `out`. */
  path: string;
  plugins: string[];
  /** Each as `kind:name`. */
  entities: string[];
}

/** What an export wrote or, with `check`, would write. */
export interface ExportReport {
  items: Exported[];
  /** Their paths start at `out`. */
  changes: FileChange[];
  /** What a harness's plugins cannot carry, and what was converted. */
  notes: Note[];
  failure?: PalmError;
}

/** Git must not change a script's line ends, nor those of the files that the next export compares. */
const ATTRIBUTES = { path: ".gitattributes", bytes: encode("* -text\n"), executable: false };

/** Writes a folder's plugin once for each harness, as that harness's own manager installs it. */
export async function exportPlugin(context: Context, request: ExportRequest): Promise<ExportReport> {
  checkRequest(request, "source", "out");
  const { check, ...call } = request;
  return inScope(context, { ...call, run: "export", anywhere: true }, async (scope) => {
    const targets = exportTargets(scope, request.targets);
    const realPath = createRealPath();
    const [folder, out] = [request.source, request.out].map((path) =>
      realPath(resolve(context.cwd, path)),
    ) as [string, string];
    if (!isFolder(folder))
      throw new PalmError("E_NOT_FOUND", `There is no folder ${request.source}.`, helpFor("export"));
    if (
      scope.adapters.some(
        ({ id, pluginFormat }) => pluginFormat && pathInside(join(out, id), folder) !== undefined,
      )
    )
      throw new PalmError(
        "E_USAGE",
        "The export would overwrite its own source. Give another --out.",
        helpFor("export"),
      );

    const formats = scope.adapters.filter(
      ({ id }) => isSourceFormat(id) || targets.some((target) => target.id === id),
    );
    const source = await openFolder(scope, folder, pathInside(folder, out), formats);
    const { plugins, notes } = pluginsIn(source.catalog, basename(folder));
    const identities = targets.map((target) => plugins.map((plugin) => identityOf(plugin, target)));
    const loaded = await loadOffers(
      source.files,
      plugins.flatMap(({ members }) => members),
    );
    const job = { source: { ...source, loaded }, plugins, formats, examined: new Map() };
    const built: TargetExport[] = [];
    for (const [index, target] of targets.entries())
      built.push(await buildFor(target, identities[index] ?? [], job));

    const files = built.flatMap(({ files, item }) =>
      files.map((file) => ({ ...file, path: `${item.path}/${file.path}` })),
    );
    refuseOwnPaths(files, folder, context.home);
    const within = targets.map(({ id }) => id);
    const written = await writeOut(scope, out, files, { record: EXPORT_RECORD, within, isDryRun: check });
    const all = [
      ...notes,
      ...built.flatMap((one) => one.notes),
      ...(await folderNotes(scope, { out, within }, [...files, ...written.changes])),
    ];
    return {
      items: built.map(({ item }) => item),
      changes: written.changes,
      notes: uniqueBy(all, (note) => canonicalJson([note.entity, note.target, note.message])),
      failure: check ? staleness(scope, request.out, written.changes) : undefined,
    };
  });
}

function exportTargets(scope: Scope, ids: readonly string[] | undefined): Target[] {
  const able = scope.adapters.filter(({ pluginFormat }) => pluginFormat);
  const targets = ids ? targetsOf(scope, checkTargets(scope, ids)) : able;
  const unable = targets.filter((target) => !able.includes(target)).map(({ id }) => id);
  if (unable.length === 0) return targets;
  const message = `palm exports no plugin for ${unable.join(", ")}. It does for ${able.map(({ id }) => id).join(", ")}.`;
  throw new PalmError("E_USAGE", message, helpFor("export"));
}

interface TargetExport {
  item: Exported;
  files: EntityFile[];
  notes: Note[];
}

interface ExportJob {
  source: Offering & { loaded: LoadedOffers };
  plugins: readonly AuthoredPlugin[];
  formats: readonly Target[];
  /** By plugin and runtime, since harnesses that supply the same need the same texts. */
  examined: Map<string, Promise<ExportedMember[]>>;
}

/** One harness's folder. A single plugin is that folder itself, and several lie below `plugins`. */
async function buildFor(
  target: Target,
  identities: readonly PluginIdentity[],
  { source, plugins, formats, examined }: ExportJob,
): Promise<TargetExport> {
  const { prefixes, hasRuntime, marketplace, requires } = target.pluginFormat as PluginFormat;
  const host = { prefixes, hasRuntime };
  const parts: (Assembled & { identity: PluginIdentity; folder: string; listed: JsonObject })[] = [];
  for (const [index, plugin] of plugins.entries()) {
    const identity = identities[index] as PluginIdentity;
    const members = await cached(examined, canonicalJson([index, host]), () =>
      examineMembers(source, plugin, { host, formats }),
    );
    const folder = plugins.length === 1 ? "" : `plugins/${plugin.name}`;
    parts.push({
      identity,
      folder,
      listed: listingOf(plugin, target),
      ...(await assemble({ source: source.files, plugin, identity, members, target, formats })),
    });
  }
  const listing = marketplace?.write({
    ...(await marketplaceOf(source.files, plugins, identities, requires.name)),
    plugins: parts.map(({ identity, folder, listed }) => ({
      name: identity.name,
      source: `./${folder}`,
      description: asText(identity.about.description),
      ...listed,
    })),
  });
  const files = [
    ATTRIBUTES,
    ...(marketplace && listing ? [jsonFile(marketplace.path, listing)] : []),
    ...parts.flatMap(({ files, folder }) =>
      files.map((file) => ({ ...file, path: joinPath(folder, file.path) })),
    ),
  ];
  const entities = parts.flatMap(({ carried }) =>
    carried.map(({ entity, name }) => label({ kind: entity.kind, name })),
  );
  return {
    item: { target: target.id, path: target.id, plugins: plugins.map((plugin) => plugin.name), entities },
    files: sortBy(
      uniqueBy(files, ({ path }) => path),
      ({ path }) => path,
    ),
    notes: parts.flatMap(({ notes }) => notes),
  };
}

function staleness(scope: Scope, out: string, changes: readonly FileChange[]): PalmError | undefined {
  if (changes.length === 0) return undefined;
  const message = `${out} is stale in ${plural(changes.length, "file")}: ${someOf(changes.map(({ path }) => path))}.`;
  return new PalmError("E_CHECK", message, { hint: spell(scope, {}) });
}
