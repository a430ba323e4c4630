import {
  defined,
  filled,
  foldersAbove,
  helpFor,
  info,
  isPlugin,
  label,
  type Note,
  PalmError,
  unique,
} from "@palm/core/internal";
import type { Offer } from "@palm/discover/internal";
import type { LockEntry } from "@palm/lock";
import { INLINE_SOURCE } from "@palm/manifest";
import type { Context, WriteOptions } from "../../context";
import type { Patched } from "../../patches/apply";
import { hasSamePatch, newPatchPath, patchFile, patchPath } from "../../patches/files";
import type { Goal } from "../../pipeline/goal";
import { runCommand } from "../../pipeline/run";
import { removeFile, type StagedWorkspace, setText, startStaging, transactionOf } from "../../plan/edits";
import { renderAgain } from "../../render/build";
import { offerFor } from "../../render/job";
import { overlapError } from "../../render/patched";
import { hasSameInputs } from "../../render/render-entry";
import type { Report } from "../../report";
import { presentPool } from "../../resolve/pools";
import type { Sources } from "../../resolve/sources";
import { checkRequest } from "../../scope/request";
import { KIT } from "../../scope/scope";
import { parseSelector, select } from "../../selector";
import type { ManifestEdit } from "../../workspace/edits";
import { assertInLayer } from "../../workspace/personal-outputs";
import { byKey, lockedKey, type Wanted, wantedIn } from "../../workspace/wanted";
import { edited, requireManifest, type Workspace } from "../../workspace/workspace";
import { overriding } from "../switch/own-entries";

/** Whose edits to record. */
export interface PatchRequest extends WriteOptions {
  /** Each a `[kind:]name` or a glob. */
  names: readonly string[];
  /** Takes the patch away instead, after a backup. */
  drop?: boolean;
  /** Where the patch overlaps what upstream has changed, keeps the patch's side and takes the rest. */
  ours?: boolean;
}

/** Records the user's edits of installed entities as patches against their sources, and installs those for every target. */
export async function patch(context: Context, request: PatchRequest): Promise<Report> {
  const call = { ...checkRequest(request, "names"), run: "patch" };
  return runCommand(context, call, {
    decide: (workspace, sources) => decide(startStaging(workspace), sources, request),
  });
}

async function decide(workspace: StagedWorkspace, sources: Sources, request: PatchRequest): Promise<Goal> {
  requireManifest(workspace);
  if (request.drop && request.ours)
    throw new PalmError("E_USAGE", "Give --drop or --ours, not both.", helpFor("patch"));
  assertInLayer(workspace, request.names);
  const all = wantedIn(workspace.layers);
  const pool = presentPool(
    workspace.lock.entries.filter((entry) => !isPlugin(entry) && all.has(lockedKey(entry))),
  );
  const entries = unique(request.names.flatMap((text) => select(pool, parseSelector(text))));
  const [edits, notes]: [ManifestEdit[], Note[]] = [[], []];
  const merged = new Set<string>();
  for (const entry of entries) {
    const wanted = all.get(lockedKey(entry)) as Wanted;
    const { path, message, isMerged } = request.drop
      ? dropPatch(workspace, wanted, entry)
      : await record(workspace, sources, { wanted, entry }, request.ours);
    if (isMerged) merged.add(wanted.key);
    notes.push(info("patch", message, { entity: label(entry) }));
    if (path !== wanted.entry.patch) edits.push(...naming(edited(workspace, edits), wanted.key, path));
  }
  return {
    edits,
    notes,
    mode: { name: "patch", named: new Set(entries.map(lockedKey)), merged },
    files: transactionOf(workspace),
  };
}

/** A member's patch is named in its plugin's entry, so that it still comes and goes with the plugin. */
function naming(workspace: Workspace, key: string, path: string | undefined): ManifestEdit[] {
  const { source, entry, requiredBy } = wantedIn(workspace.layers).get(key) as Wanted;
  const patches = filled(defined({ ...requiredBy?.entry.patches, [label(entry)]: path }));
  return overriding(
    workspace,
    requiredBy?.source ?? source,
    requiredBy ? { ...requiredBy.entry, patches } : { ...entry, patch: path },
  );
}

/** `path` is what the entry names afterwards. `isMerged` when the patch has more than any one copy does. */
type Result = { path: string | undefined; message: string; isMerged?: boolean };

function dropPatch(workspace: StagedWorkspace, wanted: Wanted, entry: LockEntry): Result {
  const { scope, disk } = workspace;
  const { path, baseline } = wanted.patch ?? {};
  if (baseline)
    throw new PalmError(
      "E_USAGE",
      `The patch of ${label(entry)} is the baseline's, ${patchFile(workspace, wanted)}. To undo it here, edit the installed file, then:`,
      {
        next: { drop: false },
      },
    );
  if (path === undefined) return { path, message: "It has no patch." };
  const real = disk.real(patchPath(scope, path));
  if (disk.text(real)) removeFile(workspace, real, { isBackedUp: true });
  workspace.emptied.push(
    ...foldersAbove(path)
      .filter((folder) => folder.includes("patches") || folder === ".palm")
      .map((folder) => disk.real(patchPath(scope, folder))),
  );
  return { path: undefined, message: `Dropped ${patchFile(workspace, wanted)}.` };
}

async function record(
  workspace: StagedWorkspace,
  sources: Sources,
  { wanted, entry }: { wanted: Wanted; entry: LockEntry },
  isOurs = false,
): Promise<Result> {
  const { scope, disk, lock, manifest } = workspace;
  const entity = label(entry);
  if ([KIT, INLINE_SOURCE].includes(entry.source) && !scope.isPersonal)
    throw new PalmError(
      "E_USAGE",
      `${entity} is your own, and needs no patch. To carry your edit to its source:`,
      { next: { run: "adopt", names: [entity] } },
    );
  const {
    built: [built],
    refusals: [refused],
  } = await renderAgain(workspace, [entry], sources);
  if (refused) throw new PalmError(refused.code, refused.message, { next: refused.next });
  if (entry.enabled === false)
    return { path: wanted.entry.patch, message: "It is off, and so has no edit to record." };
  if (built?.isDeleted) throw overlapError(workspace, [built]);
  // Otherwise what has changed there would be recorded as undone.
  if (!built || !hasSameInputs(entry, built) || !hasSamePatch(workspace, wanted, entry))
    throw new PalmError(
      "E_CONFLICT",
      `The source, the patch or the options of ${entity} changed since it was installed. Keep a copy of your edit, and make it again after:`,
      {
        next: { run: "install", force: true },
      },
    );

  const { applyEntryPatch, isAbsorbed, mergedInto, textOfPatch } = await import("../../patches/apply");
  const { withInstalledEdits } = await import("./edits");
  const source = await sources.open(built.wanted.source, lock.sources.get(entry.source), manifest?.targets);
  const offer = offerFor(
    { workspace, source, locked: byKey(lock) },
    wanted,
    (await source.contents()).catalog.offers,
  ) as Offer;
  const unpatched: Patched = { source, offer, before: new Map(), after: new Map(), executables: new Set() };
  const current = wanted.patch
    ? (await applyEntryPatch({ workspace, sources, source }, wanted, offer)).patched
    : unpatched;
  const changed = await withInstalledEdits(workspace, built, current);
  const settles = isOurs && entry.held !== undefined;
  if (!changed && !settles)
    return {
      path: wanted.entry.patch,
      message: "It has no edit to record. Edit one of its installed files first.",
    };
  const result = settles
    ? (await mergedInto(source, offer, changed ?? current)).patched
    : (changed as Patched);
  // An empty patch still takes the place of a baseline's.
  if (isAbsorbed(result) && wanted.stack.inherited.every(({ patches }) => !patches.has(wanted.key)))
    return dropPatch(workspace, wanted, entry);
  const path = wanted.entry.patch ?? newPatchPath(scope, entry);
  setText(workspace, disk.real(patchPath(scope, path)), textOfPatch(wanted, result), {
    isBackedUp:
      wanted.entry.patch === undefined && disk.text(disk.real(patchPath(scope, path))) !== undefined,
  });
  return {
    path,
    isMerged: settles || changed?.differsFromCopies,
    message: `${scope.call.dryRun ? "Would record" : "Recorded"} your edit in ${disk.show(disk.real(patchPath(scope, path)))}.`,
  };
}
