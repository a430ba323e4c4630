import {
  baseOf,
  defined,
  isSafeName,
  joinPath,
  nearest,
  PalmError,
  portableName,
  resolvePath,
} from "@palm/core/internal";
import type { Lock } from "@palm/lock";
import type { Manifest, Source } from "@palm/manifest";
import {
  type Address,
  type GitAddress,
  isSameRepository,
  parseAddress,
  shorthand,
  withoutCredentials,
} from "@palm/sources/internal";
import { installUsage } from "../hints";
import { pathInside } from "../scope/paths";
import { type Scope, tilde } from "../scope/scope";
import { isFolderHere, isInProject, originOf, realFolder } from "./origin";
import { followLink } from "./pasted-link";
import { MissingRef } from "./pins";
import type { OpenSource, Sources } from "./sources";

/** A source as the command line takes it: `owner/repo`, a URL, a folder, or a name in `palm.yaml`. */
export interface TypedSource {
  source: string;
  /** The key to give it in `palm.yaml`. */
  sourceName?: string;
  /** The subfolder to read, for a URL. */
  root?: string;
}

/** The declaration that a source on the command line stands for: one in the manifest, or a new one. */
export async function declareSource(
  scope: Scope,
  manifest: Manifest | undefined,
  typed: TypedSource,
  sources: Sources,
): Promise<{ declared: Source; linked?: string }> {
  const all = manifest?.sources ?? [];
  const [name = "", typedRef] = typed.source.split(/#(.*)/s);
  const address = parseAddress(typed.source);
  if (address?.type === "folder") {
    const same = findDeclared(scope, all, address) ?? all.find((source) => source.name === name);
    const folder = realFolder(scope, scope.context.cwd, address.path);
    return { declared: same ?? { name: folderName(scope, folder), entries: [] } };
  }

  const byName = all.find((source) => source.name === name);
  if (byName && typed.root === undefined && (!address || (typed.sourceName ?? name) === name))
    return { declared: { ...byName, ref: typedRef || byName.ref } };
  if (!address) throw isFolderHere(scope, name) ? meantAsFolder(name) : unknownSource(name, all);
  const { linked, ...followed } = await followLink(address, sources);
  const wanted = withRoot(followed, typed.root);
  const candidates = all.filter((source) => (typed.sourceName ?? source.name) === source.name);
  const same = findDeclared(scope, candidates, wanted);
  if (same) return { declared: { ...same, ref: wanted.ref ?? same.ref }, linked };
  // Links to two folders of one repository are two sources, and each needs a name.
  const isTaken = followed.root !== undefined && all.some((source) => source.name === wanted.name);
  const named = isTaken && !wanted.isShorthand ? `${wanted.name}-${baseOf(wanted.root ?? "")}` : wanted.name;
  return { declared: newSource({ ...wanted, name: named }, typed.sourceName), linked };
}

/** Opens the source that was typed. A ref that it lacks is corrected in the command, since `palm.yaml` may not have it. */
export async function openTyped(
  scope: Scope,
  lock: Lock,
  declared: Source,
  sources: Sources,
): Promise<OpenSource> {
  const { name, url, root } = declared;
  return sources.open(declared, lock.sources.get(name)).catch((error: unknown) => {
    if (!(error instanceof MissingRef)) throw error;
    const isNamed = url === undefined || scope.call.source?.split("#")[0] === name;
    const next = { source: `${isNamed ? name : url}#${error.instead}`, root: isNamed ? undefined : root };
    throw new PalmError(error.code, error.message, { next });
  });
}

/** The declared source that an address leads to, whatever its name. */
export function findDeclared(
  scope: Scope,
  declared: readonly Source[],
  address: Address | undefined,
): Source | undefined {
  if (!address) return undefined;
  const other = address.type === "git" ? findDeclared(scope, declared, address.otherwise) : undefined;
  return (
    other ??
    declared.find((source) => {
      const origin = originOf(scope, source);
      if (address.type === "folder") {
        return (
          origin.type === "folder" && origin.folder === realFolder(scope, scope.context.cwd, address.path)
        );
      }
      return (
        origin.type === "git" &&
        isSameRepository(origin.url, address.url) &&
        origin.root === (address.root ?? "")
      );
    })
  );
}

function folderName(scope: Scope, folder: string): string {
  if (scope.name === "global" || !isInProject(scope, folder)) return tilde(scope, folder);
  return joinPath(".", pathInside(scope.root, folder) ?? "");
}

function withRoot(address: GitAddress, typed: string | undefined): GitAddress {
  const root = typed === undefined ? undefined : resolvePath(address.root ?? "", typed.replaceAll("\\", "/"));
  if (typed !== undefined && !root) throw installUsage("--root takes a folder inside the repository.");
  if (!root || typed === undefined) return address;
  return address.isShorthand ? { ...shorthand(address.name, typed), ref: address.ref } : { ...address, root };
}

function newSource({ name, url, root, ref, isShorthand }: GitAddress, chosenName?: string): Source {
  if (chosenName !== undefined && !isSafeName(chosenName)) {
    const message = `--name takes letters, digits, dots, hyphens and underscores, not "${chosenName}".`;
    throw new PalmError("E_USAGE", message);
  }
  if (isShorthand && chosenName === undefined) return { name, ref, entries: [] };
  const key = chosenName ?? (isSafeName(name) ? name : portableName(name) || "source");
  return { name: key, ...defined({ url, ref, root }), entries: [] };
}

function unknownSource(name: string, declared: readonly Source[]): PalmError {
  const names = declared.map((source) => source.name);
  const [guess] = nearest(name, names, 1);
  const forms = "A source is owner/repo, a git URL or link, ./folder or a name in palm.yaml.";
  const isWord = guess === undefined && /^[\p{L}\p{N}][\p{L}\p{N} ._+-]*$/u.test(name);
  const message = `"${withoutCredentials(name)}" is not a source. ${forms}`;
  return new PalmError("E_NOT_FOUND", isWord ? `${message} To look for it:` : message, {
    next: isWord
      ? { run: "search", names: [name] }
      : { run: "install", source: guess, help: guess === undefined },
  });
}

/** Without its `./`, a folder reads as a name in `palm.yaml`. */
function meantAsFolder(name: string): PalmError {
  const message = `"${name}" is not a source. For the folder of that name here:`;
  return new PalmError("E_NOT_FOUND", message, { next: { source: `./${name}` } });
}
