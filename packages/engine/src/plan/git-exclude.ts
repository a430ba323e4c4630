import { basename, join } from "node:path";
import { unique } from "@palm/core/internal";
import { shortKey } from "@palm/core/internal/hash";
import type { Change } from "@palm/disk/internal";
import { gitFolders } from "@palm/sources/internal";
import { pathInside, repositoryOf } from "../scope/paths";
import type { ScopeOnDisk } from "../workspace/claims";
import { textChange } from "./changes";
import { forIgnore, withBlock } from "./line-blocks";

/**
 * Keeps some real paths out of `git status`, through the exclude file that git never commits. A folder's ends in a slash.
 * All work trees and projects of a repository share that file, so each has a block of its own.
 */
export function excludeChange({ scope, disk }: ScopeOnDisk, reals: readonly string[]): Change[] {
  const repository = repositoryOf(scope.root);
  if (!repository) return [];
  const { own, common } = gitFolders(repository);
  const key = shortKey(`${own === common ? "" : basename(own)}/${scope.pathInRepository}`).slice(0, 8);
  const lines = reals.flatMap((real) => {
    const path = pathInside(repository, real);
    return path ? `/${forIgnore(path)}${real.endsWith("/") ? "/" : ""}` : [];
  });
  const file = disk.realAnywhere(join(common, "info", "exclude"));
  const text = disk.text(file)?.text;
  const block = { title: `${key} Your personal layer. palm rewrites these lines.`, place: "last" } as const;
  return textChange(disk, file, withBlock(text, block, unique(lines).sort(), text?.split(/\r?\n/)));
}
