import type { Activation, Container, Instruction, JsonObject } from "@palm/core";
import type { Places } from "../target";

export type Trigger = Pick<Instruction, "activation" | "globs">;

export interface InstructionSupport {
  places: Places;
  /** Its own rule format, if it has one. */
  format?: RuleFormat;
  /** The frontmatter of a rule file, without its fences; or `block`, for a part of one shared file. */
  write: ((rule: Trigger & { description?: string }) => string) | "block";
  /** The activations that it honours. It loads any other rule always. */
  activations: readonly Activation[];
  /** Whether it also finds these files in a project's subfolders. */
  nests?: boolean;
  /** A config list that must name each file before it loads. */
  listedIn?: { places: Places; container: Container };
  /** Whether it reads `@path` in the text as a file to import. */
  expandsImports?: boolean;
  /** The size of a project's file past which it drops the rest. */
  capBytes?: number;
  /** A file beside its own that it reads instead. */
  replacedBy?: string;
  /** Files that it reads only while there is no file of the first name. */
  fallbacks?: Readonly<Record<string, string>>;
}

export interface RuleFormat {
  /** The ending of a file name that shows this format. */
  suffix?: string;
  /** The keys that say when a rule applies. */
  keys: readonly string[];
  read(data: JsonObject): Trigger;
}

export const ALWAYS: Trigger = { activation: "always", globs: [] };

/** For formats in which a rule without globs is offered by its description, or else waits to be named. */
export function globsOrRequest(globs: string[], data: JsonObject): Trigger {
  if (globs.length > 0) return { activation: "glob", globs };
  return { activation: data.description ? "request" : "manual", globs };
}
