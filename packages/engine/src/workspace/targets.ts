import {
  ENTITY_KINDS,
  info,
  type Note,
  nearest,
  PalmError,
  type ScopeName,
  unique,
} from "@palm/core/internal";
import type { Manifest } from "@palm/manifest";
import { allPlaces, type Target } from "@palm/targets";
import { commandLine, type Scope } from "../scope/scope";
import type { Workspace } from "./workspace";

/** Checks target ids from the command line. `retry` builds the same command with other ids. */
export function checkTargets(
  scope: Scope,
  ids: readonly string[],
  retry: (ids: string[]) => string[],
): string[] {
  const known = scope.adapters.map(({ id }) => id);
  const wrong = ids.find((id) => !known.includes(id));
  if (wrong === undefined && ids.length > 0) return unique(ids);
  const corrected = unique(ids.flatMap((id) => (known.includes(id) ? [id] : nearest(id, known, 1))));
  throw new PalmError("E_USAGE", `"${wrong ?? ""}" is not a target. The targets are ${known.join(", ")}.`, {
    hint: commandLine(scope, retry(corrected.length > 0 ? corrected : known.slice(0, 1))),
  });
}

export function showsIn({ probe }: Scope, { signs }: Target, where: ScopeName): boolean {
  return signs[where].some(probe.exists);
}

/** The harnesses that show in the project, or failing that on this machine. */
export function detectedTargets(scope: Scope): { ids: string[]; where: string } {
  const fitsScope = (target: Target): boolean =>
    ENTITY_KINDS.some((kind) => allPlaces(target, kind, scope.name).length > 0);
  const find = (scopeName: ScopeName): string[] =>
    scope.adapters
      .filter((target) => fitsScope(target) && showsIn(scope, target, scopeName))
      .map(({ id }) => id);
  const inProject = scope.name === "project" ? find("project") : [];
  return inProject.length > 0
    ? { ids: inProject, where: "in this project" }
    : { ids: find("global"), where: "on this machine" };
}

/** The targets for a new manifest. */
export function firstTargets(
  scope: Scope,
  given: readonly string[] | undefined,
  retry: (ids: string[]) => string[],
): { targets: string[]; notes: Note[] } {
  if (given) return { targets: checkTargets(scope, given, retry), notes: [] };
  const { ids, where } = detectedTargets(scope);
  if (ids.length > 0) {
    return { targets: ids, notes: [info("targets-detected", `Targets found ${where}: ${ids.join(", ")}.`)] };
  }
  const known = scope.adapters.map(({ id }) => id);
  throw new PalmError(
    "E_USAGE",
    `palm found no harness here. Name yours with --target, out of ${known.join(", ")}:`,
    {
      hint: commandLine(scope, retry(known.slice(0, 1))),
    },
  );
}

/** The manifest that an install adds to. `--target` gives a new one its targets, and narrows the entries in an old one. */
export function startingPoint(
  { scope, manifest }: Workspace,
  given: readonly string[] | undefined,
  retry: (ids: string[] | undefined) => string[],
): { manifest: Manifest; targets?: string[]; notes: Note[] } {
  if (manifest) return { manifest, targets: narrowedTargets(scope, manifest, given, retry), notes: [] };
  const { targets, notes } = firstTargets(scope, given, retry);
  return { manifest: { targets, sources: [] }, notes };
}

function narrowedTargets(
  scope: Scope,
  manifest: Manifest,
  given: readonly string[] | undefined,
  retry: (ids: string[] | undefined) => string[],
): string[] | undefined {
  const ids = given && checkTargets(scope, given, retry);
  const stranger = ids?.find((id) => !manifest.targets.includes(id));
  if (stranger === undefined) return ids;
  const all = unique([...manifest.targets, ...(ids ?? [])]).join(",");
  throw new PalmError(
    "E_USAGE",
    `--target narrows the targets in palm.yaml, and ${stranger} is not one. Add it first:`,
    {
      hint: commandLine(scope, ["init", "--target", all, "--force"]),
    },
  );
}
