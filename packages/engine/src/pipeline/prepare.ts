import { info, label, type Note, PalmError } from "@palm/core/internal";
import { sha256 } from "@palm/core/internal/hash";
import { type Change, coalesce, type Transaction } from "@palm/disk/internal";
import type { Pin } from "@palm/lock";
import type { Manifest } from "@palm/manifest";
import { EMPTY_MANIFEST } from "@palm/manifest";
import type { WriteOptions } from "../context";
import { withAnswers } from "../hints";
import { conflictError, keptError, planNotes } from "../plan/explain";
import { itemsOf, movesOf, variableNotes } from "../plan/items";
import { assertStaysOutOf } from "../plan/links";
import { withEdits } from "../plan/order";
import { type ChangePlan, makePlan } from "../plan/plan";
import { recordsFor } from "../plan/records";
import { type States, statesOf } from "../plan/states";
import { type Admitted, admit, withRenamedMembers } from "../render/admit";
import { type Build, build } from "../render/build";
import { mergeNotes } from "../render/merged-pins";
import type { Built } from "../render/render-entry";
import { withShippedOff } from "../render/shipped-off";
import type { Report } from "../report";
import type { Sources } from "../resolve/sources";
import type { Consent } from "../review/consent";
import { diffOf } from "../review/diffs";
import { isPending, type Pending, reviewOf } from "../review/programs";
import { pathInside } from "../scope/paths";
import { commandLine } from "../scope/scope";
import { lockedKey, type Wanted, wantedBy } from "../workspace/wanted";
import type { Installing, Workspace } from "../workspace/workspace";

/** What a command wants. */
export interface Goal {
  manifest: Manifest;
  /** The keys of the entries that the user named. Undefined when the command is about all of them. */
  named?: ReadonlySet<string>;
  /** The keys of entries to leave out, with a note, if they cannot be installed or need consent. */
  optional?: ReadonlySet<string>;
  /** The sources to move to the newest commit that their ref allows. */
  refresh?: ReadonlySet<string>;
  /** Takes out the entries with these keys and leaves all others as they are, which needs no source. */
  removed?: ReadonlySet<string>;
  /** What the named entries find in place, already as wanted, becomes palm's own and goes with them on removal. */
  takesOver?: boolean;
  /** One-off changes to files that palm does not own. The plan builds on their result. */
  edits?: readonly Change[];
  /** The folders that those may leave empty, innermost first. */
  prune?: readonly string[];
  notes?: readonly Note[];
  installing?: Installing;
}

export interface Run {
  workspace: Workspace;
  sources: Sources;
  consent: Consent;
  command: WriteOptions & { words: readonly string[] };
}

export interface Prepared {
  workspace: Workspace;
  transaction: Transaction;
  report: Report;
  /** The transaction may be applied only once these have a yes. */
  pending: Pending[];
  isNamed(wanted: Wanted): boolean;
}

/** Everything up to the point of asking and writing. Throws if the run cannot go ahead as a whole. */
export async function prepare(run: Run, goal: Goal): Promise<Prepared> {
  const { workspace, sources, command } = run;
  const { scope, disk } = workspace;
  const admitted = await buildGoal(run, goal);
  const { built, pins } = admitted;
  const { removed } = goal;
  const states = await statesOf(workspace, {
    built,
    lost: await buildLost(run, goal),
    removed,
    sources: goal.manifest.sources,
  });
  const plan = planGoal(run, goal, built, states);
  assertStaysOutOf(disk, states.links, {
    steps: plan.steps,
    changes: [...plan.changes, ...(goal.edits ?? [])],
    command: commandLine(scope, [...withAnswers(command), ...(command.dryRun ? ["--dry-run"] : [])]),
  });
  const forceCommand = commandLine(scope, withAnswers({ ...command, force: true }));
  const conflict = conflictError(plan, disk, forceCommand);
  if (conflict) throw conflict;

  const { manifest, notes: refNotes } = saveRefs(admitted.manifest, pins);
  const records = recordsFor(
    workspace,
    { manifest, entries: built.map(({ entry }) => entry), removed, pins, ...states },
    plan,
  );
  const changes = coalesce([
    ...withEdits(goal.edits ?? [], plan.changes),
    ...records.changes,
    ...records.local,
  ]);
  const pending = built.filter((item) => isPending(workspace, item));
  const items = itemsOf(workspace, { after: records.written, manifest, gone: admitted.gone }, plan);
  const moves = movesOf(workspace.lock, pins);
  const report: Report = {
    dryRun: command.dryRun ?? false,
    items,
    notes: [
      ...(goal.notes ?? []),
      ...refNotes,
      ...mergeNotes(workspace, pins),
      ...admitted.notes,
      ...planNotes(plan, workspace),
      ...variableNotes(records.written, items),
    ],
    changes: changes
      .filter(({ path }) => pathInside(disk.realAnywhere(scope.state.root), path) === undefined)
      .map(({ path, content }) => ({
        path: disk.show(path),
        action: content ? "write" : "delete",
        hash: content && (command.dryRun || command.expect) ? sha256(content.bytes) : undefined,
      })),
    moves,
    review: pending.length > 0 ? await reviewOf(workspace, sources, { built, pending, pins }) : undefined,
    diff: command.review ? await diffOf(plan, disk, moves.length > 0) : undefined,
    failure: goal.named ? undefined : keptError(plan, forceCommand),
  };
  const transaction = { changes, prune: [...(goal.prune ?? []), ...plan.prune] };
  return { workspace, transaction, report, pending, isNamed: ({ key }) => goal.named?.has(key) ?? false };
}

/** Naming a plugin names its members. */
function isAmong(keys: ReadonlySet<string> | undefined, { key, plugin }: Wanted): boolean {
  return keys !== undefined && (keys.has(key) || keys.has(plugin?.key ?? ""));
}

/** `--force` replaces edits only in what the command is about. */
function overwrites({ command }: Run, { named }: Goal, wanted: Wanted): boolean {
  return command.force === true && (named === undefined || isAmong(named, wanted));
}

async function buildGoal(run: Run, goal: Goal): Promise<Admitted & Pick<Build, "pins">> {
  const { workspace, sources, consent, command } = run;
  const force = command.force ?? false;
  const options = {
    force,
    refresh: goal.refresh,
    overwrites: (wanted: Wanted) => overwrites(run, goal, wanted),
  };
  const buildFor = (manifest: Manifest): Promise<Build> =>
    build(workspace, sources, goal.removed ? [] : wantedBy(manifest), options);
  const first = await buildFor(goal.manifest);
  const renamed = withRenamedMembers(workspace, goal.manifest, first.built);
  const { manifest, notes } = withShippedOff(workspace, renamed, first.built);
  const result = manifest === goal.manifest ? first : await buildFor(manifest);
  const admitted = admit(workspace, manifest, result, {
    isOptional: (wanted) => isAmong(goal.optional, wanted),
    leaveOut: (built) => consent.leaveOut(workspace, built, isAmong(goal.optional, built.wanted)),
    force,
  });
  return { ...admitted, notes: [...notes, ...admitted.notes], pins: result.pins };
}

function planGoal(run: Run, goal: Goal, built: readonly Built[], states: States): ChangePlan {
  const { scope, disk, last, merge } = run.workspace;
  const force = run.command.force ?? false;
  const labelsOf = (test: (wanted: Wanted) => boolean): string[] =>
    built.filter(({ wanted }) => test(wanted)).map(({ entry }) => label(entry));
  const leaving = last.lock.entries.filter((entry) => force && goal.removed?.has(lockedKey(entry)));
  const linked = new Set(states.links.map(({ owner }) => owner));
  const named = labelsOf((wanted) => isAmong(goal.named, wanted)).filter((owner) => !linked.has(owner));
  return makePlan({
    ...states,
    disk,
    force,
    isMerging: merge !== undefined,
    isPrivate: scope.name === "global",
    overwritten: new Set([...labelsOf((wanted) => overwrites(run, goal, wanted)), ...leaving.map(label)]),
    takenOver: new Set([...(goal.takesOver || force ? named : []), ...leaving.map(label)]),
  });
}

/** The entries that the lock has lost and that go or change targets. What they once wrote shows only by rendering them, if that can be done. */
async function buildLost({ workspace, sources }: Run, goal: Goal): Promise<Built[]> {
  const { manifest = EMPTY_MANIFEST, lock } = workspace;
  const locked = new Set(lock.entries.map(lockedKey));
  const after = new Map(wantedBy(goal.manifest).map(({ key, targets }) => [key, targets.join()]));
  const wanted = wantedBy(manifest).filter(
    ({ key, targets }) => !locked.has(key) && after.get(key) !== targets.join(),
  );
  try {
    return (await build(workspace, sources, wanted, { force: true, overwrites: () => false })).built;
  } catch (error) {
    if (error instanceof PalmError && error.code !== "E_CANCELLED") return [];
    throw error;
  }
}

/** Writes down the ref that palm chose for each source that had none. */
function saveRefs(manifest: Manifest, pins: ReadonlyMap<string, Pin>): { manifest: Manifest; notes: Note[] } {
  const notes: Note[] = [];
  const sources = manifest.sources.map((source) => {
    const pin = source.ref === undefined ? pins.get(source.name) : undefined;
    if (!pin) return source;
    const why = pin.tag ? `its newest release is ${pin.tag}` : "it has no release tag";
    notes.push(
      info(
        "ref-saved",
        `Saved ref: ${pin.ref} for ${source.name}, since ${why}. Edit palm.yaml to follow another.`,
      ),
    );
    return { ...source, ref: pin.ref };
  });
  return { manifest: { ...manifest, sources }, notes };
}
