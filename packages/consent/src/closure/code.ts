import { parentOf } from "@palm/core/internal";
import { PLUGIN_VARIABLES } from "@palm/targets";
import { basesOf, codeLines, firstExisting, type Reach, type Script } from "./reach";

const READS_ROOT = new RegExp(`(?:env|environ|getenv|get|ENV)\\W{1,3}(?:${PLUGIN_VARIABLES.join("|")})\\b`);
const LOADS_BY_NAME = /\b(?:require|import_module|__import__)\(\s{0,20}[^\s"')]/;
const KNOWS_OWN_FOLDER = /__dirname|__file__|__dir__|import\.meta/;
const LISTS_FILES = /readdir|listdir|scandir|iterdir|glob\(|walk\(/;
const PYTHON_IMPORT = /^[ \t]{0,40}(?:from (\.{0,9})(\w*)(?:\.[\w.]*)? import (.*)|import (.*))/gm;

/** What only a program that is no shell script can do: import modules, and hand the plugin's folder around. */
export function reachOfCode(script: Script): Reach {
  const code = codeLines(script).join("\n");
  const isPython = script.path.endsWith(".py") || /^#!.*(python|uv)/.test(script.text);
  const ownFolder = KNOWS_OWN_FOLDER.test(code) && LISTS_FILES.test(code) ? [parentOf(script.path)] : [];
  return {
    paths: [...(isPython ? pythonImports(script, code) : nodeManifest(script)), ...ownFolder],
    unresolved: [],
    isOpaque: READS_ROOT.test(code) || LOADS_BY_NAME.test(code),
  };
}

function pythonImports(script: Script, code: string): string[] {
  return [...code.matchAll(PYTHON_IMPORT)].flatMap(([, dots = "", from, members = "", plain = ""]) => {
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
