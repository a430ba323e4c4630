import {
  type EntityFile,
  type EntityKind,
  groupBy,
  info,
  isSafeName,
  label,
  PalmError,
  portableName,
  unique,
} from "@palm/core/internal";
import type { LockEntry } from "@palm/lock";
import { INLINE_SOURCE, type Manifest, withEntries, withSource } from "@palm/manifest";
import type { Context, WriteOptions } from "../../context";
import { literalFlags, targetFlag } from "../../hints";
import { checkRequest } from "../../input";
import { isOn, type LoadedItem } from "../../inventory/found";
import { takeInventory } from "../../inventory/inventory";
import type { Goal } from "../../pipeline/prepare";
import { runPipeline } from "../../pipeline/run";
import { createEdits } from "../../plan/edits";
import { without } from "../../render/admit";
import type { Report } from "../../report";
import { pickNames } from "../../resolve/installed";
import type { Sources } from "../../resolve/sources";
import { commandLine, KIT, openScope, targetsOf } from "../../scope/scope";
import { parseSelector } from "../../selector";
import { startingPoint } from "../../workspace/targets";
import { lockedKey, wantedKey, wantedWithLock } from "../../workspace/wanted";
import type { Workspace } from "../../workspace/workspace";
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
  checkRequest(request, "names");
  return runPipeline(openScope(context), {
    ...request,
    words: wordsOf(request),
    decide: (workspace, sources) => decide(workspace, sources, request),
  });
}

function wordsOf({ names, from, as, targets, literal }: AdoptRequest): string[] {
  return [
    "adopt",
    ...names,
    ...(from ? ["--from", from] : []),
    ...(as ? ["--as", as] : []),
    ...literalFlags(literal),
    ...targetFlag(targets),
  ];
}

async function decide(workspace: Workspace, sources: Sources, request: AdoptRequest): Promise<Goal> {
  const { scope, disk } = workspace;
  const retry = (changes: Partial<AdoptRequest>): string[] => wordsOf({ ...request, ...changes });
  const start = startingPoint(workspace, request.targets, (targets) => retry({ targets }));
  const picked = pickCopies(
    workspace,
    takeInventory(workspace, start.manifest.targets).found,
    request,
    retry,
  );
  const isSettled = ({ copy }: Chosen): boolean =>
    [KIT, INLINE_SOURCE].includes(copy[0].owner?.source ?? "") &&
    !isEdited(workspace, copy, { withScripts: true });
  const moving = picked.filter((chosen) => !isSettled(chosen));

  const edits = createEdits(disk);
  const kit = new Map<string, EntityFile | undefined>();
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
  let { manifest } = start;
  for (const chosen of moving) {
    const [{ kind, owner }] = chosen.copy;
    const name = nameFor(workspace, chosen.copy, { as: request.as, taken, retry });
    const found = await ADOPTERS[kind](workspace, chosen.copy, name, {
      equals: chosen.equals,
      literal: request.literal ?? [],
    });
    const whole = owner
      ? withOwnFiles(workspace, await withSourceOf(workspace, found, chosen.copy, owner), owner)
      : found;
    const adoption = await withoutIgnoredFiles(workspace, whole, chosen.copy);
    const recorded = record(workspace, manifest, adoption, { owner, targets: start.targets });
    ({ manifest } = recorded);
    named.add(recorded.key);
    taken.add(label({ kind, name }));
    for (const [path, file] of writeToKit(workspace, edits, adoption, owner)) kit.set(path, file);
    const removal = removeOriginals(workspace, edits, {
      chosen,
      adoption,
      targets: targetsOf(scope, recorded.targets),
    });
    removeEditedScripts(workspace, edits, adoption, owner);
    notes.push(...adoption.notes, ...removal.notes);
    prune.push(...removal.prune);
  }
  sources.stage(disk.real(KIT), kit);
  return {
    manifest,
    named,
    notes,
    prune,
    edits: edits.changes,
    takesOver: true,
    removed: moving.length > 0 ? undefined : new Set(),
  };
}

type Retry = (changes: Partial<AdoptRequest>) => string[];

/** A glob is about what is hand-made or edited, and with `from`, about what is there. */
function pickCopies(
  workspace: Workspace,
  found: readonly LoadedItem[],
  { names, from, as }: AdoptRequest,
  retry: Retry,
): Chosen[] {
  const yours = found.filter(
    (thing) =>
      (from === undefined || isFrom(workspace, thing, from)) &&
      isOn(thing) &&
      (!thing.owner || isEdited(workspace, [thing], { withScripts: true })),
  );
  const pick = (text: string): string[] => [
    ...pickNames(workspace.scope, parseSelector(text).matches ? yours : found, [text], ([name = text]) =>
      retry({ names: names.map((other) => (other === text ? name : other)) }),
    ),
  ];
  const picked = unique(names.flatMap(pick));
  if (as !== undefined && (picked.length !== 1 || !isSafeName(as))) {
    throw new PalmError("E_USAGE", "--as gives one thing a name of letters, digits and hyphens.", {
      hint: "palm adopt --help",
    });
  }
  const namesakes = groupBy(found, label);
  return picked.map((entity) =>
    chooseCopy(workspace, namesakes.get(entity) ?? [], {
      from,
      retry: (place) => retry({ names: [entity], from: place }),
    }),
  );
}

function nameFor(
  { scope, lock }: Workspace,
  [thing]: Copy,
  { as, taken, retry }: { as?: string; taken: ReadonlySet<string>; retry: Retry },
): string {
  const { kind, owner } = thing;
  const name = as ?? (kind === "mcp" && isSafeName(thing.name) ? thing.name : portableName(thing.name));
  const entity = label({ kind, name });
  const isTaken =
    taken.has(entity) ||
    (lock.entries.some((entry) => label(entry) === entity) && (!owner || label(owner) !== entity));
  if (!isTaken && name !== "") return name;
  const hint = commandLine(scope, retry({ names: [label(thing)], as: `my-${name || kind}` }));
  throw new PalmError(
    "E_CONFLICT",
    `${label(thing)} ${isTaken ? `would be ${entity}, which is taken` : "needs a plainer name"}. Pick another:`,
    { hint },
  );
}

/** The manifest with the new entry, which takes the place and the options of the one that was edited. */
function record(
  { lock }: Workspace,
  manifest: Manifest,
  { entry }: Adoption,
  { owner, targets: narrowed }: { owner: LockEntry | undefined; targets: string[] | undefined },
): { manifest: Manifest; key: string; targets: string[] } {
  const before = wantedWithLock(manifest, lock).find(({ key }) => owner && key === lockedKey(owner));
  const { targets = narrowed, category, disabledFor } = { ...before?.plugin?.entry, ...before?.entry };
  const name = entry.definition ? INLINE_SOURCE : KIT;
  const key = wantedKey(name, entry);
  const rest = before && before.key !== key ? without(manifest, [before]) : manifest;
  const source = rest.sources.find((other) => other.name === name) ?? { name, entries: [] };
  return {
    manifest: withSource(rest, withEntries(source, [{ ...entry, targets, category, disabledFor }])),
    key,
    targets: targets ?? manifest.targets,
  };
}
