import {
  joinPath,
  PLUGIN_DATA,
  PLUGIN_ROOT,
  PROJECT_ROOT,
  relativePath,
  SKILL_FOLDER,
  SOURCE_ROOT,
  shellWord,
} from "@palm/core/internal";
import { GIT_ROOT, pluginPath, type Roots, withRoots } from "../shell/roots";

// The ways in which a text names a folder of its scope, and the way back from each.

/** As the model reads a path: from the project's root, or from the home folder. */
export function plainPath({ machine }: Roots, path: string): string {
  return machine.homePath(path).replace(/^~/, "$HOME") || ".";
}

/** As a shell finds a path from any folder. `isQuoted` says that it stands in double quotes. */
export function shellPath(roots: Roots, path: string, isQuoted: boolean): string {
  if (roots.scope === "global") return plainPath(roots, path).replace(/^\$HOME/, isQuoted ? "$&" : '"$&"');
  const way = joinPath(roots.machine.pathInRepository, path);
  return isQuoted ? joinPath(GIT_ROOT.slice(1, -1), way) : joinPath(GIT_ROOT, way && shellWord(way));
}

/** For a harness that fills in the skill's folder, three below the root. Claude Code refuses `$(…)` in inline shell. */
export function pathFromSkill(path: string): string {
  return joinPath(`${SKILL_FOLDER}/../../..`, path);
}

/** For a frontmatter key that no shell reads. */
export function pathFromProject(roots: Roots, path: string): string {
  return roots.scope === "project" ? joinPath(PROJECT_ROOT, path) : plainPath(roots, path);
}

/** As a link in a file of the folder `from` leads to a path. */
export function linkPath({ machine, scope }: Roots, from: string, path: string): string {
  const [start, end] = [machine.homePath(from), machine.homePath(path)];
  const isRelative = scope === "project" || (start.startsWith("~/") && end.startsWith("~/"));
  return isRelative ? relativePath(start, end) : end;
}

/** The command of a hook in a frontmatter, which Claude Code gives neither the plugin's root nor its data folder. @beta */
export function frontmatterCommand(command: string, roots: Roots): string {
  const data = roots.data ? ` CLAUDE_PLUGIN_DATA="${PLUGIN_DATA}"` : "";
  return withRoots(`export CLAUDE_PLUGIN_ROOT="${PLUGIN_ROOT}"${data}; ${command}`, roots);
}

/** An installed text with its folders as variables again, to compare it with the one that was trusted. @beta */
export function withFolderVariables(text: string, roots: Roots, skillFolder?: string): string {
  const { files, data } = roots;
  const shellPaths = (path: string): string[] => [false, true].map((is) => shellPath(roots, path, is));
  const spellings = (path: string): string[] => [
    ...shellPaths(path),
    pathFromSkill(path),
    pathFromProject(roots, path),
    ...(path === "" ? [] : [plainPath(roots, path)]),
  ];
  const anyOf = (paths: string[]): string => paths.map((path) => path.replace(/[^\w/-]/g, "\\$&")).join("|");
  const linked =
    files && String.raw`(?<!\}/|\./)(?:\.\./)+${anyOf([roots.machine.homePath(files).replace(/^~\//, "")])}`;
  const patterns = [
    [skillFolder && anyOf(shellPaths(skillFolder)), SKILL_FOLDER],
    [linked, SOURCE_ROOT],
    [data && anyOf(spellings(data)), PLUGIN_DATA],
    [files !== undefined && anyOf(spellings(pluginPath(roots, ""))), PLUGIN_ROOT],
    [files !== undefined && anyOf(shellPaths(files)), SOURCE_ROOT],
  ] as const;
  return patterns.reduce(
    (before, [pattern, variable]) =>
      pattern ? before.replace(new RegExp(pattern, "g"), () => variable) : before,
    text,
  );
}
