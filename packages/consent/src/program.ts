import {
  baseOf,
  type Entity,
  type EntityFile,
  type Exec,
  FileError,
  type Hook,
  type Invocation,
  isWithin,
  type Note,
  parentOf,
  type Server,
  type SourceFiles,
  someOf,
  warning,
} from "@palm/core/internal";
import { sha256 } from "@palm/core/internal/hash";
import { inspectFile, inspectValue } from "@palm/guard/internal";
import { secretNotes, withoutSecrets } from "@palm/targets/internal";
import type { Origin } from "./closure/anchor";
import { anchorEntity } from "./closure/anchor-entity";
import { type Closure, followClosure, isNeverInClosure } from "./closure/closure";
import { noReach } from "./closure/reach";
import { execOf, invocationsOf, OUTSIDE } from "./exec";
import { hashOfText, mentionedFiles } from "./plugin-files";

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
  /** The folder of its plugin. */
  root: string;
  notes: Note[];
}

export interface Whereabouts {
  /** The folder of the plugin that the entity lies in. */
  root: string;
  /** The source's path in the project, when it has one. */
  inRepo?: string;
  /** The user wrote it, and may mean a file of their own that palm cannot see. */
  isUsersOwn?: boolean;
}

/** Makes an entity safe to write, and finds what it runs and which files that takes. */
export function examine(source: SourceFiles, entity: Entity, where: Whereabouts): Promise<Examined> {
  return entity.kind === "hook" || entity.kind === "mcp"
    ? examineConfig(source, entity, where)
    : examineText(source, entity, where);
}

async function examineConfig(
  source: SourceFiles,
  original: Hook | Server,
  { inRepo, isUsersOwn }: Whereabouts,
): Promise<Examined> {
  const { root, path } = original;
  const { entity: cleaned, variables } = withoutSecrets(original);
  const origin: Origin = { source, root, definition: path, inRepo, reach: noReach() };
  const entity = anchorEntity(cleaned, origin);
  const variants = entity.kind === "hook" ? entity.variants : [];
  const notes = [
    ...inspectValue(path, { ...entity, variants: undefined }),
    ...variants.flatMap((variant) => inspectValue(variant.path, variant)),
    ...secretNotes(variables),
  ];
  const invocations = invocationsOf(entity);
  if (invocations.length === 0) return { entity, root, notes };

  const { reach } = origin;
  const lacking = [
    ...reach.unresolved,
    ...(inRepo === undefined ? reach.paths.filter(isNeverInClosure) : []),
  ];
  const [word] = lacking;
  if (word !== undefined) {
    const names = ({ command }: Invocation): boolean => command?.includes(baseOf(word)) ?? false;
    const file = variants.find(({ handlers }) => handlers.some(names))?.path ?? path;
    const problem = `${file} runs ${someOf(lacking)}, which palm cannot take from the source.`;
    if (!isUsersOwn) throw new FileError("E_NOT_FOUND", problem, { path: file, word });
    notes.push(warning("unresolved", `${problem} Consent does not cover it.`, { path: file }));
  }
  const definitions = entity.kind === "hook" ? entity.variants.map((variant) => variant.path) : [path];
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

  const exec = execOf(invocations, hasFiles ? root : "", hashed(closure.files));
  const assets = hasFiles ? closure.files : undefined;
  return {
    entity,
    root,
    notes: [...notes, ...closureNotes(closure)],
    program: { ...closure, exec, invocations },
    assets,
  };
}

/** A definition at the plugin's root, or in a harness's folder, shares it with much that is not the program's. */
function isOwnFolder(folder: string, root: string): boolean {
  return !isWithin(root, folder) && !baseOf(folder).startsWith(".");
}

async function examineText(source: SourceFiles, entity: Entity, { root }: Whereabouts): Promise<Examined> {
  const closure = await followClosure(source, root, mentionedFiles(entity, source, root), []);
  const examined = {
    entity,
    root,
    notes: closureNotes(closure),
    assets: closure.files.length > 0 ? closure.files : undefined,
  };
  const invocations = invocationsOf(entity);
  if (invocations.length === 0) return examined;

  const own =
    entity.kind === "skill"
      ? entity.files
      : "original" in entity
        ? [{ path: baseOf(entity.path), bytes: entity.original, executable: false }]
        : [];
  const outside = closure.files.map((file) => ({ ...file, path: OUTSIDE + file.path }));
  // Its own files are written as text, in folders where git may change their line ends.
  const exec = execOf(invocations, examined.assets ? root : "", [
    ...hashed(own, hashOfText),
    ...hashed(outside),
  ]);
  return { ...examined, program: { ...closure, files: [...own, ...outside], exec, invocations } };
}

function hashed(
  files: readonly EntityFile[],
  hash = ({ bytes }: EntityFile): string => sha256(bytes),
): Exec["files"] {
  return files.map((file) => ({ path: file.path, hash: hash(file), executable: file.executable }));
}

function closureNotes({ files, unresolved }: Closure): Note[] {
  return [
    ...files.flatMap(({ path, bytes }) => inspectFile(path, bytes)),
    ...unresolved.map(({ path, by }) =>
      warning("unresolved", `${by} reads ${path}, which palm cannot copy from the source.`, { path: by }),
    ),
  ];
}
