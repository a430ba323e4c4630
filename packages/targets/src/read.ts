import {
  type Agent,
  baseOf,
  type Entity,
  type EntityKind,
  type Instruction,
  isSafeName,
  label,
  matchesGlob,
  type Note,
  PalmError,
  parentOf,
  uniqueBy,
} from "@palm/core/internal";
import { TARGETS } from "./adapters";
import type { InputFile } from "./agents/read";
import { checkArguments, targetOf } from "./arguments";
import { timeoutNotes } from "./hooks/read";
import { CONVENTIONS, handlerOf, isConfig, kindOf } from "./kinds";
import type { Convention, ReadContext, Reading, Shape } from "./kinds/handler";
import { atDefaultHome, pathsOnBlankMachine } from "./loading";
import type { Load } from "./loads/support";
import { inspectConfig, inspectDocument, secretNotes, withoutSecrets } from "./programs/inspect";
import type { Target } from "./target";
import { type ConfigWay, unreadNotes } from "./unread";

// The one way from a file to entities. Discovery, `convert`, `scan`, `check` and `adopt` all come through `readAs`.

/** Reads a file whose shape is known. @beta */
export function readAs(file: InputFile, context: ReadContext): Reading[] {
  const readings = handlerOf({ kind: kindOf(context.shape) }).read(file, context);
  return readings.map((reading) => ({
    ...reading,
    problem: nameProblem(file.path, reading) ?? reading.problem,
  }));
}

/** The error for an entity whose name would lead out of its folder. @beta */
export function nameProblem(path: string, { entity, declared = "" }: Reading): PalmError | undefined {
  const climbs = /(^|[/\\])\.\.([/\\]|$)/.test(declared);
  const unsafe = (problem: string): PalmError =>
    new PalmError("E_UNSAFE", `${path} ${problem} one safe path segment.`);
  if (isConfig(entity))
    return climbs || !isSafeName(entity.name) ? unsafe("has a server whose name is not") : undefined;
  if (climbs || /^\.$|^[/\\~]|^[A-Za-z]:[/\\]|\p{Cc}/u.test(declared))
    return unsafe(`declares the name "${declared}", which is not`);
  return isSafeName(entity.name) ? undefined : unsafe("has no name that is");
}

/** The convention that a file follows by its name, or by the innermost conventional folder above it. @beta */
export function conventionOf(path: string): Convention | undefined {
  const name = baseOf(path);
  const inFolders = parentOf(path)
    .split("/")
    .flatMap((folder) => CONVENTIONS.filter(({ folders, inFolder }) => inFolder && folders.includes(folder)));
  const innermost = inFolders.at(-1);
  return (
    CONVENTIONS.find(({ anywhere }) => anywhere.test(name)) ??
    (innermost?.inFolder?.test(name) ? innermost : undefined)
  );
}

/** What a file is, where its path and keys do not show that. */
export interface ReadFileOptions {
  /** Of a config with hooks and servers, this picks one. */
  kind?: EntityKind;
  /** The harness whose format it is in. */
  from?: string | Target;
  /** The harnesses whose folders it may lie in. The built-in ones unless given. */
  formats?: readonly Target[];
}

/**
 * Reads one file in any harness's format, as an install would. A config can hold several entities, of two kinds. Secrets in
 * hooks and servers become references. Any other secret, and any character that can hide text, is refused. The first
 * entity also has the notes about the rest of a config.
 */
export function read(given: InputFile, options: ReadFileOptions = {}): { entity: Entity; notes: Note[] }[] {
  checkArguments("read", given, options);
  const { readings, unread } = readFile(given, options);
  return readings.map((one, index) => (index === 0 ? { ...one, notes: [...one.notes, ...unread] } : one));
}

/** `read`, with the notes about what is in no entity apart, since a config may hold none. */
export function readFile(
  given: InputFile,
  options: ReadFileOptions,
): { readings: { entity: Entity; notes: Note[] }[]; unread: Note[] } {
  const file = { ...given, path: given.path.replaceAll("\\", "/") };
  const { kind, formats = TARGETS } = options;
  const from = options.from === undefined ? undefined : targetOf(options.from);
  const possible = (from ? [from] : formats)
    .flatMap((format) => format.loads.map((load) => ({ kind: load.kind, format, load })))
    .filter((way) => (kind ?? way.kind) === way.kind)
    // An agent or a command that is an entry of a config is no file of its own.
    .filter(({ load }) => isConfig(load) || !load.container);
  const byPath = uniqueBy(
    possible.filter((way) => isLoaded(file.path, way)),
    (way) => way.kind,
  );
  const { shape } =
    conventionOf(file.path) ?? CONVENTIONS.find(({ alone }) => alone?.test(baseOf(file.path))) ?? {};
  const named = kind ?? (shape && kindOf(shape));
  const byName =
    named && ((from && possible.find((way) => way.kind === named)) ?? { kind: named, format: from });
  const ways = byPath.length > 0 ? byPath : byName ? [byName] : [];
  if (ways.length === 0)
    throw new PalmError("E_USAGE", `The path ${file.path} does not show what the file is. Give its kind.`);
  const known = from ? [from, ...formats] : formats;
  // A harness that reads plain rules says nothing by its folder about the keys of a rule that lies there.
  const isPlain = ({ kind, format }: (typeof ways)[number]): boolean =>
    !from && kind === "instruction" && !format?.instructions?.format;
  const readings = ways.flatMap((way) =>
    readAs(file, {
      ...way,
      format: isPlain(way) ? undefined : way.format,
      shape: shapeOf(way.kind, file.path),
      formats: known,
    }),
  );
  const configs = ways.filter((way): way is typeof way & ConfigWay => isConfig(way));
  return {
    readings: readings.map((reading) => inspected(file, reading)),
    unread: configs.length > 0 ? unreadNotes(file, configs) : [],
  };
}

function inspected(file: InputFile, { entity, notes, problem }: Reading): { entity: Entity; notes: Note[] } {
  if (problem) throw problem;
  if (!isConfig(entity)) return { entity, notes: [...notes, ...inspectDocument(file.path, file.bytes)] };
  const { entity: safe, variables } = withoutSecrets(entity);
  const replaced = secretNotes(variables, { entity: label(entity) });
  const timeouts = "variants" in entity ? entity.variants.flatMap(timeoutNotes) : [];
  return { entity: safe, notes: [...inspectConfig(safe), ...replaced, ...timeouts] };
}

/** A skill that is one file is a command. @beta */
export function shapeOf(kind: EntityKind, path: string): Shape {
  return kind === "skill" && baseOf(path) !== "SKILL.md" ? "command" : kind;
}

function isLoaded(path: string, { format, load }: { format: Target; load: Load }): boolean {
  const patterns = [load.project, load.global].flatMap(pathsOnBlankMachine);
  const belowHome = (pattern: string): string =>
    atDefaultHome(pattern, format).replace(/^(?:<[\w-]+>)?\/?/, "");
  return patterns.some((pattern) => matchesGlob(path, `**/${belowHome(pattern)}`));
}

/** The entity of a file that is one agent. @beta */
export function readAgent(file: InputFile, options: Partial<ReadContext> = {}): Agent {
  return readAs(file, { shape: "agent", formats: TARGETS, ...options })[0]?.entity as Agent;
}

/** The entity of a file that is one instruction. @beta */
export function readInstruction(file: InputFile, options: Partial<ReadContext> = {}): Instruction {
  return readAs(file, { shape: "instruction", formats: TARGETS, ...options })[0]?.entity as Instruction;
}
