import { unique } from "@palm/core";
import { exists } from "@palm/disk";
import type { LockEntry } from "@palm/lock";
import { displacingFiles, type Machine, switchesIn } from "@palm/targets";
import { locate, show, targetsOf } from "../scope/scope";
import type { Workspace } from "../scope/workspace";
import type { Wanted } from "./wanted";

export function machineFor({ scope, disk }: Workspace, switches: readonly string[]): Machine {
  return {
    switches,
    pathInRepository: scope.pathInRepository,
    exists: (path) => exists(locate(scope, path)),
    realPath: disk.real,
    homePath: (path) => show(scope, path),
  };
}

/**
 * What chose an entry's paths: variables, and under `loadOnce` files. A project is shared, so a path
 * that a variable chose on one machine stays on those without it.
 */
export function switchesFor(workspace: Workspace, wanted: Wanted, locked: LockEntry | undefined): string[] {
  const { scope } = workspace;
  const { kind } = wanted.entry;
  const inherited = scope.name === "project" ? (locked?.switches ?? []).filter(isVariable) : [];
  const variables =
    kind === "plugin"
      ? []
      : switchesIn(scope.context.env, { targets: targetsOf(scope, wanted.targets), kind, scope: scope.name });
  return unique([...inherited, ...variables, ...fileSwitches(workspace, wanted)]).sort();
}

export function isVariable(name: string): boolean {
  return /^\w+$/.test(name);
}

export function fileSwitches(workspace: Workspace, { entry: { kind }, targets, options }: Wanted): string[] {
  const { scope } = workspace;
  if (!options.loadOnce || kind !== "instruction") return [];
  return unique(
    displacingFiles(targetsOf(scope, targets), kind, {
      scope: scope.name,
      machine: machineFor(workspace, []),
    }),
  ).sort();
}
