import { OUTSIDE } from "@palm/consent";
import { type FileMode, joinPath, type Tree, undotted } from "@palm/core/internal";
import type { LockEntry } from "@palm/lock";
import { executablesInIndex } from "@palm/sources/internal";
import { isConfig } from "@palm/targets";
import { pathInFolder } from "../scope/outputs";
import { repositoryOf } from "../scope/paths";
import type { Scope } from "../scope/scope";

/**
 * A folder source with the executable bits that its disk does not keep. A file has the bit if the lock or git's index
 * says so. Any other has none, even with a `#!` line: git commits it so, and that is how other systems will find it.
 */
export async function withKnownModes(
  { context, hasModes }: Scope,
  folder: string,
  tree: Tree,
  locked: readonly LockEntry[],
): Promise<Tree> {
  if (hasModes) return tree;
  const tracked = repositoryOf(folder) ? await executablesInIndex(folder, context) : [];
  const executables = new Set([...tracked, ...locked.flatMap(lockedExecutables)]);
  const modeOf = (path: string, mode: FileMode): FileMode =>
    mode !== "file" && mode !== "executable" ? mode : executables.has(path) ? "executable" : "file";
  return { ...tree, files: new Map([...tree.files].map(([path, mode]) => [path, modeOf(path, mode)])) };
}

/** The paths in its source of an entry's executable files. */
function lockedExecutables(entry: LockEntry): string[] {
  const { outputs, exec, scripts } = entry;
  const own = (path: string): string => joinPath(undotted(entry.path), path);
  const copies = outputs.flatMap((output) => {
    if (output.type !== "file" || !output.executable) return [];
    return output.folder === scripts ? pathInFolder(output) : own(pathInFolder(output));
  });
  const trusted = (exec?.files ?? []).flatMap(({ path, executable }) => {
    if (!executable) return [];
    if (isConfig(entry)) return path;
    return path.startsWith(OUTSIDE) ? path.slice(OUTSIDE.length) : own(path);
  });
  return [...copies, ...trusted];
}
