import {
  baseOf,
  decode,
  type Entity,
  type EntityFile,
  type Exec,
  FileError,
  type Hook,
  type Invocation,
  info,
  isWithin,
  mainFileOf,
  type Note,
  PLUGIN_DATA,
  parentOf,
  pickBy,
  quietly,
  type Server,
  type SourceFiles,
  someOf,
  warning,
} from "@palm/core/internal";
import {
  handlerOf,
  hashedApprovals,
  inspectConfig,
  isConfig,
  mapHandlers,
  preApprovedTools,
  remoteInvocations,
  secretNotes,
  withoutImports,
  withoutPreApprovals,
  withoutSecrets,
} from "@palm/targets";
import { anchorEntity, anchorLine, type CommandOrigin } from "./closure/anchor";
import { type Closure, followClosure, isBarred } from "./closure/closure";
import {
  escapedCopy,
  FOLDER_VARIABLES,
  folderVariablesIn,
  hashedCopy,
  inspectCopy,
  withoutUnsafe,
} from "./closure/copies";
import { anchorPowerShell } from "./closure/powershell";
import { noUsedPaths } from "./closure/used-paths";
import { withUsableVariants } from "./closure/variants";
import { withFurtherFiles } from "./documents";
import { execOf, OUTSIDE, sealed } from "./exec";
import { hashOfText, mentionedFiles } from "./plugin-files";

/** An entity that runs code, as one unit to review and to trust. @beta */
export interface Program extends Closure {
  exec: Exec;
  invocations: Invocation[];
  /** Its files and commands as the source has them, before palm changed a name, a path or an import. */
  shipped: Pick<Exec, "files" | "commands">;
}

/** An entity that is safe to write, with what it runs and the files that it needs. @beta */
export interface Examined {
  /** With its secrets as references, and its scripts named from its plugin's root. */
  entity: Entity;
  /** Undefined when it runs nothing. */
  program?: Program;
  /** The files of its source that it needs where it is installed, by their path there. */
  assets?: EntityFile[];
  /** Whether it needs a data folder. */
  keepsData?: boolean;
  /** The folder of its plugin. */
  root: string;
  notes: Note[];
}

/** Where an entity comes from. @beta */
export interface ExamineOptions {
  /** The folder of the plugin that the entity lies in. */
  root: string;
  /** Whether that folder is one plugin, and not a repository of unrelated things. */
  isPlugin?: boolean;
  /** The source's path in the project, when it has one. */
  inRepo?: string;
  author: Author;
  /** As the key of a skill's entry in `palm.yaml`. */
  allowTools?: boolean;
  /** The entity as its source has it, if it has been changed since. */
  shipped?: Entity;
  /** What is written for a file of the source. It must give the same for every member of a plugin. */
  copyOf?(file: EntityFile): EntityFile;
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
  const { inRepo, author, isPlugin = false, shipped = original } = where;
  const { root, path } = original;
  const origin: CommandOrigin = { source, root, definition: path, inRepo, used: noUsedPaths() };
  const usable = withUsableVariants(original, origin);
  const { entity: cleaned, variables } = withoutSecrets(usable.entity);
  const posix = anchorEntity(cleaned, origin);
  const anchored = posix.kind === "hook" ? anchorPowerShell(posix, origin) : posix;
  const variants = anchored.kind === "hook" ? anchored.variants : [];
  const notes = [...usable.notes, ...inspectConfig(anchored), ...secretNotes(variables)];
  const invocationsOf = (config: Hook | Server): Invocation[] => [
    ...handlerOf(config).invocations(config),
    // The user chose both the address and the variables of a server in the manifest, unless it is from the registry.
    ...(config.kind === "mcp" && (author !== "manifest" || config.registry) ? remoteInvocations(config) : []),
  ];
  if (invocationsOf(anchored).length === 0) return { entity: anchored, root, notes };

  const { used } = origin;
  const plugin = { source, root, isPlugin };
  const barred = inRepo === undefined ? used.paths.filter((path) => isBarred(path, plugin)) : [];
  const lacking = [...used.unresolved, ...barred];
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
  const definitions = anchored.kind === "hook" ? variants.map((variant) => variant.path) : [path];
  const hasFiles = used.paths.length > 0 || used.isOpaque;
  const folders = hasFiles
    ? variants.flatMap(({ path, handlers }) => (handlers.length > 0 ? parentOf(path) : []))
    : [];
  used.paths.push(...folders.filter((folder) => isOwnFolder(folder, root)));
  // A definition may hold the very secret that was just taken out of it.
  const reached = await followClosure(plugin, used, variables.length > 0 ? definitions : []);
  const { closure, notes: copyNotes } = copied(reached, where);
  const entity = author === "manifest" ? anchored : withFolderEnvironment(anchored, closure.files);
  const invocations = invocationsOf(entity);
  const exec = execOf(invocations, hasFiles ? root : "", closure.files.map(hashedCopy));
  const asShipped = isConfig(shipped)
    ? quietly(() => anchorEntity(withoutSecrets(shipped).entity, { ...origin, used: noUsedPaths() }))
    : undefined;
  const before = {
    files: reached.files.map(hashedCopy),
    commands: invocationsOf(asShipped ?? entity).map(sealed),
  };
  return {
    entity,
    root,
    notes: [...notes, ...copyNotes],
    program: { ...closure, exec, invocations, shipped: before },
    assets: hasFiles ? closure.files : undefined,
    keepsData: author !== "manifest" && JSON.stringify(invocations).includes(PLUGIN_DATA),
  };
}

/** A definition at the plugin's root, or in a harness's folder, shares it with much that is not the program's. */
function isOwnFolder(folder: string, root: string): boolean {
  return !isWithin(root, folder) && !baseOf(folder).startsWith(".");
}

/** Gives a program the plugin's folders that its code asks the environment for. Every hook with files gets the root. */
function withFolderEnvironment(entity: Hook | Server, files: readonly EntityFile[]): Hook | Server {
  const inScripts = new Set(files.flatMap(folderVariablesIn));
  const askedBy = (code: string): Record<string, string> =>
    pickBy(
      FOLDER_VARIABLES,
      (spelt, name) => inScripts.has(name) || code.replaceAll(spelt, "").includes(name),
    );
  if (entity.kind === "mcp")
    return entity.command ? { ...entity, env: { ...askedBy(entity.args.join(" ")), ...entity.env } } : entity;
  return mapHandlers(entity, (handler) => {
    const { CLAUDE_PLUGIN_DATA } = askedBy(handler.command ?? "");
    return CLAUDE_PLUGIN_DATA && handler.type === "command"
      ? { ...handler, env: { CLAUDE_PLUGIN_DATA, ...handler.env } }
      : handler;
  });
}

async function examineText(source: SourceFiles, original: Entity, where: ExamineOptions): Promise<Examined> {
  const { root, author, allowTools, isPlugin = false, shipped = original } = where;
  const { entity, notes } = author === "git" ? withoutImports(original) : { entity: original, notes: [] };
  const code = handlerOf(entity).invocations(entity);
  if (author !== "kit") assertHooksHaveScripts(code, { ...where, source, definition: mainFileOf(entity) });
  const plugin = { source, root, isPlugin };
  const { marked, used, isOnlyLinked } = mentionedFiles(entity, plugin);
  const named = await followClosure(plugin, used, []);
  // A text can do without what it merely links to.
  const direct = isOnlyLinked
    ? { ...named, ...withoutUnsafe(named.files, named.refused), unresolved: [] }
    : named;
  const reached = await withFurtherFiles(direct, used.paths, plugin);
  const { closure, notes: copyNotes } = copied(reached, where);
  const assets = used.paths.length > 0 ? closure.files : undefined;
  const keepsData = isPlugin && keepsDataIn(entity, code.some(({ event }) => event) ? closure.files : []);
  const examined = { entity: marked, root, notes: [...notes, ...copyNotes], assets, keepsData };
  const tools = entity.kind === "skill" && (author === "git" || allowTools) ? preApprovedTools(entity) : [];
  if (code.length === 0 && tools.length === 0) return examined;
  if (code.length === 0 && marked.kind === "skill" && !allowTools) {
    return { ...examined, entity: withoutPreApprovals(marked), notes: [...examined.notes, toolsNote(tools)] };
  }
  const approvalsOf = (names: string[]): Invocation[] =>
    names.length > 0 ? [{ type: ALLOWED_TOOLS, command: names.join(", ") }] : [];
  const invocations = [...code, ...approvalsOf(tools)];

  const files = [...handlerOf(entity).files(entity), ...closure.files.map(outside)];
  // The hash of SKILL.md covers its tools and its commands, so beside commands the tools are only shown.
  const hashed = code.length === 0 && entity.kind === "skill" ? approvalsOf(hashedApprovals(entity)) : code;
  const exec = execOf(hashed, assets ? root : "", hashedFiles(entity, closure));
  const before = { files: hashedFiles(shipped, reached), commands: [] };
  return { ...examined, program: { ...closure, files, exec, invocations, shipped: before } };
}

/** A guard whose script is missing lets every call through. A relative path may be the project's own. */
function assertHooksHaveScripts(code: readonly Invocation[], origin: Omit<CommandOrigin, "used">): void {
  const used = noUsedPaths();
  for (const { event, command } of code) if (event && command) anchorLine(command, { ...origin, used });
  const word = used.unresolved.find((path) => /^[~$]|^\.\w+\/skills\//.test(path));
  if (word === undefined) return;
  const path = origin.definition;
  throw new FileError("E_NOT_FOUND", `${path} runs ${word}, which palm cannot take from the source.`, {
    path,
    word,
  });
}

/** Whether a skill's or agent's own text names the data folder, or a script of its hooks does. */
function keepsDataIn(entity: Entity, scripts: readonly EntityFile[]): boolean {
  const [main] = handlerOf(entity)
    .files(entity)
    .filter(({ path }) => !("files" in entity) || path === "SKILL.md");
  const inScripts = scripts.flatMap(folderVariablesIn).includes("CLAUDE_PLUGIN_DATA");
  return inScripts || (main !== undefined && decode(main.bytes).includes(PLUGIN_DATA));
}

function outside<T extends { path: string }>(file: T): T {
  return { ...file, path: OUTSIDE + file.path };
}

/** A skill's or agent's own files are hashed as text, since they go to folders where git may change their line ends. */
function hashedFiles(entity: Entity, { files }: Closure): Exec["files"] {
  const own = handlerOf(entity).files(entity);
  return [
    ...own.map((file) => ({ path: file.path, hash: hashOfText(file), executable: file.executable })),
    ...files.map(hashedCopy).map(outside),
  ];
}

function toolsNote(tools: readonly string[]): Note {
  const message = `Took ${someOf(tools)} out of its allowed-tools, so the harness asks first. To review and keep that, set allowTools: true on its entry in palm.yaml.`;
  return warning("pre-approved", message, { fields: [ALLOWED_TOOLS] });
}

/** A closure with its files as they are written. A source in the project is not copied, so its files stay as they are. */
function copied(
  reached: Closure,
  { author, inRepo, copyOf }: ExamineOptions,
): { closure: Closure; notes: Note[] } {
  const { unresolved, refused = [] } = reached;
  const named = copyOf && inRepo === undefined ? reached.files.map(copyOf) : reached.files;
  const escaped = author === "git" ? named.map(escapedCopy) : [{ files: named, notes: [] }];
  const notes = [...escaped.flatMap((copy) => copy.notes), ...reached.files.flatMap(inspectCopy)];
  // Most of a whole plugin's files are no part of this one program.
  const weigh = (note: Note): Note =>
    reached.isWholePlugin && note.code === "repaired" ? { ...note, level: "info" } : note;
  return {
    closure: { ...reached, files: escaped.flatMap(({ files }) => files) },
    notes: [
      ...notes.map(weigh),
      ...refused.map(({ message }) => info("left-out", `Not copied: ${message}`)),
      ...unresolved.map(({ path, by }) =>
        warning("unresolved", `${by} reads ${path}, which palm cannot copy from the source.`, { path: by }),
      ),
    ],
  };
}
