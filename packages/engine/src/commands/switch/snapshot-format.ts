import { ENTITY_KINDS, type Json } from "@palm/core/internal";
import * as z from "zod";

// This is a stored format, and may hold the only copy of something. Every later palm must read it.

const strings = z.array(z.string());
const json = z.custom<Json>();

/** What was switched off, as `scan` shows it while it is gone. */
const subject = z.object({
  kind: z.enum(ENTITY_KINDS),
  name: z.string(),
  /** The names that other harnesses know it by, through a link. */
  aliases: strings.optional(),
  /** The folder of the scope that it was switched off in. */
  scope: z.string(),
  /** Its own file, as a real path. */
  file: z.string(),
  /** The harnesses that the switch is about. */
  targets: strings,
  event: z.string().optional(),
  commands: strings,
  url: z.string().optional(),
  secrets: strings,
  /** It is in no harness's files any more. */
  isTakenOut: z.boolean(),
});

const container = z.object({
  format: z.enum(["json", "jsonc", "json5", "toml", "yaml", "lines", "markdown"]),
  at: strings.readonly(),
  holds: z.enum(["blocks", "keys", "items", "groups"]),
  members: z.string().optional(),
  nameAt: strings.readonly().optional(),
  identity: strings.readonly().optional(),
  isPositional: z.boolean().optional(),
});

/** The fields are those of an `AppliedToggle`. An `id` is made as the lock's are. */
const toggled = z.object({
  subject,
  toggle: z.discriminatedUnion("op", [
    z.object({ op: z.literal("take"), container, id: z.string() }),
    z.object({ op: z.literal("add"), container, value: json }),
    z.object({ op: z.literal("set"), container, id: z.string(), key: z.string(), value: z.boolean() }),
  ]),
  was: json.optional(),
  twins: z.int(),
  size: z.int(),
  memory: z
    .object({ keep: strings, nulls: z.record(z.string(), z.string()), added: strings, blank: z.boolean() })
    .partial()
    .optional(),
  splice: z.object({ at: z.int(), old: z.string(), new: z.string(), before: z.string(), after: z.string() }),
});

/** All that `disable` did to one file and has not taken back. */
export const snapshotFormat = z.object({
  version: z.literal(1),
  /** Real. */
  path: z.string(),
  /** There was no such file before the first toggle. */
  created: z.boolean().optional(),
  /** The folders that had to be made for it, innermost first. */
  folders: strings.optional(),
  /** In the order in which they were made. */
  toggles: z.array(toggled),
  /** The whole file or symlink, if it was taken away. */
  file: z.object({ subject, base64: z.base64(), mode: z.int() }).optional(),
});

export type Snapshot = z.infer<typeof snapshotFormat>;
export type SnapshotSubject = z.infer<typeof subject>;
