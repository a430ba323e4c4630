import { type ScopeName, uniqueBy } from "@palm/core/internal";
import { type EntityName, locationsOf } from "./locations";
import { fill, holdersOf, placesFor } from "./places";
import type { Placement } from "./rendered";
import type { ForeignFile, Machine, Target } from "./target";

interface Where {
  scope: ScopeName;
  machine: Machine;
}

/** The other harnesses' files of a kind that a target loads here. */
export function foreignFiles(
  target: Target,
  kind: EntityName["kind"],
  { scope, machine }: Where,
): ForeignFile[] {
  const isDisplacedBy = (file: ForeignFile) => (other: string) =>
    machine.exists(other) && machine.realPath(other) !== machine.realPath(file.path);
  return (target.alsoReads ?? []).filter(
    (file) =>
      file.kind === kind && (file.scope ?? "project") === scope && !file.unless?.some(isDisplacedBy(file)),
  );
}

/**
 * Those of the paths written for an entity that a target would load it from. More than one is a duplicate.
 * `areEqual` says whether two shared files have the same text.
 */
export function loadedBy(
  target: Target,
  subject: EntityName,
  written: readonly string[],
  where: Where & { areEqual?(a: string, b: string): boolean },
): string[] {
  const [main] = holdersOf(target, subject.kind);
  const own = locationsOf(subject, [target], where.scope).slice(
    0,
    main ? placesFor(target, main.places[where.scope], subject.subfolders).length : 0,
  );
  // What a harness makes of another's files in a subfolder is not known.
  const foreign = subject.at === undefined ? foreignFiles(target, subject.kind, where) : [];
  const counted = foreign.filter(
    ({ path, unlessEqualTo: twin }) => !(twin && written.includes(twin) && where.areEqual?.(path, twin)),
  );
  const paths = [...own.map(({ path }) => path), ...counted.map(({ path }) => fill(path, subject.name))];
  return uniqueBy(
    paths.filter((path) => written.includes(path)),
    where.machine.realPath,
  );
}

/** Leaves out each placement whose target gets the entity from another that has to stay. No target ends with none. */
export function withoutDuplicates(
  placements: readonly Placement[],
  subject: EntityName,
  where: Where,
): Placement[] {
  const sourcesOf = (target: Target, kept: readonly Placement[]): string[] =>
    loadedBy(
      target,
      subject,
      kept.map(({ path }) => path),
      where,
    );
  const readersOf = ({ path }: Placement): number =>
    placements.filter(({ target }) => sourcesOf(target, placements).includes(path)).length;
  // The file that serves the fewest goes first, so that those which serve many remain.
  return placements
    .toSorted((a, b) => readersOf(a) - readersOf(b))
    .reduce(
      (kept, candidate) => {
        const rest = kept.filter((placement) => placement !== candidate);
        return placements.every(({ target }) => sourcesOf(target, rest).length > 0) ? rest : kept;
      },
      [...placements],
    );
}

/** The files whose presence decides what `loadOnce` can leave out, and that are there. */
export function displacingFiles(
  targets: readonly Target[],
  kind: EntityName["kind"],
  where: Where,
): string[] {
  return targets.flatMap((target) => {
    const read = foreignFiles(target, kind, where);
    const all = (target.alsoReads ?? []).filter(
      (file) => file.kind === kind && (file.scope ?? "project") === where.scope,
    );
    return all
      .filter((file) => !read.includes(file))
      .flatMap(({ unless = [] }) => unless.filter(where.machine.exists));
  });
}
