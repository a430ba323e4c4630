import { joinPath, type Kind } from "@palm/core/internal";
import { isFolderAddress } from "@palm/sources/internal";

/** Where an APM package is. */
export interface PackageAddress {
  address: string;
  /** A folder or a single file in the repository. */
  path?: string;
  ref?: string;
}

const FILE_KINDS: readonly (readonly [RegExp, Kind])[] = [
  [/\.prompt\.md$/, "skill"],
  [/\.instructions\.md$/, "instruction"],
  [/\.(agent|chatmode)\.md$/, "agent"],
];

/** Undefined for a folder. */
export function kindOfFile(path: string | undefined): Kind | undefined {
  return FILE_KINDS.find(([pattern]) => pattern.test(path ?? ""))?.[1];
}

export function isUrl(text: string): boolean {
  return /:\/\/|^[^/][^/@]*@[^/]+:/.test(text);
}

/** Reads a folder, a URL or `[host/]owner/repo[/path]`. With `isRepository`, the text holds no path. */
export function parsePackage(text: string, { isRepository = false } = {}): PackageAddress {
  if (isFolderAddress(text)) return { address: folderAddress(text) };
  const [location = "", ref] = text.split(/#(.*)/s);
  if (isUrl(location)) return { address: location, ref: ref || undefined };
  const parts = location.split("/").filter(Boolean);
  const host = /[.:]/.test(parts[0] ?? "") ? (parts.shift() ?? "") : "github.com";
  const length = isRepository ? parts.length : repositoryLength(host, parts);
  return {
    address: urlOf(host, parts.slice(0, length)),
    path: parts.slice(length).join("/") || undefined,
    ref: ref || undefined,
  };
}

/** How many segments name the repository. Other hosts than these can nest groups. */
function repositoryLength(host: string, parts: readonly string[]): number {
  if (/^github\.com$|\.ghe\.com$/i.test(host)) return 2;
  if (parts.includes("_git")) return parts.indexOf("_git") + 2;
  if (host === "dev.azure.com") return 3;
  const marked = parts.findIndex((part) => part.endsWith(".git"));
  return marked !== -1 ? marked + 1 : kindOfFile(parts.at(-1)) ? 2 : parts.length;
}

function urlOf(host: string, parts: readonly string[]): string {
  const needsMarker = host === "dev.azure.com" && !parts.includes("_git");
  return `https://${host}/${(needsMarker ? parts.toSpliced(-1, 0, "_git") : parts).join("/")}`;
}

/** The same for every spelling of one package, so that the manifest's can be found in the lock. */
export function packageKey({ address, path }: PackageAddress): string {
  const bare = address.replace(/^\w+:\/\/([^/]*@)?|^[^/]+@/, "").replace(/:\d+\/|:|\/_git\//g, "/");
  return joinPath(bare.replace(/(\.git)?\/?$/, ""), path?.replace(/^\.?\/|\/$/g, "") ?? "").toLowerCase();
}

/** A path from a manifest in a form that no one takes for `owner/repo`. */
export function folderAddress(path: string): string {
  const forward = path.replaceAll("\\", "/");
  return /^(\.{1,2}(\/|$)|[/~]|[A-Za-z]:)/.test(forward) ? forward : `./${forward}`;
}
