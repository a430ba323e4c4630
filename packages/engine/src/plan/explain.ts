import {
  groupBy,
  info,
  label,
  type Note,
  PalmError,
  plural,
  someOf,
  sortBy,
  unique,
  warning,
} from "@palm/core";
import { filesBelow } from "@palm/disk";
import type { Lock, LockEntry } from "@palm/lock";
import type { Item, Status } from "../report";
import { versionOf } from "../resolve/sources";
import type { DiskView } from "../scope/disk-view";
import { type Scope, show } from "../scope/scope";
import type { Workspace } from "../scope/workspace";
import { isSameOutput } from "./judge";
import type { Plan } from "./plan";
import type { Step } from "./steps";

export function describeStep({ claim: { real, locked, container } }: Step, disk: DiskView): string {
  if (locked.type === "file") return disk.show(real);
  return `${container?.holds === "blocks" ? "the block" : "the entry"} in ${disk.show(real)}`;
}

/** Every conflict of a plan in one error, or undefined when it has none. */
export function conflictError(
  { steps, obstacles }: Plan,
  disk: DiskView,
  forceCommand: string,
): PalmError | undefined {
  const lines = [
    ...steps
      .filter(({ verdict }) => verdict === "conflict")
      .map((step) => {
        const why =
          step.last && !step.last.locked.adopted
            ? "it was changed after palm wrote it"
            : "palm did not write it";
        return `! could not ${step.isWanted ? "write" : "remove"} ${describeStep(step, disk)} (${step.claim.owner}): ${why}`;
      }),
    ...obstacles.map((path) => `! ${disk.show(path)} is in the way`),
  ];
  if (lines.length === 0) return undefined;
  const head = `${plural(lines.length, "conflict")} with files of yours. Nothing was written.`;
  return new PalmError("E_CONFLICT", [head, ...lines, "To go ahead, with a backup:"].join("\n"), {
    hint: forceCommand,
  });
}

const STEP_NOTES: Partial<Record<Step["verdict"], (what: string) => Note>> = {
  adopt: (what) => info("adopted", `Adopted what was already there, and will leave it on removal: ${what}.`),
  keep: (what) => warning("kept", `Kept your changes to ${what}.`),
  leave: (what) => info("kept", `Left what was there before palm: ${what}.`),
};

export function planNotes(plan: Plan, { disk, isRebuilding }: Workspace): Note[] {
  const isNews = ({ verdict, last }: Step): boolean =>
    verdict !== "adopt" || !(isRebuilding || last?.locked.adopted);
  const groups = groupBy(plan.steps.filter(isNews), ({ verdict, claim }) => `${verdict} ${claim.owner}`);
  const notes = [...groups.values()].flatMap((steps) => {
    const note = STEP_NOTES[steps[0].verdict]?.(someOf(steps.map((step) => describeStep(step, disk))));
    return note ? [{ ...note, entity: steps[0].claim.owner }] : [];
  });
  return [...notes, ...strayNotes(plan, disk)];
}

/** Files that the user added to a folder that is otherwise gone. */
function strayNotes({ steps }: Plan, disk: DiskView): Note[] {
  const known = new Set(steps.map(({ claim }) => claim.real));
  const byFolder = groupBy(steps, ({ claim: { locked } }) => (locked.type === "file" && locked.folder) || "");
  return [...byFolder].flatMap(([folder, inside]) => {
    if (folder === "" || inside.some(({ isWanted }) => isWanted)) return [];
    const strays = filesBelow(disk.real(folder)).filter((path) => !known.has(path));
    const message = `Left files that palm did not write: ${someOf(strays.map(disk.show))}.`;
    return strays.length > 0 ? [info("kept", message, { entity: inside[0].claim.owner })] : [];
  });
}

export function itemsOf(scope: Scope, before: Lock, after: Lock, plan: Plan): Item[] {
  const old = new Map(before.entries.map((entry) => [label(entry), entry]));
  const acts = groupBy(
    plan.steps
      .filter(({ verdict }) => verdict === "write" || verdict === "delete")
      .flatMap((step) => step.owners.map((owner) => ({ owner, step }))),
    ({ owner }) => owner,
  );
  const statusOf = (entry: LockEntry): Status => {
    const steps = acts.get(label(entry))?.map(({ step }) => step) ?? [];
    if (!old.has(label(entry))) return "added";
    if (steps.length === 0) return "unchanged";
    return steps.every(({ claim, last, isWanted }) => isWanted && last && isSameOutput(claim, last))
      ? "restored"
      : "changed";
  };
  const remaining = new Set(after.entries.map(label));
  const items = [
    ...after.entries.map((entry) => ({ ...summarise(scope, after, entry), status: statusOf(entry) })),
    ...before.entries
      .filter((entry) => !remaining.has(label(entry)))
      .map((entry): Item => ({ ...summarise(scope, before, entry), status: "removed" })),
  ];
  return sortBy(items, label);
}

export function summarise(scope: Scope, lock: Lock, entry: LockEntry): Omit<Item, "status"> {
  const { kind, name, source, targets, outputs } = entry;
  const paths = outputs.map((output) =>
    output.type === "file" && output.folder ? `${output.folder}/` : output.path,
  );
  const shown = unique(paths).map((path) => show(scope, path).replace(/\/?$/, path.endsWith("/") ? "/" : ""));
  return { kind, name, source, version: versionOf(lock.sources.get(source)), targets, paths: shown.sort() };
}
