import { info, unique } from "@palm/core/internal";
import type { Scope } from "../../scope/scope";
import type { Start } from "../../workspace/targets";
import { detectedTargets, startingPoint, startWith } from "../../workspace/targets";
import type { Workspace } from "../../workspace/workspace";
import type { Imported, LeftOut } from "./imported";

/** The targets that another tool's harness names stand for. */
export function mapTargets(scope: Scope, names: readonly string[]): { ids: string[]; leftOut: LeftOut[] } {
  const idOf = (name: string): string | undefined =>
    scope.adapters.find(({ id, aliases = [] }) => [id, ...aliases].includes(name.toLowerCase()))?.id;
  return {
    ids: unique(names.flatMap((name) => idOf(name) ?? [])),
    leftOut: names
      .filter((name) => idOf(name) === undefined)
      .map((name) => ({ what: `the harness ${name}`, why: "palm has no target for it." })),
  };
}

/** The manifest to add to. A new one takes `--target`, else the file's harnesses, else those that palm detects. */
export function startImport(
  workspace: Workspace,
  imported: Imported,
  given: readonly string[] | undefined,
): Start & { leftOut: LeftOut[] } {
  const { scope, manifest } = workspace;
  if (given) return { ...startingPoint(workspace, given), leftOut: [] };
  const { ids: named, leftOut } = mapTargets(scope, imported.targets);
  const inUse = imported.areTargetsRecent ? detectedTargets(scope).ids : [];
  const ids = named.some((id) => inUse.includes(id)) ? named.filter((id) => inUse.includes(id)) : named;
  if (manifest) {
    const lacking = ids.filter((id) => !manifest.targets.includes(id));
    const next = { run: "init", targets: [...manifest.targets, ...lacking], force: true };
    const why = "it is not among the targets in palm.yaml. To add it:";
    return {
      ...startingPoint(workspace, undefined),
      leftOut: [...leftOut, ...lacking.map((id) => ({ what: `the harness ${id}`, why, next }))],
    };
  }
  if (ids.length === 0) return { ...startingPoint(workspace, undefined), leftOut };
  const notes = [info("targets-detected", `Targets from the imported file: ${ids.join(", ")}.`)];
  return { ...startWith(ids, notes), leftOut };
}
