import { dirname } from "node:path";
import {
  groupBy,
  info,
  isAsset,
  isData,
  type Note,
  PalmError,
  plural,
  Stopped,
  someOf,
  uniqueBy,
  warning,
} from "@palm/core/internal";
import { AGAIN, offering, pasted, type Remedy } from "../hints";
import type { Built } from "../render/render-entry";
import type { DiskView } from "../scope/disk-view";
import { folderOf, foldersOf } from "../scope/outputs";
import { findFragment } from "../workspace/claims";
import type { Workspace } from "../workspace/workspace";
import type { ChangePlan } from "./plan";
import { remediesFor, SHOW_EDITS } from "./remedies";
import { shiftNotes } from "./shifts";
import type { Step } from "./steps";
import type { Stray } from "./strays";

const forced = (message: string): Remedy => ({ message, next: [{ ...AGAIN, force: true }] });

function describeStep({ claim: { real, locked, container } }: Step, disk: DiskView): string {
  if (locked.type === "file") return disk.show(real);
  return `${container?.holds === "blocks" ? "the block" : "the entry"} in ${disk.show(real)}`;
}

function conflictReason({ last, conflictLine }: Step): string {
  if (conflictLine) return `it has a merge conflict at line ${conflictLine}`;
  if (last?.isUsers) return "it runs a script that would be deleted";
  return last && !last.locked.adopted ? "it was changed after palm wrote it" : "palm did not write it";
}

/** Every conflict of a plan in one error, or undefined when it has none. */
export function conflictError(
  workspace: Workspace,
  built: readonly Built[],
  { steps, obstacles }: ChangePlan,
): PalmError | undefined {
  const { scope, disk } = workspace;
  const conflicts = steps.filter(({ verdict }) => verdict === "conflict");
  const lines = [
    ...conflicts.map((step) => {
      return `! could not ${step.isWanted ? "write" : "remove"} ${describeStep(step, disk)} (${step.claim.owner}): ${conflictReason(step)}`;
    }),
    ...obstacles.map((path) => `! ${disk.show(path)} is in the way`),
  ];
  if (lines.length === 0) return undefined;
  const isMarked = conflicts.some(({ conflictLine }) => conflictLine);
  const [keeping, ...more] = isMarked
    ? [{ message: "Resolve that by hand, then:", next: [AGAIN] }]
    : obstacles.length === 0
      ? remediesFor(workspace, built, conflicts)
      : [];
  const first = keeping ?? forced("To keep what is yours, move or rename it. To go ahead, with a backup:");
  const others = keeping ? [...more, forced("Or to go ahead, with a backup:")] : [];
  const say = (wasWritten: string): string =>
    [
      `${plural(lines.length, "conflict")} with files of yours. Nothing ${wasWritten}.`,
      ...lines,
      first.message,
    ].join("\n");
  return new Stopped("E_CONFLICT", say, offering(scope, first, ...others));
}

const STEP_NOTES: Partial<Record<Step["verdict"], (what: string) => Note>> = {
  adopt: (what) => info("adopted", `Adopted what was already there, and will leave it on removal: ${what}.`),
  keep: (what) => warning("kept", `Kept your changes to ${what}.`),
  leave: (what) => info("kept", `Left what was there before palm: ${what}.`),
};

export function planNotes(plan: ChangePlan, workspace: Workspace): Note[] {
  const { disk } = workspace;
  const isNews = ({ verdict, last, claim }: Step): boolean =>
    verdict !== "adopt" || !(last?.locked.adopted || isAsset(claim.locked.path));
  const holdsData = ({ verdict, claim }: Step): boolean => verdict === "leave" && isData(claim.locked.path);
  const dataNotes = plan.steps.filter(holdsData).map(({ claim: { real, owner } }) => {
    const path = disk.show(dirname(real));
    return info("kept", `Left its data in ${path}.`, { entity: owner, path });
  });
  const groups = groupBy(
    plan.steps.filter((step) => isNews(step) && !holdsData(step)),
    ({ verdict, claim }) => `${verdict} ${claim.owner}`,
  );
  const notes = [...groups.values()].flatMap((steps) => {
    const note = STEP_NOTES[steps[0].verdict]?.(someOf(steps.map((step) => describeStep(step, disk))));
    return note ? [{ ...note, entity: steps[0].claim.owner }] : [];
  });
  const strayNotes = (strays: readonly Stray[], note: (paths: string) => Note): Note[] =>
    [...groupBy(strays, ({ owner }) => owner)].map(([entity, own]) => ({
      ...note(someOf(own.map(({ real }) => disk.show(real)))),
      entity,
    }));
  return [
    ...notes,
    ...dataNotes,
    ...strayNotes(plan.strays, (paths) =>
      warning("kept", `Kept files that appeared among its scripts, and that no one reviewed: ${paths}.`),
    ),
    ...strayNotes(plan.leftovers, (paths) => info("kept", `Left files that palm did not write: ${paths}.`)),
    ...pruneNotes(plan, disk),
    ...shiftNotes(disk, takenEntries(plan, disk)),
    ...shrinkNotes(plan, workspace),
  ];
}

/** An item's line names only its folder, which would hide that a file goes from a folder that stays. */
function pruneNotes({ steps }: ChangePlan, disk: DiskView): Note[] {
  const staying = new Set(foldersOf(steps.flatMap(({ isWanted, claim }) => (isWanted ? claim.locked : []))));
  const pruned = steps.filter(
    ({ verdict, claim }) => verdict === "delete" && staying.has(folderOf(claim.locked) ?? ""),
  );
  return [...groupBy(pruned, ({ claim }) => claim.owner)].map(([entity, own]) => {
    const paths = someOf(own.map((step) => describeStep(step, disk)));
    return info("pruned", `No longer part of it, so deleted: ${paths}.`, { entity });
  });
}

function takenEntries({ steps }: ChangePlan, disk: DiskView): Parameters<typeof shiftNotes>[1] {
  return steps.flatMap(({ verdict, claim }) => {
    const entry = verdict === "delete" && findFragment(claim, disk);
    return entry && claim.container ? [{ real: claim.real, container: claim.container, entry }] : [];
  });
}

/** For a harness that takes a config which has lost half its size for damaged, and restores its own backup. */
function shrinkNotes({ steps, changes }: ChangePlan, { scope, disk }: Workspace): Note[] {
  const guarded = uniqueBy(
    steps.filter(({ claim }) => claim.container?.backupSuffix),
    ({ claim }) => claim.real,
  );
  return guarded.flatMap(({ claim: { real, container } }) => {
    const change = changes.find(({ path }) => path === real);
    const backup = `${real}${container?.backupSuffix}`;
    const isHalved = change && (change.content?.bytes.length ?? 0) * 2 < (disk.text(real)?.text.length ?? 0);
    const message = `The harness may restore ${disk.show(real)} from its backup, and so undo this. Move the backup aside:`;
    const hint = pasted(scope, ["mv", backup, `${backup}.old`]);
    return isHalved && disk.state(backup).type === "file"
      ? [warning("manual-step", message, { path: disk.show(real), hint })]
      : [];
  });
}

/** For a run that was to make the disk match the lock, and left changes of the user's. */
export function keptError(
  workspace: Workspace,
  built: readonly Built[],
  { steps, strays }: ChangePlan,
): PalmError | undefined {
  const kept = steps.filter(({ verdict }) => verdict === "keep");
  const count = kept.length + strays.length;
  if (count === 0) return undefined;
  const [keeping = SHOW_EDITS, ...more] = strays.length === 0 ? remediesFor(workspace, built, kept) : [];
  return new PalmError(
    "E_CONFLICT",
    `Kept ${plural(count, "change")} of yours. ${keeping.message}`,
    offering(workspace.scope, keeping, ...more, forced("Or to write palm's version again, with a backup:")),
  );
}
