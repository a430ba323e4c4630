import { dirname, join } from "node:path";
import {
  attempt,
  foldersAbove,
  groupBy,
  info,
  isSafePath,
  type Note,
  PalmError,
  quietly,
  REDACTED,
  someOf,
  unique,
  uniqueBy,
  warning,
} from "@palm/core/internal";
import { exists, filesBelow, isFolder } from "@palm/disk/internal";
import { cleanTypedText } from "@palm/guard/internal";
import { withoutCredentials } from "@palm/sources/internal";
import type { Context, WriteOptions } from "../../context";
import { spell } from "../../hints";
import type { Goal } from "../../pipeline/goal";
import { runPipeline } from "../../pipeline/run";
import { type StagedWorkspace, startStaging, transactionOf } from "../../plan/edits";
import { build } from "../../render/build";
import type { Report } from "../../report";
import type { Sources } from "../../resolve/sources";
import { ignoredInProject } from "../../scope/ignored";
import { checkMarks, checkRequest } from "../../scope/request";
import { inScope, type Scope, showPath } from "../../scope/scope";
import { parseSelector } from "../../selector";
import { withEdits } from "../../workspace/edits";
import { declaredIn, lockedKey } from "../../workspace/wanted";
import {
  bareWorkspace,
  edited,
  openWorkspace,
  requireManifest,
  type Workspace,
} from "../../workspace/workspace";
import { runForAccepted } from "../sift";
import { addSources } from "./add-sources";
import { addServer, type ImportDraft, startImport } from "./draft";
import { findManifest, readImported } from "./find";
import type { Imported } from "./imported";
import { ALL_PLUGINS, type PluginImport, pluginImport, pluginsNamed } from "./native-plugins";

/** What to import. */
export interface ImportRequest extends WriteOptions {
  /**
   * A manifest, or `plugin:` and the name or glob of plugins that the harnesses installed. Unless given, the manifest that
   * the project has, or with `global` the user, and failing that those plugins.
   */
  file?: string;
  /** The targets of a new manifest, or else those to narrow the imported entries to. */
  targets?: readonly string[];
  /** The names of the servers' values to write as they are, in place of references. */
  literal?: readonly string[];
}

/** What was imported: a manifest, or else, with `file` empty, the ids of the plugins that palm took over. */
export type ImportResult = { file: string; plugins: string[] };

/** Records and installs what another tool's manifest asks for, and takes over the files that it installed. */
export async function importManifest(
  context: Context,
  request: ImportRequest = {},
): Promise<Report & ImportResult> {
  const { file: given, literal } = checkRequest(request);
  const call = { ...request, run: "import", names: given === undefined ? [] : [given] };
  return inScope(context, call, async (scope) => {
    checkMarks(literal);
    const isPlugins = given !== undefined && parseSelector(given).kind === "plugin";
    const typed = isPlugins ? given : ALL_PLUGINS;
    const plugins = given === undefined || isPlugins ? pluginsNamed(bareWorkspace(scope), typed) : [];
    const none = new PalmError("E_NOT_FOUND", "No harness has a plugin of its own here.", {
      next: { run: "scan" },
    });
    const path = isPlugins ? none : attempt(() => findManifest(scope, given));
    if (!(path instanceof PalmError)) return importFile(scope, path, request, plugins.length > 0);
    if (plugins.length === 0 || path.code !== "E_NOT_FOUND") throw path;
    return importPlugins(scope, typed, plugins, request);
  });
}

async function importFile(
  scope: Scope,
  path: string,
  request: ImportRequest,
  hasPlugins: boolean,
): Promise<Report & ImportResult> {
  const { added, installed, ...report } = await runPipeline(scope, {
    decide(workspace, sources) {
      const imported = attempt(() => readImported(scope, workspace.disk, path));
      if (imported instanceof PalmError)
        throw new PalmError(imported.code, redact(imported.message), imported);
      return decide(startStaging(workspace), sources, request, { imported, path });
    },
  });
  const hint = spell(scope, { run: "import", names: [ALL_PLUGINS] });
  const advice = hasPlugins
    ? [info("kept", "The harnesses have plugins of their own. To take those over too:", { hint })]
    : [];
  const after = report.dryRun ? undefined : openWorkspace(scope);
  const notes = after ? [...leftoverNotes(after, installed), ...(await ignoredNotes(after, added))] : [];
  return { ...report, notes: [...report.notes, ...notes, ...advice] };
}

/** Under a glob, a plugin that palm cannot take over stays as it is. For one that is named, that is an error. */
async function importPlugins(
  scope: Scope,
  typed: string,
  ids: readonly string[],
  request: ImportRequest,
): Promise<Report & ImportResult> {
  const run = async (where: Scope, some: readonly string[]): Promise<Report & ImportResult> => {
    const {
      added: _,
      installed: __,
      ...report
    } = await runPipeline(where, {
      async decide(unchanged, sources) {
        const workspace = startStaging(unchanged);
        return decide(workspace, sources, request, await pluginImport(workspace, typed, some));
      },
    });
    return report;
  };
  return parseSelector(typed).matches ? runForAccepted(scope, ids, run) : run(scope, ids);
}

async function decide(
  workspace: StagedWorkspace,
  sources: Sources,
  { targets, literal = [], force = false }: ImportRequest,
  { imported, path, takeOver }: Partial<PluginImport> & { imported: Imported; path?: string },
): Promise<Goal & { result: ImportResult & { added: Set<string>; installed: string[] } }> {
  const { scope } = workspace;
  const file = path === undefined ? "" : showPath(scope, path);
  const start = startImport(workspace, imported, targets);
  const draft: ImportDraft = {
    ...start,
    workspace,
    sources,
    folder: path === undefined ? scope.root : dirname(path),
    manifest: requireManifest(edited(workspace, start.edits)),
    added: new Set(),
    programs: new Set(),
    entries: new Map(),
  };
  for (const server of imported.items.filter((item) => "definition" in item)) {
    const refusal = addServer(draft, server, [...literal]);
    if (refusal) draft.leftOut.push(refusal);
  }
  await addSources(draft, imported);

  // An optional program is left out unasked, so a named one is optional only if it cannot be installed anyway.
  const { edits, added } = draft;
  const programs = declaredIn(withEdits(workspace.layers, edits)).filter(({ key }) =>
    draft.programs.has(key),
  );
  const { built } = await build(workspace, sources, programs, { force });
  const asked = new Set(built.map(({ wanted }) => wanted.key));
  const leftOut = [...draft.leftOut, ...imported.items.filter((item) => "code" in item)].map(
    ({ fields, message, hint }) =>
      warning("left-out", `Left out ${redact(`${fields}`)}: ${redact(message)}`, {
        path: file || undefined,
        hint,
      }),
  );
  const optional = new Set([...added].filter((key) => !asked.has(key)));
  const takenOver = takeOver?.(draft, optional.size === 0) ?? { notes: [], plugins: [] };
  return {
    edits,
    mode: { name: "takeOver", named: added, optional },
    files: transactionOf(workspace),
    notes: [
      ...draft.notes,
      ...uniqueBy(leftOut, ({ message, hint }) => `${message}\n${hint}`),
      ...takenOver.notes,
    ],
    result: { file, plugins: takenOver.plugins, added, installed: imported.installed },
  };
}

/** Messages quote the imported file, which may hold logins and tokens. */
function redact(text: string): string {
  const cleaned = cleanTypedText(withoutCredentials(text), { refer: () => REDACTED, strictness: "strict" });
  return cleaned.replace(/(:\/\/[^\s?]*)(?:\?\S*)?/g, "$1");
}

/** The other tool's ignore rules outlive it, and palm's files are meant to be committed. */
async function ignoredNotes({ scope, last }: Workspace, keys: ReadonlySet<string>): Promise<Note[]> {
  if (scope.name === "global") return [];
  const claims = last.lock.entries.filter((entry) => keys.has(lockedKey(entry))).flatMap(last.claims);
  const ignored = await ignoredInProject(
    scope,
    claims.map(({ real }) => real),
  );
  return [...groupBy(ignored, ({ rule }) => rule.replace(/:\d+$/, ""))].map(([file, files]) => {
    const own = files.map(({ path }) => path);
    const message = `Git ignores ${someOf(own, 3)}, which palm now owns, so a clone would lack it. Take the rules out of ${file}.`;
    return warning("manual-step", message, { path: file });
  });
}

/** Files of the other tool's that palm does not write, and that a harness may go on loading. */
function leftoverNotes({ scope, disk, last }: Workspace, installed: readonly string[]): Note[] {
  const base = scope.name === "global" ? scope.context.home : scope.root;
  const owned = new Set(last.lock.entries.flatMap(last.claims).map(({ real }) => real));
  const listed = new Set(installed.filter(isSafePath));
  const leftovers = [...listed]
    .filter((path) => !foldersAbove(path).some((folder) => listed.has(folder)))
    .flatMap((path) => quietly(() => disk.real(join(base, path))) ?? [])
    .filter(exists)
    .flatMap((real) => {
      const files = isFolder(real) ? filesBelow(real) : [real];
      return files.some((file) => owned.has(file)) ? files.filter((file) => !owned.has(file)) : [real];
    });
  const paths = unique(leftovers).map(disk.show);
  const message = `Left what the other tool installed and palm does not write: ${someOf(paths, 8)}.`;
  return paths.length > 0 ? [warning("kept", message)] : [];
}
