import { defined, filled, isSafePath, own, unique } from "@palm/core/internal";
import type { LockEntry } from "@palm/lock";
import type { Entry } from "@palm/manifest";
import { decidingFolders, displacingFiles, type Machine, switchesIn, usesSubfolder } from "@palm/targets";
import { type Scope, show, targetsOf } from "../scope/scope";
import type { Wanted } from "../workspace/wanted";
import type { Workspace } from "../workspace/workspace";

/** What, beside the manifest, chose an entry's paths. */
export type Placing = Pick<LockEntry, "switches" | "subfolders">;

export function machineFor({ scope, disk }: Workspace, { switches = [], subfolders }: Placing = {}): Machine {
  return {
    switches,
    subfolders,
    pathInRepository: scope.pathInRepository,
    exists: scope.probe.exists,
    realPath: disk.real,
    homePath: (path) => show(scope, path),
  };
}

export function placingFor(workspace: Workspace, wanted: Wanted, locked: LockEntry | undefined): Placing {
  return {
    switches: filled(switchesFor(workspace, wanted, locked)),
    subfolders: filled(subfoldersFor(workspace.scope, wanted, locked)),
  };
}

/** An entry stays in the subfolder that it has, unless that is gone and palm may not create it. */
export function subfoldersFor(
  scope: Scope,
  {
    entry: { kind, category },
    targets,
  }: { entry: Pick<Entry, "kind" | "category">; targets: readonly string[] },
  locked?: LockEntry,
): Record<string, string> {
  const chosen = targetsOf(scope, targets).map((target) => {
    const { id, subfolder } = target;
    if (!subfolder || kind === "plugin" || !usesSubfolder(target, kind, scope.name))
      return [id, undefined] as const;
    const before = own(locked?.subfolders, id);
    const choices = (): string[] => subfolder.choices(scope.probe).filter(isSafePath);
    if (subfolder.defaultCategory)
      return [id, category ?? before ?? choices()[0] ?? subfolder.defaultCategory] as const;
    return [id, choices().find((choice) => choice === before) ?? choices()[0]] as const;
  });
  return defined(Object.fromEntries(chosen));
}

/** Variables and files. A project is shared, so a path that a variable chose on one machine stays on those without it. */
function switchesFor(workspace: Workspace, wanted: Wanted, locked: LockEntry | undefined): string[] {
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

export function fileSwitches(
  workspace: Workspace,
  { entry: { kind }, targets: ids, options }: Wanted,
): string[] {
  const { scope } = workspace;
  if (kind === "plugin") return [];
  const [targets, machine] = [targetsOf(scope, ids), machineFor(workspace)];
  const displacing =
    options.loadOnce && kind === "instruction"
      ? displacingFiles(targets, kind, { scope: scope.name, machine })
      : [];
  return unique([...displacing, ...decidingFolders(targets, kind, scope.name).filter(machine.exists)]).sort();
}
