import {
  type EntityKind,
  groupBy,
  helpFor,
  info,
  isSafeName,
  label,
  PalmError,
  portableName,
  unique,
} from "@palm/core/internal";
import type { LockEntry } from "@palm/lock";
import { INLINE_SOURCE } from "@palm/manifest";
import type { Context, WriteOptions } from "../../context";
import { isOn, type LoadedItem } from "../../inventory/found";
import { takeInventory } from "../../inventory/inventory";
import type { Goal } from "../../pipeline/prepare";
import { runPipeline } from "../../pipeline/run";
import { createEdits } from "../../plan/edits";
import type { Report } from "../../report";
import { selectHere } from "../../resolve/pools";
import { checkMarks, checkRequest } from "../../scope/request";
import { inScope, KIT, targetsOf } from "../../scope/scope";
import { parseSelector } from "../../selector";
import { dropping, type ManifestEdit, putting } from "../../workspace/edits";
import type { Mode } from "../../workspace/mode";
import { startingPoint } from "../../workspace/targets";
import { lockedKey, wantedIn, wantedKey } from "../../workspace/wanted";
import { edited, type Workspace } from "../../workspace/workspace";
import type { Adopting, Adoption } from "./adoption";
import { type Chosen, type Copy, chooseCopy, isEdited, isFrom } from "./choose";
import { adoptHook, adoptServer } from "./configs";
import { adoptAgent, adoptInstruction, adoptSkill } from "./documents";
import { withSourceOf } from "./edits";
import { withoutIgnoredFiles } from "./ignored";
import { removeEditedScripts, withOwnFiles, writeToKit } from "./kit";
import { privacyNotes, removeOriginals } from "./originals";

/** What to adopt. */
export interface AdoptRequest extends WriteOptions {
  /** Each a `[kind:]name` or a glob, as `scan` shows it. */
  names: readonly string[];
  /** Where copies differ: the harness, or the path, whose copy to take. */
  from?: string;
  /** Another name for the one thing. */
  as?: string;
  /** The targets of a new manifest, or else those to narrow these entries to. */
  targets?: readonly string[];
  /** The names of the hooks' and servers' values to write as they are, in place of references. */
  literal?: readonly string[];
}

const ADOPTERS: Record<
  EntityKind,
  (workspace: Workspace, copy: Copy, name: string, adopting: Adopting) => Adoption | Promise<Adoption>
> = {
  skill: adoptSkill,
  agent: adoptAgent,
  instruction: adoptInstruction,
  hook: adoptHook,
  mcp: adoptServer,
};

/** Moves hand-made things, or edits of installed ones, into `./agent-kit` or `mcp:`, and installs them from there. */
export async function adopt(context: Context, request: AdoptRequest): Promise<Report> {
  return inScope(context, { ...checkRequest(request, "names"), run: "adopt" }, (scope) => {
    checkMarks(request.literal);
    return runPipeline(scope, request, { decide: (workspace) => decide(workspace, request) });
  });
}

async function decide(workspace: Workspace, request: AdoptRequest): Promise<Goal> {
  const { scope, disk } = workspace;
  const start = startingPoint(workspace, request.targets);
  const picked = pickCopies(workspace, takeInventory(workspace, start.targets).found, request);
  const isSettled = ({ copy }: Chosen): boolean =>
    [KIT, INLINE_SOURCE].includes(copy[0].owner?.source ?? "") &&
    !isEdited(workspace, copy, { withScripts: true });
  const moving = picked.filter((chosen) => !isSettled(chosen));

  const edits = createEdits(disk);

  const [named, taken] = [new Set<string>(), new Set<string>()];
  const notes = [
    ...start.notes,
    ...picked
      .filter(isSettled)
      .map(({ copy }) =>
        info("kept", "It is your own already, and has no edit to keep.", { entity: label(copy[0]) }),
      ),
    ...(await privacyNotes(
      workspace,
      moving.flatMap(({ copy }) => (copy[0].owner ? [] : [copy])),
    )),
  ];
  const prune: string[] = [];
  const recorded = [...start.edits];
  for (const chosen of moving) {
    const [{ kind, owner }] = chosen.copy;
    const name = nameFor(workspace, chosen.copy, { as: request.as, taken });
    const found = await ADOPTERS[kind](workspace, chosen.copy, name, {
      equals: chosen.equals,
      literal: request.literal ?? [],
    });
    const whole = owner
      ? withOwnFiles(workspace, await withSourceOf(workspace, found, chosen.copy, owner), owner)
      : found;
    const adoption = await withoutIgnoredFiles(workspace, whole, chosen.copy);
    const {
      key,
      targets,
      edits: own,
    } = record(edited(workspace, recorded), adoption, { owner, targets: start.narrowed });
    recorded.push(...own);
    named.add(key);
    taken.add(label({ kind, name }));
    writeToKit(workspace, edits, adoption, owner);
    const removal = removeOriginals(workspace, edits, {
      chosen,
      adoption,
      targets: targetsOf(scope, targets ?? start.targets),
    });
    removeEditedScripts(workspace, edits, adoption, owner);
    notes.push(...adoption.notes, ...removal.notes);
    prune.push(...removal.prune);
  }
  const mode: Mode = moving.length > 0 ? { name: "takeOver", named } : { name: "keep" };
  return { edits: recorded, mode, files: { changes: edits.changes, prune }, notes };
}

/** A glob is about what is hand-made or edited, and with `from`, about what is there. */
function pickCopies(
  workspace: Workspace,
  found: readonly LoadedItem[],
  { names, from, as }: AdoptRequest,
): Chosen[] {
  const yours = found.filter(
    (thing) =>
      (from === undefined || isFrom(workspace, thing, from)) &&
      isOn(thing) &&
      (!thing.owner || isEdited(workspace, [thing], { withScripts: true })),
  );
  const picked = unique(
    names.flatMap((text) => selectHere(parseSelector(text).matches ? yours : found, text)),
  );
  if (as !== undefined && (picked.length !== 1 || !isSafeName(as))) {
    throw new PalmError(
      "E_USAGE",
      "--as gives one thing a name of letters, digits and hyphens.",
      helpFor("adopt"),
    );
  }
  const namesakes = groupBy(found, label);
  return picked.map((entity) => chooseCopy(workspace, namesakes.get(entity) ?? [], from));
}

function nameFor(
  { lock }: Workspace,
  [thing]: Copy,
  { as, taken }: { as?: string; taken: ReadonlySet<string> },
): string {
  const { kind, owner } = thing;
  const name = as ?? (kind === "mcp" && isSafeName(thing.name) ? thing.name : portableName(thing.name));
  const entity = label({ kind, name });
  const isTaken =
    taken.has(entity) ||
    (lock.entries.some((entry) => label(entry) === entity) && (!owner || label(owner) !== entity));
  if (!isTaken && name !== "") return name;
  const next = { names: [label(thing)], as: `my-${name || kind}` };
  throw new PalmError(
    "E_CONFLICT",
    `${label(thing)} ${isTaken ? `would be ${entity}, which is taken` : "needs a plainer name"}. Pick another:`,
    { next },
  );
}

/** The new entry takes the place and the options of the one that was edited. */
function record(
  workspace: Workspace,
  { entry }: Adoption,
  { owner, targets: narrowed }: { owner: LockEntry | undefined; targets: string[] | undefined },
): { edits: ManifestEdit[]; key: string; targets: string[] | undefined } {
  const before = owner && wantedIn(workspace.layers).get(lockedKey(owner));
  const { targets = narrowed, category, disabledFor } = { ...before?.requiredBy?.entry, ...before?.entry };
  const source = entry.definition ? INLINE_SOURCE : KIT;
  const key = wantedKey(source, entry);
  const put = putting(workspace, source, [{ ...entry, targets, category, disabledFor }]);
  return { edits: [...dropping(before && before.key !== key ? [before] : []), put], key, targets };
}
