import type { Examined, Program } from "@palm/consent";
import {
  type Entity,
  type FileOutput,
  filled,
  formatBytes,
  type Hook,
  info,
  joinPath,
  type Note,
  notesAbout,
  type Output,
  PalmError,
  partsOf,
  unique,
} from "@palm/core/internal";
import type { Offer, Setting } from "@palm/discover/internal";
import { digestOfEntry, type LockEntry } from "@palm/lock";
import { handlerOf, isConfig, REMOTE, type RenderedCommand, render, runsCode } from "@palm/targets";
import { dataFolder, dataGuard, guardsFor } from "../scope/assets";
import { renderOptions, type Site } from "../scope/site";
import { hasInputs, inputsOf, RENDERER_REVISION, type Wanted } from "../workspace/wanted";
import { chosenName, digestOfChoices } from "./choices";
import { lockOutputs } from "./digests";
import type { Member } from "./examine";
import { placeInRepository, placingFor } from "./placing";
import { portabilityNotes } from "./portability";
import { ruleOptions } from "./rule-placing";

/** An entry as it should be after this run. */
export interface Built {
  wanted: Wanted;
  entry: LockEntry;
  /** The rest is absent when the locked entry still stands. These are the contents of `entry.outputs`, in their order. */
  outputs?: Output[];
  entity?: Entity;
  /** See `Facts`. */
  content?: string;
  /** Present when it writes something that runs. Its entry is then written as trusted, so ask first. */
  program?: Program;
  runs?: RenderedCommand[];
  /** What its source offers, and the part of that which it calls or links to. Finding that takes a search of its text. */
  siblings?: { all: readonly Offer[]; called(): Offer[] };
  /** Its patch, made anew against the commit that its source has moved to. */
  movedPatch?: string;
  /** Both sides, where its patch overlaps what upstream has changed. */
  overlap?: string;
  /** Whether that is since upstream has deleted it. */
  isDeleted?: boolean;
  /** For a plugin: its settings that are required and have no value. */
  unset?: Setting[];
  notes: Note[];
}

export interface Facts {
  /** The source's commit, or for a folder a digest of the entity's files. */
  content: string;
  locked: LockEntry | undefined;
  /** Where the files that it needs from its source go, and whether that takes a copy. */
  scripts: { folder: string; isCopy: boolean };
  isUsersOwn?: boolean;
  /** For a rule that becomes a skill. */
  skillName?: string;
}

const USUAL_SKILL = { files: 200, bytes: 5 * 1024 * 1024 };

export function installedName({ entry }: Wanted, entity: { name: string }): string {
  return chosenName(entry) ?? entity.name;
}

export function renderEntry(site: Site, wanted: Wanted, examined: Member, facts: Facts): Built {
  const { entity, root, plugin, alias } = examined;

  const activation = "activation" in entity ? entity.activation : undefined;
  const name = installedName(wanted, examined);
  const owner = { source: wanted.source.name, kind: entity.kind, name, plugin };
  const data = examined.keepsData ? dataFolder(site.name, owner) : undefined;
  const placing = placingFor(site, wanted, facts.locked, activation);
  const rendered = render(entity, {
    ...ruleOptions(site, wanted),
    ...renderOptions(site, wanted.targets, placing),
    files: examined.assets ? facts.scripts.folder : undefined,
    root,
    data,
    alias,
    isUsersOwn: facts.isUsersOwn,
    as: name,
    origin: originText(wanted, entity.path),
    skillName: facts.skillName,
  });
  const program = reachesAHarness(examined, wanted, rendered) ? examined.program : undefined;
  // A hook or server that runs nowhere needs no files. An agent's text may still name some.
  const needsFiles = isConfig(entity) ? program !== undefined : rendered.outputs.length > 0;
  const assets = needsFiles ? examined.assets : undefined;
  const copies =
    assets && facts.scripts.isCopy ? copyOf([...assets, ...examined.licences], facts.scripts.folder) : [];
  const guards = [
    ...guardsFor(site.name, copies, plugin !== undefined),
    ...(data && needsFiles ? [dataGuard(data)] : []),
  ];
  const outputs = [...copies, ...guards, ...rendered.outputs];
  const entry: LockEntry = {
    ...bareEntry(wanted, name, entity, facts.content),
    at: wanted.entry.at,
    ...placing,
    activation,
    oversized: oversizeOf(entity) !== undefined,
    variables: outputs.length > 0 ? variablesOf(entity) : [],
    plugin: assets || data ? plugin : undefined,
    alias,
    withheld: "variants" in entity ? withheldIn(entity) : undefined,
    choices: examined.isTailored ? digestOfChoices(wanted.source) : undefined,
    scripts: assets && (facts.scripts.folder || "."),
    exec: program?.exec,
    trust: program && [program.exec.hash],
    outputs: lockOutputs(outputs),
  };
  entry.digest = digestOfEntry(entry);
  entry.within = placeInRepository(site, entry);
  const own = [...nameNotes(wanted, examined), ...examined.notes, ...portabilityNotes(outputs)];
  const notes = [...notesAbout(entry, own), ...rendered.notes];
  return { wanted, entry, outputs, entity, content: facts.content, program, runs: rendered.runs, notes };
}

/** A variant without handlers keeps its harness from getting another's. */
function withheldIn({ variants }: Hook): string[] | undefined {
  return filled(variants.flatMap(({ format, handlers }) => (handlers.some(runsCode) ? [] : format)));
}

function nameNotes({ entry }: Wanted, { entity, name }: Member): Note[] {
  if (entry.as !== undefined || name === entity.name) return [];
  const reason = isConfig(entity)
    ? "its plugin's hooks or scripts call it so"
    : `a harness has its own /${entity.name}`;
  return [info("renamed", `Installed as ${name}, since ${reason}.`)];
}

/** Whether a locked entry came from what a fresh one was built from. */
export function hasSameInputs(locked: LockEntry, { wanted, entry, content }: Built): boolean {
  return content === undefined ? locked.inputs === entry.inputs : hasInputs(locked, wanted, content);
}

/** Where a reader finds an entity's source: a path in the scope, or a source's name and the path in it. */
function originText({ source }: Wanted, path: string): string {
  return source.name.startsWith("./") ? joinPath(source.name.slice(2), path) : `${path} in ${source.name}`;
}

/** An agent's hooks and servers are dropped in every format but its own. Code that is written nowhere needs no consent. */
function reachesAHarness(
  { entity, program }: Examined,
  { targets }: Wanted,
  rendered: { outputs: Output[]; runs: RenderedCommand[] },
): boolean {
  if ("format" in entity) return targets.includes(entity.format);
  const isInEveryOutput = !isConfig(entity) || program?.invocations.some(({ type }) => type === REMOTE);
  return (isInEveryOutput ? rendered.outputs : rendered.runs).length > 0;
}

function copyOf(files: NonNullable<Examined["assets"]>, folder: string): FileOutput[] {
  return files.map((file) => ({ ...file, type: "file", path: `${folder}/${file.path}`, folder }));
}

function variablesOf(entity: Entity): string[] {
  const names = (handlerOf(entity).references?.(entity) ?? [])
    .flatMap(partsOf)
    .flatMap((part) => (part.type === "variable" && part.fallback === undefined ? [part.name] : []));
  return unique(names)
    .filter((name) => name !== "HOME" && name !== "PATH")
    .sort();
}

/** The question that a very large skill raises. */
export function oversizeOf(entity: Entity): PalmError | undefined {
  if (!("files" in entity)) return undefined;
  const bytes = entity.files.reduce((sum, file) => sum + file.bytes.length, 0);
  if (entity.files.length <= USUAL_SKILL.files && bytes <= USUAL_SKILL.bytes) return undefined;
  const size = `${entity.files.length} files, ${formatBytes(bytes)}`;
  return new PalmError(
    "E_LIMIT",
    `It has ${size}; a skill past ${USUAL_SKILL.files} files or ${USUAL_SKILL.bytes / 1024 / 1024} MB needs --force.`,
  );
}

/** What every lock entry says: which entry of the manifest it is, and what it was made from. See `Facts` for `content`. */
export function bareEntry(
  wanted: Wanted,
  name: string,
  { path }: { path: string },
  content: string,
): LockEntry {
  return {
    kind: wanted.entry.kind,
    name,
    source: wanted.source.name,
    from: wanted.entry.name === name ? undefined : wanted.entry.name,
    path: path || ".",
    targets: wanted.targets,
    inputs: inputsOf(wanted, content),
    renderer: RENDERER_REVISION,
    outputs: [],
  };
}
