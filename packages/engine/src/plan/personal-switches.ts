import {
  baseOf,
  type EntityKind,
  type Fragment,
  label,
  type Note,
  once,
  toPointer,
  unique,
  uniqueBy,
  warning,
} from "@palm/core/internal";
import type { LockEntry } from "@palm/lock";
import type { PersonalSwitch } from "@palm/manifest";
import { hashOf, identityOf } from "@palm/merge";
import type { Target } from "@palm/targets";
import type { LoadedItem } from "../inventory/found";
import { takeInventory } from "../inventory/inventory";
import { slashed } from "../inventory/off-lists";
import { folderOf } from "../scope/outputs";
import { isInside } from "../scope/paths";
import { targetsOf } from "../scope/scope";
import { allLocationsFor, placedKind } from "../scope/site";
import { parseSelector } from "../selector";
import type { Claim } from "../workspace/claims";
import { switchClaim } from "../workspace/switch-claims";
import { lockedKey, wantedIn } from "../workspace/wanted";
import type { Team, Workspace } from "../workspace/workspace";

/** One of the team's things, as one harness loads it. */
interface Loaded {
  /** As `kind:name`. A rule may be loaded as a skill, which is then its `kind` here. */
  entity: string;
  target: Target;
  kind: EntityKind;
  name: string;
  file?: string;
}

/** What becomes of one item of `disable` in one harness. It has a claim or a note. */
export interface SwitchOutcome {
  item: PersonalSwitch;
  target: string;
  claim?: Claim;
  note?: Note;
}

/** The switches that the personal manifest's `disable` calls for, with the team's things as they are now. */
export function personalSwitches(workspace: Workspace): SwitchOutcome[] {
  const { team, manifest } = workspace;
  if (!team) return [];
  const handMade = once(() => handMadeIn(team.workspace));
  return (manifest?.disable ?? []).flatMap((item) => {
    const { kind, name } = parseSelector(item.name);
    const isMeant = (other: Pick<LockEntry, "kind" | "name">): boolean =>
      other.name === name && (kind ?? other.kind) === other.kind;
    const entries = team.workspace.lock.entries
      .filter(isMeant)
      .flatMap((entry) => withMembers(team.workspace, entry));
    const loaded =
      entries.length > 0
        ? entries.flatMap((entry) => loadedFrom(team.workspace, entry))
        : handMade().filter(isMeant).map(asLoaded);
    return loaded
      .filter(({ target }) => item.targets?.includes(target.id) ?? true)
      .map((thing) => ({ item, target: thing.target.id, ...switchFor(workspace, team, thing) }));
  });
}

/** What the project's own files give its harnesses, and palm did not write. */
export function handMadeIn(workspace: Workspace): LoadedItem[] {
  return takeInventory(workspace).found.filter(
    ({ owner, real }) => !owner && isInside(workspace.scope.root, real),
  );
}

function asLoaded({ kind, name, target, inConfig, real }: LoadedItem): Loaded {
  return { entity: label({ kind, name }), target, kind, name, file: inConfig ? undefined : slashed(real) };
}

function withMembers({ layers, lock }: Workspace, entry: LockEntry): LockEntry[] {
  if (!entry.members) return [entry];
  const keys = new Set(entry.members.map((member) => `${member}@${entry.source}`));
  const wanted = wantedIn(layers, lock);
  return lock.entries.filter((other) => keys.has(lockedKey(other)) && wanted.has(lockedKey(other)));
}

function loadedFrom({ scope, disk }: Workspace, entry: LockEntry): Loaded[] {
  const kind = placedKind(entry);
  if (!kind || entry.outputs.length === 0) return [];
  const written = new Set(entry.outputs.map((output) => folderOf(output) ?? output.path));
  return targetsOf(scope, entry.targets).flatMap((target) => {
    const thing = { entity: label(entry), target, kind, name: entry.name };
    const places = allLocationsFor(scope, entry, [target.id]).filter(
      ({ path, companion }) => !companion && written.has(path),
    );
    const own = places.flatMap(({ type, path, isAlias }): Loaded | [] => {
      if (isAlias) return { ...thing, name: entry.alias ?? "" };
      const real = slashed(disk.real(path));
      if (type === "folder") return { ...thing, kind: "skill", name: baseOf(path), file: `${real}/SKILL.md` };
      return { ...thing, file: type === "file" ? real : undefined };
    });
    // A harness with no copy of its own may read another's.
    return own.length > 0 ? uniqueBy(own, (one) => `${one.kind} ${one.file}`) : thing;
  });
}

function switchFor(workspace: Workspace, team: Team, thing: Loaded): Pick<SwitchOutcome, "claim" | "note"> {
  const { entity, target, kind } = thing;
  const {
    files = [],
    container,
    write,
  } = target.personal?.switches?.find(
    (one) => one.kind === kind && !(one.isAtGitRoot && workspace.scope.pathInRepository),
  ) ?? {};
  const [entry, path] = [write?.(thing), files.find((file) => !team.isTaken(file))];
  if (!entry || !container || path === undefined) {
    const reason = entry
      ? `its switch is in ${files[0]}, which is the team's`
      : "the harness has no switch for it that holds for you and this project alone";
    return { note: warning("skipped-target", `Still on, since ${reason}.`, { entity, target: target.id }) };
  }
  const output: Fragment = { type: "fragment", path, container, ...entry };
  const locked = {
    entity,
    type: output.type,
    path,
    at: toPointer(container.at),
    id: identityOf(output),
    hash: hashOf(output),
  };
  return { claim: switchClaim(workspace, locked, { container, output }) };
}

/** Says where a thing is on again, since a switch that it had is lost. */
export function switchNotes(before: Workspace, outcomes: readonly SwitchOutcome[]): Note[] {
  const kept = new Set(outcomes.flatMap(({ claim }) => (claim ? `${claim.owner} ${claim.locked.path}` : [])));
  const lost = (before.lock.off ?? [])
    .filter(({ entity, path }) => !kept.has(`${entity} ${path}`))
    .map(({ entity }) => entity);
  return unique(outcomes.flatMap(({ note }) => (note && lost.includes(note.entity ?? "") ? note : [])));
}
