import { dirname } from "node:path";
import { attempt, PalmError, REDACTED, uniqueBy, warning } from "@palm/core/internal";
import { cleanTypedText } from "@palm/guard/internal";
import { withoutCredentials } from "@palm/sources/internal";
import type { Context, WriteOptions } from "../../context";
import { spell } from "../../hints";
import type { Goal } from "../../pipeline/prepare";
import { runPipeline } from "../../pipeline/run";
import { build } from "../../render/build";
import type { Report } from "../../report";
import { checkMarks, checkRequest } from "../../scope/request";
import { inScope, showPath } from "../../scope/scope";
import { withEdits } from "../../workspace/edits";
import { declaredIn } from "../../workspace/wanted";
import { edited, openWorkspace, requireManifest } from "../../workspace/workspace";
import { addServers } from "./add-servers";
import { addSources } from "./add-sources";
import { ignoredNotes, leftoverNotes } from "./aftermath";
import type { Draft } from "./draft";
import { findManifest, readImported } from "./find";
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
  const { file: given, literal } = checkRequest(request);
  return inScope(
    context,
    { ...request, run: "import", names: given === undefined ? [] : [given] },
    async (scope) => {
      checkMarks(literal);
      const path = findManifest(scope, given);
      const { added, installed, ...report } = await runPipeline(scope, request, {
        decide: (workspace, sources) => decide({ workspace, sources, folder: dirname(path) }, path, request),
      });
      if (report.dryRun) return report;
      const after = openWorkspace(scope);
      return {
        ...report,
        notes: [...report.notes, ...leftoverNotes(after, installed), ...(await ignoredNotes(after, added))],
      };
    },
  );
}

async function decide(
  from: ImportContext,
  path: string,
  { targets, literal, force = false }: ImportRequest,
): Promise<Goal & { result: { file: string; added: Set<string>; installed: string[] } }> {
  const { workspace, sources } = from;
  const { scope, disk } = workspace;
  const file = showPath(scope, path);
  const imported = attempt(() => readImported(scope, disk, path));
  if (imported instanceof PalmError) throw new PalmError(imported.code, redact(imported.message), imported);
  const start = startImport(workspace, imported, targets);
  const draft: Draft = {
    ...start,
    manifest: requireManifest(edited(workspace, start.edits)),
    added: new Set(),
    programs: new Set(),
  };
  addServers(workspace, draft, imported, literal);
  await addSources(from, draft, imported);

  // An optional program is left out unasked, so a named one is optional only if it cannot be installed anyway.
  const { edits, added } = draft;
  const programs = declaredIn(withEdits(workspace.layers, edits)).filter(({ key }) =>
    draft.programs.has(key),
  );
  const asked = new Set(
    (await build(workspace, sources, programs, { force })).built.map(({ wanted }) => wanted.key),
  );
  const leftOut = [...draft.leftOut, ...imported.leftOut].map(({ what, why, next }) =>
    warning("left-out", `Left out ${redact(what)}: ${redact(why)}`, {
      path: file,
      hint: next && spell(scope, next),
    }),
  );
  return {
    edits,
    mode: { name: "takeOver", named: added, optional: new Set([...added].filter((key) => !asked.has(key))) },
    notes: [...draft.notes, ...uniqueBy(leftOut, ({ message, hint }) => `${message}\n${hint}`)],
    result: { file, added, installed: imported.installed },
  };
}

/** Messages quote the imported file, which may hold logins and tokens. */
function redact(text: string): string {
  return cleanTypedText(withoutCredentials(text), { refer: () => REDACTED, strictness: "strict" }).replace(
    /(:\/\/[^\s?]*)(?:\?\S*)?/g,
    "$1",
  );
}
