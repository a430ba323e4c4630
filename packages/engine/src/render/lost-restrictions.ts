import {
  type EntityFile,
  isAsset,
  isObject,
  isSkillFolder,
  type Kind,
  quietly,
  uniqueBy,
} from "@palm/core/internal";
import { readBytes } from "@palm/disk/internal";
import { isFromRendererOne, type LockEntry } from "@palm/lock";
import {
  definitionOf,
  gainedFilters,
  hidesRestrictions,
  POLICY_FILE,
  readAgent,
  readServerFields,
  wasOffered,
} from "@palm/targets";
import { pathInFolder } from "../scope/outputs";
import { targetsOf } from "../scope/scope";
import { claimsOf, conditionOf } from "../workspace/claims";
import type { Workspace } from "../workspace/workspace";
import { lockedPrograms } from "./locked-programs";

const LOSSES: Partial<Record<Kind, [isLost: (workspace: Workspace, entry: LockEntry) => boolean, string]>> = {
  skill: [isOffered, "Only you should start it, and a harness offers it to the model."],
  agent: [isUnguarded, "A harness lets it use tools that its source forbids."],
  mcp: [isUnfiltered, "A harness lets the model use tools that its filter leaves out."],
};

/** The restriction that an entry of renderer 1 lacks in some harness, as a sentence, where its files show that. */
export function lostRestriction(workspace: Workspace, entry: LockEntry): string | undefined {
  const [isLost, reason] = LOSSES[entry.kind] ?? [];
  return quietly(() => isLost?.(workspace, entry)) ? reason : undefined;
}

/** Those of an entry's files that are as palm wrote them. A path in a skill starts at its folder. */
function intactFiles(
  workspace: Workspace,
  entry: LockEntry,
  isWanted: (path: string) => boolean,
): EntityFile[] {
  return claimsOf(workspace, entry).flatMap((claim) => {
    const { locked, real } = claim;
    if (locked.type !== "file" || locked.adopted || isAsset(locked.path)) return [];
    const path = pathInFolder(locked);
    const bytes =
      isWanted(path) && conditionOf(claim, workspace.disk) === "intact" ? readBytes(real) : undefined;
    return bytes ? { path, bytes, executable: false } : [];
  });
}

function isOffered(workspace: Workspace, entry: LockEntry): boolean {
  const copies = intactFiles(workspace, entry, (path) => path === "SKILL.md" || path === POLICY_FILE);
  const skill = {
    path: entry.path,
    isCommand: !isSkillFolder(entry),
    files: uniqueBy(copies, ({ path }) => path),
  };
  return wasOffered(skill, targetsOf(workspace.scope, entry.targets));
}

function isUnguarded(workspace: Workspace, entry: LockEntry): boolean {
  const { scope } = workspace;
  const guards = targetsOf(scope, entry.targets).flatMap(({ agents }) => agents?.guard ?? []);
  return guards.some((guard) =>
    intactFiles(workspace, entry, () => true).some((copy) => {
      const { name, access } = readAgent(copy, { formats: scope.adapters });
      return guard.write({ name, access }).length > 0;
    }),
  );
}

function isUnfiltered(workspace: Workspace, entry: LockEntry): boolean {
  if (!targetsOf(workspace.scope, entry.targets).some(gainedFilters)) return false;
  return lockedPrograms(workspace, entry, "mcp").configured.some(({ value, readers }) => {
    const definition = definitionOf(value, readers);
    const { includeTools, excludeTools } = readServerFields(isObject(definition) ? definition : {});
    return includeTools !== undefined || excludeTools !== undefined;
  });
}

/** Whether an entry of renderer 1 may lack a restriction that none of its files had a place for. Only its source can tell. */
export function mayLackRestriction({ scope }: Workspace, entry: LockEntry | undefined): boolean {
  if (!entry || !isFromRendererOne(entry)) return false;
  return hidesRestrictions(entry.kind, targetsOf(scope, entry.targets));
}
