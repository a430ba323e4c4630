import type { Note } from "@palm/core/internal";
import type { Transaction } from "@palm/disk/internal";
import type { BaselineReading } from "../resolve/baselines";
import type { Sources } from "../resolve/sources";
import type { Consent } from "../review/consent";
import type { AskSettings } from "../review/settings";
import type { ManifestEdit } from "../workspace/edits";
import type { Mode } from "../workspace/mode";
import type { Installing, Workspace } from "../workspace/workspace";

/** What a command wants. */
export interface Goal {
  edits: readonly ManifestEdit[];
  mode: Mode;
  /** One-off changes to files that palm does not own, and the folders that they may leave empty. The plan builds on them. */
  files?: Transaction;
  notes?: readonly Note[];
  installing?: Installing;
  /** The baselines to read again. */
  baselines?: BaselineReading;
}

export interface Run {
  /** As it is before the run. */
  workspace: Workspace;
  sources: Sources;
  consent: Consent;
  askSettings: AskSettings;
}
