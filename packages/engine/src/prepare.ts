import { info, label, type Note, PalmError, plural, warning } from "@palm/core";
import type { Transaction } from "@palm/disk";
import type { LockEntry, Pin } from "@palm/lock";
import { type Manifest, withSource } from "@palm/manifest";
import { weighBlocks } from "./build/block-sizes";
import { build, type Refusal } from "./build/build";
import { nameClashes } from "./build/names";
import type { Built } from "./build/render-entry";
import { type Wanted, wantedBy } from "./build/wanted";
import type { WriteOptions } from "./context";
import { conflictError, itemsOf, planNotes } from "./plan/explain";
import { makePlan } from "./plan/plan";
import { nextLock, recordChanges } from "./plan/records";
import type { Report } from "./report";
import type { Sources } from "./resolve/sources";
import { claimsOf } from "./scope/claims";
import { commandLine } from "./scope/scope";
import type { Workspace } from "./scope/workspace";

/** What a command wants. */
export interface Goal {
  manifest: Manifest;
  /** The keys of the entries that the user named. Undefined when the command is about all of them. */
  named?: ReadonlySet<string>;
  /** The keys of entries to leave out, with a note, if they cannot be installed. */
  optional?: ReadonlySet<string>;
  /** Locked entries to carry over as they are, in place of building the manifest. They need no source. */
  frozen?: readonly LockEntry[];
  notes?: readonly Note[];
}

export interface Prepared {
  transaction: Transaction;
  report: Report;
}

/** Everything up to the point of writing. Throws if the run cannot go ahead as a whole. */
export async function prepare(
  workspace: Workspace,
  sources: Sources,
  goal: Goal,
  command: WriteOptions & { words: readonly string[] },
): Promise<Prepared> {
  const { scope, disk, lock } = workspace;
  const force = command.force ?? false;
  const overwrites = ({ key }: Wanted): boolean => force && (goal.named?.has(key) ?? true);
  const wanted = goal.frozen ? [] : wantedBy(goal.manifest);
  const result = await build(workspace, sources, wanted, { force, overwrites });
  const { built, manifest, notes } = admit(workspace, goal, result, force);

  const frozen = goal.frozen ?? [];
  const plan = makePlan({
    wanted: [
      ...built.flatMap(({ entry, outputs }) => claimsOf(scope, disk, entry, outputs)),
      ...frozen.flatMap((entry) => claimsOf(scope, disk, entry)),
    ],
    last: lock.entries.flatMap((entry) => claimsOf(scope, disk, entry)),
    shared: new Map([...lock.shared].map(([path, record]) => [disk.real(path), record])),
    disk,
    force,
    overwritten: new Set(built.filter((item) => overwrites(item.wanted)).map(({ entry }) => label(entry))),
    frozen: new Set(frozen.map(label)),
  });
  const forceCommand = commandLine(scope, [...command.words, "--force"]);
  const conflict = conflictError(plan, disk, forceCommand);
  if (conflict) throw conflict;

  const pins = new Map([...lock.sources, ...result.pins]);
  const after = nextLock(workspace, [...built.map(({ entry }) => entry), ...frozen], pins, plan);
  const saved = saveRefs(manifest, result.pins);
  const changes = [...plan.changes, ...recordChanges(workspace, saved.manifest, after)];
  const kept = plan.steps.filter(({ verdict }) => verdict === "keep").length;
  const message = `Kept ${plural(kept, "output")} that you changed. To write palm's version again, with a backup:`;
  return {
    transaction: { changes, prune: plan.prune },
    report: {
      dryRun: command.dryRun ?? false,
      items: itemsOf(scope, lock, after, plan),
      notes: [...(goal.notes ?? []), ...saved.notes, ...notes, ...planNotes(plan, workspace)],
      changes: changes.map(({ path, content }) => ({
        path: disk.show(path),
        action: content ? "write" : "delete",
      })),
      failure:
        kept > 0 && !goal.named ? new PalmError("E_CONFLICT", message, { hint: forceCommand }) : undefined,
    },
  };
}

/** Leaves out the optional entries that are refused. Any other refusal ends the run. */
function admit(
  workspace: Workspace,
  goal: Goal,
  result: { built: Built[]; refusals: Refusal[] },
  force: boolean,
): { built: Built[]; manifest: Manifest; notes: Note[] } {
  let { built } = result;
  let { manifest } = goal;
  const notes: Note[] = [];
  const refuse = (refusals: readonly Refusal[]): void => {
    for (const { wanted, error } of refusals) {
      const entity = label(wanted.entry);
      const hint = error.hint ?? commandLine(workspace.scope, ["install", wanted.source.name]);
      if (!goal.optional?.has(wanted.key)) {
        throw new PalmError(
          error.code,
          `Cannot install ${entity} from ${wanted.source.name}. ${error.message}`,
          { hint },
        );
      }
      notes.push(warning("left-out", `Left out. ${error.message}`, { entity, hint: error.hint }));
      const source = manifest.sources.find(({ name }) => name === wanted.source.name) ?? wanted.source;
      manifest = withSource(manifest, {
        ...source,
        entries: source.entries.filter((entry) => entry !== wanted.entry),
      });
      built = built.filter((item) => item.wanted !== wanted);
    }
  };
  refuse(result.refusals);
  refuse(nameClashes(workspace, built));
  const weighed = weighBlocks({ ...workspace, manifest }, built, force);
  refuse(weighed.refusals);
  return { built, manifest, notes: [...built.flatMap((item) => item.notes), ...notes, ...weighed.notes] };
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
