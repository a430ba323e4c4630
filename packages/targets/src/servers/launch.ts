import {
  joinPath,
  mapParts,
  mapValues,
  type Part,
  PROJECT_ROOT,
  partsOf,
  pickBy,
  type Server,
  soleVariable,
  stringsOf,
  textOf,
} from "@palm/core/internal";
import { GIT_ROOT, hasRoot, pluginPath, type Roots, withRoots } from "../shell/roots";
import { shellValue } from "../shell/spellings";
import { braced } from "./formats";
import type { Launch, ServerFormat } from "./support";

/** A server in one format's syntax. A folder or variable that the format cannot express is left to `sh -c`. */
export function launchFor(server: Server, format: ServerFormat, roots: Roots): Launch {
  const spell = (value: string): string => mapParts(value, (part) => spellPart(part, format, roots));
  const { transport, command, args, env, url, headers } = needsShell(server, format)
    ? throughShell(server, format, roots)
    : server;
  // A shell's script is already final, and its `${…}` are the shell's own.
  const isScript = (index: number): boolean => index === 1 && args !== server.args;
  return {
    name: server.name,
    transport,
    command: command && spell(command),
    args: args.map((arg, index) => (isScript(index) ? arg : spell(arg))),
    env: mapValues(lacksReferences(format) ? pickBy(env, (value) => !hasVariable(value)) : env, spell),
    url: url && spell(url),
    headers: mapValues(headers, spell),
  };
}

/** Whether a variable reaches a server only in the environment that the server inherits. */
export function lacksReferences({ reference, passesEnvironment }: ServerFormat): boolean {
  return !reference && passesEnvironment === true;
}

function spellPart(part: Part, format: ServerFormat, roots: Roots): string {
  if (part.type === "text") return part.text;
  if (part.type === "variable") {
    const reference = format.reference?.(part.name) ?? braced(part.name);
    // Where a harness has a spelling of its own, an unset variable is empty already.
    return format.hasDefaults && (part.fallback || reference === braced(part.name))
      ? textOf(part)
      : reference;
  }
  const { project = PROJECT_ROOT, home = "~" } = { ...format.editorFolders, ...format.folders };
  if (part.type === "project") return project;
  if (part.type === "plugin" && format.folders?.plugin) return format.folders.plugin;
  const path = part.type === "data" ? roots.data : pluginPath(roots, "");
  if (path === undefined) return textOf(part);
  return roots.scope === "project"
    ? joinPath(project, path)
    : roots.machine.homePath(path).replace(/^~/, () => home);
}

/** Whether `${NAME:-default}` can mean here what it says, in the harness's own syntax or through a shell. */
export function fillsDefaults({ transport }: Server, format: ServerFormat): boolean {
  return Boolean(
    format.hasDefaults || (transport === "stdio" && (format.passesEnvironment || !format.reference)),
  );
}

const hasDefault = (part: Part): part is Part & { fallback: string } =>
  part.type === "variable" && Boolean(part.fallback);

/** A value with each default in the place of its variable. */
export function withDefaults(value: string): string {
  return mapParts(value, (part) => (hasDefault(part) ? part.fallback : textOf(part)));
}

export function mapStrings(server: Server, change: (value: string) => string): Server {
  const { command, args, cwd, env, url, headers } = server;
  const [mapped, list] = [
    { env: mapValues(env, change), headers: mapValues(headers, change) },
    args.map(change),
  ];
  return {
    ...server,
    ...mapped,
    args: list,
    command: command && change(command),
    cwd: cwd && change(cwd),
    url: url && change(url),
  };
}

function needsShellDefault(value: string, format: ServerFormat): boolean {
  return !format.hasDefaults && partsOf(value).some(hasDefault);
}

function needsShellFolder(value: string, { folders }: ServerFormat): boolean {
  return folders ? folders.project === undefined && value.includes(PROJECT_ROOT) : hasRoot(value);
}

function needsShell(server: Server, format: ServerFormat): boolean {
  if (server.transport !== "stdio") return false;
  if (server.cwd !== undefined || stringsOf(server).some((value) => needsShellFolder(value, format)))
    return true;
  return (
    stringsOf(server).some((value) => needsShellDefault(value, format)) ||
    (!expandsArguments(format) && [server.command ?? "", ...server.args].some(hasVariable)) ||
    (!format.reference && Object.entries(server.env).some(isRenamed))
  );
}

function expandsArguments({ reference, expandsOnlyMaps }: ServerFormat): boolean {
  return reference !== undefined && !expandsOnlyMaps;
}

/** Whether an `env` entry does more with a variable than pass it on under its own name. */
function isRenamed([key, value]: [string, string]): boolean {
  return hasVariable(value) && soleVariable(value) !== key;
}

const hasVariable = (value: string): boolean => variablesIn(value).length > 0;

export function variablesIn(value: string): string[] {
  return partsOf(value).flatMap((part) => (part.type === "variable" ? [part.name] : []));
}

/**
 * Harnesses start a server in whatever folder they were started in, so a shell finds the project first.
 * What the harness expands is passed as an argument and never pasted into the script, where a quote in
 * a secret would end a word.
 */
function throughShell(server: Server, format: ServerFormat, roots: Roots): Server {
  const passed: string[] = [];
  const needed: string[] = [];
  const piece = (part: Part): string => {
    if (part.type === "variable") needed.push(part.name);
    const isExpanded =
      part.type === "variable"
        ? expandsArguments(format) && !needsShellDefault(textOf(part), format)
        : part.type !== "text" && !needsShellFolder(textOf(part), format);
    if (isExpanded) return positional(passed.push(textOf(part)));
    // An exported plugin may be read again, and only the empty default shows that a variable is optional.
    const isOptional = roots.machine.plugin && part.type === "variable" && part.fallback === "";
    return isOptional ? `"${textOf(part)}"` : shellValue(textOf(part));
  };
  // An exported plugin's file stays an argument, where palm finds it again when it installs that plugin.
  const isPluginFile = (value: string): boolean =>
    roots.machine.plugin !== undefined && /^\.\.?\/[^$]*$/.test(value);
  const word = (value: string): string =>
    isPluginFile(value) ? positional(passed.push(value)) : mapParts(value, piece) || "''";

  const isForShell = ([key, value]: [string, string]): boolean =>
    /^[A-Za-z_]\w*$/.test(key) &&
    (needsShellFolder(value, format) ||
      needsShellDefault(value, format) ||
      (!format.reference && isRenamed([key, value])));
  const inScript = Object.entries(server.env).filter(isForShell);
  const cwd =
    server.cwd &&
    (/^[/$]/.test(server.cwd) ? server.cwd : joinPath(PROJECT_ROOT, server.cwd.replace(/^\.(\/|$)/, "")));
  const exports = inScript.map(([key, value]) => `export ${key}=${word(value)}`);
  const line = [server.command ?? "", ...server.args].map(word).join(" ");
  // After `cd`, git and pwd would answer for the new folder, so the command is put together first.
  const start = cwd
    ? [`palm_cwd=${word(cwd)}`, `set -- ${line}`, 'cd "$palm_cwd"', 'exec "$@"']
    : [`exec ${line}`];
  const env = Object.entries(server.env).filter((entry) => !isForShell(entry));
  const forwarded =
    expandsArguments(format) || format.passesEnvironment ? [] : needed.map((name) => [name, braced(name)]);
  const script = withRoots([...exports, ...start].join(" && "), roots);
  // An editor may start a server anywhere. Where the name stays as it is, there is no such folder to go to.
  const move =
    format.editorFolders && script.includes(GIT_ROOT)
      ? `cd ${positional(passed.push(PROJECT_ROOT))} 2>/dev/null; `
      : "";
  const args = ["-c", move + script, ...(passed.length > 0 ? ["sh", ...passed] : [])];
  return { ...server, command: "sh", args, env: Object.fromEntries([...forwarded, ...env]) };
}

function positional(position: number): string {
  return position < 10 ? `"$${position}"` : `"\${${position}}"`;
}
