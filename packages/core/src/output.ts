import type { Json } from "./json";

export type ScopeName = "project" | "global";

/**
 * Something palm writes. A project path is relative to the project root; a global path starts with a
 * token for its home, such as `<claude>`.
 */
export type Output = FileOutput | Fragment;

export interface FileOutput {
  type: "file";
  path: string;
  bytes: Uint8Array;
  executable: boolean;
  /** The folder that the file was copied into as one of a set, such as a skill's. */
  folder?: string;
}

/** One entry in a file that palm shares with the user. */
export interface Fragment {
  type: "fragment";
  path: string;
  container: Container;
  /** Its name, in a container of `keys` or `blocks`. */
  key?: string;
  value: Json;
}

export type Format = "json" | "jsonc" | "toml" | "yaml" | "markdown";

/** A place for fragments inside a shared file. */
export interface Container {
  format: Format;
  /** The keys that lead to it from the top of the file. */
  at: readonly string[];
  /** Marked runs of Markdown, or the items of a list. */
  holds: "blocks" | "items";
  /** Top-level keys that a harness adds by itself. A file with nothing else counts as empty. */
  boilerplate?: readonly string[];
}
