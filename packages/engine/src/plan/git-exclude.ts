import { basename, join } from "node:path";
import { PalmError, someOf, unique } from "@palm/core/internal";
import { shortKey } from "@palm/core/internal/hash";
import { type Change, isFolder } from "@palm/disk/internal";
import { exposedDespite, gitFolders } from "@palm/sources/internal";
import { pathInside, repositoryOf } from "../scope/paths";
import type { ScopeOnDisk } from "../workspace/claims";
import { textChange } from "./changes";
import { forIgnore, withBlock } from "./line-blocks";

/** What to keep out of `git status`. */
export interface Hidden {
  /** File names, wherever they lie, so that moving a project does not bring them to light. */
  names: readonly string[];
  /** Real paths. A folder's ends in a slash. */
  reals: readonly string[];
}

function linesFor(repository: string, { names, reals }: Hidden): string[] {
  const anchored = reals.flatMap((real) => {
    const path = pathInside(repository, real);
    return path ? `/${forIgnore(path)}${real.endsWith("/") ? "/" : ""}` : [];
  });
  return unique([...names, ...anchored]).sort();
}

/**
 * Hides files through the exclude file that git never commits. All work trees and projects of a repository share that file,
 * so each has a block of its own, and the blocks of work trees that are gone go too.
 */
export function excludeChange({ scope, disk }: ScopeOnDisk, hidden: Hidden | undefined): Change[] {
  const repository = scope.name === "project" ? repositoryOf(scope.root) : undefined;
  if (!repository) return [];
  const { own, common } = gitFolders(repository);
  const file = disk.realAnywhere(join(common, "info", "exclude"));
  const text = disk.text(file)?.text;
  const put = (before: string | undefined, key: string, lines: readonly string[]): string | undefined =>
    withBlock(
      before,
      { title: `${key} Your personal layer. palm rewrites these lines.`, place: "last" },
      lines,
      text?.split(/\r?\n/),
    );
  const pruned = [...(text ?? "").matchAll(/^# palm:begin (\w+@([\w%.-]+)) /gm)]
    .filter(([, , tree = ""]) => !isFolder(join(common, "worktrees", decodeURIComponent(tree))))
    .reduce((before, [, key = ""]) => put(before, key, []), text);
  const tree = own === common ? "" : `@${encodeURIComponent(basename(own))}`;
  const key = `${shortKey(`/${scope.pathInRepository}`).slice(0, 8)}${tree}`;
  return textChange(disk, file, hidden ? put(pruned, key, linesFor(repository, hidden)) : pruned);
}

/** A `!` line in a `.gitignore` outranks the exclude file. Throws if one would show any of these new files. */
export async function assertHideable(
  { scope }: ScopeOnDisk,
  hidden: Hidden,
  fresh: readonly string[],
): Promise<void> {
  const repository = repositoryOf(scope.root);
  const paths = fresh
    .flatMap((real) => (repository && pathInside(repository, real)) || [])
    .filter((path) => !path.startsWith(".git/"));
  if (!repository || paths.length === 0) return;
  const exposed = await exposedDespite(repository, linesFor(repository, hidden), paths, scope.context);
  if (exposed.length === 0) return;
  const rules = unique(exposed.flatMap(({ rule }) => rule ?? [])).join(", ") || "a .gitignore";
  const message = `A ! line in ${rules} makes git show ${someOf(exposed.map(({ path }) => path))}, so it cannot be yours alone. Nothing was written. Narrow that line, leave its harness out with --target, or install it for all your projects:`;
  throw new PalmError("E_CONFLICT", message, { next: { global: true, local: false } });
}
