import { allInOrder, info, nearest, PalmError, unique } from "@palm/core/internal";
import { type Extension, INLINE_SOURCE, type Source } from "@palm/manifest";
import { assertSafeRef, parseAddress, withoutCredentials } from "@palm/sources/internal";
import type { Context, WriteOptions } from "../context";
import { spell } from "../hints";
import type { Goal } from "../pipeline/goal";
import { runCommand } from "../pipeline/run";
import type { Report } from "../report";
import { expandBaselines } from "../resolve/baselines";
import { originOf } from "../resolve/origin";
import { isPinFor, MissingRef } from "../resolve/pins";
import { assertAllowed } from "../resolve/policy";
import type { Sources } from "../resolve/sources";
import { findDeclared } from "../resolve/typed-source";
import { checkRequest } from "../scope/request";
import type { ManifestEdit } from "../workspace/edits";
import { baselineOwning, baselinesOf, sourceNamed } from "../workspace/layers";
import type { Mode } from "../workspace/mode";
import { lockedKey, type Wanted, wantedIn } from "../workspace/wanted";
import { edited, requireManifest, type Workspace } from "../workspace/workspace";
import { createServerUpdater, pickServers } from "./registry/update";

/** What to update. */
export interface UpdateRequest extends WriteOptions {
  /** Sources, and servers from the MCP registry. All of them unless given. */
  sources?: readonly string[];
  /** A new ref for the one source, or a version for the one server. */
  to?: string;
}

/** Moves sources to the newest commit that their ref allows, and renders their entries again. Servers from the MCP registry move to their latest version. */
export async function update(context: Context, request: UpdateRequest = {}): Promise<Report> {
  const { sources: names = [], to } = checkRequest(request);
  const call = { ...request, ...checkRequest({ names }), run: "update" };
  const updateServers = createServerUpdater(context);
  return runCommand(context, call, {
    needsYes: ({ changes }) => changes.length > 0,
    async decide(workspace, sources): Promise<Outcome> {
      const { servers, others } = pickServers(workspace, names);
      const isOnlyServers = names.length > 0 && others.length === 0;
      if (servers.length === 0 || (to !== undefined && names.length === 0))
        return decide(workspace, sources, names, to);
      if (to !== undefined && servers.length + others.length > 1)
        throw new PalmError("E_USAGE", "--to sets the version of one server, so name exactly one.", {
          next: { run: "outdated" },
        });
      const goal: Outcome = isOnlyServers
        ? { edits: [], mode: updating([]) }
        : await decide(workspace, sources, others, to);
      const { edits, notes, moves, failure } = await updateServers(workspace, servers, to);
      if (failure && isOnlyServers && edits.length === 0) throw failure;
      return {
        ...goal,
        edits: [...goal.edits, ...edits],
        notes: [...(goal.notes ?? []), ...notes],
        result: { ...goal.result, serverMoves: moves },
      };
    },
  });
}

type Outcome = Goal & { result?: Pick<Report, "failure" | "serverMoves"> };

async function decide(
  start: Workspace,
  sources: Sources,
  names: readonly string[],
  to: string | undefined,
): Promise<Outcome> {
  requireManifest(start);
  if (to !== undefined) assertSafeRef(to);
  const picked = pickBaselines(start, names);
  const edits = to !== undefined && picked.names.length > 0 ? [baselineRefEdit(start, picked, to)] : [];
  const baselines = { moves: (name: string) => names.length === 0 || picked.names.includes(name) };
  const workspace = await expandBaselines(edited(start, edits), sources, baselines);
  const inherited = picked.names.length > 0 ? sourcesFrom(workspace, picked.names) : [];
  const chosen = unique([
    ...inherited,
    ...(names.length === 0 || picked.others.length > 0 ? pickSources(workspace, picked.others) : []),
  ]);
  if (to === undefined || edits.length > 0)
    return {
      ...(await withoutLostRefs(
        workspace,
        sources,
        chosen.map((source) => withChosenRef(start, source)),
      )),
      edits,
      baselines,
    };
  const [moved, ...others] = chosen.filter((source) => originOf(workspace.scope, source).type === "git");
  if (!moved || others.length > 0) {
    const next = moved ? { names: [moved.name] } : { run: "list sources" };
    throw new PalmError("E_USAGE", "--to sets the ref of one git source, so name exactly one.", { next });
  }
  if (!sourceNamed(workspace.layers.at(-1)?.manifest, moved.name)) {
    const message = `The ref of ${moved.name} is inherited. To follow another, declare the source here, with a ref and one of its entries.`;
    throw new PalmError("E_USAGE", message, { next: { run: "install", source: `${moved.name}#${to}` } });
  }
  const notes = moved.ref === to ? [] : [info("ref-saved", `Saved ref: ${to} for ${moved.name}.`)];
  return { edits: [{ op: "setRef", source: moved.name, ref: to }], mode: updating(chosen), notes };
}

/** Splits some names or addresses into those of baselines, and the others. */
export function pickBaselines(
  { layers, manifest }: Workspace,
  typed: readonly string[],
): { names: string[]; others: string[] } {
  const nameOf = (text: string): string | undefined => {
    const found = baselinesOf(layers).find(({ locked: { name, chain } }) =>
      [name, chain.at(-1)?.split("#")[0]].includes(text),
    );
    return (found ?? baselineOwning(layers, text))?.locked.name;
  };
  const isSource = (text: string): boolean =>
    sourceNamed(manifest, text) !== undefined && !baselineOwning(layers, text);
  return {
    names: typed.flatMap((text) => nameOf(text) ?? []),
    others: typed.filter((text) => !nameOf(text) || isSource(text)),
  };
}

/** What these baselines, and those that they extend, install from. What they add may need a newer commit of it. */
function sourcesFrom({ layers, manifest }: Workspace, names: readonly string[]): Source[] {
  const chains = baselinesOf(layers).flatMap(({ locked }) =>
    names.includes(locked.name) ? `${locked.chain.join("\n")}\n` : [],
  );
  const own = layers.filter(({ baseline }) =>
    chains.some((chain) => `${baseline?.locked.chain.join("\n")}\n`.startsWith(chain)),
  );
  return (manifest?.sources ?? []).filter(({ name }) =>
    own.some((layer) => sourceNamed(layer.manifest, name)),
  );
}

function baselineRefEdit(
  { layers, manifest }: Workspace,
  { names, others }: ReturnType<typeof pickBaselines>,
  ref: string,
): ManifestEdit {
  const { chain = [], pin } =
    baselinesOf(layers).findLast(({ locked }) => locked.name === names[0])?.locked ?? {};
  if (names.length + others.length > 1 || chain.length > 1 || !pin)
    throw new PalmError(
      "E_USAGE",
      "--to sets the ref of one git source, or of one baseline that palm.yaml names.",
      { next: { run: "list sources" } },
    );
  const moved = (item: Extension): Extension =>
    withoutCredentials(item.source) === chain[0]
      ? { ...item, source: `${item.source.split("#")[0]}#${ref}` }
      : item;
  return { op: "setExtends", extends: (manifest?.extends ?? []).map(moved) };
}

/** A baseline's source that never had a ref keeps the range that palm chose for it, which only the lock records. */
function withChosenRef({ scope, manifest, lock }: Workspace, source: Source): Source {
  const [origin, pin] = [originOf(scope, source), lock.sources.get(source.name)];
  const hadNone = sourceNamed(manifest, source.name)?.ref === undefined && source.ref === undefined;
  return hadNone && origin.type === "git" && pin?.url === origin.url ? { ...source, ref: pin.ref } : source;
}

function updating(chosen: readonly Source[]): Mode {
  return { name: "update", sources: new Set(chosen.map(({ name }) => name)) };
}

/** A source whose ref has gone stays as it is locked. The others move, and the run then fails with the way to mend it. */
async function withoutLostRefs(
  workspace: Workspace,
  sources: Sources,
  chosen: readonly Source[],
): Promise<Outcome> {
  const { scope, lock, layers } = workspace;
  const pending = chosen.map(async (source): Promise<MissingRef | undefined> => {
    const { name, ref } = source;
    const [origin, locked] = [originOf(scope, source), lock.sources.get(name)];
    if (origin.type !== "git" || source.entries.length === 0 || baselineOwning(layers, name))
      return undefined;
    assertAllowed(workspace, source);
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
export function pickSources(
  { scope, manifest, lock, layers }: Workspace,
  names: readonly string[],
): Source[] {
  // The personal layer knows the team's sources too.
  const declared = (manifest?.sources ?? []).filter(({ entries }) => !scope.isPersonal || entries.length > 0);
  if (names.length === 0) return declared;
  return unique(
    names.map((name) => {
      const source =
        declared.find((other) => other.name === name) ?? findDeclared(scope, declared, parseAddress(name));
      if (source) return source;
      const known = declared.map((other) => other.name).filter((other) => other !== INLINE_SOURCE);
      // A source has one commit, so an entity cannot move without the others from there.
      const installed = lock.entries.find((entry) => entry.name === name || entry.source === name);
      const guess =
        (installed && declaredSourceOf(wantedIn(layers), lockedKey(installed))) ?? nearest(name, known, 1)[0];
      const next = guess ? { swap: { typed: name, meant: guess } } : { run: "list sources" };
      const message = `"${withoutCredentials(name)}" is not a source in palm.yaml.`;
      throw new PalmError("E_NOT_FOUND", guess ? `${message} Did you mean ${guess}?` : message, { next });
    }),
  );
}

/** The source in the manifest that leads to an entry, and that moves it. */
function declaredSourceOf(all: ReadonlyMap<string, Wanted>, key: string): string | undefined {
  const wanted = all.get(key);
  const root = wanted?.requiredBy ?? wanted;
  const needer =
    root?.isDependency && [...all.values()].find((one) => !one.isDependency && !one.requiredBy && one.needs);
  return (needer || root)?.source.name;
}
