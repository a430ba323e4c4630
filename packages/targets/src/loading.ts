import {
  cached,
  type EntityKind,
  joinPath,
  matchesGlob,
  own,
  type ScopeName,
  uniqueBy,
} from "@palm/core/internal";
import { TARGETS } from "./adapters";
import type { Companion } from "./companions";
import type { LoadPaths } from "./loads/support";
import {
  BLANK_PROBE,
  fillName,
  mainPlaces,
  type PlaceStorage,
  placesFor,
  type RenderSetting,
  storesOf,
} from "./places";
import type { Placement } from "./rendered";
import type { Machine, Target } from "./target";

/** Somewhere an adapter can write for one entity. A hook's container is a map of events. @beta */
export type Location = { target: Target; path: string; companion?: Companion } & PlaceStorage;

/** An entity, as far as its paths depend on it. @beta */
export interface EntityName {
  kind: EntityKind;
  name: string;
  at?: string;
  subfolders?: Machine["subfolders"];
}

/**
 * Everywhere these targets could have put an entity, whatever the machine. A lock is untrusted, so a
 * path in it counts only if it is one of these.
 * @beta
 */
export function locationsOf(
  { kind, name, at = "", subfolders }: EntityName,
  targets: readonly Target[],
  scope: ScopeName,
): Location[] {
  return targets.flatMap((target) =>
    storesOf(target, kind).flatMap(({ places, storage, nests, companion }) =>
      placesFor(target, places[scope], subfolders).map((place) => ({
        target,
        path: joinPath(nests ? at : "", fillName(place.path, name)),
        ...storage(place),
        ...(companion && { companion }),
      })),
    ),
  );
}

/** The scope and the machine in which a harness loads. @beta */
export type LoadSetting = Pick<RenderSetting, "scope" | "machine">;

/** A place of another harness that a target loads too, with what its load says of that path. @beta */
export interface ForeignFile {
  path: string;
  unless?: readonly string[];
  unlessEqualTo?: string;
  marker?: string;
}

/** Each entity asks several times for each target. */
const foreignCache = new WeakMap<Target, Map<string, ForeignFile[]>>();

/**
 * The places of other harnesses that a target's loads take in, in their order. Only the built-in ones count, so
 * that where an entity goes never depends on which adapters are known.
 * @beta
 */
export function foreignFiles(target: Target, kind: EntityKind, scope: ScopeName): ForeignFile[] {
  const known = cached(foreignCache, target, () => new Map<string, ForeignFile[]>());
  return cached(known, `${kind} ${scope}`, () => findForeignFiles(target, kind, scope));
}

function findForeignFiles(target: Target, kind: EntityKind, scope: ScopeName): ForeignFile[] {
  const placesOf = (owner: Target): [path: string, inHome: string][] =>
    mainPlaces(owner, kind, scope).map(({ path }) => [path, atDefaultHome(path, owner)]);
  const owned = placesOf(target).map(([, inHome]) => inHome);
  const others = TARGETS.flatMap(placesOf).filter(([, inHome]) => !owned.includes(inHome));
  const loads = target.loads.filter((load) => load.kind === kind);
  const files = loads.flatMap(({ [scope]: paths, unless = {}, unlessEqualTo = {}, marker }) =>
    pathsOnBlankMachine(paths)
      .flatMap((pattern) =>
        others.filter(([, inHome]) => matchesGlob(inHome, atDefaultHome(pattern, target))),
      )
      .map(([path]) => ({ path, unless: unless[path], unlessEqualTo: unlessEqualTo[path], marker })),
  );
  return uniqueBy(files, ({ path }) => path);
}

export function pathsOnBlankMachine(paths: LoadPaths = []): readonly string[] {
  return typeof paths === "function" ? paths(BLANK_PROBE) : paths;
}

/** A global path as it is where no variable moves its home. */
function atDefaultHome(path: string, { homes }: Target): string {
  return path.replace(/^<([\w-]+)>/, (whole, token: string) => {
    const home = own(homes, token);
    return home ? joinPath("<home>", home.default) : whole;
  });
}

/** Whether a harness passes over a file here, since one that it prefers is there. */
function isDisplaced({ path, unless = [] }: ForeignFile, { exists, realPath }: Machine): boolean {
  return unless.some((other) => exists(other) && realPath(other) !== realPath(path));
}

/**
 * Those of the paths written for an entity that a target would load it from. More than one is a duplicate.
 * `areEqual` says whether two shared files have the same text.
 * @beta
 */
export function loadedBy(
  target: Target,
  subject: EntityName,
  written: readonly string[],
  where: LoadSetting & { areEqual?(a: string, b: string): boolean },
): string[] {
  const [main] = storesOf(target, subject.kind);
  const owned = locationsOf(subject, [target], where.scope).slice(
    0,
    main ? placesFor(target, main.places[where.scope], subject.subfolders).length : 0,
  );
  // What a harness makes of another's files in a subfolder is not known.
  const foreign = subject.at === undefined ? foreignFiles(target, subject.kind, where.scope) : [];
  const isEqualCopy = ({ path, unlessEqualTo: other }: ForeignFile): boolean =>
    other !== undefined && written.includes(other) && where.areEqual?.(path, other) === true;
  const counted = foreign.filter((file) => !isDisplaced(file, where.machine) && !isEqualCopy(file));
  const paths = [
    ...owned.map(({ path }) => path),
    ...counted.map(({ path }) => fillName(path, subject.name)),
  ];
  return uniqueBy(
    paths.filter((path) => written.includes(path)),
    where.machine.realPath,
  );
}

/** Leaves out each placement whose target gets the entity from another that has to stay. No target ends with none. */
export function withoutDuplicates(
  placements: readonly Placement[],
  subject: EntityName,
  where: LoadSetting,
): Placement[] {
  const pathsOf = (some: readonly Placement[]): string[] => some.map(({ path }) => path);
  const readersOf = ({ path }: Placement): number =>
    placements.filter(({ target }) => loadedBy(target, subject, pathsOf(placements), where).includes(path))
      .length;
  let kept = [...placements];
  // The file with the fewest readers is dropped first, so that those with many remain.
  for (const candidate of placements.toSorted((a, b) => readersOf(a) - readersOf(b))) {
    const rest = kept.filter((placement) => placement !== candidate);
    if (placements.every(({ target }) => loadedBy(target, subject, pathsOf(rest), where).length > 0))
      kept = rest;
  }
  return kept;
}

/** The files whose presence decides what `loadOnce` can leave out, and that are there. @beta */
export function displacingFiles(
  targets: readonly Target[],
  kind: EntityKind,
  { scope, machine }: LoadSetting,
): string[] {
  return targets
    .flatMap((target) => foreignFiles(target, kind, scope))
    .filter((file) => isDisplaced(file, machine))
    .flatMap(({ unless = [] }) => unless.filter(machine.exists));
}
