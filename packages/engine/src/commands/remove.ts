import { nearest, PalmError, unique, uniqueBy } from "@palm/core/internal";
import { parseAddress, withoutCredentials } from "@palm/sources/internal";
import type { Context, WriteOptions } from "../context";
import { checkRequest } from "../input";
import type { Goal } from "../pipeline/prepare";
import { runPipeline } from "../pipeline/run";
import { without } from "../render/admit";
import type { Report } from "../report";
import { pickInstalled } from "../resolve/installed";
import { findDeclared } from "../resolve/typed-source";
import { commandLine, openScope } from "../scope/scope";
import { parseSelector } from "../selector";
import { lockedKey, wantedWithLock } from "../workspace/wanted";
import { requireManifest, type Workspace } from "../workspace/workspace";

/** What to remove. */
export interface RemoveRequest extends WriteOptions {
  /** Each a `[kind:]name` or a glob. The first may be a source, which the others must come from. */
  names: readonly string[];
  /** Everything from the source. */
  all?: boolean;
}

interface Candidate {
  key: string;
  source: string;
  kind: string;
  name: string;
  from?: string;
}

/** Takes out exactly what palm wrote for some entities. It needs no source, cache or network. */
export async function remove(context: Context, request: RemoveRequest): Promise<Report> {
  checkRequest(request, "names");
  return runPipeline(openScope(context), {
    ...request,
    words: wordsOf(request),
    decide: (workspace) => decide(workspace, request),
  });
}

function wordsOf({ names, all }: RemoveRequest): string[] {
  return ["remove", ...names.map(withoutCredentials), ...(all ? ["--all"] : [])];
}

function decide(workspace: Workspace, request: RemoveRequest): Goal {
  const manifest = requireManifest(workspace);
  const { lock } = workspace;
  const wanted = wantedWithLock(manifest, lock);
  // What is only in the manifest, such as an entry that cannot be installed, can be removed too.
  const candidates = uniqueBy<Candidate>(
    [
      ...lock.entries.map((entry) => ({ ...entry, key: lockedKey(entry) })),
      ...wanted.map(({ key, source, entry }) => ({
        ...entry,
        key,
        source: source.name,
        name: entry.as ?? entry.name,
      })),
    ],
    ({ key }) => key,
  );
  const named = new Set(pick(workspace, candidates, request).map(({ key }) => key));

  // Once its own entry is gone, a name may still come with one plugin after another.
  let rest = manifest;
  for (;;) {
    const asked = wantedWithLock(rest, lock).filter(({ key }) => named.has(key));
    const own = asked.filter(({ plugin }) => !plugin);
    if (asked.length === 0) break;
    rest = without(rest, own.length > 0 ? own : asked);
  }
  const remaining = new Set(wantedWithLock(rest, lock).map(({ key }) => key));
  const members = wanted.map(({ key }) => key).filter((key) => !remaining.has(key));
  return { manifest: rest, removed: new Set([...named, ...members]), named };
}

function pick(workspace: Workspace, candidates: readonly Candidate[], request: RemoveRequest): Candidate[] {
  const { scope, manifest } = workspace;
  const [first = "", ...rest] = request.names;
  const known = unique(candidates.map(({ source }) => source));
  const source = known.includes(first)
    ? first
    : findDeclared(scope, manifest?.sources ?? [], parseAddress(first))?.name;
  const fromSource = candidates.filter((candidate) => candidate.source === source);
  const isEntity = candidates.some(({ name }) => name === first);

  if (request.all) {
    if (source !== undefined && rest.length === 0) return fromSource;
    if (source !== undefined)
      throw new PalmError("E_USAGE", "Give names or --all, not both.", { hint: "palm remove --help" });
    const [guess] = nearest(first, known, 1);
    throw new PalmError("E_NOT_FOUND", `Nothing is installed from "${withoutCredentials(first)}".`, {
      hint: commandLine(scope, guess ? ["remove", guess, "--all"] : ["list", "sources"]),
    });
  }
  if (source !== undefined && rest.length === 0 && !isEntity) {
    throw new PalmError("E_USAGE", `${source} is a source. Name what to remove from it, or take all of it:`, {
      hint: commandLine(scope, ["remove", source, "--all"]),
    });
  }
  const isScoped = source !== undefined && rest.length > 0 && !isEntity;
  return (isScoped ? rest : request.names).flatMap((text) => {
    const retry = (name?: string): string => {
      const names = request.names.map((other) => (other === text ? (name ?? other) : other));
      return commandLine(scope, name === undefined ? ["list"] : wordsOf({ names }));
    };
    return pickInstalled(isScoped ? fromSource : candidates, parseSelector(text), retry);
  });
}
