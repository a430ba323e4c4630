import type { Review } from "@palm/consent";
import type { Kind, Note, PalmError } from "@palm/core/internal";
import type { Pin } from "@palm/lock";

/** What a writing command did, or on a dry run would do. */
export interface Report {
  dryRun: boolean;
  items: Item[];
  notes: Note[];
  /** Every file written or deleted. */
  changes: FileChange[];
  /** The sources that go from one commit to another. */
  moves: Move[];
  /** The servers from the MCP registry that an update takes to another version. */
  serverMoves?: ServerMove[];
  /** The programs that were not trusted before this run. */
  review?: Review;
  /** With `review`: what changes, as a unified diff. */
  diff?: string;
  /** The run went through, and yet the disk does not match the lock. */
  failure?: PalmError;
}

/** One file that a run writes or deletes. */
export interface FileChange {
  path: string;
  action: "write" | "delete";
  /** On a dry run, of the bytes to be written. */
  hash?: string;
}

/** A source that goes from one commit to another. */
export interface Move {
  source: string;
  from: Pin;
  to: Pin;
}

/** A server from the MCP registry that goes from one version to another. */
export interface ServerMove {
  name: string;
  /** Its name in the registry. */
  registry: string;
  from: string;
  to: string;
  /** Its new address, if that changes. */
  url?: string;
}

/** What a run did to an entity. */
export type Status = "added" | "changed" | "restored" | "enabled" | "disabled" | "removed" | "unchanged";

/** Which manifest asks for something. */
export interface InLayer {
  /** `local` is the personal layer, and `global` the user's own set-up. */
  layer: "baseline" | "project" | "local" | "global";
  /** The name of the baseline. */
  baseline?: string;
}

/** One entity after a run. */
export interface Item extends InLayer {
  kind: Kind;
  name: string;
  source: string;
  /** The source's tag, or the start of its commit. A folder has none. For a server from the MCP registry, its version there. */
  version?: string;
  targets: string[];
  /** The folders and files that it is installed in. */
  paths: string[];
  /** Whether it runs code. */
  program: boolean;
  /** False when `palm.yaml` switches it off. */
  enabled: boolean;
  /** The plugin that it came with. */
  plugin?: string;
  /** The catalogue that lists that plugin, where `source` is the repository that it points to. */
  catalog?: string;
  /** For such a plugin, that repository. */
  hostedAt?: string;
  /** The entries that depend on it, each as `kind:name`. */
  neededBy?: string[];
  /** The file with the changes that it is installed with. */
  patch?: string;
  status: Status;
  /** Why it was added or removed, when no one asked for that by name. */
  reason?: "new in its plugin" | "dropped from its plugin" | "gone upstream";
}
