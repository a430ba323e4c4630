import { info, type Note, plural, settled, someOf } from "@palm/core/internal";
import type { Change } from "@palm/disk/internal";
import type { Scope } from "../scope/scope";
import { openWorkspace, UnresolvedMerge, type Workspace } from "../workspace/workspace";
import { sharedConflicts } from "./markers";
import { openMerged } from "./merge";
import { restoredModes } from "./modes";

/** What other tools have done to palm's files, and a run puts right along with its own work. */
export interface Repairs {
  changes: Change[];
  notes: Note[];
}

/** The workspace for a writing command, as its repairs will leave it. Only `mendLock` takes up a merge. */
export async function openRepaired(
  scope: Scope,
  { mendLock }: { mendLock?: boolean },
): Promise<{ workspace: Workspace; repairs: Repairs }> {
  const opened = await settled(openUnmarked(scope, mendLock));
  if (opened instanceof Error && !(mendLock && opened instanceof UnresolvedMerge)) throw opened;
  const { workspace, changes: merged } =
    opened instanceof Error ? await openMerged(scope) : { workspace: opened, changes: [] };
  const { disk } = workspace;
  const modes = restoredModes(workspace);
  for (const change of modes) disk.stage(change);
  const told = (changes: readonly Change[], lead: string): Note[] =>
    changes.length > 0
      ? [
          info(
            "recovered",
            `${lead} ${someOf(
              changes.map(({ path }) => disk.show(path)),
              8,
            )}.`,
          ),
        ]
      : [];
  const notes = [
    ...told(merged, "Merged both sides of"),
    ...told(modes, `Gave back the executable bit of ${plural(modes.length, "file")}:`),
  ];
  return { workspace, repairs: { changes: [...merged, ...modes], notes } };
}

async function openUnmarked(scope: Scope, mendLock: boolean | undefined): Promise<Workspace> {
  const workspace = openWorkspace(scope, { mendLock });
  const [conflict] = await sharedConflicts(workspace, workspace.lock);
  if (conflict) throw new UnresolvedMerge(conflict.path, conflict.hunk);
  return workspace;
}
