import { joinPath, type ScopeName, uniqueBy } from "@palm/core";
import { locationsOf, type Subject } from "./locations";
import { fill, holdersOf, placesIn } from "./places";
import type { Machine, Target } from "./target";

/** Those of the paths written for an entity that a target would load it from. More than one is a duplicate. */
export function loadedBy(
  target: Target,
  subject: Subject,
  written: readonly string[],
  where: { scope: ScopeName; machine: Machine },
): string[] {
  const { scope, machine } = where;
  const [main] = holdersOf(target, subject.kind);
  const own = locationsOf(subject, [target], scope)
    .slice(0, main ? placesIn(main.places[scope]).length : 0)
    .map(({ path }) => path);
  const foreign = (target.alsoReads ?? [])
    .filter(({ kind, scope: only = "project" }) => kind === subject.kind && only === scope)
    .filter(({ unless }) => !unless?.some(machine.exists))
    .map(({ path }) => joinPath(subject.at ?? "", fill(path, subject.name)));
  return uniqueBy(
    [...own, ...foreign].filter((path) => written.includes(path)),
    machine.realPath,
  );
}
