import { allInOrder, info, nearest, PalmError, unique } from "@palm/core/internal";
import { INLINE_SOURCE, type Source } from "@palm/manifest";
import { assertSafeRef, parseAddress, withoutCredentials } from "@palm/sources/internal";
import type { Context, WriteOptions } from "../context";
import { spell } from "../hints";
import type { Goal } from "../pipeline/prepare";
import { runCommand } from "../pipeline/run";
import type { Report } from "../report";
import { originOf } from "../resolve/origin";
import { isPinFor, MissingRef } from "../resolve/pins";
import type { Sources } from "../resolve/sources";
import { findDeclared } from "../resolve/typed-source";
import { checkRequest } from "../scope/request";
import type { Mode } from "../workspace/mode";
import { requireManifest, type Workspace } from "../workspace/workspace";

/** What to update. */
export interface UpdateRequest extends WriteOptions {
  /** All of them unless given. */
  sources?: readonly string[];
  /** A new ref for the one source. */
  to?: string;
}

/** Moves sources to the newest commit that their ref allows, and renders their entries again. */
export async function update(context: Context, request: UpdateRequest = {}): Promise<Report> {
  const { sources: names = [], to } = checkRequest(request);
  const call = { ...request, ...checkRequest({ names }), run: "update" };
  return runCommand(context, call, {
    needsYes: ({ changes }) => changes.length > 0,
    decide: (workspace, sources) => decide(workspace, sources, names, to),
  });
}

type Outcome = Goal & { result?: Pick<Report, "failure"> };

async function decide(
  workspace: Workspace,
  sources: Sources,
  names: readonly string[],
  to: string | undefined,
): Promise<Outcome> {
  requireManifest(workspace);
  const chosen = pickSources(workspace, names);
  if (to === undefined) return withoutLostRefs(workspace, sources, chosen);
  assertSafeRef(to);
  const [moved, ...others] = chosen.filter((source) => originOf(workspace.scope, source).type === "git");
  if (!moved || others.length > 0) {
    const next = moved ? { names: [moved.name] } : { run: "list sources" };
    throw new PalmError("E_USAGE", "--to sets the ref of one git source, so name exactly one.", { next });
  }
  const notes = moved.ref === to ? [] : [info("ref-saved", `Saved ref: ${to} for ${moved.name}.`)];
  return { edits: [{ op: "setRef", source: moved.name, ref: to }], mode: updating(chosen), notes };
}

function updating(chosen: readonly Source[]): Mode {
  return { name: "update", sources: new Set(chosen.map(({ name }) => name)) };
}

/** A source whose ref has gone stays as it is locked. The others move, and the run then fails with the way to mend it. */
async function withoutLostRefs(
  { scope, lock }: Workspace,
  sources: Sources,
  chosen: readonly Source[],
): Promise<Outcome> {
  const pending = chosen.map(async (source): Promise<MissingRef | undefined> => {
    const { name, ref } = source;
    const [origin, locked] = [originOf(scope, source), lock.sources.get(name)];
    if (origin.type !== "git" || source.entries.length === 0) return undefined;
    try {
      sources.hold(name, await sources.newest({ ...origin, name, ref, locked }));
      return undefined;
    } catch (error) {
      if (error instanceof MissingRef && isPinFor(locked, origin.url, ref)) return error;
      throw error;
    }
  });
  const errors = await allInOrder(pending);
  const moving = chosen.filter((_, index) => !errors[index]);
  const lost = errors.filter((error) => error !== undefined);
  if (lost.length === 0) return { edits: [], mode: updating(moving) };
  const { yes, dryRun } = scope.call;
  const next = lost.flatMap((error) => error.next).map((command) => ({ ...command, yes, dryRun }));
  const message = lost.map((error) => error.message).join("\n");
  const failure = new PalmError("E_NOT_FOUND", message, { next, hint: spell(scope, ...next) });
  if (moving.length === 0) throw failure;
  return { edits: [], mode: updating(moving), result: { failure } };
}

/** The declared sources that some names or addresses mean; with none, all. */
export function pickSources({ scope, manifest, lock }: Workspace, names: readonly string[]): Source[] {
  const declared = manifest?.sources ?? [];
  if (names.length === 0) return declared;
  return unique(
    names.map((name) => {
      const source =
        declared.find((other) => other.name === name) ?? findDeclared(scope, declared, parseAddress(name));
      if (source) return source;
      const known = declared.map((other) => other.name).filter((other) => other !== INLINE_SOURCE);
      // A source has one commit, so an entity cannot move without the others from there.
      const guess = lock.entries.find((entry) => entry.name === name)?.source ?? nearest(name, known, 1)[0];
      const next = guess ? { swap: { typed: name, meant: guess } } : { run: "list sources" };
      const message = `"${withoutCredentials(name)}" is not a source in palm.yaml.`;
      throw new PalmError("E_NOT_FOUND", guess ? `${message} Did you mean ${guess}?` : message, { next });
    }),
  );
}
