import type { Review } from "@palm/consent";
import { allInOrder, type Note, quietly, unique } from "@palm/core/internal";
import { sha256 } from "@palm/core/internal/hash";
import { coalesce, type Transaction } from "@palm/disk/internal";
import { findHiddenServers, type HiddenServers } from "../inventory/hidden-servers";
import { copiedServerNotes } from "../plan/copied-servers";
import { planNotes } from "../plan/explain";
import { foldersToPrune } from "../plan/folders";
import { assertHideable, excludeChange } from "../plan/git-exclude";
import { assertStaysOutOf } from "../plan/links";
import { unmarkedScriptNotes } from "../plan/modes";
import { observe, pairUp } from "../plan/observe";
import { inWriteOrder } from "../plan/order";
import { type ChangePlan, makePlan } from "../plan/plan";
import type { Permissions } from "../plan/steps";
import { strandedTemporaries } from "../repair/temporaries";
import type { Report } from "../report";
import type { Sources } from "../resolve/sources";
import { diffOf } from "../review/diffs";
import type { Pending } from "../review/programs";
import { ignoredNotes } from "../scope/ignored";
import { isInside } from "../scope/paths";
import { unlessAccepted } from "../workspace/accepted";
import type { Goal, Run } from "./goal";
import { outcomeOf } from "./outcome";
import { type LayerPart, renderPart } from "./part";
import { assertUntracked, followingPart, hiddenOf, personalPart } from "./personal";

export interface Prepared {
  transaction: Transaction;
  report: Report;
  /** The transaction may be applied only once these have a yes. */
  pending: Pending[];
  /** How those differ from what was trusted. */
  changes(): Promise<string>;
}

/**
 * Everything up to the point of asking and writing. Throws if the run cannot go ahead as a whole. The project and the
 * personal layer are rendered apart and planned together, so a file can pass from one to the other.
 */
export async function prepare(run: Run, goal: Goal, personalSources: Sources): Promise<Prepared> {
  const { workspace } = run;
  const { scope, disk, team: below } = workspace;
  const options = scope.call;
  const { files = { changes: [], prune: [] } } = goal;
  run.sources.stage(files.changes);
  const team = await (below
    ? renderPart({ ...run, workspace: below.workspace }, { edits: [], mode: { name: "keep" } })
    : renderPart(run, goal));
  const personal = await (below ? personalPart(run, goal, team) : followingPart(run, team, personalSources));
  const parts = personal ? [team, personal] : [team];
  const hidden = await findHiddenServers(team.workspace);
  const plan = planOf(parts, hidden);
  assertStaysOutOf(
    workspace,
    parts.flatMap(({ states }) => states.links),
    { ...plan, changes: [...plan.changes, ...files.changes] },
  );

  const outcomes = await allInOrder((below ? parts.slice(1) : parts).map((part) => outcomeOf(part, plan)));
  const unseen = personal && hiddenOf(personal, team);
  const changes = coalesce([
    ...strandedTemporaries(workspace, plan.changes),
    ...(unseen
      ? excludeChange(workspace, unseen)
      : (quietly(() => excludeChange(workspace, undefined)) ?? [])),
    ...inWriteOrder(files.changes, plan.changes),
    ...outcomes.flatMap((outcome) => outcome.changes),
  ]);
  if (below && unseen) {
    await assertUntracked(workspace, changes);
    await assertHideable(
      workspace,
      unseen,
      changes.flatMap(({ path, content, expect }) => (content && !expect ? path : [])),
    );
  }
  const moves = outcomes.flatMap((outcome) => outcome.moves);
  const report: Report = {
    dryRun: options.dryRun ?? false,
    items: outcomes.flatMap(({ items }) => items),
    notes: [
      ...(goal.notes ?? []),
      ...outcomes.flatMap(({ notes }) => notes),
      ...planNotes(plan, workspace),
      ...hidden
        .filter(({ real }) => plan.shared.get(real)?.created)
        .flatMap((file) => copiedServerNotes(file, plan.changes, disk)),
      ...(below ? [] : await newlyIgnored(parts, plan)),
      ...unmarkedScriptNotes(workspace, changes),
      ...outcomes.flatMap(({ variables }) => variables),
    ].map((note) => parts.reduce((one, { wanted }) => unlessAccepted(one, wanted.manifest), note)),
    changes: changes
      .filter(({ path }) => !isInside(disk.realAnywhere(scope.state.root), path))
      .map(({ path, content }) => ({
        path: disk.show(path),
        action: content ? "write" : "delete",
        hash: content && (options.dryRun || options.expect) ? sha256(content.bytes) : undefined,
      })),
    moves,
    review: joined(outcomes.flatMap(({ review }) => review ?? [])),
    diff: options.review ? await diffOf(plan, disk, moves.length > 0) : undefined,
    failure: outcomes.find(({ failure }) => failure)?.failure,
  };
  const subfolders = unique(parts.flatMap(({ states }) => states.last.flatMap((claim) => claim.subfolders)));
  return {
    transaction: { changes, prune: [...files.prune, ...foldersToPrune(plan.vacated, disk, subfolders)] },
    report,
    pending: outcomes.flatMap(({ pending }) => pending),
    changes: async () =>
      (await Promise.all(outcomes.map((outcome) => outcome.programChanges()))).filter(Boolean).join("\n"),
  };
}

function planOf(parts: readonly LayerPart[], hidden: HiddenServers[]): ChangePlan {
  const [{ workspace, permissions: first }] = parts as [LayerPart];
  const [wanted, last] = [
    parts.flatMap(({ states }) => states.wanted),
    parts.flatMap(({ states }) => states.last),
  ];
  const all = (key: Exclude<keyof Permissions, "force">): Set<string> =>
    new Set(parts.flatMap(({ permissions }) => [...(permissions[key] ?? [])]));
  const permissions = {
    force: first.force,
    overwritten: all("overwritten"),
    takenOver: all("takenOver"),
    merged: all("merged"),
  };
  const pairs = pairUp(wanted, last);
  const held = wanted.filter(({ isHeld }) => isHeld);
  const shared = new Map(parts.toReversed().flatMap(({ states }) => [...states.shared]));
  return makePlan(pairs, observe(workspace, pairs, { ...permissions, held }), {
    ...permissions,
    shared,
    hidden,
  });
}

/** The team's new files that git ignores. Where it ignores `palm.yaml` too, the whole set-up is one person's. */
async function newlyIgnored(parts: readonly LayerPart[], { changes }: ChangePlan): Promise<Note[]> {
  const [
    {
      workspace: { scope, disk, last },
    },
    personal,
  ] = parts as [LayerPart, LayerPart?];
  const written = changes.flatMap(({ path, content }) => (content ? path : []));
  const claims =
    written.length > 0
      ? [
          ...last.lock.entries.flatMap(last.claims),
          ...(personal?.states.last ?? []),
          ...(personal?.states.wanted ?? []),
        ]
      : [];
  const known = new Set(claims.map(({ real }) => real));
  const fresh = written.filter((path) => !known.has(path));
  if (fresh.length === 0) return [];
  const [relaxed, manifest] = [{ ...scope, isGitOptional: true }, disk.real(scope.manifestPath)];
  const notes = await ignoredNotes(relaxed, [manifest, ...fresh]);
  return notes.some(({ path }) => path === scope.manifestPath) ? [] : notes;
}

function joined(reviews: readonly Review[]): Review | undefined {
  if (reviews.length === 0) return undefined;
  return {
    programs: reviews.flatMap(({ programs }) => programs),
    promptHooks: reviews.flatMap(({ promptHooks }) => promptHooks),
    remoteServers: reviews.flatMap(({ remoteServers }) => remoteServers),
  };
}
