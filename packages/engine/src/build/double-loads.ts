import { isAsset, label, type Note, unique, warning } from "@palm/core";
import type { LockEntry } from "@palm/lock";
import { loadedBy } from "@palm/targets";
import { show, targetsOf } from "../scope/scope";
import type { Workspace } from "../scope/workspace";
import { machineFor } from "./render-entry";

/** Harnesses read each other's files, so what is written once for each can reach one of them several times. */
export function doubleLoads(
  workspace: Workspace,
  { kind, name, at, outputs, switches = [] }: LockEntry,
): Note[] {
  const { scope, manifest } = workspace;
  if (kind !== "instruction" && kind !== "hook") return [];
  const written = unique(outputs.map(({ path }) => path).filter((path) => !isAsset(path)));
  const machine = machineFor(workspace, switches);
  return targetsOf(scope, manifest?.targets ?? []).flatMap((target) => {
    const paths = loadedBy(target, { kind, name, at }, written, { scope: scope.name, machine }).map((path) =>
      show(scope, path),
    );
    if (paths.length < 2) return [];
    const message = `It is loaded ${paths.length === 2 ? "twice" : `${paths.length} times`}, since the harness also reads other targets' files. Narrow it with targets:.`;
    return [
      warning("loaded-twice", message, { entity: label({ kind, name }), target: target.id, path: paths[0] }),
    ];
  });
}
