import picomatch from "picomatch/posix.js";

// Paths inside a source or a scope are relative and use forward slashes on every system.
// The root itself is the empty string.

export function joinPath(...parts: string[]): string {
  return parts.filter(Boolean).join("/");
}

/** A path from the lock, which writes the root as ".". */
export function undotted(path: string): string {
  return path === "." ? "" : path;
}

export function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

export function baseOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** Every folder above a path, nearest first, ending with the root. */
export function foldersAbove(path: string): string[] {
  const folders: string[] = [];
  for (let folder = path; folder !== ""; folders.push(folder)) folder = parentOf(folder);
  return folders;
}

/** Whether `path` is `folder` or lies below it. */
export function isWithin(path: string, folder: string): boolean {
  return folder === "" || path === folder || path.startsWith(`${folder}/`);
}

/** The part of `path` below `folder`, which must hold it. */
export function below(path: string, folder: string): string {
  return folder === "" ? path : path.slice(folder.length + 1);
}

/** Follows `reference` from `folder`. Undefined when it is absolute or climbs out of the root. */
export function resolvePath(folder: string, reference: string): string | undefined {
  if (/^([/\\]|[A-Za-z]:)/.test(reference)) return undefined;
  const segments: string[] = [];
  for (const segment of joinPath(folder, reference).split("/")) {
    if (segment === "..") {
      if (segments.pop() === undefined) return undefined;
    } else if (segment !== "" && segment !== ".") segments.push(segment);
  }
  return segments.join("/");
}

/** The way from `folder` to `path`, which `resolvePath` follows back. */
export function relativePath(folder: string, path: string): string {
  const ups = [folder, ...foldersAbove(folder)];
  const steps = ups.findIndex((above) => isWithin(path, above));
  return joinPath(...Array<string>(steps).fill(".."), below(path, ups[steps] ?? "")) || ".";
}

/** Whether a relative path stays below its root and out of `.git`, on every system. */
export function isSafePath(path: string): boolean {
  // macOS ignores some invisible characters.
  return !/[\\\p{Cc}]|^[A-Za-z]:/u.test(path) && !UNSAFE_SEGMENT.test(path.replace(/\p{Cf}/gu, ""));
}

// Windows drops trailing dots and spaces, and has short names and streams.
const UNSAFE_SEGMENT = /(?:^|\/)(?:[. ]*(?:\/|$)|(?:\.git|git~1)[. ]*(?:[:/]|$))/i;

/**
 * Whether a path fits a pattern in which `*` is any part of one name, and `**` any number of folders. The pattern
 * must be palm's or an adapter's, since one with many wildcards can take exponential time.
 */
export function matchesGlob(path: string, glob: string): boolean {
  // picomatch's wildcards skip `.`, `..` and line breaks, and a caller may well name a file `../agents/a.md`.
  const plain = path.replace(/(?<![^/])\.\.?(?![^/])|[\n\r\u2028\u2029]/g, "_");
  const escaped = glob.replace(/[^\w*/.-]/g, "\\$&");
  // With a name after it, a last `**` can stand for no folder too.
  return picomatch(`${escaped}/_`, { dot: true })(`${plain}/_`);
}
