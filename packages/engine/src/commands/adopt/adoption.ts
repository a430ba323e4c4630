import type { Entity, EntityFile, Note } from "@palm/core/internal";
import type { Entry } from "@palm/manifest";
import type { Copy } from "./choose";

/** What decides a hook's or server's adoption, besides the chosen copy. */
export interface Adopting {
  /** The chosen copy, and the others that go with it. */
  equals: readonly Copy[];
  /** The names of the values to write as they are. */
  literal: readonly string[];
}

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
