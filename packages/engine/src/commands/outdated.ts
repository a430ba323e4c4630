import { allInOrder, filled, label, PalmError, uniqueBy } from "@palm/core/internal";
import { defaultRef, isNewer, latestRelease, resolveRef } from "@palm/sources/internal";
import type { Context } from "../context";
import { spell } from "../hints";
import { statusText } from "../registry/entry";
import { indirectBehind } from "../resolve/needs/behind";
import { originOf } from "../resolve/origin";
import { isPinFor, missingRef } from "../resolve/pins";
import { createSources } from "../resolve/sources";
import { checkRequest } from "../scope/request";
import type { Scope } from "../scope/scope";
import { baselineOwning, baselinesOf } from "../workspace/layers";
import { inWorkspace } from "../workspace/personal";
import { requireManifest } from "../workspace/workspace";
import { knownVersions, pickServers, type Tracked } from "./registry/update";
import { pickBaselines, pickSources } from "./update";

/** A commit, with the tag that led to it. A version in the MCP registry has only `tag`. */
export interface Version {
  commit?: string;
  tag?: string;
}

/** How far one source is behind. */
export interface Freshness {
  /** The source, or a server from the MCP registry as `mcp:name`. */
  name: string;
  /** That server's name in the registry. */
  registry?: string;
  /** Says that the registry marks its installed version as deprecated or deleted. */
  warning?: string;
  ref?: string;
  locked?: Version;
  /** The newest that its ref allows, which is where `palm update` goes. */
  wanted?: Version;
  /** Its newest release, or without one the tip of its default branch. */
  latest?: Version;
  /** Whether `palm update` would move it, or one of its entities is `held`. */
  outdated: boolean;
  /** The entities that stay behind it, since their patches overlap what it has changed. */
  held?: string[];
  /** The repositories of its hosted plugins and dependencies that have moved on. */
  behind?: string[];
  /** For a newer release outside its ref: that tag if the ref is one, and else a range from there. */
  newerRef?: string;
  /** Why its ref leads nowhere, with the command that sets one that does. Or why the registry gave no answer. */
  problem?: { message: string; hint: string };
}

/** Compares each git source's pin with what its repository has now, and each server from the MCP registry with its latest version. It fetches no content. */
export async function outdated(context: Context, names: readonly string[] = []): Promise<Freshness[]> {
  return inWorkspace(context, { ...checkRequest({ names }), run: "outdated" }, async (workspace) => {
    const { scope, layers, lock } = workspace;
    requireManifest(workspace);
    const sources = createSources(scope);
    const { servers, others } = pickServers(workspace, names);
    const picked = pickBaselines(workspace, others);
    const baselines = baselinesOf(layers).flatMap(({ locked: { name, pin, root } }) =>
      pin && (names.length === 0 || picked.names.includes(name))
        ? { source: { name, ...pin, root, entries: [] }, pin }
        : [],
    );
    const declared = (
      names.length === 0 || picked.others.length > 0 ? pickSources(workspace, picked.others) : []
    )
      .filter(({ name }) => !baselineOwning(layers, name))
      .map((source) => ({ source, pin: lock.sources.get(source.name) }));
    const all = uniqueBy([...baselines, ...declared], ({ source }) => source.name);
    const pending = all.map(async ({ source, pin }): Promise<Freshness[]> => {
      const origin = originOf(scope, source);
      if (origin.type !== "git") return [];
      const refs = await (await sources.repository(origin)).refs();

      const ref = source.ref ?? pin?.ref;
      const locked = pin && { commit: pin.commit, tag: pin.tag };
      const clues = { root: origin.root, tag: isPinFor(pin, origin.url, ref) ? pin.tag : undefined };
      const resolved = ref === undefined ? undefined : resolveRef(refs, ref, clues);
      const wanted =
        resolved && locked?.commit.startsWith(resolved.commit)
          ? { ...resolved, commit: locked.commit }
          : resolved;
      const own = { root: origin.root, tag: wanted?.tag ?? clues.tag };
      const latest = resolveRef(refs, latestRelease(refs, own) ?? "HEAD");
      if (ref !== undefined && !wanted) {
        const error = missingRef({ ...origin, name: source.name, ref, locked: pin }, refs);
        const problem = { message: error.message, hint: spell(scope, ...error.next) };
        return [{ name: source.name, ref, locked, latest, outdated: false, problem }];
      }
      const held = filled(
        lock.entries.filter((entry) => entry.held && entry.source === source.name).map(label),
      );
      const behind = await indirectBehind(workspace, sources, source.name);
      const outdated = wanted?.commit !== locked?.commit || (held ?? behind) !== undefined;
      const isHeldBack = latest?.commit !== wanted?.commit && isNewer(latest?.tag, wanted?.tag);
      const alike = ref === wanted?.tag ? latest?.tag : defaultRef(refs, own);
      const newerRef = isHeldBack ? alike : undefined;
      return [{ name: source.name, ref, locked, wanted, latest, outdated, newerRef, held, behind }];
    });
    const ofServers = servers.map(async (server) => [await serverFreshness(scope, server)]);
    return (await allInOrder([...pending, ...ofServers])).flat();
  });
}

async function serverFreshness(scope: Scope, { entry, installed }: Tracked): Promise<Freshness> {
  const known = { name: label(entry), registry: installed.name, locked: { tag: installed.version } };
  const standing = await knownVersions(scope.context, installed);
  if (standing instanceof PalmError) {
    const hint = spell(scope, { run: "outdated", names: [known.name] });
    return { ...known, outdated: false, problem: { message: standing.message, hint } };
  }
  const { current, wanted } = standing;
  const latest = wanted.status === "deleted" ? undefined : { tag: wanted.version };
  const outdated = latest !== undefined && latest.tag !== installed.version;
  return { ...known, wanted: latest, latest, outdated, warning: statusText(current ?? wanted) };
}
