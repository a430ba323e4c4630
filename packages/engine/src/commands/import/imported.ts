import type { JsonObject, Kind, NextCommand } from "@palm/core/internal";

/** What another tool's manifest asks for, in no tool's format. */
export interface Imported {
  /** Harnesses, by the tool's names for them. */
  targets: string[];
  /** The targets are only those last picked in the tool, and may include harnesses that are not in use. */
  areTargetsRecent?: boolean;
  sources: ImportedSource[];
  servers: { name: string; definition: JsonObject }[];
  /** Files and folders that the tool says it installed, from the project's root or the home folder. */
  installed: string[];
  leftOut: LeftOut[];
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
  selection: Selection;
  /** Narrows the manifest's targets. */
  targets?: string[];
}

export type Selection =
  | Named
  | { type: "skills"; exclude: string[] }
  /** What APM installs from a package. `skills` narrows its skills, and nothing else. */
  | { type: "package"; skills?: string[] }
  | { type: "everything" };

export interface Named {
  type: "named";
  kind: Kind;
  /** The name that it was installed under. Undefined when the tool knows only its path. */
  name?: string;
  /** Its file, or a skill's folder. */
  path?: string;
}

/** Something that is not carried over. It reads as "Left out `what`: `why`". */
export interface LeftOut {
  what: string;
  why: string;
  next?: NextCommand;
}

/** A manifest, and a way to look at what lies beside it. */
interface Input {
  text: string;
  /** For messages. */
  file: string;
  read(name: string): string | undefined;
  has(name: string): boolean;
}

export type ManifestReader = (input: Input) => Imported;

/** Joins what the parts of a manifest give. */
export function combine(parts: readonly Partial<Imported>[]): Imported {
  return {
    targets: parts.flatMap((part) => part.targets ?? []),
    sources: parts.flatMap((part) => part.sources ?? []),
    servers: parts.flatMap((part) => part.servers ?? []),
    installed: parts.flatMap((part) => part.installed ?? []),
    leftOut: parts.flatMap((part) => part.leftOut ?? []),
  };
}

export function leaveOut(what: string, why: string): Pick<Imported, "leftOut"> {
  return { leftOut: [{ what, why }] };
}
