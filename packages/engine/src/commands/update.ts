import { info, nearest, PalmError, unique } from "@palm/core/internal";
import { INLINE_SOURCE, type Source } from "@palm/manifest";
import { assertSafeRef, parseAddress, withoutCredentials } from "@palm/sources/internal";
import type { Context, WriteOptions } from "../context";
import { checkRequest, checkValue } from "../input";
import { runPipeline } from "../pipeline/run";
import type { Report } from "../report";
import { originOf } from "../resolve/origin";
import { findDeclared } from "../resolve/typed-source";
import { commandLine, openScope } from "../scope/scope";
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
  checkValue("sources", request?.sources ?? [], "a list of strings");
  checkRequest(request);
  const { sources: names = [], to } = request;
  const wordsFor = (sources: readonly string[]): string[] => [
    "update",
    ...sources.map(withoutCredentials),
    ...(to === undefined ? [] : ["--to", to]),
  ];
  return runPipeline(openScope(context), {
    ...request,
    words: wordsFor(names),
    needsYes: ({ changes }) => changes.length > 0,
    decide(workspace) {
      const manifest = requireManifest(workspace);
      const chosen = pickSources(workspace, names, wordsFor);
      const goal = { manifest, refresh: new Set(chosen.map(({ name }) => name)), named: new Set<string>() };
      if (to === undefined) return goal;

      assertSafeRef(to);
      const [moved, ...others] = chosen.filter((source) => originOf(workspace.scope, source).type === "git");
      if (!moved || others.length > 0) {
        const hint = commandLine(workspace.scope, moved ? wordsFor([moved.name]) : ["list", "sources"]);
        throw new PalmError("E_USAGE", "--to sets the ref of one git source, so name exactly one.", { hint });
      }
      const sources = manifest.sources.map((source) => (source === moved ? { ...source, ref: to } : source));
      const notes = moved.ref === to ? [] : [info("ref-saved", `Saved ref: ${to} for ${moved.name}.`)];
      return { ...goal, manifest: { ...manifest, sources }, notes };
    },
  });
}

/** The declared sources that some names or addresses mean; with none, all. */
export function pickSources(
  { scope, manifest, lock }: Workspace,
  names: readonly string[],
  retry: (names: string[]) => string[],
): Source[] {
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
      const hint = commandLine(
        scope,
        guess ? retry(names.map((other) => (other === name ? guess : other))) : ["list", "sources"],
      );
      throw new PalmError(
        "E_NOT_FOUND",
        `"${withoutCredentials(name)}" is not a source in palm.yaml.${guess ? ` Did you mean ${guess}?` : ""}`,
        { hint },
      );
    }),
  );
}
