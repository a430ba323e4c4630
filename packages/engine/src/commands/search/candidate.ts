import type { Kind, Note } from "@palm/core/internal";
import type { TypedSource } from "../../resolve/typed-source";
import type { Workspace } from "../../workspace/workspace";

/** Where a search runs. */
export interface SearchScope {
  /** The one that `install` would work on. */
  workspace: Workspace;
  /** The personal layer, if there is one, and the project. */
  all: readonly Workspace[];
}

/** Where a hit was found: in one of `catalogs:`, a built-in catalogue, a source in the cache, or a service. */
export type FoundIn = "catalog" | "public" | "cache" | "skills-index" | "mcp-registry";

/** What `install` takes for one hit. The source of a registry's server is `mcp`. */
export interface HitRequest extends TypedSource {
  names: string[];
  /** The source must be updated first, since the commit in the lock lacks the hit. */
  needsUpdate?: boolean;
}

/** Something that may be a hit. A search has thousands, so what takes work to know is asked only of the best. */
export interface SearchCandidate {
  kind: Kind;
  name: string;
  /** What the words are matched against, where that is not all of `name`. */
  title?: string;
  description?: string;
  source: string;
  foundIn: FoundIn;
  /** Why it cannot be installed. */
  problem?: string;
  deprecated?: boolean;
  installs?: number;
  standing(): Promise<Standing> | Standing;
}

/** How a candidate stands in this scope. */
export interface Standing {
  request: HitRequest;
  installed: boolean;
  /** Why the policy refuses it. */
  forbidden?: string;
  /** The repository, where that is not the catalogue's. */
  hostedAt?: string;
}

/** What one catalogue or service gave. */
export interface SearchResults {
  candidates: SearchCandidate[];
  notes: Note[];
  /** False when it gave nothing because it could not be read. */
  wasSearched: boolean;
}

/** For all the network's answers together. With palm's own start, a silent service then costs under five seconds. */
export const DEADLINE_MS = 4000;
