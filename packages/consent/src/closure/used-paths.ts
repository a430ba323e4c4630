import { foldersAbove, isWithin, type SourceFiles } from "@palm/core/internal";

/** What one command or script reaches in its source. */
export interface UsedPaths {
  /** Files and folders. */
  paths: string[];
  /** Paths that it spells out and the source lacks. */
  unresolved: string[];
  /** It uses the plugin's folder in a way that cannot be followed, so it may need any of it. */
  isOpaque: boolean;
}

/** A script that is searched for the files which it uses. */
export interface Script extends PluginFolder {
  path: string;
  firstLine: string;
  /** Its lines of code, without comments. */
  lines: string[];
}

/** The folder of a source that `PLUGIN_ROOT` stands for. */
export interface PluginFolder {
  root: string;
  /** Whether a manifest makes that folder a plugin. Otherwise it may be a whole repository of other things. */
  isPlugin: boolean;
  source: SourceFiles;
}

export function noUsedPaths(): UsedPaths {
  return { paths: [], unresolved: [], isOpaque: false };
}

/** The folders that a script's relative path may start from: its own, and each above it up to its plugin's. */
export function basesOf({ path, root }: Script): string[] {
  const inside = foldersAbove(path).filter((folder) => isWithin(folder, root));
  return inside.length > 0 ? inside : foldersAbove(path).slice(0, 1);
}
