import { join } from "node:path";
import {
  attempt,
  foldersAbove,
  groupBy,
  isSafePath,
  type Note,
  someOf,
  unique,
  warning,
} from "@palm/core/internal";
import { exists, filesBelow, isFolder } from "@palm/disk/internal";
import { ignoredByGit } from "@palm/sources/internal";
import { pathInside } from "../../scope/paths";
import { lockedKey } from "../../workspace/wanted";
import type { Workspace } from "../../workspace/workspace";

/** The other tool's ignore rules outlive it, and palm's files are meant to be committed. */
export async function ignoredNotes({ scope, last }: Workspace, keys: ReadonlySet<string>): Promise<Note[]> {
  if (scope.name === "global") return [];
  const claims = last.lock.entries.filter((entry) => keys.has(lockedKey(entry))).flatMap(last.claims);
  const paths = unique(claims.flatMap(({ real }) => pathInside(scope.root, real) ?? []));
  const ignored = paths.length > 0 ? await ignoredByGit(scope.root, paths, scope.context) : [];
  return [...groupBy(ignored, ({ rule }) => rule.replace(/:\d+$/, ""))].map(([file, files]) => {
    const what = someOf(
      files.map(({ path }) => path),
      3,
    );
    const message = `Git ignores ${what}, which palm now owns, so a clone would lack it. Take the rules out of ${file}.`;
    return warning("manual-step", message, { path: file });
  });
}

/** Files of the other tool's that palm does not write, and that a harness may go on loading. */
export function leftoverNotes({ scope, disk, last }: Workspace, installed: readonly string[]): Note[] {
  const base = scope.name === "global" ? scope.context.home : scope.root;
  const owned = new Set(last.lock.entries.flatMap(last.claims).map(({ real }) => real));
  const listed = new Set(installed.filter(isSafePath));
  const leftovers = [...listed]
    .filter((path) => !foldersAbove(path).some((folder) => listed.has(folder)))
    .map((path) => attempt(() => disk.real(join(base, path))))
    .filter((real): real is string => typeof real === "string" && exists(real))
    .flatMap((real) => {
      const files = isFolder(real) ? filesBelow(real) : [real];
      return files.some((file) => owned.has(file)) ? files.filter((file) => !owned.has(file)) : [real];
    });
  const paths = unique(leftovers).map(disk.show);
  const message = `Left what the other tool installed and palm does not write: ${someOf(paths, 8)}.`;
  return paths.length > 0 ? [warning("kept", message)] : [];
}
