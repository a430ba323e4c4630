import { foldersAbove, isWithin, resolvePath, type SourceFiles } from "@palm/core/internal";

/** What one command or script reaches in its source. */
export interface Reach {
  /** Files and folders. */
  paths: string[];
  /** Paths that it spells out and the source lacks. */
  unresolved: string[];
  /** It uses the plugin's folder in a way that cannot be followed, so it may need any of it. */
  isOpaque: boolean;
}

export interface Script {
  path: string;
  text: string;
  /** Its plugin's folder. */
  root: string;
  source: SourceFiles;
}

export function noReach(): Reach {
  return { paths: [], unresolved: [], isOpaque: false };
}

export function mergeReach(all: readonly Reach[]): Reach {
  return {
    paths: all.flatMap(({ paths }) => paths),
    unresolved: all.flatMap(({ unresolved }) => unresolved),
    isOpaque: all.some(({ isOpaque }) => isOpaque),
  };
}

/** The folders that a script's relative path may start from: its own, and each above it up to its plugin's. */
export function basesOf({ path, root }: Script): string[] {
  const inside = foldersAbove(path).filter((folder) => isWithin(folder, root));
  return inside.length > 0 ? inside : foldersAbove(path).slice(0, 1);
}

/** The first of the candidates that exists, from the first base that has one. */
export function firstExisting(
  script: Script,
  bases: readonly string[],
  candidates: readonly string[],
): string | undefined {
  return bases
    .flatMap((base) => candidates.flatMap((candidate) => resolvePath(base, candidate) ?? []))
    .find((path) => script.source.find(path).type !== "missing");
}

/** The lines of a script that are code. Very long ones are data. */
export function codeLines({ path, text }: Script): string[] {
  const comment = /\.([cm]?[jt]s|php)$/.test(path) ? /^\s*(\/\/|\/\*(?!.*\*\/)|\* )/ : /^\s*#/;
  return text.split("\n").filter((line) => line.length <= 2000 && !comment.test(line));
}
