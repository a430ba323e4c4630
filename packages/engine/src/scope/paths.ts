import { dirname, isAbsolute, join, relative, sep } from "node:path";
import { exists } from "@palm/disk/internal";

/** The way from `folder` down to `path`, with forward slashes. Undefined when `path` is not inside it. */
export function pathInside(folder: string, path: string): string | undefined {
  // `relative` is slow over thousands of paths, nearly all of which are plainly inside.
  const rest = path.startsWith(folder + sep) ? path.slice(folder.length + 1) : "";
  const way = /(?:^|[/\\])\.{0,2}(?:[/\\]|$)/.test(rest) ? relative(folder, path) : rest;
  return way === ".." || way.startsWith(`..${sep}`) || isAbsolute(way) ? undefined : way.replaceAll(sep, "/");
}

/** A path's token, if it starts with one, and the rest of it. */
export function splitToken(path: string): [token: string | undefined, rest: string] {
  const [, token, rest = path] = /^<([\w-]+)>(.*)$/s.exec(path) ?? [];
  return [token, rest];
}

/** A folder and every one above it. */
export function ancestry(folder: string): string[] {
  return folder === dirname(folder) ? [folder] : [folder, ...ancestry(dirname(folder))];
}

/** The root of the git work tree that a real path lies in. */
export function repositoryOf(path: string): string | undefined {
  return ancestry(path).find((folder) => exists(join(folder, ".git")));
}

/** Whether `path` is `folder` or lies below it. */
export function isInside(folder: string, path: string): boolean {
  return pathInside(folder, path) !== undefined;
}
