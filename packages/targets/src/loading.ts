import {
  cached,
  type EntityKind,
  joinPath,
  matchesGlob,
  own,
  quietly,
  type ScopeName,
  uniqueBy,
} from "@palm/core/internal";
import { TARGETS } from "./adapters";
import type { Companion } from "./companions";
import type { LoadPaths } from "./loads/support";
import { asPersonal } from "./personal";
import { skillNamesFor } from "./placement/stand-ins";
import {
  BLANK_PROBE,
  fillName,
  mainPlaces,
  type PlaceStorage,
  placesFor,
  type RenderSetting,
  storesOf,
} from "./places";
import { aliasPath } from "./skills/alias";
import type { Machine, Target } from "./target";

/** Somewhere an adapter can write for one entity. A hook's container is a map of events. @beta */
export type Location = PlaceStorage & {
  target: Target;
  path: string;
  companion?: Companion;
  /** For the skill that stands in for a rule: its name. */
  standIn?: string;
  isAlias?: boolean;
};

/** An entity, as far as its paths depend on it. @beta */
export interface EntityName {
  kind: EntityKind;
  name: string;
  at?: string;
  alias?: string;
  subfolders?: Machine["subfolders"];
}

/**
 * Everywhere these targets could have put an entity, whatever the machine. A lock is untrusted, so a
 * path in it counts only if it is one of these.
 * @beta
 */
export function locationsOf(
  { kind, name, at = "", alias, subfolders }: EntityName,
  targets: readonly Target[],
  scope: ScopeName,
): Location[] {
  const asSkill = (standIn: string): Location[] =>
    locationsOf({ kind: "skill", name: standIn, subfolders }, targets, scope).map((location) => ({
      ...location,
      standIn,
    }));
  const located = targets.flatMap((target) =>
    storesOf(target, kind).flatMap(({ places, storage, nests, companion }) =>
      placesFor(target, places[scope], subfolders).map((place) => ({
        target,
        path: joinPath(nests ? at : "", fillName(place.path, name)),
        ...(companion && { companion }),
        ...storage(place),
      })),
    ),
  );
  const aliases = (alias && kind === "skill" ? targets : []).flatMap((target): Location | [] => {
    const path = aliasPath(target, alias, scope);
    return path ? { type: "file", target, path, isAlias: true } : [];
  });
  return [...located, ...aliases, ...(kind === "instruction" ? skillNamesFor(name).flatMap(asSkill) : [])];
}

/** Where these targets keep the output style of this name. @beta */
export function styleLocations(name: string, targets: readonly Target[], scope: ScopeName): Location[] {
  return targets.flatMap((target): Location | [] =>
    target.outputStyles ? { type: "file", target, path: fillName(target.outputStyles[scope], name) } : [],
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
  const builtIn = target.isPersonal ? TARGETS.map((other) => asPersonal(other)) : TARGETS;
  const others = builtIn.flatMap(placesOf).filter(([, inHome]) => !owned.includes(inHome));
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
export function atDefaultHome(path: string, { homes }: Target): string {
  return path.replace(/^<([\w-]+)>/, (whole, token: string) => {
    const home = own(homes, token);
    return home ? joinPath("<home>", home.default) : whole;
  });
}

/** Whether a harness passes over a file here, since one that it prefers is there. */
export function isDisplaced({ path, unless = [] }: ForeignFile, { exists, realPath }: Machine): boolean {
  return unless.some((other) => exists(other) && quietly(() => realPath(other) === realPath(path)) !== true);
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
  const { kind, name, at, subfolders } = subject;
  const [main] = storesOf(target, kind);
  const owned = placesFor(target, main?.places[where.scope] ?? [], subfolders).map(({ path }) =>
    joinPath(main?.nests ? (at ?? "") : "", fillName(path, name)),
  );
  // What a harness makes of another's files in a subfolder is not known.
  const foreign = at === undefined ? foreignFiles(target, kind, where.scope) : [];
  const isEqualCopy = ({ path, unlessEqualTo: other }: ForeignFile): boolean =>
    other !== undefined && written.includes(other) && where.areEqual?.(path, other) === true;
  const counted = foreign.filter((file) => !isDisplaced(file, where.machine) && !isEqualCopy(file));
  const paths = [...owned, ...counted.map(({ path }) => fillName(path, name))];
  return uniqueBy(
    paths.filter((path) => written.includes(path)),
    where.machine.realPath,
  );
}
