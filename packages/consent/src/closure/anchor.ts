import {
  baseOf,
  below,
  type ErrorCode,
  FileError,
  type Handler,
  type Hook,
  isWithin,
  joinPath,
  mapValues,
  own,
  PLUGIN_ROOT,
  PROJECT_ROOT,
  parentOf,
  relativePath,
  resolvePath,
  type Server,
  type SourceFiles,
  shellWord,
} from "@palm/core/internal";
import {
  isInnerScript,
  mapHandlers,
  PLUGIN_VARIABLES,
  replaceRanges,
  scanShell,
  type Word,
} from "@palm/targets";
import type { UsedPaths } from "./used-paths";

/** Where a command was written, and so what its paths can mean. */
export interface CommandOrigin {
  source: SourceFiles;
  /** The plugin's folder. */
  root: string;
  /** The file that defines the command. */
  definition: string;
  /** The source's own path in the project, when it is in-repo. */
  inRepo?: string;
  /** Collects what the commands reach. */
  used: UsedPaths;
}

const SCRIPT_NAME = /\.(sh|bash|zsh|py|js|mjs|cjs|ts|mts|rb|pl|php|ps1|cmd)$/;
const INTERPRETER = /(^|\/)(sh|bash|zsh|python[\d.]*|node|bun|deno|tsx|ruby|perl|php|uv|source|\.)$/;

/** Where an author expects a copy of the source, which palm does not make. */
const INSTALLED_ELSEWHERE = /^(?:~|\$\{?HOME\}?)\/\.[\w-]+\/(?:skills|plugins)\//;

const ASSIGNMENT = /^[A-Za-z_]\w*=(.*)/s;

const INLINE_CODE = /^(-e|-c|--eval)$/;

const INTERPRETERS: Record<string, string> = {
  sh: "bash",
  bash: "bash",
  py: "python3",
  js: "node",
  mjs: "node",
  cjs: "node",
  rb: "ruby",
};

/** A hook or server that names every file of its source from `PLUGIN_ROOT`. What it names is added to `origin.used`. */
export function anchorEntity(entity: Hook | Server, origin: CommandOrigin): Hook | Server {
  if (entity.kind === "mcp") return anchorServer(entity, origin);
  return mapHandlers(entity, (handler, definition) => anchorHandler(handler, { ...origin, definition }));
}

/** A shell line in which every file of the source is named from `PLUGIN_ROOT`, whatever way it was named before. */
export function anchorLine(line: string, origin: CommandOrigin, depth = 0): string {
  const ranges = scanShell(line).words.flatMap((word) => {
    const isInner = isInnerScript(word) && depth < 3 && line[word.start] === "'";
    const inner = isInner ? anchorLine(word.value, origin, depth + 1) : undefined;
    if (inner !== undefined) return inner === word.value ? [] : [{ ...word, text: shellWord(inner) }];

    const { value, file } = anchorWord(word, origin);
    const text =
      value === word.value
        ? line.slice(word.start, word.end)
        : `"${value.replace(/["`\\]|\$(?!\{)/g, "\\$&")}"`;
    // A script without the executable bit would fail as a command, so its interpreter is put in front.
    const needsInterpreter =
      word.before.length === 0 && file !== undefined && origin.source.tree.files.get(file) === "file";
    const interpreter = needsInterpreter ? own(INTERPRETERS, file.split(".").at(-1) ?? "") : undefined;
    return interpreter || value !== word.value
      ? [{ ...word, text: interpreter ? `${interpreter} ${text}` : text }]
      : [];
  });
  origin.used.isOpaque ||= readsRootVariable(line);
  return replaceRanges(line, ranges);
}

/** Inline code that asks the environment for the plugin's folder can do anything with it. */
function readsRootVariable(code: string): boolean {
  const rest = code.replaceAll(PLUGIN_ROOT, "");
  return PLUGIN_VARIABLES.some((name) => new RegExp(`\\b${name}\\b(?!=)`).test(rest));
}

/** One word or argument, and the file that it is, if it is one. */
type AnchoredWord = { value: string; file?: string };

export function anchorWord(
  word: Pick<Word, "value" | "before" | "isOutput">,
  origin: CommandOrigin,
): AnchoredWord {
  const { value, before, isOutput } = word;
  if (isOutput) return { value };
  if (value.includes(PLUGIN_ROOT)) return followRooted(value, origin);
  // Inline code decides by itself what its arguments mean.
  if (before.some((other) => INLINE_CODE.test(other)) && before.some((other) => INTERPRETER.test(other)))
    return { value };
  // An assignment runs nothing, but palm cannot follow a script of the source through a variable.
  const assigned = before.length === 0 ? ASSIGNMENT.exec(value)?.[1] : undefined;
  if (assigned !== undefined) {
    if (SCRIPT_NAME.test(assigned) && findUnrooted(assigned, origin)) origin.used.unresolved.push(assigned);
    return { value };
  }
  const isRun =
    before.length === 0
      ? value.includes("/")
      : before.every((other, at) => (at === 0 ? INTERPRETER.test(other) : /^(-|run$)/.test(other)));
  const file = isRun || SCRIPT_NAME.test(value) ? findUnrooted(value, origin) : undefined;
  if (file === undefined) {
    const isSources = (SCRIPT_NAME.test(value) && /^[\w.]/.test(value)) || INSTALLED_ELSEWHERE.test(value);
    if (isRun && isSources) origin.used.unresolved.push(value);
    return { value };
  }
  origin.used.paths.push(file);
  // The plugin's own script decides where its arguments start from.
  if (!isRun && before.some((other) => other.includes(PLUGIN_ROOT) && SCRIPT_NAME.test(other)))
    return { value };
  return { value: rooted(file, origin.root), file };
}

function followRooted(value: string, origin: CommandOrigin): AnchoredWord {
  const { source, root, definition, used } = origin;
  const [head = "", ...tails] = value.split(PLUGIN_ROOT);
  const isWholeWord = head === "" && tails.length === 1;
  for (const tail of tails) {
    const literal =
      (isWholeWord && /^[^$*?{]*$/.test(tail) && lookUp(origin, tail)
        ? tail
        : /^[\w@%+./-]*/.exec(tail)?.[0]) ?? "";
    const isComputed = /^[$*?{[]/.test(tail.slice(literal.length));
    const known = isComputed ? literal.slice(0, literal.lastIndexOf("/") + 1) : literal;
    const path = resolvePath(root, `.${known}`);
    const fault = (code: ErrorCode, what: string): FileError =>
      new FileError(code, `${definition} names ${what}.`, { path: definition, word: known });
    if (path === undefined || source.find(path).type === "outside")
      throw fault("E_UNSAFE", `${known.slice(1)}, which leads out of the source`);
    const found = lookUp(origin, known);
    if (found === undefined) {
      const rest = isWholeWord && !/[$*?{[]/.test(tail) ? tail.slice(known.length) : "";
      throw fault("E_NOT_FOUND", `${path}${rest}, which is not in the source`);
    }
    if (isWithin(root, found)) used.isOpaque = true;
    else used.paths.push(found);
    if (isWholeWord && literal === tail && source.find(found).type === "file") {
      return { value: found === path ? value : rooted(found, root), file: found };
    }
  }
  return { value };
}

/** In a folder of hook sets with no manifest, the "plugin" can be the set's own folder. */
function lookUp({ source, root, definition }: CommandOrigin, suffix: string): string | undefined {
  const [own, beside] = [root, parentOf(definition)].map((base) => resolvePath(base, `.${suffix}`));
  if (own !== undefined && source.find(own).type !== "missing") return own;
  return beside !== undefined && source.find(beside).type === "file" ? beside : undefined;
}

/** A script named relative to its plugin, or by the path that its author expects it to be copied to. */
function findUnrooted(value: string, origin: CommandOrigin): string | undefined {
  const { source, root, definition, inRepo } = origin;
  const isInProject = value.startsWith(`${PROJECT_ROOT}/`);
  const path = isInProject ? value.slice(PROJECT_ROOT.length + 1) : value;
  if (/[$*?]/.test(path)) return undefined;
  const plain = resolvePath("", path) ?? "";
  const candidates = [
    inRepo !== undefined && isWithin(plain, inRepo) ? below(plain, inRepo) : undefined,
    // A project's own `scripts/x.sh` is not the source's file of that name; one in a harness's folder is.
    ...(isInProject && !plain.startsWith(".")
      ? []
      : [root, parentOf(definition)].map((base) => resolvePath(base, path))),
    /^\.\w/.test(plain) ? resolvePath(root, plain.slice(plain.indexOf("/") + 1)) : undefined,
    // A collection keeps a hook's script beside it, for the user to copy into the harness's folder.
    /^\.\w+\/(?:hooks|scripts)\//.test(plain) ? joinPath(parentOf(definition), baseOf(plain)) : undefined,
  ];
  return candidates.find(
    (file) => file !== undefined && baseOf(file) !== "" && source.find(file).type === "file",
  );
}

function rooted(file: string, root: string): string {
  return `${PLUGIN_ROOT}/${relativePath(root, file)}`;
}

function anchorValue(value: string, origin: CommandOrigin): string {
  return value.includes(PLUGIN_ROOT) ? followRooted(value, origin).value : value;
}

function anchorHandler(handler: Handler, origin: CommandOrigin): Handler {
  const { command, cwd, env } = handler;
  return {
    ...handler,
    ...(command && { command: anchorLine(command, origin) }),
    ...(cwd && { cwd: anchorValue(cwd, origin) }),
    ...(env && { env: mapValues(env, (value) => anchorValue(value, origin)) }),
  };
}

function anchorServer(server: Server, origin: CommandOrigin): Server {
  if (server.command === undefined) return server;
  const written = [server.command, ...server.args];
  const [command, ...args] = written.map(
    (value, index) => anchorWord({ value, before: written.slice(0, index), isOutput: false }, origin).value,
  );
  const env = mapValues(server.env, (value) => anchorValue(value, origin));
  origin.used.isOpaque ||= written.some(readsRootVariable);
  // A server that runs one of the plugin's scripts means a relative `cwd` to start at the plugin, behind `sh -c` too.
  const isRelative = server.cwd !== undefined && !/^[/$]/.test(server.cwd);
  const passed = isRelative ? args.filter((arg) => arg.startsWith("./") && SCRIPT_NAME.test(arg)) : [];
  origin.used.paths.push(...passed.flatMap((arg) => findUnrooted(arg, origin) ?? []));
  const isInPlugin = isRelative && origin.used.paths.length > 0;
  const cwd =
    server.cwd &&
    anchorValue(isInPlugin ? `${PLUGIN_ROOT}/${server.cwd}`.replace(/\/\.\/?$/, "") : server.cwd, origin);
  return { ...server, command, args, env, cwd };
}
