import { join } from "node:path";
import { joinPath, quietly, uniqueBy } from "@palm/core/internal";
import { type Change, readBytes } from "@palm/disk/internal";
import type { LockEntry } from "@palm/lock";
import { originOf } from "../resolve/origin";
import { scriptsOf } from "../scope/assets";
import { pathInFolder } from "../scope/outputs";
import { sourceNamed } from "../workspace/layers";
import type { Workspace } from "../workspace/workspace";

/**
 * The changes that give back the executable bits which a zip file, or a copy through Windows, has dropped. A file whose
 * bytes differ as well was edited, and is the user's.
 */
export function restoredModes(workspace: Workspace): Change[] {
  const { disk, last } = workspace;
  const restored = (real: string | undefined, hash: string): Change[] => {
    const state = real === undefined ? undefined : quietly(() => disk.state(real));
    if (real === undefined || state?.type !== "file" || state.executable !== false) return [];
    const bytes = [state.hash, state.textHash].includes(hash) && readBytes(real);
    return bytes ? [{ path: real, expect: state.hash, content: { bytes, executable: true } }] : [];
  };
  const changes = last.lock.entries
    .filter(({ exec, outputs }) => exec || outputs.some((one) => one.type === "file" && one.executable))
    .flatMap((entry) => [
      ...scriptsOf(entry).flatMap(({ inScope, hash, executable }) =>
        executable
          ? restored(
              quietly(() => disk.real(inScope)),
              hash,
            )
          : [],
      ),
      ...last.claims(entry).flatMap(({ real, locked }) => {
        const isOwn = locked.type === "file" && locked.executable && !locked.adopted;
        const own = isOwn ? restored(real, locked.hash) : [];
        // Where only a folder source's file lacks the bit, its author has taken it off.
        return own.length > 0
          ? [...own, ...restored(originalOf(workspace, entry, pathInFolder(locked)), locked.hash)]
          : [];
      }),
    ]);
  return uniqueBy(changes, ({ path }) => path);
}

/** Where a skill's file is in its source, if that is a folder of the project. */
function originalOf(
  { scope, disk, manifest }: Workspace,
  entry: LockEntry,
  path: string,
): string | undefined {
  const source = sourceNamed(manifest, entry.source);
  const origin = source && quietly(() => originOf(scope, source));
  if (origin?.type !== "folder" || scope.name === "global") return undefined;
  return quietly(() => disk.real(join(origin.folder, joinPath(entry.path, path))));
}
