import { resolve } from "node:path";
import { type Activation, label, type Note, PalmError } from "@palm/core";
import { loadOffers } from "@palm/discover";
import { createRealPath, exists } from "@palm/disk";
import type { LockEntry } from "@palm/lock";
import { renderEntry } from "../build/render-entry";
import { lockedKey, wantedBy } from "../build/wanted";
import type { Context } from "../context";
import { withRetryHint } from "../pipeline";
import { summarise } from "../plan/explain";
import { parseSelector } from "../resolve/selectors";
import { createSources } from "../resolve/sources";
import { type Condition, claimsOf, conditionOf } from "../scope/claims";
import { commandLine, openScope, pathInside, show } from "../scope/scope";
import { openWorkspace, type Workspace } from "../scope/workspace";
import { pickInstalled } from "./installed";
import type { Installed } from "./list";

/** One installed entity in full. */
export interface Description extends Installed {
  /** Where it is in the source. */
  path: string;
  commit?: string;
  description?: string;
  /** When the source declared that an instruction applies. */
  activation?: Activation;
  globs?: string[];
  outputs: { path: string; state: Condition; adopted: boolean }[];
  /** What its conversion lost or changed. Empty when the source cannot be read. */
  notes: Note[];
}

/** Describes an installed entity by its name, or those that wrote a path. */
export async function describe(context: Context, subject: string): Promise<Description[]> {
  const scope = openScope(context);
  return withRetryHint(scope, ["describe", subject], () => {
    const workspace = openWorkspace(scope);
    return Promise.all(findEntries(workspace, subject).map((entry) => describeEntry(workspace, entry)));
  });
}

function findEntries({ scope, disk, lock }: Workspace, subject: string): LockEntry[] {
  const path = createRealPath()(resolve(scope.context.cwd, subject));
  const isName = lock.entries.some((entry) => entry.name === subject || label(entry) === subject);
  const writers = lock.entries.filter(({ outputs }) =>
    outputs.some((output) => pathInside(path, disk.real(output.path)) !== undefined),
  );
  if (!isName && writers.length > 0) return writers;
  if (!isName && exists(path)) {
    throw new PalmError("E_NOT_FOUND", `palm did not write ${subject}. See what it did install:`, {
      hint: commandLine(scope, ["list"]),
    });
  }
  const retry = (name?: string): string =>
    commandLine(scope, name === undefined ? ["list"] : ["describe", name]);
  return pickInstalled(lock.entries, parseSelector(subject), retry);
}

async function describeEntry(workspace: Workspace, entry: LockEntry): Promise<Description> {
  const { scope, disk, lock } = workspace;
  const outputs = claimsOf(scope, disk, entry).map((claim) => ({
    path: show(scope, claim.locked.path),
    state: conditionOf(claim, disk),
    adopted: claim.locked.adopted ?? false,
  }));
  const { path, activation } = entry;
  const commit = lock.sources.get(entry.source)?.commit;
  return {
    ...summarise(scope, lock, entry),
    path,
    commit,
    activation,
    outputs,
    notes: [],
    ...(await fromSource(workspace, entry)),
  };
}

/** What only the source knows. The lock is enough for the rest, so a source out of reach is no error. */
async function fromSource(workspace: Workspace, entry: LockEntry): Promise<Partial<Description>> {
  const { scope, manifest, lock } = workspace;
  const wanted = manifest && wantedBy(manifest).find(({ key }) => key === lockedKey(entry));
  if (!wanted) return {};
  try {
    const pin = lock.sources.get(entry.source);
    const source = await createSources(scope).open({ ...wanted.source, ref: pin?.ref }, pin);
    const { files, catalog } = await source.contents();
    const offers = catalog.offers.filter(
      ({ kind, path }) => kind === entry.kind && (path || ".") === entry.path,
    );
    const [loaded] = (await loadOffers(files, offers)).values();
    if (!loaded || loaded instanceof PalmError) return {};
    const { entity } = loaded;
    const { notes } = renderEntry(workspace, wanted, loaded, { inputs: entry.inputs, locked: entry });
    return {
      description: entity.description,
      globs: entity.kind === "instruction" ? entity.globs : undefined,
      notes,
    };
  } catch (error) {
    if (error instanceof PalmError) return {};
    throw error;
  }
}
