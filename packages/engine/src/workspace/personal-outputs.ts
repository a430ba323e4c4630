import { groupBy, once, PalmError, quietly } from "@palm/core/internal";
import { LOCAL_LOCK_FILE, type LockEntry, readLock } from "@palm/lock";
import { LOCAL_MANIFEST_FILE } from "@palm/manifest";
import { personalFiles } from "@palm/targets";
import type { DiskView } from "../scope/disk-view";
import { personalScope, type Scope } from "../scope/scope";
import { fits, parseSelector } from "../selector";
import { type Claim, claimsOf, conditionOf, type ScopeOnDisk, slotOf } from "./claims";
import { lockedSwitchClaims } from "./switch-claims";
import type { Workspace } from "./workspace";

// What the team's side knows of the personal layer. Nothing that is wrong with that layer stops it.

export function hasPersonalLayer({ name, isPersonal, probe }: Scope): boolean {
  return name === "project" && !isPersonal && [LOCAL_MANIFEST_FILE, LOCAL_LOCK_FILE].some(probe.exists);
}

/** The scope and the disk for the personal layer, which may also write the files in the home folder that its adapters name. */
export function asPersonalOnDisk({ scope, disk }: ScopeOnDisk): ScopeOnDisk {
  const inHome = once(() => personalFiles(scope.adapters));
  const real = (path: string): string =>
    path.startsWith("<") && inHome().includes(path) ? disk.locate(path) : disk.real(path);
  return { scope: personalScope(scope), disk: { ...disk, real } };
}

/** The personal lock's entries, and what it switches off, each with its claims. */
export function personalOutputs(team: ScopeOnDisk): { entry?: LockEntry; claims: Claim[] }[] {
  const read = (): ReturnType<typeof personalOutputs> => {
    const own = asPersonalOnDisk(team);
    const lock = readLock(own.disk.text(own.disk.real(LOCAL_LOCK_FILE))?.text ?? "", LOCAL_LOCK_FILE);
    const entries = lock.entries.map((entry) => ({ entry, claims: claimsOf(own, entry) }));
    return [...entries, { claims: lockedSwitchClaims(own, lock) }];
  };
  return (hasPersonalLayer(team.scope) && quietly(read)) || [];
}

/** Gives the test for a real file that holds nothing but one person's outputs. A clone has no such file. */
export function personalFileTest(scope: Scope, disk: DiskView): (real: string) => boolean {
  const byFile = once(() =>
    groupBy(
      personalOutputs({ scope, disk }).flatMap(({ claims }) => claims),
      ({ real }) => real,
    ),
  );
  return (real) => {
    const claims = byFile().get(real);
    if (!claims) return false;
    const intact = claims.filter((claim) => conditionOf(claim, disk) === "intact");
    const format = intact[0]?.container?.format;
    return format
      ? disk.shared(real, format).edit({ put: [], take: intact.flatMap(slotOf) }).isHollow
      : intact.length > 0;
  };
}

/** Refuses a name that only the other layer has, with the command that reaches it there. */
export function assertInLayer(workspace: Workspace, names: readonly string[]): void {
  const { lock, team } = workspace;
  const others = team
    ? team.workspace.lock.entries
    : personalOutputs(workspace).flatMap(({ entry }) => entry ?? []);
  const isIn = (entries: readonly LockEntry[], text: string): boolean =>
    entries.some(({ kind, name }) => fits(parseSelector(text), kind, [name]));
  const stranger = names.find((text) => !isIn(lock.entries, text) && isIn(others, text));
  if (stranger === undefined) return;
  if (!team)
    throw new PalmError("E_NOT_FOUND", `${stranger} is in your personal layer, so add --local:`, {
      next: { local: true },
    });
  const next =
    workspace.scope.call.run === "remove" ? { run: "disable", names: [stranger] } : { local: false };
  throw new PalmError(
    "E_NOT_FOUND",
    `${stranger} is the team's. ${next.run ? "To switch it off for yourself" : "Leave out --local"}:`,
    { next },
  );
}
