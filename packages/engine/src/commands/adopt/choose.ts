import { basename, dirname, join } from "node:path";
import { groupBy, helpFor, isAsset, label, PalmError, sortBy, unique } from "@palm/core/internal";
import { exists } from "@palm/disk/internal";
import { isFolderKind } from "@palm/targets";
import { shownPath } from "../../inventory/documents";
import { isOn, type LoadedItem } from "../../inventory/found";
import { addedFiles } from "../../plan/strays";
import { pathInside } from "../../scope/paths";
import { conditionOf } from "../../workspace/claims";
import type { Workspace } from "../../workspace/workspace";

/** What one file or folder holds under a name: a hook may be several handlers. Each comes once for each harness that loads it. */
export type Copy = [LoadedItem, ...LoadedItem[]];

export interface Chosen {
  copy: Copy;
  /** It and the others that mean the same. */
  equals: Copy[];
}

/** The copy to take, out of everything that has one name. `from` is a harness or a path. */
export function chooseCopy(
  workspace: Workspace,
  namesakes: readonly LoadedItem[],
  from: string | undefined,
): Chosen {
  const { disk } = workspace;
  const copies = [...groupBy(namesakes, ({ real, owner }) => `${real} ${owner?.name}`).values()];
  const digestOf = (copy: Copy): string => sortBy(unique(copy.map(({ digest }) => digest())), String).join();
  const pathOf = ([{ file }]: Copy): string => shownPath(disk, file);
  // Of palm's own copies, one that was edited is the one to keep.
  const yours = copies.filter((copy) => !copy[0].owner || isEdited(workspace, copy));
  const picked =
    from === undefined
      ? yours.length > 0
        ? yours
        : copies.slice(0, 1)
      : copies.filter((copy) => copy.some((thing) => isFrom(workspace, thing, from)));
  const [copy] = picked;
  const entity = label(namesakes[0] as LoadedItem);
  if (!copy || picked.some((other) => digestOf(other) !== digestOf(copy))) {
    const choices = copy ? picked : copies;
    const cause = copy ? `The copies of ${entity} differ.` : `${from} has no ${entity}.`;
    const message = [`${cause} Name one of these with --from:`, ...choices.map(pathOf)].join("\n");
    throw new PalmError(copy ? "E_AMBIGUOUS" : "E_NOT_FOUND", message, {
      next: { names: [entity], from: pathOf(choices[0] as Copy) },
    });
  }
  if (!copy.some(isOn)) {
    throw new PalmError("E_CONFLICT", `${entity} is switched off. Switch it on first:`, {
      next: { run: "enable", names: [entity] },
    });
  }
  assertMovable(workspace, copy);
  return {
    copy,
    equals: copies.filter(
      (other) =>
        other === copy ||
        (yours.includes(other) && !elsewhere(workspace, other) && digestOf(other) === digestOf(copy)),
    ),
  };
}

export function isFrom({ scope, disk }: Workspace, { target, real }: LoadedItem, from: string): boolean {
  return (
    target.id === from ||
    pathInside(disk.realAnywhere(scope.expand(from, scope.context.cwd)), real) !== undefined
  );
}

/** Why a copy is not the harness's own to give: it is a clone, or only a link to something that lives elsewhere. */
function elsewhere({ disk }: Workspace, copy: Copy): { place: string; why: string } | undefined {
  const [{ real, inConfig, owner }] = copy;
  const placeOf = (file: string): string => (basename(file) === "SKILL.md" ? dirname(file) : file);
  const isLink = ({ file }: LoadedItem): boolean =>
    join(disk.realAnywhere(dirname(placeOf(file))), basename(placeOf(file))) !== placeOf(real);
  if (inConfig || owner) return undefined;
  const place = disk.show(placeOf(copy[0].file));
  if (copy.every(isLink)) return { place, why: `is a link to ${disk.show(placeOf(real))}` };
  return exists(join(placeOf(real), ".git")) ? { place, why: "is a git repository" } : undefined;
}

function assertMovable(workspace: Workspace, copy: Copy): void {
  const { place, why } = elsewhere(workspace, copy) ?? {};
  if (!place) return;
  const message = `${place} ${why}, which palm does not take apart. Move it out of the harness's folder, and install that folder or its URL as a source.`;
  throw new PalmError("E_CONFLICT", message, helpFor("install"));
}

export function isEdited(workspace: Workspace, copy: Copy, { withScripts = false } = {}): boolean {
  const { disk, last } = workspace;
  const [{ owner, real, kind }] = copy;
  if (!owner) return false;
  const scripts =
    owner.scripts !== undefined && isAsset(owner.scripts) ? disk.real(owner.scripts) : undefined;
  const folder = isFolderKind({ kind }) ? real.slice(0, -"/SKILL.md".length) : real;
  const isInside = (path: string): boolean =>
    [folder, ...(withScripts && scripts ? [scripts] : [])].some((own) => pathInside(own, path) !== undefined);
  const claims = last.claims(owner).filter((claim) => isInside(claim.real));
  const isChanged = claims.some((claim) => conditionOf(claim, disk) !== "intact");
  return isChanged || (isFolderKind({ kind }) && addedFiles(workspace, owner).some(isInside));
}
