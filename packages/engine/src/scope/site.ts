import { cached, type EntityKind, type Kind, quietly, type ScopeName } from "@palm/core/internal";
import type { LockEntry } from "@palm/lock";
import {
  BLANK_PROBE,
  blankMachine,
  type Location,
  locationsOf,
  type Machine,
  type RenderOptions,
  styleLocations,
  switchesIn,
  type Target,
} from "@palm/targets";
import { splitBlocks } from "./blocks";
import type { DiskView } from "./disk-view";
import { type Scope, show, targetsOf } from "./scope";

/** All that rendering knows of where it happens. A preview has one with no disk behind it. */
export interface Site extends Pick<Scope, "name" | "adapters" | "probe"> {
  machine: Machine;
}

/** `isHidden` tells the real files that must not decide where anything goes. */
export function siteOf(
  scope: Scope,
  disk: DiskView,
  isHidden: (real: string) => boolean = () => false,
): Site {
  const { name, adapters, probe, pathInRepository, ignored } = scope;
  const homePath = (path: string): string => show(scope, path);
  const ownTexts = new WeakMap<object, string>();
  // A link that leaves the project, or a file that is no text, is read as no file.
  const text = (path: string): string | undefined =>
    quietly(() => {
      const file = disk.text(disk.real(path));
      return !file || isHidden(disk.real(path))
        ? undefined
        : cached(ownTexts, file, () => splitBlocks(file.text, path).own.trim());
    });
  const exists = (path: string): boolean =>
    probe.exists(path) && !quietly(() => disk.isRemoved(disk.real(path)) || isHidden(disk.real(path)));
  const machine = { switches: [], pathInRepository, exists, realPath: disk.real, homePath, text, ignored };
  return { name, adapters, probe, machine };
}

/** A new project, or a new home, which is the same on every machine. */
export function blankSite(name: ScopeName, adapters: readonly Target[]): Site {
  // A harness that installs into one of its agents needs one to exist.
  const probe = { ...BLANK_PROBE, folders: () => ["default"] };
  return { name, adapters, probe, machine: blankMachine(adapters) };
}

/** What, beside the manifest, chose an entry's paths. */
export type Placing = Pick<LockEntry, "switches" | "subfolders">;

/** The options with which to render for these targets here. */
export function renderOptions(
  { name, adapters, machine }: Site,
  ids: readonly string[],
  { switches = [], subfolders }: Placing = {},
): RenderOptions & { scope: ScopeName; machine: Machine } {
  return {
    targets: targetsOf({ adapters }, ids),
    scope: name,
    formats: adapters,
    machine: { ...machine, switches, subfolders },
  };
}

/** The kind that has files, which a plugin has not. */
export function placedKind({ kind }: { kind: Kind }): EntityKind | undefined {
  return kind === "plugin" ? undefined : kind;
}

/** The variables that move a kind here. */
export function variablesSet(
  { name, adapters, probe }: Omit<Site, "machine">,
  entry: { kind: Kind },
  ids: readonly string[],
): string[] {
  const kind = placedKind(entry);
  return kind ? switchesIn(probe.env, { targets: targetsOf({ adapters }, ids), kind, scope: name }) : [];
}

/** Everywhere that these targets, or any, could have put an entry itself. */
export function locationsFor(...args: Parameters<typeof allLocationsFor>): Location[] {
  return allLocationsFor(...args).filter(
    ({ companion, standIn, isAlias }) => !companion && !standIn && !isAlias,
  );
}

/** The same, and the places of its companions and of what stands in for it. */
export function allLocationsFor(
  { name: scope, adapters }: Pick<Site, "name" | "adapters">,
  entry: Pick<LockEntry, "kind" | "name" | "at" | "alias" | "subfolders" | "styles">,
  ids?: readonly string[],
): Location[] {
  const { name, at, alias, subfolders, styles = [] } = entry;
  const [kind, targets] = [placedKind(entry), ids ? targetsOf({ adapters }, ids) : adapters];
  return kind
    ? locationsOf({ kind, name, at, alias, subfolders }, targets, scope)
    : styles.flatMap((style) => styleLocations(style, targets, scope));
}

/** Gives the function that finds the harnesses which read a path. */
export function readersAmong(locations: readonly Location[]): (path: string) => Target[] {
  return (path) => locations.filter((location) => location.path === path).map(({ target }) => target);
}
