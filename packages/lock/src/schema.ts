import { isObject, isSafeName, isSafePath, type JsonObject, KINDS } from "@palm/core/internal";
import * as z from "zod";
import { LOCKFILE_VERSION } from "./lock";

const hash = z.string().regex(/^sha256:[0-9a-f]{64}$/);

/** A hash, then the words that apply: `sha256:… executable adopted`. */
const FILE_RECORD = /^sha256:[0-9a-f]{64}(?: executable)?(?: adopted)?(?<unknown> [a-z][\w -]*)?$/;

// One check for the whole map, since a lock may list many thousands of files.
const fileRecords = z.custom<Record<string, string>>().superRefine((map, context) => {
  for (const record of isObject(map) ? Object.values(map) : [""]) {
    const groups = typeof record === "string" ? FILE_RECORD.exec(record)?.groups : undefined;
    if (!groups) return context.addIssue("Each file needs its hash");
    const input = groups.unknown?.trim();
    if (input) return context.addIssue({ code: "invalid_value", values: ["executable", "adopted"], input });
  }
});

// Read as pairs, since a record would lose a key named `__proto__`.
function pairs<Value extends z.ZodType>(value: Value) {
  return z.preprocess(
    (map) => (isObject(map) ? Object.entries(map) : map),
    z.array(z.tuple([z.string(), value])),
  );
}

const strings = pairs(z.string())
  .transform((entries) => Object.fromEntries(entries))
  .optional();

const exec = z.strictObject({
  version: z.literal(1),
  commands: z.array(
    z.strictObject({
      id: z.string(),
      type: z.string().default("command"),
      variant: z.string().optional(),
      event: z.string().optional(),
      matcher: z.string().optional(),
      if: z.string().optional(),
      command: z.string().optional(),
      args: z.array(z.string()).optional(),
      cwd: z.string().optional(),
      env: strings,
      headers: strings,
      call: z.custom<JsonObject>(isObject).optional(),
    }),
  ),
  closure: z.strictObject({ root: z.string(), files: fileRecords }).optional(),
  hash,
});

const commit = z.string().regex(/^(?:[0-9a-f]{40}|[0-9a-f]{64})$/);

const pin = z.strictObject({ url: z.string(), ref: z.string(), tag: z.string().optional(), commit });

const fragment = z.strictObject({
  file: z.string(),
  at: z.string().optional(),
  id: z.string(),
  hash,
  adopted: z.boolean().optional(),
});

const baseline = z.strictObject({
  name: z.string(),
  chain: z.array(z.string()).min(1),
  pin: pin.optional(),
  root: z.string().default(""),
  patches: strings,
  digest: hash,
  manifest: z.string(),
});

const entry = z.strictObject({
  kind: z.enum(KINDS),
  name: z.string().refine(isSafeName),
  source: z.string(),
  from: z.string().optional(),
  path: z.string(),
  targets: z.array(z.string()),
  at: z.string().refine(isSafePath).optional(),
  enabled: z.literal(false).optional(),
  switches: z.array(z.string()).optional(),
  avoids: z.array(z.string()).optional(),
  subfolders: z.record(z.string(), z.string().refine(isSafePath)).optional(),
  within: z.string().optional(),
  activation: z.enum(["always", "glob", "request", "manual"]).optional(),
  oversized: z.boolean().optional(),
  inputs: hash,
  renderer: z.int(),
  digest: hash.optional(),
  through: z.array(z.string()).optional(),
  members: z.array(z.string()).optional(),
  host: z
    .strictObject({
      source: z.string(),
      url: z.string(),
      root: z.string().refine(isSafePath).optional(),
      ref: z.string(),
      listing: z.strictObject({ path: z.string().refine(isSafePath), text: z.string() }),
    })
    .optional(),
  needs: z
    .array(
      z.strictObject({
        id: z.string(),
        version: z.string().optional(),
        skills: z.array(z.string()).optional(),
      }),
    )
    .optional(),
  meets: z
    .strictObject({
      id: z.string(),
      version: z.string().optional(),
      root: z.string().refine(isSafePath).optional(),
    })
    .optional(),
  styles: z.array(z.string().refine(isSafeName)).optional(),
  variables: z.array(z.string()).optional(),
  plugin: z.string().refine(isSafeName).optional(),
  alias: z.string().optional(),
  withheld: z.array(z.string()).optional(),
  choices: hash.optional(),
  patch: hash.optional(),
  held: commit.optional(),
  scripts: z.string().optional(),
  assets: z.array(z.string()).optional(),
  exec: exec.optional(),
  trust: z.array(hash).optional(),
  folders: z.array(z.strictObject({ at: z.array(z.string()), files: fileRecords })).optional(),
  files: fileRecords.optional(),
  fragments: z.array(fragment).optional(),
});

export const lockSchema = z.strictObject({
  lockfileVersion: z.literal(LOCKFILE_VERSION),
  baselines: z.array(baseline).optional(),
  sources: pairs(pin).optional(),
  entries: z.array(entry).optional(),
  off: z.array(fragment.extend({ entity: z.string() })).optional(),
  assets: pairs(fileRecords).optional(),
  shared: pairs(
    z.strictObject({
      created: z.boolean().optional(),
      keep: z.array(z.string()).optional(),
      nulls: strings,
      added: z.array(z.string()).optional(),
      blank: z.boolean().optional(),
    }),
  ).optional(),
});

export type StoredFragment = z.infer<typeof fragment>;

export type StoredEntry = z.infer<typeof entry>;

/** In the order in which they are written. */
export const ENTRY_KEYS = entry.keyof().options;
