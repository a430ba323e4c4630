import { type Container, ENTITY_KINDS, type EntityKind, type Json, own, unique } from "@palm/core/internal";
import type { Companion } from "./companions";
import { isShared, placesIn, storesOf } from "./places";
import type { Place, PlaceRule, Places, Target } from "./target";

/** How one person adds to a project, and switches its things off, without changing the team's files. */
export interface PersonalSupport {
  /** The project files that the harness means for one person. */
  files?: readonly string[];
  /** By shared file: where one person's entries go instead. The first that is free is used. */
  instead?: Readonly<Record<string, readonly Place[]>>;
  /** The switches that reach one project alone. */
  switches?: readonly PersonalOff[];
}

/** An entry in a harness's settings that switches one thing off. */
export interface PersonalOff {
  kind: EntityKind;
  /** The first that is free is used. */
  files: readonly string[];
  container: Container;
  /** The harness reads the file only at the root of a repository. */
  isAtGitRoot?: boolean;
  /** `file` is absolute, and has forward slashes. A block or a server has none. Undefined where there is no way. */
  write(thing: { name: string; file?: string }): { key?: string; value: Json } | undefined;
}

/**
 * A harness as the personal layer writes for it. `isTaken` tells the shared files that are the team's, which it leaves alone.
 * @beta
 */
export function asPersonal(target: Target, isTaken: (path: string) => boolean = () => false): Target {
  const { skills, agents, instructions, hooks, servers, personal } = target;
  const moved = <T extends { places: Places }>(part: T): T => ({
    ...part,
    places: { ...part.places, project: personalRule(part.places.project, personal, isTaken) },
  });
  const companions = <T extends Companion>(all: readonly T[] | undefined): T[] | undefined => all?.map(moved);
  return {
    ...target,
    isPersonal: true,
    skills: skills && { ...skills, manualOnly: companions(skills.manualOnly) },
    agents: agents && {
      ...agents,
      guard: agents.guard && moved(agents.guard),
      alias: agents.alias && moved(agents.alias),
    },
    instructions: instructions && {
      ...moved(instructions),
      listedIn: instructions.listedIn && moved(instructions.listedIn),
      keepsFallback: companions(instructions.keepsFallback),
    },
    hooks: hooks && moved(hooks),
    servers: servers?.map((file) => ({ ...moved(file), toolFilters: companions(file.toolFilters) })),
  };
}

function personalRule(
  rule: PlaceRule,
  personal: PersonalSupport | undefined,
  isTaken: (path: string) => boolean,
): PlaceRule {
  const usual = placesIn(rule);
  const instead = usual.map(({ path }) => own(personal?.instead, path)).find(Boolean);
  const places = instead ?? usual;
  const taken = places.filter((place) => isShared(place) && isTaken(place.path));
  if (taken.length === 0) return instead ?? rule;
  // Beside a config that the harness prefers, a new one under its other name would not be read.
  const isPreferred = !instead && taken.some(({ when }) => when && "exists" in when);
  const free = places.filter((place) => !taken.includes(place) && !(isPreferred && isShared(place)));
  const skip = `that would change ${taken[0]?.path}, which is the team's`;
  return free.some(({ when }) => !when) ? free : { skip };
}

/** The files that several entities share and that the personal layer may write for these harnesses. @beta */
export function personalFiles(targets: readonly Target[]): string[] {
  const paths = targets.flatMap((target) => [
    ...ENTITY_KINDS.flatMap((kind) => storesOf(asPersonal(target), kind))
      .flatMap(({ places }) => placesIn(places.project))
      .filter(isShared)
      .map(({ path }) => path),
    ...(target.personal?.switches ?? []).flatMap(({ files }) => files),
  ]);
  return unique(paths);
}
