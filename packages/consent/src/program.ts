import {
  baseOf,
  type Entity,
  type EntityFile,
  type Exec,
  FileError,
  filled,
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
import { inspectFile } from "@palm/guard/internal";
import {
  filesWithoutImports,
  handlerOf,
  inspectConfig,
  isConfig,
  preApprovedTools,
  remoteInvocations,
  secretNotes,
  withoutImports,
  withoutPreApprovals,
  withoutSecrets,
} from "@palm/targets";
import { anchorEntity, type CommandOrigin } from "./closure/anchor";
import { type Closure, followClosure, isNeverInClosure } from "./closure/closure";
import { noUsedPaths } from "./closure/used-paths";
import { execOf, OUTSIDE } from "./exec";
import { hashOfText, mentionedFiles } from "./plugin-files";

/** An entity that runs code, as one unit to review and to trust. @beta */
export interface Program extends Closure {
  exec: Exec;
  invocations: Invocation[];
  /** For a skill or agent: its files as the source has them, before any import was made plain text. */
  shipped?: Exec["files"];
}

/** An entity that is safe to write, with what it runs and the files that it needs. @beta */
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

/** Where an entity comes from. @beta */
export interface ExamineOptions {
  /** The folder of the plugin that the entity lies in. */
  root: string;
  /** The source's path in the project, when it has one. */
  inRepo?: string;
  author: Author;
  /** As the key of a skill's entry in `palm.yaml`. */
  allowTools?: boolean;
}

/** Where an entity comes from, least trusted first: a git source, any folder, the user's own kit, or `palm.yaml`. @beta */
export type Author = "git" | "folder" | "kit" | "manifest";

/** The type of the invocation that stands for what a skill's `allowed-tools` lets the model do unasked. */
const ALLOWED_TOOLS = "allowed-tools";

/** Makes an entity safe to write, and finds what it runs and which files that takes. @beta */
export function examine(source: SourceFiles, entity: Entity, where: ExamineOptions): Promise<Examined> {
  return isConfig(entity) ? examineConfig(source, entity, where) : examineText(source, entity, where);
}

async function examineConfig(
  source: SourceFiles,
  original: Hook | Server,
  where: ExamineOptions,
): Promise<Examined> {
  const { inRepo, author } = where;
  const { root, path } = original;
  const { entity: cleaned, variables } = withoutSecrets(original);
  const origin: CommandOrigin = { source, root, definition: path, inRepo, used: noUsedPaths() };
  const entity = anchorEntity(cleaned, origin);
  const variants = entity.kind === "hook" ? entity.variants : [];
  const notes = [...inspectConfig(entity), ...secretNotes(variables)];
  // The user chose both the address and the variables of a server in the manifest.
  const requests = entity.kind === "mcp" && author !== "manifest" ? remoteInvocations(entity) : [];
  const invocations = [...handlerOf(entity).invocations(entity), ...requests];
  if (invocations.length === 0) return { entity, root, notes };

  const { used } = origin;
  const lacking = [...used.unresolved, ...(inRepo === undefined ? used.paths.filter(isNeverInClosure) : [])];
  const [word] = lacking;
  if (word !== undefined) {
    const names = ({ command }: Invocation): boolean => command?.includes(baseOf(word)) ?? false;
    const file = variants.find(({ handlers }) => handlers.some(names))?.path ?? path;
    const problem = `${file} runs ${someOf(lacking)}, which palm cannot take from the source.`;
    // In the user's own files it may be a script of theirs that palm cannot see.
    if (author !== "manifest" && inRepo === undefined)
      throw new FileError("E_NOT_FOUND", problem, { path: file, word });
    notes.push(warning("unresolved", `${problem} Consent does not cover it.`, { path: file }));
  }
  const definitions = entity.kind === "hook" ? variants.map((variant) => variant.path) : [path];
  const hasFiles = used.paths.length > 0 || used.isOpaque;
  const folders = hasFiles ? variants.map((variant) => parentOf(variant.path)) : [];
  used.paths.push(...folders.filter((folder) => isOwnFolder(folder, root)));
  // A definition may hold the very secret that was just taken out of it.
  const closure = await followClosure(source, root, used, variables.length > 0 ? definitions : []);
  const exec = execOf(invocations, hasFiles ? root : "", hashed(closure.files));
  const program = { ...closure, exec, invocations };
  notes.push(...closureNotes(closure));
  return { entity, root, notes, program, assets: hasFiles ? closure.files : undefined };
}

/** A definition at the plugin's root, or in a harness's folder, shares it with much that is not the program's. */
function isOwnFolder(folder: string, root: string): boolean {
  return !isWithin(root, folder) && !baseOf(folder).startsWith(".");
}

async function examineText(source: SourceFiles, original: Entity, where: ExamineOptions): Promise<Examined> {
  const { root, author, allowTools } = where;
  const { entity, notes } = author === "git" ? withoutImports(original) : { entity: original, notes: [] };
  const reached = await followClosure(source, root, mentionedFiles(entity, source, root), []);
  const copies = author === "git" ? filesWithoutImports(reached.files) : { files: reached.files, notes: [] };
  const closure = { ...reached, files: copies.files };
  const assets = filled(closure.files);
  const examined = { entity, root, notes: [...notes, ...copies.notes, ...closureNotes(closure)], assets };
  const code = handlerOf(entity).invocations(entity);
  const tools = entity.kind === "skill" && (author === "git" || allowTools) ? preApprovedTools(entity) : [];
  if (code.length === 0 && tools.length === 0) return examined;
  if (code.length === 0 && entity.kind === "skill" && !allowTools) {
    return { ...examined, entity: withoutPreApprovals(entity), notes: [...examined.notes, toolsNote(tools)] };
  }
  const approvals = tools.length > 0 ? [{ type: ALLOWED_TOOLS, command: tools.join(", ") }] : [];
  const invocations = [...code, ...approvals];

  const files = filesOf(entity, closure);
  // The hash of SKILL.md covers its tools, so beside commands they are only shown.
  const exec = execOf(code.length > 0 ? code : approvals, assets ? root : "", hashedText(files));
  const shipped = hashedText(filesOf(original, reached));
  return { ...examined, program: { ...closure, files, exec, invocations, shipped } };
}

/** A skill's or agent's own files, and those of its plugin that it names. */
function filesOf(entity: Entity, { files }: Closure): EntityFile[] {
  return [
    ...handlerOf(entity).files(entity),
    ...files.map((file) => ({ ...file, path: OUTSIDE + file.path })),
  ];
}

/** A skill's or agent's own files are written as text, in folders where git may change their line ends. */
function hashedText(files: readonly EntityFile[]): Exec["files"] {
  return hashed(files, (file) => (file.path.startsWith(OUTSIDE) ? sha256(file.bytes) : hashOfText(file)));
}

function toolsNote(tools: readonly string[]): Note {
  const message = `Took ${someOf(tools)} out of its allowed-tools, so the harness asks first. To review and keep that, set allowTools: true on its entry in palm.yaml.`;
  return warning("pre-approved", message, { fields: [ALLOWED_TOOLS] });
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
