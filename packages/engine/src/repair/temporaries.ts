import { dirname, join } from "node:path";
import { unique } from "@palm/core/internal";
import { type Change, isTemporaryName, namesIn } from "@palm/disk/internal";
import { ancestry, isInside } from "../scope/paths";
import type { ScopeOnDisk } from "../workspace/claims";

/**
 * Deletes the half-written files that lie on the way to these changes. Recovery has taken those of this project's own
 * runs, so they came with a copy of a project in which a run was killed.
 */
export function strandedTemporaries({ scope, disk }: ScopeOnDisk, changes: readonly Change[]): Change[] {
  const folders = unique(unique(changes.map(({ path }) => dirname(path))).flatMap(ancestry));
  return folders
    .filter((folder) => scope.name === "project" && isInside(scope.root, folder))
    .flatMap((folder) =>
      namesIn(folder)
        .filter(isTemporaryName)
        .map((name) => join(folder, name)),
    )
    .flatMap((path) => {
      const state = disk.state(path);
      return state.type === "file" ? { path, expect: state.hash, content: undefined } : [];
    });
}
