import {
  type EntityFile,
  type EntityKind,
  isSafeName,
  label,
  PalmError,
  portableName,
} from "@palm/core/internal";
import { INLINE_SOURCE, type Manifest, withEntries, withSource } from "@palm/manifest/internal";
import type { Adoption } from "../adopt/adoption";
import { type Copy, chooseCopy } from "../adopt/choose";
import { adoptHook, adoptServer } from "../adopt/configs";
import { adoptAgent, adoptInstruction, adoptSkill } from "../adopt/documents";
import { removeEditedScripts, withOwnFiles, writeToKit } from "../adopt/kit";
import { removeOriginals } from "../adopt/originals";
import { without } from "../build/admit";
import { lockedKey, wantedKey, wantedWithLock } from "../build/wanted";
import type { Context, WriteOptions } from "../context";
import { targetFlag } from "../hints";
import { checkRequest } from "../input";
import { takeInventory } from "../inventory/inventory";
import { runPipeline } from "../pipeline";
import type { Goal } from "../prepare";
import type { Report } from "../report";
import type { Sources } from "../resolve/sources";
import { commandLine, KIT, openScope, targetsOf } from "../scope/scope";
import { startingPoint } from "../scope/targets";
import type { Workspace } from "../scope/workspace";
import { createEdits } from "../switching/edits";
import { pickNames } from "./installed";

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
}

const ADOPTERS: Record<
  EntityKind,
  (workspace: Workspace, copy: Copy, name: string) => Adoption | Promise<Adoption>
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

function wordsOf({ names, from, as, targets }: AdoptRequest): string[] {
  return [
    "adopt",
    ...names,
    ...(from ? ["--from", from] : []),
    ...(as ? ["--as", as] : []),
    ...targetFlag(targets),
  ];
}

async function decide(workspace: Workspace, sources: Sources, request: AdoptRequest): Promise<Goal> {
  const { scope, disk, lock } = workspace;
  const retry = (changes: Partial<AdoptRequest>): string[] => wordsOf({ ...request, ...changes });
  const start = startingPoint(workspace, request.targets, (targets) => retry({ targets }));
  const { found } = takeInventory(workspace, start.manifest.targets);
  const picked = [...pickNames(scope, found, request.names, (names) => retry({ names }))];
  if (request.as !== undefined && (picked.length !== 1 || !isSafeName(request.as))) {
    throw new PalmError("E_USAGE", "--as gives one thing a name of letters, digits and hyphens.", {
      hint: "palm adopt --help",
    });
  }

  const edits = createEdits(disk);
  const goal = {
    manifest: start.manifest,
    named: new Set<string>(),
    notes: [...start.notes],
    prune: [] as string[],
  };
  const kit = new Map<string, EntityFile | undefined>();
  for (const entity of picked) {
    const chosen = chooseCopy(
      workspace,
      found.filter((thing) => label(thing) === entity),
      { from: request.from, retry: (from) => retry({ names: [entity], from }) },
    );
    const [{ kind, name: written, owner }] = chosen.copy;
    const name = request.as ?? (kind === "mcp" && isSafeName(written) ? written : portableName(written));
    const rival = lock.entries.find(
      (entry) => label(entry) === label({ kind, name }) && (!owner || label(entry) !== label(owner)),
    );
    if (rival || name === "") {
      const hint = commandLine(scope, retry({ names: [entity], as: `my-${name || kind}` }));
      throw new PalmError(
        "E_CONFLICT",
        `${rival ? `The name ${name} is taken by one from ${rival.source}` : `${entity} needs a plainer name`}. Pick another:`,
        { hint },
      );
    }
    const adoption = withOwnFiles(workspace, await ADOPTERS[kind](workspace, chosen.copy, name), owner);
    const before = wantedWithLock(goal.manifest, lock).find(({ key }) => owner && key === lockedKey(owner));
    const { targets = start.targets, category, disabledFor } = { ...before?.plugin?.entry, ...before?.entry };
    const source = adoption.entry.definition ? INLINE_SOURCE : KIT;
    goal.manifest = withEntry(
      before && !isInPlace(before.key, source, adoption) ? without(goal.manifest, before) : goal.manifest,
      source,
      { ...adoption.entry, targets, category, disabledFor },
    );
    goal.named.add(wantedKey(source, adoption.entry));
    for (const [path, file] of writeToKit(workspace, edits, adoption, owner)) kit.set(path, file);
    const { notes, prune } = removeOriginals(workspace, edits, {
      chosen,
      adoption,
      targets: targetsOf(scope, targets ?? start.manifest.targets),
    });
    removeEditedScripts(workspace, edits, owner);
    goal.notes.push(...adoption.notes, ...notes);
    goal.prune.push(...prune);
  }
  sources.stage(disk.real(KIT), kit);
  return { ...goal, edits: edits.changes, takesOver: true };
}

function isInPlace(key: string, source: string, { entry }: Adoption): boolean {
  return key === wantedKey(source, entry);
}

function withEntry(manifest: Manifest, name: string, entry: Adoption["entry"]): Manifest {
  const source = manifest.sources.find((other) => other.name === name) ?? { name, entries: [] };
  return withSource(manifest, withEntries(source, [entry]));
}
