import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { Author } from "@palm/consent";
import { baseOf, isSafePath, joinPath, PalmError, parentOf, quietly } from "@palm/core/internal";
import { createRealPath, isFolder } from "@palm/disk/internal";
import { INLINE_SOURCE, type Source } from "@palm/manifest";
import {
  asGitSpellsIt,
  assertSafeRef,
  assertSafeUrl,
  parseAddress,
  withoutCredentials,
} from "@palm/sources/internal";
import { pathInside } from "../scope/paths";
import { KIT, type Scope } from "../scope/scope";
import type { LocalSource } from "../workspace/links";
import type { Workspace } from "../workspace/workspace";

/** Where a declared source's files are. */
export type Origin =
  | { type: "git"; url: string; root: string; login?: string }
  | { type: "folder"; folder: string }
  | { type: "inline" };

export function originOf(scope: Scope, { name, url, ref, root = "" }: Source): Origin {
  if (name === INLINE_SOURCE) return { type: "inline" };
  if (ref !== undefined) assertSafeRef(ref);
  if (url !== undefined) {
    const login = asGitSpellsIt(url);
    const clean = withoutCredentials(login);
    assertSafeUrl(clean);
    return { type: "git", url: clean, root, login: clean === login ? undefined : login };
  }
  const address = parseAddress(name);
  if (address?.type === "folder")
    return {
      type: "folder",
      // A baseline's own servers lie in the folder of its manifest.
      folder: realFolder(
        scope,
        scope.root,
        baseOf(name) === INLINE_SOURCE ? parentOf(name) : joinPath(name, root).replaceAll("\\", "/"),
      ),
    };
  if (address?.isShorthand && !name.includes("#") && address.place === undefined) {
    return { type: "git", url: address.url, root: joinPath(address.root ?? "", root) };
  }
  const shown = withoutCredentials(name);
  const message = `palm.yaml: the source "${shown}" is not owner/repo or ./folder, so it needs a url.`;
  throw new PalmError("E_PARSE", message);
}

export function realFolder(scope: Scope, from: string, path: string): string {
  const expanded = /^~([/\\]|$)/.test(path) ? join(scope.context.home, path.slice(1)) : path;
  return createRealPath()(resolve(from, expanded));
}

/** Whether a clone of the project would have the folder too. */
export function isInProject(scope: Scope, folder: string): boolean {
  const inside = pathInside(scope.root, folder);
  return inside !== undefined && (inside === "" || isSafePath(inside));
}

/** The sources, before a run and after it, that are folders or repositories on this machine. */
export function localSources(
  { scope, disk, lock, manifest }: Workspace,
  after: readonly Source[] = [],
): LocalSource[] {
  return [...(manifest?.sources ?? []), ...after].flatMap((source) => {
    const origin = quietly(() => originOf(scope, source));
    if (!origin || origin.type === "inline") return [];
    const isLocal = origin.type === "git" && origin.url.startsWith("file:///");
    const path =
      origin.type === "folder" ? origin.folder : isLocal && join(fileURLToPath(origin.url), origin.root);
    if (!path) return [];
    const folder = disk.realAnywhere(path);
    const entities = lock.entries
      .filter((entry) => entry.source === source.name)
      .map((entry) => join(folder, entry.path));
    return [{ name: source.name, folder, entities }];
  });
}

export function authorOf(scope: Scope, origin: Origin): Author {
  if (origin.type !== "folder") return origin.type === "git" ? "git" : "manifest";
  return origin.folder === realFolder(scope, scope.root, KIT) ? "kit" : "folder";
}

/** Whether a source's name is also that of a folder, which may have been meant. */
export function isFolderHere(scope: Scope, name: string): boolean {
  return name !== "" && isFolder(join(scope.context.cwd, name));
}
