import { info, nearest, PalmError, unique } from "@palm/core/internal";
import { INLINE_SOURCE, type Source } from "@palm/manifest";
import { assertSafeRef, parseAddress, withoutCredentials } from "@palm/sources/internal";
import type { Context, WriteOptions } from "../context";
import type { Goal } from "../pipeline/prepare";
import { runCommand } from "../pipeline/run";
import type { Report } from "../report";
import { originOf } from "../resolve/origin";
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
    decide: (workspace) => decide(workspace, names, to),
  });
}

function decide(workspace: Workspace, names: readonly string[], to: string | undefined): Goal {
  requireManifest(workspace);
  const chosen = pickSources(workspace, names);
  const mode: Mode = { name: "update", sources: new Set(chosen.map(({ name }) => name)) };
  if (to === undefined) return { edits: [], mode };
  assertSafeRef(to);
  const [moved, ...others] = chosen.filter((source) => originOf(workspace.scope, source).type === "git");
  if (!moved || others.length > 0) {
    const next = moved ? { names: [moved.name] } : { run: "list sources" };
    throw new PalmError("E_USAGE", "--to sets the ref of one git source, so name exactly one.", { next });
  }
  const notes = moved.ref === to ? [] : [info("ref-saved", `Saved ref: ${to} for ${moved.name}.`)];
  return { edits: [{ op: "setRef", source: moved.name, ref: to }], mode, notes };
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
