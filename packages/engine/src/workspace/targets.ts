import {
  ENTITY_KINDS,
  info,
  type Note,
  nearest,
  PalmError,
  type ScopeName,
  unique,
} from "@palm/core/internal";
import { allPlaces, foreignFiles, type Target } from "@palm/targets";
import type { Scope } from "../scope/scope";
import type { ManifestEdit } from "./edits";
import type { Workspace } from "./workspace";

/** Checks target ids from the command line. */
export function checkTargets({ adapters }: Pick<Scope, "adapters">, ids: readonly string[]): string[] {
  const known = adapters.map(({ id }) => id);
  const wrong = ids.find((id) => !known.includes(id));
  if (wrong === undefined && ids.length > 0) return unique(ids);
  const corrected = unique(ids.flatMap((id) => (known.includes(id) ? [id] : nearest(id, known, 1))));
  throw new PalmError("E_USAGE", `"${wrong ?? ""}" is not a target. The targets are ${known.join(", ")}.`, {
    next: { targets: corrected.length > 0 ? corrected : known.slice(0, 1) },
  });
}

export function showsIn({ probe }: Scope, { signs }: Target, where: ScopeName): boolean {
  return signs[where].some(probe.exists);
}

/** Whether one of some harnesses reads the skill folder of a generic target, which then adds nothing to them. */
function isCovered({ name }: Scope, generic: Target, others: readonly Target[]): boolean {
  const read = others.flatMap((other) => [
    ...allPlaces(other, "skill", name),
    ...foreignFiles(other, "skill", name),
  ]);
  return allPlaces(generic, "skill", name).some(({ path }) => read.some((place) => place.path === path));
}

/** The harnesses that show in the project, or failing that on this machine. */
export function detectedTargets(scope: Scope): { ids: string[]; where: string } {
  const fitsScope = (target: Target): boolean =>
    ENTITY_KINDS.some((kind) => allPlaces(target, kind, scope.name).length > 0);
  const find = (where: ScopeName, isGeneric: boolean): Target[] =>
    scope.adapters.filter(
      (target) =>
        Boolean(target.isGeneric) === isGeneric && fitsScope(target) && showsIn(scope, target, where),
    );
  const inProject = scope.name === "project" ? find("project", false) : [];
  const found = inProject.length > 0 ? inProject : find("global", false);
  const generic = find(scope.name, true).filter((target) => !isCovered(scope, target, found));
  const isHere = inProject.length > 0 || (scope.name === "project" && found.length === 0);
  return {
    ids: [...found, ...generic].map(({ id }) => id),
    where: isHere ? "in this project" : "on this machine",
  };
}

export function startWith(targets: string[], notes: Note[] = []): Start {
  return { edits: [{ op: "setTargets", targets }], targets, notes };
}

/** The targets for a new manifest. */
export function firstTargets(scope: Scope, given: readonly string[] | undefined): Start {
  if (given) return startWith(checkTargets(scope, given));
  const { ids, where } = detectedTargets(scope);
  if (ids.length > 0)
    return startWith(ids, [info("targets-detected", `Targets found ${where}: ${ids.join(", ")}.`)]);
  const known = scope.adapters.map(({ id }) => id);
  const message = `palm found no harness here. Name yours with --target, out of ${known.join(", ")}:`;
  throw new PalmError("E_USAGE", message, { next: { targets: known.slice(0, 1) } });
}

/** Where a command that adds entries starts from. */
export interface Start {
  /** The edits that start the manifest, if there is none. */
  edits: ManifestEdit[];
  /** The manifest's. */
  targets: string[];
  /** What `--target` narrows the new entries to. */
  narrowed?: string[];
  notes: Note[];
}

/** `--target` gives a new manifest its targets, and narrows the entries in an old one. */
export function startingPoint(
  { scope, manifest, layers }: Workspace,
  given: readonly string[] | undefined,
): Start {
  if (!manifest) return firstTargets(scope, given);
  const narrowed = given && checkTargets(scope, given);
  const stranger = narrowed?.find((id) => !manifest.targets.includes(id));
  if (stranger === undefined) return { edits: [], targets: manifest.targets, narrowed, notes: [] };
  // One person may use a harness that the team does not.
  if (scope.isPersonal) {
    const own = unique([
      ...(layers.at(-1)?.manifest?.targets ?? []),
      ...(narrowed ?? []).filter((id) => !manifest.targets.includes(id)),
    ]);
    return { ...startWith(own), targets: unique([...manifest.targets, ...own]), narrowed };
  }
  const message = `--target narrows the targets in palm.yaml, and ${stranger} is not one. Add it first:`;
  const targets = unique([...manifest.targets, ...(narrowed ?? [])]);
  throw new PalmError("E_USAGE", message, { next: { run: "init", targets, force: true } });
}

/** An entry's own targets after a command. Naming all that it has already, as a repeated first install does, narrows nothing. */
export function narrowing(
  { targets, narrowed }: Pick<Start, "targets" | "narrowed">,
  existing: { targets?: string[] } | undefined,
): string[] | undefined {
  const isRepeated = existing && !existing.targets && targets.every((id) => narrowed?.includes(id));
  return isRepeated ? undefined : (narrowed ?? existing?.targets);
}
