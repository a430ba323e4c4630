import { isWithin, parentOf, resolvePath } from "@palm/core/internal";
import { PLUGIN_VARIABLES } from "@palm/targets";
import type { Script, UsedPaths } from "./used-paths";

const SELF = "palm_self";

/** Shell idioms for finding a folder, each rewritten to a plain path. They are applied from the inside out. */
const IDIOMS: readonly (readonly [RegExp, string])[] = [
  [/\$(?:0|\{0\}|BASH_SOURCE|\{BASH_SOURCE(?:\[0\])?(?::-\$0)?\})/g, `$${SELF}`],
  [/\$\{(?:0|BASH_SOURCE(?:\[0\])?)%\/\*\}/g, `$${SELF}/..`],
  [/\$\((?:readlink -f|realpath)(?: --)? ([^\s()]{1,200})\)/g, "$1"],
  [/\$\(dirname(?: --)? ([^\s()]{1,200})\)/g, "$1/.."],
  [/\$\((?:CDPATH= )?cd(?: -P)?(?: --)? ([^\s()]{1,200})[^()]{0,40}pwd(?: -P)?\)/g, "$1"],
];

const VARIABLE_PATH =
  /\$(?:\{(\w{1,80})(?:(?::?[-?=]|[%#/])[^{}]{0,200})?\}|(\w{1,80}))((?:\/[\w.@+-]+)*)([\w/.-]?[$*{])?/g;
const ASSIGNMENT = /^\s*(?:(export|local|readonly|declare -r) )?(\w+)=$/;

const CHANGES_FOLDER = /\b(?:cd|pushd)(?: -\w| --)* $/;
const SOURCES_ANOTHER = /(?:^|[;&|]|\bthen|\bdo) *(?:source|\.) /;

// Each line of `A=$A/x` would make the next one longer.
const MAX_PATH_LENGTH = 512;

/** Follows the variables in which a shell script keeps its own folder, or its plugin's. */
export function addFromShell(script: Script, used: UsedPaths): void {
  const folders = new Map([
    [SELF, script.path],
    ...PLUGIN_VARIABLES.map((name) => [name, script.root] as const),
  ]);
  for (const line of script.lines.map(simplify)) {
    for (const match of line.matchAll(VARIABLE_PATH)) {
      const [, braced, bare, suffix = "", computed] = match;
      const base = folders.get(braced ?? bare ?? "");
      if (base === undefined) continue;
      const before = line.slice(Math.max(0, match.index - 100), match.index);
      // Where a name goes on in a variable or a glob, any file in that folder may be meant.
      const known = computed && !computed.startsWith("/") ? parentOf(suffix) : suffix;
      const path = resolvePath(base, `.${known.replace(/(\w)\.$/, "$1")}`);
      const type = path === undefined ? "missing" : script.source.find(path).type;
      const [, keyword, alias] = (!computed && ASSIGNMENT.exec(before)) || [];
      if (alias && path !== undefined && path.length <= MAX_PATH_LENGTH) folders.set(alias, path);
      const isFollowed =
        type !== "folder" || (alias ? !keyword?.startsWith("export") : !CHANGES_FOLDER.test(before));
      used.isOpaque ||= script.isPlugin && (!isFollowed || isCut(match[0], before));

      if (path === undefined || type === "missing") {
        if (!/(>|mkdir( -p)?|touch|tee( -a)?|rm( -\w+)?)\s*$/.test(before))
          used.unresolved.push(path ?? match[0]);
      } else if (!isWithin(script.root, path)) {
        // A variable for the script's own folder says nothing yet about what is read there.
        if (!(alias && isWithin(script.path, path))) used.paths.push(path);
      } else if (alias ? isExported(keyword, alias) : !isOnlyLookedAt(before)) used.isOpaque = true;
    }
  }
  // A script that is sourced shares its variables, and each script is followed by itself.
  const keepsFolder = [...folders].some(
    ([name, path]) => !PLUGIN_VARIABLES.includes(name) && script.source.find(path).type === "folder",
  );
  const sources = script.lines.some((line) => SOURCES_ANOTHER.test(line.trim()));
  used.isOpaque ||= script.isPlugin && keepsFolder && sources;
}

/** Whether a folder's path is taken apart in a way that no idiom covers, and so may lead anywhere above it. */
function isCut(reference: string, before: string): boolean {
  return /^\$\{\w+[%#/]/.test(reference) || /\b(?:dirname|realpath|readlink)\b[^;|&)]*$/.test(before);
}

function simplify(line: string): string {
  let simple = line.replace(/["']/g, "");
  for (let round = 0; round < 3; round++)
    for (const [idiom, plain] of IDIOMS) simple = simple.replace(idiom, plain);
  return simple;
}

/** Another program gets the folder, and palm cannot see what it does there. */
function isExported(keyword: string | undefined, name: string): boolean {
  return name.endsWith("PATH") || (keyword === "export" && !PLUGIN_VARIABLES.includes(name));
}

function isOnlyLookedAt(before: string): boolean {
  return /-[nzd] $/.test(before) || /^\s*(echo|printf|log\w*) [^($]*$/.test(before);
}
