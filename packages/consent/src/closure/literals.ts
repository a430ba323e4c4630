import { firstExisting, isNeverCopied, isTestMaterial, isWithin, parentOf } from "@palm/core/internal";
import { locatesItself } from "./code";
import { isFolderRule } from "./folder-rules";
import { basesOf, type Script, type UsedPaths } from "./used-paths";

const PATH_WORD = /[\w.@+/-]+/g;
const MODULE_ENDINGS = ["", ".js", ".cjs", ".mjs", ".ts", ".json"];

// What stands right before a word says what kind of path it is.
const AFTER_QUOTE = /["'`]$/;
const AFTER_EXPRESSION = /[})]["']?$/;
const AFTER_IMPORT = /(?:require\(|import\(|from |import )["']$/;
/** The variables that the system or a harness sets to the user's folders, and a URL, whatever the source holds. */
const AFTER_ELSEWHERE = /\b(?:HOME|PWD|TMPDIR|[A-Z]+_PROJECT_DIR)\W{0,6}$|~$|:$/;

interface Literal {
  path: string;
  /** `module` may lack its ending. `path` is surely meant as one, and so may be a folder. `word` may be anything. */
  type: "module" | "path" | "word";
  /** The shell variable that it starts from. */
  variable?: string;
}

/**
 * Finds paths that a script in any language spells out. It errs towards too many: a file that is
 * copied in vain costs little, and one that is missing breaks the hook.
 */
export function addFromLiterals(script: Script, used: UsedPaths): void {
  const bases = basesOf(script);
  const code = script.lines.join("\n");
  // Only a script that knows where it lies can make a word into one of its source's folders.
  const isLocated = locatesItself(code);
  // `addFromShell` follows what a script assigns. Any other variable comes from the script that called it.
  const assigned = new Set(code.match(/\b\w+(?==)/g));
  for (const { path, type, variable } of withCallsJoined(script.lines)
    .map(joinSegments)
    .flatMap(literalsIn)) {
    if (variable && assigned.has(variable)) continue;
    const spellings = [...MODULE_ENDINGS.map((ending) => path + ending), path.replace(/\.js$/, ".ts")];
    const found =
      type === "module"
        ? firstExisting(script.source, [parentOf(script.path)], spellings)
        : firstExisting(script.source, bases, [path]);
    const isFolder = found !== undefined && script.source.find(found).type === "folder";
    if (found === undefined) {
      if (type === "module") used.unresolved.push(path);
      continue;
    }
    // A bare `.github` or `.claude` is the project's, though the source has one too.
    if (type === "word" && isNeverCopied(found) && !/-plugin$/.test(found)) continue;
    // So is a `CLAUDE.md` with no folder.
    if (type === "word" && script.isPlugin && isFolderRule(path) && !path.includes("/")) continue;
    const isMeant = type !== "word" || (isLocated && !isTestMaterial(found, true));
    if (!isFolder || (isMeant && !isWithin(script.path, found))) used.paths.push(found);
  }
}

function literalsIn(line: string): Literal[] {
  return [...line.matchAll(PATH_WORD)].flatMap(({ 0: word, index }): Literal[] => {
    const before = line.slice(Math.max(0, index - 60), index);
    if ((!word.includes("/") && !AFTER_QUOTE.test(before)) || AFTER_ELSEWHERE.test(before)) return [];
    if (AFTER_IMPORT.test(before)) return word.startsWith(".") ? [{ path: word, type: "module" }] : [];

    // In `$DIR/lib/x.sh` the first segment is the variable.
    const [variable = "", ...rest] = word.split("/");
    const followsVariable = before.endsWith("$") || (variable === "" && AFTER_EXPRESSION.test(before));
    const path = followsVariable ? rest.join("/") : word;
    if (!/\w/.test(path) || (followsVariable && AFTER_ELSEWHERE.test(variable))) return [];
    if (!followsVariable) return [{ path, type: /^\.\.?\//.test(path) ? "path" : "word" }];
    return [{ path, type: "path", variable: variable || /\$\{(\w+)\}"?$/.exec(before)?.[1] }];
  });
}

/** A formatter puts each argument of a long call on a line of its own. */
function withCallsJoined(lines: readonly string[]): string[] {
  return lines
    .map((line) => line.trim())
    .join("\n")
    .replace(/([,(])\n/g, (_, mark: string) => (mark === "," ? ", " : mark))
    .replaceAll("\n/ ", " / ")
    .split("\n");
}

/** `join(root, "a", "b")` and `root / "a" / "b"` both name `a/b`. */
function joinSegments(line: string): string {
  return /join|resolve|Path|\/ ?["']/.test(line) ? line.replace(/["'] ?[,/] ?["']/g, "/") : line;
}
