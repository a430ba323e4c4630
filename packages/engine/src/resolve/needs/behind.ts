import { allInOrder, filled, unique } from "@palm/core/internal";
import { isInAll, readTag, resolveRef, tagsOfPackage } from "@palm/sources/internal";
import { graphIn, withDependencies } from "../../workspace/dependencies";
import { sourceNamed } from "../../workspace/layers";
import { declaredIn, type Wanted } from "../../workspace/wanted";
import type { Workspace } from "../../workspace/workspace";
import type { Sources } from "../sources";
import { rangesOf } from "./demands";

/** The hosts and dependencies that a source's plugins lead to, and that an update of it would move. */
export async function indirectBehind(
  { layers, lock, manifest }: Workspace,
  sources: Sources,
  source: string,
): Promise<string[] | undefined> {
  const graph = graphIn(lock, manifest);
  if (graph.hosts.size + graph.providers.size === 0) return undefined;
  const needs = [...graph.needs.values()].flat();
  const isBehind = async (name: string, meets?: Wanted["meets"]): Promise<string[]> => {
    const pin = sourceNamed(manifest, name) ? undefined : lock.sources.get(name);
    if (!pin || pin.commit.startsWith(pin.ref)) return [];
    const refs = await (await sources.repository(pin)).refs();
    const ranges = rangesOf(needs.filter(({ id }) => id === meets?.id));
    const family = ranges.length > 0 ? readTag(pin.tag ?? "")?.family : undefined;
    const tags = family === undefined ? [] : tagsOfPackage(refs.tags.keys(), family, true);
    const ref = tags.find(({ version }) => isInAll(version.version, ranges))?.tag ?? pin.ref;
    return (resolveRef(refs, ref)?.commit ?? pin.commit) === pin.commit ? [] : [name];
  };
  const reached = withDependencies(
    declaredIn(layers).filter((wanted) => wanted.source.name === source),
    graph,
  );
  const behind = reached.flatMap(({ source: own, host, meets }) => [
    isBehind(own.name, meets),
    ...(host ? [isBehind(host.name, meets)] : []),
  ]);
  return filled(unique((await allInOrder(behind)).flat()));
}
