import { filled, helpFor, info, label, nearest, PalmError, unique, uniqueBy } from "@palm/core/internal";
import { parseAddress, withoutCredentials } from "@palm/sources/internal";
import type { Context, WriteOptions } from "../context";
import type { Goal } from "../pipeline/goal";
import { runCommand } from "../pipeline/run";
import { parseRelease, releaseOf } from "../registry/name";
import type { Report } from "../report";
import { type Present, presentPool } from "../resolve/pools";
import { findDeclared } from "../resolve/typed-source";
import { checkRequest } from "../scope/request";
import { parseSelector, select } from "../selector";
import { droppingAll, withEdits } from "../workspace/edits";
import { baselinesOf } from "../workspace/layers";
import { assertInLayer } from "../workspace/personal-outputs";
import { lockedKey, wantedIn } from "../workspace/wanted";
import { requireManifest, type Workspace } from "../workspace/workspace";

/** What to remove. */
export interface RemoveRequest extends WriteOptions {
  /** Each a `[kind:]name` or a glob. The first may be a source, which the others must come from. */
  names: readonly string[];
  /** Everything from the source. */
  all?: boolean;
}

type Candidate = Present & { key: string; source: string };

/** Takes out exactly what palm wrote for some entities. It needs no source, cache or network. */
export async function remove(context: Context, request: RemoveRequest): Promise<Report> {
  const call = { ...checkRequest(request, "names"), run: "remove" };
  return runCommand(context, call, { decide: (workspace) => decide(workspace, request) });
}

function decide(workspace: Workspace, request: RemoveRequest): Goal {
  assertInLayer(workspace, request.all ? [] : request.names);
  requireManifest(workspace);
  const { layers, lock } = workspace;
  const unextended = withoutBaseline(workspace, request);
  if (unextended) return unextended;
  const wanted = [...wantedIn(layers).values()];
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
  const names = request.names.flatMap((text) => filled(serversNamed(layers, text)) ?? text);
  const named = new Set(pick(workspace, candidates, { ...request, names }).map(({ key }) => key));

  const edits = droppingAll(layers, named);
  const remaining = wantedIn(withEdits(layers, edits));
  const members = wanted.map(({ key }) => key).filter((key) => !remaining.has(key));
  const needed = [...remaining.values()].filter(({ key }) => named.has(key));
  const [stuck] = needed.filter(({ key }) => wanted.find((one) => one.key === key)?.isDependency);
  if (stuck)
    throw new PalmError(
      "E_CONFLICT",
      `${label(stuck.entry)} is needed by ${stuck.neededBy?.join(", ")}, and goes when nothing needs it:`,
      {
        next: { names: stuck.neededBy },
      },
    );
  const notes = needed.map(({ entry, neededBy = [] }) =>
    info("kept", `It stays, since ${neededBy.join(", ")} needs it.`, { entity: label(entry) }),
  );
  const removed = [...named, ...members].filter((key) => !remaining.has(key));
  return { edits, notes, mode: { name: "remove", removed: new Set(removed) } };
}

/** A server from the MCP registry also goes by the name that installed it. */
function serversNamed(layers: Workspace["layers"], text: string): string[] {
  const name = parseRelease(text.replace(/^mcp:/, ""))?.name;
  const entries = name === undefined ? [] : [...wantedIn(layers).values()].map(({ entry }) => entry);
  return entries.filter((entry) => releaseOf(entry)?.name === name).map(label);
}

/** `--all` of a baseline takes it out of `extends`, and so all that only it brings. */
function withoutBaseline({ layers, manifest }: Workspace, { names, all }: RemoveRequest): Goal | undefined {
  const [first] = names;
  const { chain: [source] = [] } =
    baselinesOf(layers).find(
      ({ locked: { name, chain } }) => chain.length === 1 && [name, chain[0]].includes(first),
    )?.locked ?? {};
  if (source === undefined || names.length > 1) return undefined;
  if (!all)
    throw new PalmError("E_USAGE", `${first} is a baseline. To stop inheriting it:`, { next: { all: true } });
  const rest = (manifest?.extends ?? []).filter((item) => withoutCredentials(item.source) !== source);
  return { edits: [{ op: "setExtends", extends: rest }], mode: { name: "reconcile" } };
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
      throw new PalmError("E_USAGE", "Give names or --all, not both.", helpFor("remove"));
    const [guess] = nearest(first, known, 1);
    throw new PalmError("E_NOT_FOUND", `Nothing is installed from "${withoutCredentials(first)}".`, {
      next: guess ? { names: [guess] } : { run: "list sources" },
    });
  }
  if (source !== undefined && rest.length === 0 && !isEntity) {
    throw new PalmError("E_USAGE", `${source} is a source. Name what to remove from it, or take all of it:`, {
      next: { names: [source], all: true },
    });
  }
  const isScoped = source !== undefined && rest.length > 0 && !isEntity;
  const pool = presentPool(isScoped ? fromSource : candidates);
  return (isScoped ? rest : request.names).flatMap((text) => select(pool, parseSelector(text)));
}
