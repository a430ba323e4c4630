import { label, type Note, unique, warning } from "@palm/core/internal";
import type { LockEntry } from "@palm/lock";
import { loadedBy } from "@palm/targets";
import { show, targetsOf } from "../scope/scope";
import type { Workspace } from "../workspace/workspace";
import { machineFor } from "./machine";

/**
 * Harnesses read each other's files, so what is written once for each can reach one of them several times.
 * `texts` has the files that hold blocks, by real path.
 */
export function doubleLoads(
  workspace: Workspace,
  entry: LockEntry,
  texts: ReadonlyMap<string, string>,
): Note[] {
  const { scope, disk, manifest } = workspace;
  const { kind, name, at, subfolders, outputs } = entry;
  // Under `loadOnce`, a hook in another harness's file stands aside.
  if (kind !== "instruction" && (kind !== "hook" || manifest?.loadOnce)) return [];
  const written = unique(outputs.map(({ path }) => path));
  const areEqual = (a: string, b: string): boolean => texts.get(disk.real(a)) === texts.get(disk.real(b));
  const where = { scope: scope.name, machine: machineFor(workspace, entry), areEqual };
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
