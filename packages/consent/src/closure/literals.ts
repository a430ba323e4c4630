import { isWithin, parentOf } from "@palm/core";
import { PLUGIN_VARIABLES } from "@palm/targets";
import { basesOf, codeLines, firstExisting, noReach, type Reach, type Script } from "./reach";

const PATH_WORD = /[\w.@+/-]+/g;
const MODULE_ENDINGS = ["", ".js", ".cjs", ".mjs", ".ts", ".json"];

/** A path after one of these is in the user's project or home, whatever the source happens to hold. */
const ELSEWHERE = /(?:PROJECT|project|HOME|home|CWD|cwd|PWD|TMP|tmp|REPO|repo)\w{0,20}\W{0,6}$|~$|:$/;

/**
 * Finds paths that a script in any language spells out. It errs towards too many: a file that is
 * copied in vain costs little, and one that is missing breaks the hook.
 */
export function reachOfLiterals(script: Script): Reach {
  const reach = noReach();
  const bases = basesOf(script);
  for (const line of codeLines(script.text).map(joinSegments)) {
    for (const { 0: word, index } of line.matchAll(PATH_WORD)) {
      const before = line.slice(Math.max(0, index - 60), index);
      const isQuoted = /["'`]$/.test(before);
      if ((!word.includes("/") && !isQuoted) || ELSEWHERE.test(before)) continue;
      // In `$DIR/lib/x.sh` the first segment is the variable.
      const followsVariable = before.endsWith("$") || (word.startsWith("/") && /[})]["']?$/.test(before));
      if (before.endsWith("$") && ELSEWHERE.test(word.split("/")[0] ?? "")) continue;
      const path = followsVariable ? word.slice(word.indexOf("/") + 1) : word;
      if (!/\w/.test(path)) continue;

      const isModule = /(?:require\(|import\(|from |import )["']$/.test(before);
      if (isModule && !path.startsWith(".")) continue;
      const candidates = isModule
        ? [...MODULE_ENDINGS.map((ending) => path + ending), path.replace(/\.js$/, ".ts")]
        : [path];
      const found = firstExisting(script, isModule ? [parentOf(script.path)] : bases, candidates);
      const isPath =
        isModule ||
        followsVariable ||
        /^\.\.?\//.test(path) ||
        /(?:\/ ?|(?:__dirname|ROOT|root|DIR|dir), ?)["']$/.test(before);
      if (found === undefined) {
        if (isModule) reach.unresolved.push(path);
      } else if (script.source.find(found).type !== "folder" || (isPath && !isWithin(script.path, found)))
        reach.paths.push(found);
    }
  }
  return reach;
}

/** `join(root, "a", "b")` and `root / "a" / "b"` both name `a/b`. */
function joinSegments(line: string): string {
  return /join|resolve|Path|\/ ?["']/.test(line) ? line.replace(/["'] ?[,/] ?["']/g, "/") : line;
}

/** What only a program that is no shell script can do: import modules, and hand the plugin's folder around. */
export function reachOfCode(script: Script): Reach {
  const code = codeLines(script.text).join("\n");
  const usesRoot = new RegExp(
    `(?:env|environ|getenv|get|ENV)\\W{1,3}(?:${PLUGIN_VARIABLES.join("|")})\\b`,
  ).test(code);
  const loadsByName = /\b(?:require|import_module|__import__)\(\s{0,20}[^\s"')]/.test(code);
  const paths =
    script.path.endsWith(".py") || /^#!.*(python|uv)/.test(script.text)
      ? pythonImports(script, code)
      : nodeManifest(script);
  return { paths, unresolved: [], isOpaque: usesRoot || loadsByName };
}

function pythonImports(script: Script, code: string): string[] {
  const imports = [...code.matchAll(/^[ \t]{0,40}(?:from (\.{0,9})(\w*)[\w.]* import (.*)|import (.*))/gm)];
  return imports.flatMap(([, dots = "", from, members = "", plain = ""]) => {
    const names = from ? [from] : (members + plain).split(",").map((name) => /\w+/.exec(name)?.[0] ?? "");
    const up = "../".repeat(Math.max(0, dots.length - 1));
    // The plugin's own folder can be the package, with its parent on the import path.
    const bases = dots ? [parentOf(script.path)] : [...basesOf(script), parentOf(script.root)];
    return names.flatMap((name) => {
      const found = name && firstExisting(script, bases, [`${up}${name}.py`, `${up}${name}`]);
      return found && (found.endsWith(".py") || holdsPython(script, found)) ? [found] : [];
    });
  });
}

function holdsPython({ source, root }: Script, folder: string): boolean {
  return folder === root || source.names(folder).some((name) => name.endsWith(".py"));
}

/** Node reads the nearest `package.json` to know how to load a file. */
function nodeManifest(script: Script): string[] {
  const manifest = /\.[jt]s$/.test(script.path)
    ? firstExisting(script, basesOf(script), ["package.json"])
    : undefined;
  return manifest === undefined ? [] : [manifest];
}
