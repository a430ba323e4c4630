import {
  asObject,
  asText,
  attempt,
  helpFor,
  type Json,
  type JsonObject,
  type Kind,
  mapValues,
  type Note,
  own,
  PalmError,
  warning,
} from "@palm/core/internal";

/** What another tool's manifest asks for, in no tool's format. */
export interface Imported {
  /** Harnesses, by the tool's names for them. */
  targets: string[];
  /** The targets are only those last picked in the tool, and may include harnesses that are not in use. */
  areTargetsRecent?: boolean;
  items: ImportedItem[];
  /** Files and folders that the tool says it installed, from the project's root or the home folder. */
  installed: string[];
}

/** What one part of a manifest gives: a source, a server, or a note on what is left out. */
export type ImportedItem = ImportedSource | ImportedServer | Note;

export interface ImportedServer {
  name: string;
  definition: JsonObject;
}

/** One line of the manifest. Several may name the same repository. */
export interface ImportedSource {
  /** `owner/repo`, a git URL, which may hold a login, or a folder, from the manifest's own. */
  address: string;
  root?: string;
  /** Undefined when it follows the default branch. */
  ref?: string;
  /** The commit that the tool installed. */
  commit?: string;
  selection: OfferSelection;
  /** With this, it keeps its commit where the repository is declared at another: in a second source, named after this. */
  spareName?: string;
  /** For a plugin: the members to leave out. */
  exclude?: string[];
  /** Narrows the manifest's targets. */
  targets?: string[];
}

export type OfferSelection =
  | NamedSelection
  | { type: "skills"; exclude: string[] }
  /** What APM installs from a package. `skills` narrows its skills, and nothing else. */
  | { type: "package"; skills?: string[] }
  | { type: "everything" };

export interface NamedSelection {
  type: "named";
  kind: Kind;
  /** The name that it was installed under. Undefined when the tool knows only its path. */
  name?: string;
  /** Its file, or a skill's folder. */
  path?: string;
}

/** A manifest, and a way to read the files beside it. */
export interface ManifestInput {
  text: string;
  /** For messages. */
  file: string;
  read(name: string): string | undefined;
  has(name: string): boolean;
}

/** A note on something that is not carried over. The report words it as "Left out `what`: `why`". */
export function leftOut(what: string, why: string, hint?: string): Note {
  return warning("left-out", why, { fields: [what], hint });
}

/** The keys that a reader deals with, and the reason for each that it knows and cannot carry over. */
export interface KnownKeys {
  read: readonly string[];
  unsupported?: Readonly<Record<string, string>>;
}

/** Leaves out each key that is not read. One with an empty value asks for nothing, so nothing is lost. */
export function otherKeys(data: JsonObject, { read, unsupported }: KnownKeys, owner?: string): Note[] {
  const of = owner ? ` of ${owner}` : "";
  return Object.keys(data)
    .filter((key) => !read.includes(key) && !isEmpty(data[key]))
    .map((key) => leftOut(`the key ${key}${of}`, own(unsupported, key) ?? "palm does not know it."));
}

/** A list's items. A lone item counts as a list of one. */
export function asItems(value: Json | undefined): Json[] {
  return isEmpty(value) ? [] : [value ?? null].flat();
}

/** A damaged lock costs the commits that it pins, and not the import. */
export function readToolLock(name: string, parse: () => Json | undefined): [JsonObject, ...Note[]] {
  const lock = attempt(parse);
  return lock instanceof PalmError ? [{}, leftOut(`the commits in ${name}`, lock.message)] : [asObject(lock)];
}

function isEmpty(value: Json | undefined): boolean {
  return (value ?? "") === "" || (typeof value === "object" && Object.keys(value ?? {}).length === 0);
}

export function notThisFormat(file: string, tool: string, lack: string): PalmError {
  return new PalmError("E_PARSE", `${file} is not a manifest of ${tool}: ${lack}.`, helpFor("import"));
}

export { folderAddress } from "../../resolve/apm-address";

/** Each field as text, where it is a scalar that is not blank. */
export function textFields(data: JsonObject): Record<string, string | undefined> {
  return mapValues(data, asText);
}
