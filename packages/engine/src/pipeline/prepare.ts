import { info, label, type Note, PalmError, settled, unique } from "@palm/core/internal";
import { sha256 } from "@palm/core/internal/hash";
import { coalesce, type Transaction } from "@palm/disk/internal";
import { findHiddenServers } from "../inventory/hidden-servers";
import { copiedServerNotes } from "../plan/copied-servers";
import { conflictError, keptError, planNotes } from "../plan/explain";
import { foldersToPrune } from "../plan/folders";
import { itemsOf, movesOf, variableNotes } from "../plan/items";
import { assertStaysOutOf } from "../plan/links";
import { withNeededSteps } from "../plan/manual-steps";
import { unmarkedScriptNotes } from "../plan/modes";
import { observe, pairUp } from "../plan/observe";
import { inWriteOrder } from "../plan/order";
import { type ChangePlan, makePlan } from "../plan/plan";
import { recordsFor } from "../plan/records";
import { type States, statesOf } from "../plan/states";
import type { Permissions } from "../plan/steps";
import { type Admitted, admit, amendments } from "../render/admit";
import { type Build, build } from "../render/build";
import { mergeNotes } from "../render/merged-pins";
import type { Built } from "../render/render-entry";
import { strandedTemporaries } from "../repair/temporaries";
import type { Report } from "../report";
import type { Sources } from "../resolve/sources";
import type { Consent } from "../review/consent";
import { diffOf } from "../review/diffs";
import { isPending, type Pending, reviewOf } from "../review/programs";
import type { AskSettings } from "../review/settings";
import { ignoredNotes } from "../scope/ignored";
import { isInside } from "../scope/paths";
import { unlessAccepted } from "../workspace/accepted";
import { type ManifestEdit, withEdits } from "../workspace/edits";
import type { Layer } from "../workspace/layers";
import { isAbout, isNamed, isOptional, type Mode, removes, renders } from "../workspace/mode";
import { byKey, declaredIn } from "../workspace/wanted";
import { edited, type Installing, type Workspace } from "../workspace/workspace";

/** What a command wants. */
export interface Goal {
  edits: readonly ManifestEdit[];
  mode: Mode;
  /** One-off changes to files that palm does not own, and the folders that they may leave empty. The plan builds on them. */
  files?: Transaction;
  notes?: readonly Note[];
  installing?: Installing;
}

export interface Run {
  /** As it is before the run. */
  workspace: Workspace;
  sources: Sources;
  consent: Consent;
  askSettings: AskSettings;
}

export interface Prepared {
  transaction: Transaction;
  report: Report;
  /** The transaction may be applied only once these have a yes. */
  pending: Pending[];
}

/** Everything up to the point of asking and writing. Throws if the run cannot go ahead as a whole. */
export async function prepare(run: Run, goal: Goal): Promise<Prepared> {
  const { workspace, sources } = run;
  const { scope, disk } = workspace;
  const options = scope.call;
  const { mode, files = { changes: [], prune: [] } } = goal;
  sources.stage(files.changes);
  const wanted = edited({ ...workspace, installing: goal.installing }, goal.edits);
  const { built, pins, gone, layers, notes } = await renderGoal(run, wanted, mode);

  const lost = await renderLost(run, wanted.layers);
  const states = await statesOf(workspace, { built, lost, mode, sources: wanted.manifest?.sources ?? [] });
  const pairs = pairUp(states.wanted, states.last);
  const permissions = permissionsFor(workspace, mode, built, states);
  const hidden = await findHiddenServers(workspace);
  const held = states.wanted.filter(({ isHeld }) => isHeld);
  const plan = makePlan(pairs, observe(workspace, pairs, { ...permissions, held }), {
    ...permissions,
    shared: states.shared,
    isPrivate: scope.name === "global",
    hidden,
  });
  assertStaysOutOf(workspace, states.links, { ...plan, changes: [...plan.changes, ...files.changes] });
  const conflict = conflictError(wanted, built, plan);
  if (conflict) throw conflict;

  const records = recordsFor(workspace, { ...states, layers, built, mode, pins }, plan);
  const changes = coalesce([
    ...strandedTemporaries(workspace, plan.changes),
    ...inWriteOrder(files.changes, plan.changes),
    ...records.changes,
    ...records.local,
  ]);
  const pending = built.filter((item) => isPending(workspace, item));
  const items = itemsOf(workspace, { after: records.written, layers, gone }, plan);
  const moves = movesOf(workspace.lock, pins);
  const report: Report = {
    dryRun: options.dryRun ?? false,
    items,
    notes: [
      ...(goal.notes ?? []),
      ...withNeededSteps(workspace, notes, { after: records.written, plan }),
      ...planNotes(plan, workspace),
      ...hidden
        .filter(({ real }) => plan.shared.get(real)?.created)
        .flatMap((file) => copiedServerNotes(file, plan.changes, disk)),
      ...(await newlyIgnored(workspace, plan)),
      ...unmarkedScriptNotes(workspace, changes),
      ...variableNotes(workspace.last.lock, records.written),
    ].map((note) => unlessAccepted(note, wanted.manifest)),
    changes: changes
      .filter(({ path }) => !isInside(disk.realAnywhere(scope.state.root), path))
      .map(({ path, content }) => ({
        path: disk.show(path),
        action: content ? "write" : "delete",
        hash: content && (options.dryRun || options.expect) ? sha256(content.bytes) : undefined,
      })),
    moves,
    review: pending.length > 0 ? await reviewOf(workspace, sources, { built, pending, pins }) : undefined,
    diff: options.review ? await diffOf(plan, disk, moves.length > 0) : undefined,
    failure: mode.name === "sync" ? keptError(wanted, built, plan) : undefined,
  };
  const emptied = foldersToPrune(
    plan.vacated,
    disk,
    unique(states.last.flatMap(({ subfolders }) => subfolders)),
  );
  return { transaction: { changes, prune: [...files.prune, ...emptied] }, report, pending };
}

/** Where git ignores `palm.yaml` too, the whole set-up is one person's. */
async function newlyIgnored({ scope, disk, last }: Workspace, { changes }: ChangePlan): Promise<Note[]> {
  const written = changes.flatMap(({ path, content }) => (content ? path : []));
  const known = new Set(
    written.length > 0 ? last.lock.entries.flatMap(last.claims).map(({ real }) => real) : [],
  );
  const fresh = written.filter((path) => !known.has(path));
  if (fresh.length === 0) return [];
  const [relaxed, manifest] = [{ ...scope, isGitOptional: true }, disk.real(scope.manifestPath)];
  const notes = await ignoredNotes(relaxed, [manifest, ...fresh]);
  return notes.some(({ path }) => path === scope.manifestPath) ? [] : notes;
}

/** Renders what the layers want, and gives the layers as that leaves them. */
async function renderGoal(
  { sources, consent, askSettings }: Run,
  start: Workspace,
  mode: Mode,
): Promise<Omit<Admitted, "edits"> & Pick<Build, "pins"> & Pick<Workspace, "layers">> {
  const { force = false } = start.scope.call;
  const renderAll = (workspace: Workspace): Promise<Build> =>
    build(workspace, sources, renders(mode) ? declaredIn(workspace.layers) : [], { force, mode });
  const first = await renderAll(start);
  const amended = amendments(start, first.built);
  const learnt = [...amended.edits, ...(await askSettings(first.built))];
  const workspace = edited(start, learnt);
  const result = learnt.length > 0 ? await renderAll(workspace) : first;
  const leaveOut = (built: Built): Note | undefined =>
    consent.leaveOut(workspace, built, isOptional(mode, built.wanted));
  const { built, gone, edits, notes } = admit(workspace, result, { mode, force, leaveOut });

  // A source without a ref gets the one that palm chose.
  const { pins } = result;
  const admitted = edited(workspace, edits);
  const chosen = (admitted.manifest?.sources ?? []).flatMap(({ name, ref }) => {
    const pin = ref === undefined ? pins.get(name) : undefined;
    return pin ? { op: "setRef" as const, source: name, ...pin } : [];
  });
  const refNotes = chosen.map(({ source, ref, tag }) => {
    const why = tag ? `its newest release is ${tag}` : "it has no release tag";
    return info(
      "ref-saved",
      `Saved ref: ${ref} for ${source}, since ${why}. Edit palm.yaml to follow another.`,
    );
  });
  const all = [...refNotes, ...mergeNotes(start, pins), ...amended.notes, ...notes];
  return { built, gone, pins, layers: withEdits(admitted.layers, chosen), notes: all };
}

/** The entries that the lock has lost and that go or change targets. What they once wrote shows only by rendering them, if that can be done. */
async function renderLost({ workspace, sources }: Run, after: readonly Layer[]): Promise<Built[]> {
  const locked = byKey(workspace.lock);
  const staying = new Set(declaredIn(after).map(({ key, targets }) => `${key} ${targets}`));
  const lost = declaredIn(workspace.layers).filter(
    ({ key, targets }) => !locked.has(key) && !staying.has(`${key} ${targets}`),
  );
  const result = await settled(build(workspace, sources, lost, { force: true }));
  return result instanceof PalmError ? [] : result.built;
}

function permissionsFor(
  { scope, last }: Workspace,
  mode: Mode,
  built: readonly Built[],
  { links }: States,
): Permissions {
  const { force = false } = scope.call;
  const labelsOf = (test: typeof isNamed): string[] =>
    built.filter(({ wanted }) => test(mode, wanted)).map(({ entry }) => label(entry));
  const leaving = last.lock.entries.filter((entry) => force && removes(mode, entry)).map(label);
  const named = force || mode.name === "takeOver" ? labelsOf(isNamed) : [];
  return {
    force,
    overwritten: new Set([...(force ? labelsOf(isAbout) : []), ...leaving]),
    takenOver: new Set([
      ...named.filter((entity) => !links.some(({ owner }) => owner === entity)),
      ...leaving,
    ]),
  };
}
