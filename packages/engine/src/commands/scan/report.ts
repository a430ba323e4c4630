import type { Kind, Note, ScopeName } from "@palm/core/internal";
import type { InLayer } from "../../report";

/** Whose files to scan. */
export interface ScanRequest {
  /** The detected harnesses unless given. */
  targets?: readonly string[];
  /** Adds what each item puts into every prompt. A project's scan then has all of the user's own things too. */
  tokens?: boolean;
}

/** One skill, agent, instruction, hook, server or natively installed plugin as one harness would load it. */
export interface Scanned extends Partial<InLayer> {
  kind: Kind;
  name: string;
  target: string;
  /** Its file, or a skill's folder. For what palm has taken out, where it was; for palm's own, `palm.yaml`. */
  path: string;
  /** Whether it is the project's or the user's. */
  scope: ScopeName;
  enabled: boolean;
  /** Why the harness does not load it, unless `disable` has renamed it or taken it out. */
  offBecause?: string;
  /** The one product of the harness that loads it, where its command line does not. */
  onlyIn?: string;
  /** For a plugin that the harness itself installed, and for each of its members: its name, `@`, and where it is from. */
  plugin?: string;
  /** Of such a plugin. */
  version?: string;
  /** With `tokens`: roughly what it adds to every prompt, or null where only running it would tell. A plugin's is in its members. */
  tokens?: number | null;
  /** Whether palm installed it. */
  managed: boolean;
  source?: string;
  /** The other harnesses that load these very bytes. */
  sharedWith: string[];
  /** For a hook, as the harness names it. */
  event?: string;
  /** Whether it runs code. */
  program: boolean;
  /** This, `url` and `secrets` hold no secret's value. */
  commands: string[];
  url?: string;
  /** The literal secrets in it. */
  secrets: string[];
  /** The paths of copies that have its name, and other content or other restrictions. */
  differsFrom: string[];
}

/** What `scan` found, and a warning for each file that it could not read. */
export interface ScanReport {
  items: Scanned[];
  /** The harnesses that were looked at. */
  targets: string[];
  /** In a project: how many more things those harnesses load from the home folder. */
  inHome: number;
  /** With `tokens`: the sum for each harness, and the number of items that have no figure. */
  totals?: { target: string; tokens: number; unknown: number }[];
  notes: Note[];
}
