import type { Entity, EntityFile, Note } from "@palm/core/internal";
import type { Entry } from "@palm/manifest/internal";

/** What one thing becomes in the user's own source. */
export interface Adoption {
  /** One with a `definition` goes under `mcp:`, and any other under the kit. */
  entry: Entry;
  /** By path in the kit. */
  files: KitFile[];
  /** For a hook or a server, which a target may be unable to take. */
  entity?: Entity;
  notes: Note[];
}

/** One that is moved keeps its mode, and knows the real path that it comes from. */
export type KitFile = EntityFile & { mode?: number; from?: string };
