import { label, type Note, unique, warning } from "@palm/core/internal";
import type { LockEntry } from "@palm/lock";
import { isConfig, KIND_TABLE, loadedBy } from "@palm/targets";
import { show, targetsOf } from "../scope/scope";
import { placedKind, renderOptions } from "../scope/site";
import type { Workspace } from "../workspace/workspace";

/**
 * Harnesses read each other's files, so what is written once for each can reach one of them several times.
 * `texts` has the files that hold blocks, by real path.
 */
export function doubleLoads(
  workspace: Workspace,
  entry: LockEntry,
  texts: ReadonlyMap<string, string>,
): Note[] {
  const { scope, disk, site, manifest } = workspace;
  const { name, at, subfolders, outputs } = entry;
  const kind = placedKind(entry);
  // Under `loadOnce`, a hook's copy in another harness's file exits early.
  if (!kind || !KIND_TABLE[kind].options.includes("loadOnce") || (isConfig(entry) && manifest?.loadOnce))
    return [];
  const written = unique(outputs.map(({ path }) => path));
  const areEqual = (a: string, b: string): boolean => texts.get(disk.real(a)) === texts.get(disk.real(b));
  const where = { ...renderOptions(site, [], entry), areEqual };
  return targetsOf(scope, manifest?.targets ?? []).flatMap((target) => {
    const paths = loadedBy(target, { kind, name, at, subfolders }, written, where).map((path) =>
      show(scope, path),
    );
    if (paths.length < 2) return [];
    const times = paths.length === 2 ? "twice" : `${paths.length} times`;
    const message = manifest?.loadOnce
      ? `Loaded ${times} despite loadOnce: the harness reads ${paths.join(" and ")}, and another target needs each.`
      : `Loaded ${times}, since the harness also reads other targets' files. loadOnce: true in palm.yaml mends that.`;
    return [warning("loaded-twice", message, { entity: label(entry), target: target.id, path: paths[0] })];
  });
}
