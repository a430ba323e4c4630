import type { Entity, Kind, Note, PalmError } from "@palm/core";

/** What a file is taken for. A command is offered as a skill. */
export type Shape = "skill" | "command" | "agent" | "instruction";

/** One entity that a source offers. */
export interface Offer {
  kind: Kind;
  name: string;
  /** What picks exactly this one: its name, or `folder/name` where the source has the name twice. */
  reference: string;
  /** Other names that find it, such as its file's. */
  aliases: string[];
  /** Its file; for a skill, its folder. */
  path: string;
  description?: string;
  /** It is the repository's own set-up and not its product, so it is installed only by name. */
  isUnlisted: boolean;
  /** The entity, where one file is all of it. A skill's folder is read when it is installed. */
  content?: Loaded;
  /** Why it cannot be installed. */
  problem?: PalmError;
}

export interface Loaded {
  entity: Entity;
  notes: Note[];
}

export interface Catalog {
  offers: Offer[];
  /** Files that look like entities and are not offered. */
  passedOver: { path: string; reason: string }[];
}
