import {
  baseOf,
  type Entity,
  type EntityFile,
  type Exec,
  encode,
  type Handler,
  type Hook,
  type Invocation,
  info,
  isWithin,
  mapValues,
  type Note,
  PalmError,
  PLUGIN_ROOT,
  parentOf,
  type Server,
  type SourceFiles,
  someOf,
  warning,
} from "@palm/core";
import { hashText, sha256 } from "@palm/core/hash";
import { inspectFile, isSecret, referenceSecrets } from "@palm/guard";
import { anchorLine, anchorWord, type Origin } from "./closure/anchor";
import { type Closure, followClosure } from "./closure/closure";
import { noReach } from "./closure/reach";
import { execOf, invocationsOf } from "./exec";

/** An entity that runs code, as one unit to review and to trust. */
export interface Program extends Closure {
  exec: Exec;
  invocations: Invocation[];
}

export interface Examined {
  /** With its secrets as references, and its scripts named from `PLUGIN_ROOT`. */
  entity: Entity;
  /** Undefined when it runs nothing. */
  program?: Program;
  /** The files of its source that it needs where it is installed, by their path there. */
  assets?: EntityFile[];
  notes: Note[];
}

export interface Whereabouts {
  /** The folder of the plugin that the entity lies in. */
  root: string;
  /** The source's path in the project, when it has one. */
  inRepo?: string;
}

/** Makes an entity safe to write, and finds what it runs and which files that takes. */
export async function examine(
  source: SourceFiles,
  original: Entity,
  { inRepo }: Whereabouts,
): Promise<Examined> {
  if (original.kind !== "hook" && original.kind !== "mcp") return examineMarkdown(original);
  const origin: Origin = { source, root: original.root, definition: original.path, inRepo, reach: noReach() };
  const { entity, variables } =
    original.kind === "hook" ? anchorHook(original, origin) : anchorServer(original, origin);
  const notes = inspectFile(original.path, encode(JSON.stringify(entity)));
  if (variables.length > 0) {
    notes.push(
      info("secret", `Replaced a secret or placeholder with a reference to ${variables.join(", ")}.`),
    );
  }
  const invocations = invocationsOf(entity);
  if (invocations.length === 0) return { entity, notes };

  const { reach, root } = origin;
  const definitions = entity.kind === "hook" ? entity.variants.map(({ path }) => path) : [entity.path];
  const hasFiles = reach.paths.length > 0 || reach.isOpaque;
  const beside =
    hasFiles && entity.kind === "hook"
      ? definitions.map(parentOf).filter((folder) => isOwnFolder(folder, root))
      : [];
  // A definition may hold the very secret that was just taken out of it.
  const omitted = variables.length > 0 ? definitions : [];
  const closure = await followClosure(
    source,
    root,
    { ...reach, paths: [...reach.paths, ...beside] },
    omitted,
  );
  notes.push(
    ...closure.files.flatMap(({ path, bytes }) => inspectFile(path, bytes)),
    ...unresolvedNotes(closure, origin),
  );

  const files = closure.files.map(({ path, bytes, executable }) => ({
    path,
    hash: sha256(bytes),
    executable,
  }));
  const exec = execOf(invocations, hasFiles ? root : "", files);
  return {
    entity,
    notes,
    program: { ...closure, exec, invocations },
    assets: hasFiles ? closure.files : undefined,
  };
}

/** A definition at the plugin's root, or in a harness's folder, shares it with much that is not the program's. */
function isOwnFolder(folder: string, root: string): boolean {
  return !isWithin(root, folder) && !baseOf(folder).startsWith(".");
}

function unresolvedNotes({ unresolved }: Closure, { reach, definition }: Origin): Note[] {
  const notes = unresolved.map(({ path, by }) =>
    warning("unresolved", `${by} reads ${path}, which palm cannot copy from the source.`, { path: by }),
  );
  if (reach.unresolved.length === 0) return notes;
  const message = `${definition} runs ${someOf(reach.unresolved)}, which is not in the source. Consent does not cover the project's file of that name.`;
  return [...notes, warning("unresolved", message, { path: definition })];
}

function examineMarkdown(entity: Entity): Examined {
  const invocations = invocationsOf(entity);
  if (invocations.length === 0 || (entity.kind !== "skill" && entity.kind !== "agent"))
    return { entity, notes: [] };
  const files: EntityFile[] =
    entity.kind === "skill"
      ? entity.files
      : [{ path: baseOf(entity.path), bytes: entity.original, executable: false }];
  // These are written as text, in folders where git may change their line ends.
  const exec = execOf(
    invocations,
    "",
    files.map(({ path, bytes, executable }) => ({ path, hash: hashText(bytes), executable })),
  );
  return {
    entity,
    notes: [],
    program: { files, reads: [], unresolved: [], isWholePlugin: false, exec, invocations },
  };
}

function anchorValue(value: string, origin: Origin): string {
  return value.includes(PLUGIN_ROOT)
    ? anchorWord({ value, before: [""], isOutput: false }, origin).value
    : value;
}

function anchorHook(hook: Hook, origin: Origin): { entity: Hook; variables: string[] } {
  const variables = new Set<string>();
  const anchorHandler = (handler: Handler, own: Origin): Handler => {
    const literal = Object.entries(handler.headers ?? {}).find(([name, value]) => isSecret(name, value));
    if (literal)
      throw new PalmError("E_SECRET", `${own.definition} holds a secret in the header ${literal[0]}.`);
    const env = mapValues(handler.env ?? {}, (value, name) => {
      if (!isSecret(name, value)) return anchorValue(value, own);
      variables.add(name);
      return `\${${name}}`;
    });
    return {
      ...handler,
      ...(handler.command && { command: anchorLine(handler.command, own) }),
      ...(handler.cwd && { cwd: anchorValue(handler.cwd, own) }),
      ...(handler.env && { env }),
    };
  };
  const variants = hook.variants.map((variant) => {
    const own = { ...origin, definition: variant.path };
    return { ...variant, handlers: variant.handlers.map((handler) => anchorHandler(handler, own)) };
  });
  return { entity: { ...hook, variants }, variables: [...variables] };
}

function anchorServer(original: Server, origin: Origin): { entity: Server; variables: string[] } {
  const { server, variables } = referenceSecrets(original);
  if (server.command === undefined) return { entity: server, variables };
  const written = [server.command, ...server.args];
  const [command, ...args] = written.map(
    (value, index) => anchorWord({ value, before: written.slice(0, index), isOutput: false }, origin).value,
  );
  const env = mapValues(server.env, (value) => anchorValue(value, origin));
  // Beside a script of the plugin's, a relative folder is the plugin's too.
  const isInPlugin = server.cwd !== undefined && !/^[/$]/.test(server.cwd) && origin.reach.paths.length > 0;
  const cwd =
    server.cwd &&
    anchorValue(isInPlugin ? `${PLUGIN_ROOT}/${server.cwd}`.replace(/\/\.\/?$/, "") : server.cwd, origin);
  return { entity: { ...server, command, args, env, cwd }, variables };
}
