import { firstExisting, parentOf } from "@palm/core/internal";
import { PLUGIN_VARIABLES } from "@palm/targets";
import { basesOf, type Script, type UsedPaths } from "./used-paths";

const READS_ROOT = new RegExp(
  `(?:env|environ|getenv|get|ENV)\\W{1,3}(?:${PLUGIN_VARIABLES.join("|")})\\b|_PLUGIN_ROOT\\b`,
);
/** Every means that a script in another language than shell has to learn where it lies. */
const LOCATES_ITSELF =
  /__dirname|__filename|__file__|__FILE__|__dir__|__DIR__|__path__|__spec__|import\.meta|require\.(?:main|resolve)|module\.(?:path|filename)|process\.argv\[1\]|sys\.(?:argv\[0\]|path)|require_relative|FindBin|PSScriptRoot|Deno\.mainModule|Bun\.main|inspect\.(?:getfile|stack)|importlib\.resources/;
const LOADS_BY_NAME = /\b(?:require|import|import_module|__import__)\(\s{0,20}[^\s"')]/;
const PYTHON_IMPORT = /^[ \t]{0,40}(?:from (\.{0,9})(\w*)(?:\.[\w.]*)? import (.*)|import (.*))/gm;

export function locatesItself(code: string): boolean {
  return LOCATES_ITSELF.test(code);
}

/** Whether a script asks the environment for its plugin's folder. */
export function readsRoot(code: string): boolean {
  return READS_ROOT.test(code);
}

/** Adds what a script in another language than shell imports. */
export function addFromCode(script: Script, used: UsedPaths): void {
  const { path, source, firstLine, lines } = script;
  const code = lines.join("\n");
  const isPython = path.endsWith(".py") || /^#!.*(python|uv)/.test(firstLine);
  if (isPython) for (const imported of pythonImports(script, code)) used.paths.push(imported);
  // Node reads the nearest `package.json` to know how to load a file.
  const manifest =
    !isPython && /\.[jt]s$/.test(path) && firstExisting(source, basesOf(script), ["package.json"]);
  if (manifest) used.paths.push(manifest);
  // Python looks beside a script first, even for what its own library imports, and a plugin's members share a folder.
  if (isPython && script.isPlugin) used.paths.push(parentOf(path));
  if (locatesItself(code) && parentOf(path) !== script.root) used.paths.push(parentOf(path));
  used.isOpaque ||= readsRoot(code) || LOADS_BY_NAME.test(code);
}

function pythonImports(script: Script, code: string): string[] {
  return [...code.matchAll(PYTHON_IMPORT)].flatMap(([, dots = "", from, members = "", plain = ""]) => {
    const names = from ? [from] : (members + plain).split(",").map((name) => /\w+/.exec(name)?.[0] ?? "");
    const up = "../".repeat(Math.max(0, dots.length - 1));
    // The plugin's own folder can be the package, with its parent on the import path.
    const bases = dots ? [parentOf(script.path)] : [...basesOf(script), parentOf(script.root)];
    return names.flatMap((name) => {
      const found = name && firstExisting(script.source, bases, [`${up}${name}.py`, `${up}${name}`]);
      return found && (found.endsWith(".py") || holdsPython(script, found)) ? [found] : [];
    });
  });
}

function holdsPython({ source, root }: Script, folder: string): boolean {
  return folder === root || source.names(folder).some((name) => name.endsWith(".py"));
}
