import { dirname } from "node:path";
import { attempt, type Note, PalmError, REDACTED, uniqueBy, warning } from "@palm/core/internal";
import { cleanTypedText } from "@palm/guard/internal";
import { withoutCredentials } from "@palm/sources/internal";
import type { Context, WriteOptions } from "../../context";
import { literalFlags, targetFlag } from "../../hints";
import { checkRequest } from "../../input";
import { runPipeline } from "../../pipeline/run";
import { build } from "../../render/build";
import type { Report } from "../../report";
import { openScope, showPath } from "../../scope/scope";
import { wantedBy } from "../../workspace/wanted";
import { openWorkspace } from "../../workspace/workspace";
import { addServers } from "./add-servers";
import { addSources } from "./add-sources";
import { ignoredNotes, leftoverNotes } from "./aftermath";
import type { Draft } from "./draft";
import { findManifest, readImported } from "./find";
import type { LeftOut } from "./imported";
import type { ImportContext } from "./open-source";
import { startImport } from "./targets";

/** What to import. */
export interface ImportRequest extends WriteOptions {
  /** Unless given, the one that the project has, or with `global` the user. */
  file?: string;
  /** The targets of a new manifest, or else those to narrow the imported entries to. */
  targets?: readonly string[];
  /** The names of the servers' values to write as they are, in place of references. */
  literal?: readonly string[];
}

/** Records and installs what another tool's manifest asks for, and takes over the files that it installed. */
export async function importManifest(
  context: Context,
  request: ImportRequest = {},
): Promise<Report & { file: string }> {
  checkRequest(request);
  const scope = openScope(context);
  const wordsFor = (targets = request.targets, file = request.file): string[] => [
    ...(file === undefined ? ["import"] : ["import", file]),
    ...literalFlags(request.literal),
    ...targetFlag(targets),
  ];
  const path = findManifest(scope, request.file, (file) => wordsFor(request.targets, file));
  const file = showPath(scope, path);
  let added: ReadonlySet<string> = new Set();
  let installed: readonly string[] = [];

  const report = await runPipeline(scope, {
    ...request,
    words: wordsFor(),
    async decide(workspace, sources) {
      const imported = attempt(() => readImported(scope, workspace.disk, path));
      if (imported instanceof PalmError)
        throw new PalmError(imported.code, redact(imported.message), imported);
      const shelf = { workspace, sources, folder: dirname(path) };
      const start = startImport(workspace, imported, request.targets, (ids) => wordsFor(ids));
      const draft: Draft = { ...start, added: new Set(), programs: new Set() };
      addServers(workspace, draft, imported, request.literal);
      await addSources(shelf, draft, imported);
      const asked = await installablePrograms(shelf, draft, request);
      ({ added } = draft);
      ({ installed } = imported);
      return {
        manifest: draft.manifest,
        named: added,
        optional: new Set([...added].filter((key) => !asked.has(key))),
        takesOver: true,
        notes: [...draft.notes, ...leftOutNotes([...draft.leftOut, ...imported.leftOut], file)],
      };
    },
  });
  if (report.dryRun) return { ...report, file };
  const after = openWorkspace(scope);
  const notes = [...report.notes, ...leftoverNotes(after, installed), ...(await ignoredNotes(after, added))];
  return { ...report, notes, file };
}

/** An optional program is left out unasked, so a named one is optional only if it cannot be installed anyway. */
async function installablePrograms(
  { workspace, sources }: ImportContext,
  { manifest, programs }: Draft,
  { force = false }: WriteOptions,
): Promise<Set<string>> {
  const wanted = wantedBy(manifest).filter(({ key }) => programs.has(key));
  const { built } = await build(workspace, sources, wanted, { force, overwrites: () => false });
  return new Set(built.map((item) => item.wanted.key));
}

function leftOutNotes(leftOut: readonly LeftOut[], path: string): Note[] {
  const notes = leftOut.map(({ what, why, hint }) =>
    warning("left-out", `Left out ${redact(what)}: ${redact(why)}`, { path, hint }),
  );
  return uniqueBy(notes, ({ message, hint }) => `${message}\n${hint}`);
}

/** Messages quote the imported file, which may hold logins and tokens. */
function redact(text: string): string {
  return cleanTypedText(withoutCredentials(text), { refer: () => REDACTED, strictness: "strict" }).replace(
    /(:\/\/[^\s?]*)(?:\?\S*)?/g,
    "$1",
  );
}
