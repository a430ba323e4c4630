// A hook's line on Windows, where most harnesses run it with PowerShell.
import {
  asText,
  type Handler,
  joinPath,
  mapParts,
  PLUGIN_DATA,
  PLUGIN_ROOT,
  PROJECT_ROOT,
  powerShellText,
  shellWord,
  sortBy,
  textOf,
  unique,
} from "@palm/core/internal";
import { pluginPath, type Roots } from "../shell/roots";
import type { HookConversion } from "./handler";

/** The line for a harness that loads another's hook file, and has a copy of the handler in its own. */
export const EARLY_EXIT_ON_WINDOWS = "exit 0";

/**
 * Runs a POSIX line from PowerShell. Git for Windows puts only `git` on the PATH, and runs an alias with its own bash.
 * The line goes through the environment, since Windows PowerShell drops the double quotes in a program's argument.
 * Git starts an alias in the repository's root, and PowerShell would turn exit code 2 into 1.
 */
export function throughGitBash(line: string): string {
  const alias = `!cd "./$GIT_PREFIX"; unset GIT_DIR; ${line}`;
  return `$env:PALM_HOOK = ${powerShellText(alias)}; git '--config-env=alias.palm-hook=PALM_HOOK' palm-hook; exit $LASTEXITCODE`;
}

/**
 * The bridge's path as a word that PowerShell reads too. That ends a word at its closing quote, and has `$HOME` but none
 * of the harness's variables. So to it the project's folder and the slash are empty, and the harness starts it there.
 * A plugin's root is replaced before either shell reads the line.
 */
export function pathForBothShells(word: string, isInPlugin: boolean): string {
  const [, name, path] = /^"\$\{?(\w+)\}?"\/([\w./-]+)$/.exec(word) ?? [];
  if (name === undefined) return word;
  if (isInPlugin) return `"\${${name}}/${path}"`;
  return name === "HOME" ? `"$HOME/${path}"` : `"\${${name}}\${${name}+/}${path}"`;
}

/**
 * Text as one word that PowerShell reads as `sh` does. It has no `\'`, takes `''` for a quote, and joins quoted parts
 * only in a word that starts unquoted. `expandsAtLoad` matches each `$` that must be kept apart from what follows.
 */
export function wordForBothShells(text: string, expandsAtLoad: RegExp | undefined): string {
  const quoted = text.replace(/['\u2018-\u201b]/g, `'"$&"'`);
  const parts = expandsAtLoad ? quoted.replace(expandsAtLoad, `$$'""'`) : quoted;
  return parts === text ? shellWord(text) : `${parts.replace(/^[\w=:./]*/, "$&'")}'`;
}

/** The PowerShell line that a handler's author wrote, if it is for this target. It expects that harness's own input. */
export function authorsPowerShell({ call }: Handler, { from, to }: HookConversion): string | undefined {
  return from === to && to.keys.windows === "powershell" ? asText(call?.powershell) : undefined;
}

/** An author's line, after what sets its folders, environment and working folder. */
export function withPowerShellSetUp(
  line: string,
  { env = {}, cwd }: Handler,
  { to, roots }: HookConversion,
): string {
  const { pluginVariables = [] } = to;
  const rootNames = roots.files === undefined ? [] : unique(["CLAUDE_PLUGIN_ROOT", ...pluginVariables]);
  const folder = cwd && (/^[/$]/.test(cwd) ? cwd : `${PROJECT_ROOT}/${cwd}`);
  const steps = [
    ...rootNames.map((name) => `$env:${name}=${PLUGIN_ROOT}`),
    ...sortBy(Object.entries(env), ([name]) => name)
      .filter(([name]) => /^[A-Za-z_]\w*$/.test(name))
      .map(([name, value]) => `$env:${name}=${expressionFor(value)}`),
    ...(folder ? [`Set-Location -ErrorAction Stop -LiteralPath (${expressionFor(folder)})`] : []),
    line,
  ].join("; ");
  // palm's spelling of each folder is a variable to PowerShell, so the line itself needs no rewriting.
  const folders = Object.entries(foldersOf(roots)).filter(([root]) => steps.includes(root));
  return [...folders.map(([root, path]) => `${root} = ${path}`), steps].join("; ");
}

/** A config value as an expression in which its references still expand. */
function expressionFor(value: string): string {
  const sum = mapParts(value, (part) => {
    if (part.type === "text") return ` + ${powerShellText(part.text)}`;
    if (part.type !== "variable") return ` + ${textOf(part)}`;
    const variable = `"$env:${part.name}"`;
    if (!part.fallback) return ` + ${variable}`;
    return ` + $(if (${variable}) { ${variable} } else { ${powerShellText(part.fallback)} })`;
  });
  return sum.slice(" + ".length) || "''";
}

function foldersOf(roots: Roots): Record<string, string> {
  const { scope, machine, data } = roots;
  // PowerShell would read a whole path from git in the console's code page, so git gives only the steps up.
  const inProject = (path: string): string =>
    `"$PWD/$(git rev-parse --show-cdup)" + ${powerShellText(joinPath(scope === "project" ? machine.pathInRepository : "", path))}`;
  const inScope = (path: string): string => {
    if (machine.plugin) return `$env:CLAUDE_PLUGIN_ROOT${path && ` + ${powerShellText(`/${path}`)}`}`;
    if (scope === "project") return inProject(path);
    const inHome = machine.homePath(path);
    return inHome.startsWith("~/") ? `$HOME + ${powerShellText(inHome.slice(1))}` : powerShellText(inHome);
  };
  return {
    [PROJECT_ROOT]: inProject(""),
    [PLUGIN_ROOT]: inScope(pluginPath(roots, "")),
    ...(data && { [PLUGIN_DATA]: inScope(data) }),
  };
}
