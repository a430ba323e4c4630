import type { Kind, Note, PalmError } from "@palm/core";

/** What a writing command did, or on a dry run would do. */
export interface Report {
  dryRun: boolean;
  items: Item[];
  notes: Note[];
  /** Every file written or deleted. */
  changes: { path: string; action: "write" | "delete" }[];
  /** The run went through, and yet the disk does not match the lock. */
  failure?: PalmError;
}

export type Status = "added" | "changed" | "restored" | "removed" | "unchanged";

export interface Item {
  kind: Kind;
  name: string;
  source: string;
  /** The source's tag, or the start of its commit. A folder has none. */
  version?: string;
  targets: string[];
  /** The folders and files that it is installed in. */
  paths: string[];
  status: Status;
}
