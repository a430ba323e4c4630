import type { Kind } from "@palm/core/internal";

/** What a text or config can name in vain. */
export type DeadCode = "dead-name" | "dead-link" | "unexpanded-variable";

/** One text, as a harness gets it. Its paths and those of `Surroundings` start from the same place. */
export interface Referrer {
  path: string;
  text: string;
  /** `main` is what a harness loads, `support` another document of a skill, and `config` a hook or server as JSON. */
  role: "main" | "support" | "config";
  /** The skill's folder that it lies in. */
  folder?: string;
  /** What its own plugin is or may be called. It is empty when nothing says. */
  owners?: readonly string[];
  /** Whether an earlier palm wrote it, which left a plugin's names as they were. */
  isStale?: boolean;
  /** Whether a harness that reads it fills in `SKILL_FOLDER`. */
  expandsFolder(): boolean;
}

export interface NamedEntity {
  kind: Kind;
  name: string;
}

/** What lies around the texts of one source. */
export interface Surroundings {
  /** The source's plugins by name, each with the members that it is known to offer. */
  plugins: ReadonlyMap<string, readonly NamedEntity[]>;
  /** What the source's plugins may be called, where the lock does not say. */
  likelyPlugins: ReadonlySet<string>;
  /** What is installed from the source, by its name there. */
  siblings: readonly NamedEntity[];
  /** The members of its plugins that are not installed. */
  absent: readonly NamedEntity[];
  /** Every installed name and alias. */
  names: ReadonlySet<string>;
  /** The folder that holds the asset folders. */
  assets: string;
  exists(path: string): boolean;
}

/** Something that a text names, and that is not there. */
export interface Suspect {
  code: DeadCode;
  /** The name, path or variable, as the text has it. */
  written: string;
  offset: number;
  message: string;
  /** False when it may be an example, or something that the user's project is to have. */
  isCertain: boolean;
  /** What would answer to it, if it were installed. */
  needs?: NamedEntity;
}
