import { info, type Note, plural, settled, someOf } from "@palm/core/internal";
import type { Change } from "@palm/disk/internal";
import type { Scope } from "../scope/scope";
import { openPersonal } from "../workspace/personal";
import { openWorkspace, UnresolvedMerge, type Workspace } from "../workspace/workspace";
import { sharedConflicts } from "./markers";
import { openMerged } from "./merge";
import { restoredModes } from "./modes";

/** What other tools have done to palm's files, and a run puts right along with its own work. */
export interface Repairs {
  changes: Change[];
  notes: Note[];
}

/** The commands that render, and so can write again what resolving a merge leaves out. */
const MERGING = ["install", "install mcp", "update"];

/** The workspace for a writing command, as its repairs will leave it. */
export async function openRepaired(
  scope: Scope,
  { rebuildsLock }: { rebuildsLock?: boolean },
): Promise<{ workspace: Workspace; repairs: Repairs }> {
  // A repair would change the team's files.
  if (scope.context.local)
    return {
      workspace: await openPersonal(openWorkspace(scope), rebuildsLock),
      repairs: { changes: [], notes: [] },
    };
  const opened = await settled(openUnmarked(scope, rebuildsLock));
  if (
    opened instanceof Error &&
    !(opened instanceof UnresolvedMerge && MERGING.includes(scope.call.run ?? ""))
  )
    throw opened;
  const { workspace, changes: merged } =
    opened instanceof Error ? await openMerged(scope, rebuildsLock) : { workspace: opened, changes: [] };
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

async function openUnmarked(scope: Scope, rebuildsLock: boolean | undefined): Promise<Workspace> {
  const workspace = openWorkspace(scope, { rebuildsLock });
  const [conflict] = await sharedConflicts(workspace, workspace.lock);
  if (conflict) throw new UnresolvedMerge(conflict.path, conflict.hunk);
  return workspace;
}
