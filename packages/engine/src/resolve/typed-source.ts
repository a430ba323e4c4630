import {
  defined,
  isSafeName,
  joinPath,
  nearest,
  PalmError,
  portableName,
  resolvePath,
} from "@palm/core/internal";
import type { Manifest, Source } from "@palm/manifest";
import {
  type Address,
  type GitAddress,
  isSameRepository,
  parseAddress,
  shorthand,
  splitRefAndRoot,
  withoutCredentials,
} from "@palm/sources/internal";
import { installUsage } from "../hints";
import { pathInside } from "../scope/paths";
import { type Scope, tilde } from "../scope/scope";
import { isInProject, originOf, realFolder } from "./origin";
import type { Sources } from "./sources";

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
): Promise<Source> {
  const declared = manifest?.sources ?? [];
  const [name = "", typedRef] = typed.source.split(/#(.*)/s);
  const address = parseAddress(typed.source);
  if (address?.type === "folder") {
    const same = findDeclared(scope, declared, address) ?? declared.find((source) => source.name === name);
    return (
      same ?? { name: folderName(scope, realFolder(scope, scope.context.cwd, address.path)), entries: [] }
    );
  }

  const byName = declared.find((source) => source.name === name);
  if (byName && typed.root === undefined && (!address || (typed.sourceName ?? name) === name))
    return { ...byName, ref: typedRef || byName.ref };
  if (!address) throw unknownSource(name, declared);
  // Opened now, so that every later use of this URL has the login.
  if (address.login) await sources.repository(address);
  const wanted = withRoot(await withRootOfLink(address, sources), typed.root);
  const candidates = declared.filter((source) => (typed.sourceName ?? source.name) === source.name);
  const same = findDeclared(scope, candidates, wanted);
  return same ? { ...same, ref: wanted.ref ?? same.ref } : newSource(wanted, typed.sourceName);
}

/** The declared source that an address leads to, whatever its name. */
export function findDeclared(
  scope: Scope,
  declared: readonly Source[],
  address: Address | undefined,
): Source | undefined {
  if (!address) return undefined;
  return declared.find((source) => {
    const origin = originOf(scope, source);
    if (address.type === "folder") {
      return origin.type === "folder" && origin.folder === realFolder(scope, scope.context.cwd, address.path);
    }
    return (
      origin.type === "git" &&
      isSameRepository(origin.url, address.url) &&
      origin.root === (address.root ?? "")
    );
  });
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

async function withRootOfLink(address: GitAddress, sources: Sources): Promise<GitAddress> {
  if (address.refAndRoot === undefined) return address;
  const { ref, root } = splitRefAndRoot(await (await sources.repository(address)).refs(), address.refAndRoot);
  return { ...shorthand(address.name, root), ref: address.ref ?? ref };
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
  const forms = "A source is owner/repo, a git URL, ./folder or a name in palm.yaml.";
  return new PalmError("E_NOT_FOUND", `"${withoutCredentials(name)}" is not a source. ${forms}`, {
    next: { run: "install", source: guess, help: guess === undefined },
  });
}
