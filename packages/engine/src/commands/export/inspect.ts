import { join } from "node:path";
import {
  decode,
  type EntityFile,
  isLitter,
  type Note,
  offsetsOf,
  PalmError,
  PLUGIN_ROOT,
  someOf,
  warning,
} from "@palm/core/internal";
import { filesBelow, isFolder } from "@palm/disk/internal";
import { ignoredIn } from "../../scope/ignored";
import { pathInside } from "../../scope/paths";
import type { Scope } from "../../scope/scope";

// The last look at a finished export.

/** No user's machine has the author's folders. A document may show any home as an example, so that counts only in a config. */
export function refuseOwnPaths(files: readonly EntityFile[], folder: string, home: string): void {
  // A folder such as `/app` in a container is too short to be told from other text.
  const telling = (paths: string[]): string[] => paths.filter((path) => path.split(/[/\\]/).length > 2);
  for (const { path, bytes } of files) {
    const text = decode(bytes);
    const isNamed = (own: string): boolean =>
      offsetsOf(text, own).some((at) => !/[\w-]/.test(text[at + own.length] ?? ""));
    const named = telling(path.endsWith(".json") ? [folder, home] : [folder]).find(isNamed);
    if (named === undefined) continue;
    const advice =
      named === folder
        ? `Write ${PLUGIN_ROOT} in its place`
        : "Name a program on the PATH, or a file of the plugin";
    throw new PalmError(
      "E_UNSAFE",
      `${path} would name ${named}, which only this machine has. ${advice}. Nothing was written.`,
    );
  }
}

/** What would make a commit of the export differ from it: files that it does not have, and files that git would skip. */
export async function folderNotes(
  scope: Scope,
  { out, within }: { out: string; within: readonly string[] },
  files: readonly { path: string }[],
): Promise<Note[]> {
  const wanted = new Set(files.map(({ path }) => path));
  const paths = [...wanted];
  const strays = within
    .map((id) => join(out, id))
    .flatMap((folder) =>
      isFolder(folder) ? filesBelow(folder, (name) => name === ".git" || isLitter(name)) : [],
    )
    .flatMap((real) => pathInside(out, real) ?? [])
    .filter((path) => !wanted.has(path));
  const ignored = [...(await ignoredIn({ ...scope, isGitOptional: true }, out, paths))];
  return [
    ...(strays.length > 0
      ? [
          warning(
            "kept",
            `The plugin does not have ${someOf(strays)}. palm did not write that, or you changed it, so it stays.`,
          ),
        ]
      : []),
    // Where git ignores all of it, nobody means to commit it.
    ...(ignored.length > 0 && ignored.length < paths.length
      ? [
          warning(
            "git-ignored",
            `Git ignores ${someOf(ignored)} in the export, so a clone would not have it. Add it with git add --force.`,
          ),
        ]
      : []),
  ];
}
