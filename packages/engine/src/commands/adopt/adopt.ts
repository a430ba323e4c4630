import {
  attempt,
  type EntityKind,
  groupBy,
  helpFor,
  info,
  isSafeName,
  label,
  type Note,
  PalmError,
  portableName,
  settled,
  unique,
  warning,
} from "@palm/core/internal";
import type { LockEntry } from "@palm/lock";
import { type Entry, INLINE_SOURCE } from "@palm/manifest";
import type { Context, WriteOptions } from "../../context";
import { isOn, type LoadedCopy, type LoadedItem } from "../../inventory/found";
import { takeInventory } from "../../inventory/inventory";
import type { Goal } from "../../pipeline/goal";
import { runPipeline } from "../../pipeline/run";
import { type StagedWorkspace, startStaging, transactionOf } from "../../plan/edits";
import type { Report } from "../../report";
import { selectHere } from "../../resolve/pools";
import { checkMarks, checkRequest } from "../../scope/request";
import { inScope, KIT, type Scope, targetsOf } from "../../scope/scope";
import { parseSelector } from "../../selector";
import { droppingAll, type ManifestEdit, putting } from "../../workspace/edits";
import type { Mode } from "../../workspace/mode";
import { startingPoint } from "../../workspace/targets";
import { lockedKey, wantedIn, wantedKey } from "../../workspace/wanted";
import { edited, type Workspace } from "../../workspace/workspace";
import { leftOutNote, runForAccepted } from "../sift";
import { handMadeIn, isHandMade } from "./all";
import { type ChosenCopy, chooseCopy, isEdited, isFrom } from "./choose";
import { adoptAgent, adoptInstruction, adoptSkill, withSourceOf } from "./documents";
import { adoptHook } from "./hooks";
import { type Adoption, type AdoptionJob, withPluginFiles, writeToKit } from "./kit";
import { privateAmong, removeOriginals, withoutIgnoredFiles } from "./originals";
import { adoptServer } from "./servers";

/** What to adopt. */
export interface AdoptRequest extends WriteOptions {
  /** Each a `[kind:]name` or a glob, as `scan` shows it. */
  names?: readonly string[];
  /** In place of names: everything hand-made that can be adopted. The rest is left, with the reason. */
  all?: boolean;
  /** Where copies differ: the harness, or the path, whose copy to take. */
  from?: string;
  /** Another name for the one item. */
  as?: string;
  /** The targets of a new manifest, or else those to narrow these entries to. */
  targets?: readonly string[];
  /** The names of the hooks' and servers' values to write as they are, in place of references. */
  literal?: readonly string[];
}

const ADOPTERS: Record<EntityKind, (job: AdoptionJob) => Adoption | Promise<Adoption>> = {
  skill: adoptSkill,
  agent: adoptAgent,
  instruction: adoptInstruction,
  hook: adoptHook,
  mcp: adoptServer,
};

/** Moves hand-made items, or edits of installed ones, into `./agent-kit` or `mcp:`, and installs them from there. */
export async function adopt(context: Context, request: AdoptRequest): Promise<Report> {
  const { all, names = [] } = checkRequest(request, ...(request?.all ? [] : (["names"] as const)));
  return inScope(context, { ...request, run: "adopt" }, async (scope) => {
    checkMarks(request.literal);
    if (all && (names.length > 0 || request.as !== undefined))
      throw new PalmError("E_USAGE", "--all takes no names, and no --as.", helpFor("adopt"));
    const run = (where: Scope, picked: readonly string[]): Promise<Report> =>
      runPipeline(where, {
        decide: (workspace) => decide(startStaging(workspace), { ...request, names: picked }),
      });
    if (!all) return run(scope, names);
    const { on, off } = handMadeIn(scope, request.targets);
    const report = await runForAccepted(scope, on, run);
    const kept = off.map((entity) => info("kept", "It is switched off, and stays where it is.", { entity }));
    const notes =
      on.length + off.length > 0 ? [...report.notes, ...kept] : [info("kept", "Nothing here is hand-made.")];
    return { ...report, notes };
  });
}

/** The hand-made things that are on, as `kind:name`: what `all` tries to adopt. */
export async function listAdoptable(
  context: Context,
  request: Pick<AdoptRequest, "targets"> = {},
): Promise<string[]> {
  const { targets } = checkRequest(request);
  return inScope(context, { run: "adopt" }, (scope) => handMadeIn(scope, targets).on);
}

type NamedRequest = AdoptRequest & { names: readonly string[] };

async function decide(workspace: StagedWorkspace, request: NamedRequest): Promise<Goal> {
  const { scope } = workspace;
  const { as, literal = [] } = request;
  const { edits, notes, narrowed, targets } = startingPoint(workspace, request.targets);
  const refuse = (entity: string, error: PalmError): void => {
    if (!request.all) throw error;
    notes.push(leftOutNote(scope, entity, error));
  };
  const choices: ChosenCopy[] = [];
  for (const [entity, choice] of pickCopies(
    workspace,
    takeInventory(workspace, targets).found.filter(({ isPersonal }) => !isPersonal),
    request,
  )) {
    if (choice instanceof PalmError) {
      refuse(entity, choice);
      continue;
    }
    const [item] = choice.copy;
    const isYours = [KIT, INLINE_SOURCE].includes(item.owner?.source ?? "");
    if (!isYours || isEdited(workspace, item, { withScripts: true })) choices.push(choice);
    else
      notes.push(info("kept", "It is your own already, and has no edit to keep.", { entity: label(item) }));
  }
  const handMade = choices.flatMap(({ equals }) =>
    equals.flatMap(([{ owner, real }]) => (owner ? [] : real)),
  );
  const privateFiles = await privateAmong(scope, handMade);
  const isPrivate = ([{ owner, real }]: LoadedCopy): boolean => !owner && privateFiles.has(real);
  const [named, taken] = [new Set<string>(), new Set<string>()];
  const picked: { entry: Entry; typed: string }[] = [];
  for (const choice of choices) {
    const [item] = choice.copy;
    const prepare = async (): Promise<[AdoptionJob, Adoption]> => {
      if (isPrivate(choice.copy)) notes.push(sharingNote(workspace, item, request));
      const name = nameFor(workspace, item, { as, taken });
      const job = { ...choice, workspace, name, literal, isPrivate: choice.equals.every(isPrivate) };
      return [job, await adoptionOf(job)];
    };
    const prepared = await settled(prepare());
    if (prepared instanceof PalmError) {
      refuse(label(item), prepared);
      continue;
    }
    const [job, adoption] = prepared;
    const recorded = record(edited(workspace, edits), adoption, item.owner, narrowed);
    edits.push(...recorded.edits);
    named.add(recorded.key);
    picked.push({ entry: adoption.entry, typed: label(item) });
    taken.add(label(adoption.entry));
    writeToKit(workspace, adoption, item.owner);
    notes.push(
      ...adoption.notes,
      ...removeOriginals(job, adoption, targetsOf(scope, recorded.targets ?? targets)),
    );
  }
  const mode: Mode = named.size > 0 ? { name: "takeOver", named } : { name: "keep" };
  const installing = {
    source: KIT,
    picked,
    names: picked.map(({ typed }) => typed),
    firstTargets: workspace.manifest ? undefined : targets,
  };
  return {
    edits: request.all && named.size === 0 ? [] : edits,
    mode,
    files: transactionOf(workspace),
    notes,
    installing,
  };
}

/** In a project, what was one person's becomes everyone's. That takes naming it. */
function sharingNote({ disk }: Workspace, item: LoadedItem, { all }: AdoptRequest): Note {
  const [entity, path] = [label(item), disk.show(item.real)];
  if (all)
    throw new PalmError("E_CONFLICT", `${path} is yours alone. To give this to the team, name it:`, {
      next: { names: [entity] },
    });
  const message = `${path} was yours alone, and the files that palm writes are for the team. Read them before you commit.`;
  return warning("shared", message, { entity });
}

async function adoptionOf(job: AdoptionJob): Promise<Adoption> {
  const [{ kind, owner }] = job.copy;
  const read = await ADOPTERS[kind](job);
  const whole = owner ? withPluginFiles(job.workspace, await withSourceOf(job, read, owner), owner) : read;
  return withoutIgnoredFiles(job, whole);
}

/**
 * A glob is about what is hand-made or edited, and with `from`, about what is there. It passes over a harness's main
 * files, such as `AGENTS.md`, which go by their whole file name.
 */
function pickCopies(
  workspace: Workspace,
  found: readonly LoadedItem[],
  { names, from, as, all }: NamedRequest,
): [entity: string, choice: ChosenCopy | PalmError][] {
  const yours = found.filter(
    (item) =>
      (from === undefined || isFrom(workspace, item, from)) &&
      isOn(item) &&
      (item.owner ? isEdited(workspace, item, { withScripts: true }) : isHandMade(item)),
  );
  const picked = unique(
    all ? names : names.flatMap((text) => selectHere(parseSelector(text).matches ? yours : found, text)),
  );
  if (as !== undefined && (picked.length !== 1 || !isSafeName(as))) {
    const message = "--as gives one thing a name of letters, digits and hyphens.";
    throw new PalmError("E_USAGE", message, helpFor("adopt"));
  }
  const namesakes = groupBy(found, label);
  return picked.map((entity) => {
    const copies = namesakes.get(entity) as LoadedCopy;
    // With `all`, `from` only settles between copies, and leaves nothing out.
    const isSettled = from !== undefined && (!all || copies.some((item) => isFrom(workspace, item, from)));
    return [entity, attempt(() => chooseCopy(workspace, copies, isSettled ? from : undefined))];
  });
}

function nameFor(
  { lock }: Workspace,
  item: LoadedItem,
  { as, taken }: { as?: string; taken: ReadonlySet<string> },
): string {
  const { kind, owner } = item;
  const name = as ?? (kind === "mcp" && isSafeName(item.name) ? item.name : portableName(item.name));
  const entity = label({ kind, name });
  const isTaken =
    taken.has(entity) ||
    (lock.entries.some((entry) => label(entry) === entity) && (!owner || label(owner) !== entity));
  if (!isTaken && name !== "") return name;
  const next = { names: [label(item)], as: `my-${name || kind}` };
  const problem = isTaken ? `would be ${entity}, which is taken` : "needs a plainer name";
  throw new PalmError("E_CONFLICT", `${label(item)} ${problem}. Pick another:`, { next });
}

/** The new entry takes the place and the options of the one that was edited. */
function record(
  workspace: Workspace,
  { entry }: Adoption,
  owner: LockEntry | undefined,
  narrowed: string[] | undefined,
): { edits: ManifestEdit[]; key: string; targets: string[] | undefined } {
  const before = owner && wantedIn(workspace.layers).get(lockedKey(owner));
  const { targets = narrowed, category, disabledFor } = { ...before?.requiredBy?.entry, ...before?.entry };
  const source = entry.definition ? INLINE_SOURCE : KIT;
  const key = wantedKey(source, entry);
  const put = putting(workspace, source, [{ ...entry, targets, category, disabledFor }]);
  const replaced = new Set(before && before.key !== key ? [before.key] : []);
  return { edits: [...droppingAll(workspace.layers, replaced), put], key, targets };
}
