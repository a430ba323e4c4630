import { defined, filled, isSafePath, own, unique } from "@palm/core/internal";
import { isFromRendererOne, type LockEntry } from "@palm/lock";
import type { Entry } from "@palm/manifest";
import { decidingFolders, isAskedFor, type Target, usesSubfolder } from "@palm/targets";
import { targetsOf } from "../scope/scope";
import { type Placing, placedKind, type Site, variablesSet } from "../scope/site";
import type { Wanted } from "../workspace/wanted";

export function placingFor(
  site: Site,
  wanted: Wanted,
  locked: LockEntry | undefined,
  activation = locked?.activation,
): Placing {
  // A project is shared, so a path that a variable chose on one machine stays on those without it.
  const inherited = site.name === "project" ? (locked?.switches ?? []).filter(isVariable) : [];
  const switches = [
    ...inherited,
    ...variablesSet(site, wanted.entry, wanted.targets),
    // A rule that waits to be asked for is a skill in most harnesses.
    ...(isAskedFor(activation) ? variablesSet(site, { kind: "skill" }, wanted.targets) : []),
    ...fileSwitches(site, wanted),
  ];
  return {
    switches: filled(unique(switches).sort()),
    subfolders: filled(subfoldersFor(site, wanted, locked)),
  };
}

/** An entry stays in the subfolder that it has, unless that is gone and palm may not create it. */
export function subfoldersFor(
  site: Omit<Site, "machine">,
  { entry, targets }: { entry: Pick<Entry, "kind" | "category">; targets: readonly string[] },
  locked?: LockEntry,
): Record<string, string> {
  const kind = placedKind(entry);
  const choose = (target: Target): string | undefined => {
    const { id, subfolder } = target;
    if (!subfolder || !kind || !usesSubfolder(target, kind, site.name)) return undefined;
    const before = own(locked?.subfolders, id);
    const choices = (): string[] => subfolder.choices(site.probe).filter(isSafePath);
    if (subfolder.defaultCategory)
      return entry.category ?? before ?? choices()[0] ?? subfolder.defaultCategory;
    return choices().find((choice) => choice === before) ?? choices()[0];
  };
  return defined(Object.fromEntries(targetsOf(site, targets).map((target) => [target.id, choose(target)])));
}

function isVariable(name: string): boolean {
  return /^\w+$/.test(name);
}

/** The folders that could choose an entry's paths by being there. */
export function decidingPaths(site: Site, { entry, targets }: Wanted): string[] {
  const kind = placedKind(entry);
  return kind ? decidingFolders(targetsOf(site, targets), kind, site.name).sort() : [];
}

export function fileSwitches(site: Site, wanted: Wanted): string[] {
  return decidingPaths(site, wanted).filter(site.machine.exists);
}

/** The project's place in its repository, for an entry whose outputs may find their files from the git root. */
export function placeInRepository(
  { machine }: Site,
  { exec, scripts, plugin }: LockEntry,
): string | undefined {
  return ((exec || scripts || plugin) && machine.pathInRepository) || undefined;
}

/** Whether the project has moved within its repository since an entry was rendered. Renderer 1 did not record that. */
export function hasMoved(site: Site, entry: LockEntry): boolean {
  return (
    !isFromRendererOne(entry) && entry.enabled !== false && entry.within !== placeInRepository(site, entry)
  );
}
