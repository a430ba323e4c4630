import { groupBy, label, PalmError, sortBy, unique } from "@palm/core/internal";
import { createRealPath } from "@palm/disk/internal";
import { shownPath } from "../inventory/documents";
import { type Found, isOn } from "../inventory/found";
import { addedFiles } from "../plan/strays";
import { conditionOf } from "../scope/claims";
import { pathInside } from "../scope/paths";
import { commandLine } from "../scope/scope";
import type { Workspace } from "../scope/workspace";

/** What one file or folder holds under a name: a hook may be several handlers. Each comes once for each harness that loads it. */
export type Copy = [Found, ...Found[]];

export interface Chosen {
  copy: Copy;
  /** It and the others that mean the same. */
  equals: Copy[];
}

/** The copy to take, out of everything that has one name. `from` is a harness or a path. */
export function chooseCopy(
  workspace: Workspace,
  namesakes: readonly Found[],
  { from, retry }: { from: string | undefined; retry(from: string): string[] },
): Chosen {
  const { scope, disk } = workspace;
  const copies = [...groupBy(namesakes, ({ real, owner }) => `${real} ${owner?.name}`).values()];
  const digestOf = (copy: Copy): string => sortBy(unique(copy.map(({ digest }) => digest())), String).join();
  const pathOf = ([{ file }]: Copy): string => shownPath(disk, file);
  const place = from === undefined ? "" : createRealPath()(scope.expand(from, scope.context.cwd));
  const isFrom = ({ target, real }: Found): boolean =>
    target.id === from || pathInside(place, real) !== undefined;
  // Of palm's own copies, one that was edited is the one to keep.
  const yours = copies.filter((copy) => !copy[0].owner || isEdited(workspace, copy));
  const picked =
    from === undefined
      ? yours.length > 0
        ? yours
        : copies.slice(0, 1)
      : copies.filter((copy) => copy.some(isFrom));
  const [copy] = picked;
  const entity = label(namesakes[0] as Found);
  if (!copy || picked.some((other) => digestOf(other) !== digestOf(copy))) {
    const choices = copy ? picked : copies;
    const cause = copy ? `The copies of ${entity} differ.` : `${from} has no ${entity}.`;
    const message = [`${cause} Name one of these with --from:`, ...choices.map(pathOf)].join("\n");
    throw new PalmError(copy ? "E_AMBIGUOUS" : "E_NOT_FOUND", message, {
      hint: commandLine(scope, retry(pathOf(choices[0] as Copy))),
    });
  }
  if (!copy.some(isOn)) {
    throw new PalmError("E_CONFLICT", `${entity} is switched off. Switch it on first:`, {
      hint: commandLine(scope, ["enable", entity]),
    });
  }
  return {
    copy,
    equals: copies.filter(
      (other) => other === copy || (yours.includes(other) && digestOf(other) === digestOf(copy)),
    ),
  };
}

export function isEdited(workspace: Workspace, copy: Copy): boolean {
  const { disk, last } = workspace;
  const [{ owner, real, kind }] = copy;
  if (!owner) return false;
  const folder = kind === "skill" ? real.slice(0, -"/SKILL.md".length) : real;
  const isInside = (path: string): boolean => pathInside(folder, path) !== undefined;
  const claims = last.claims(owner).filter((claim) => isInside(claim.real));
  const isChanged = claims.some((claim) => conditionOf(claim, disk) !== "intact");
  return isChanged || (kind === "skill" && addedFiles(workspace, owner).some(isInside));
}
