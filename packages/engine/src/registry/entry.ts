import { oneLine, PalmError, printable, truncate } from "@palm/core/internal";
import { REGISTRY_VERSION } from "@palm/manifest";
import { getJson, serviceError } from "@palm/sources/internal";
import * as z from "zod";
import type { Context } from "../context";
import { type Release, spellRelease } from "./name";
import { mcpRegistry } from "./service";

/** The key of `_meta` under which the registry states an entry's status. */
export const OFFICIAL = "io.modelcontextprotocol.registry/official";

// The registry is written in Go, where an empty text, `null` and an absent key all mean "none".
const text = z
  .string()
  .max(4000)
  .nullish()
  .transform((value) => value || undefined);

const listOf = <Item extends z.ZodType>(item: Item) =>
  z
    .array(item)
    .max(300)
    .nullish()
    .transform((items) => items ?? []);

const prose = z
  .string()
  .nullish()
  .transform((value) => (value ? shown(value, 200) : undefined));

const input = z.object({
  description: prose,
  isRequired: z.boolean().nullish(),
  isSecret: z.boolean().nullish(),
  format: text,
  value: text,
  default: text,
  choices: listOf(z.string().max(4000)),
});

const variables = z.record(z.string(), input).nullish();

const field = input.extend({
  type: text,
  name: text,
  valueHint: text,
  isRepeated: z.boolean().nullish(),
  variables,
});

const registryPackage = z.object({
  registryType: text,
  registryBaseUrl: text,
  identifier: text,
  version: text,
  fileSha256: text,
  transport: z.object({ type: text }).nullish(),
  runtimeArguments: listOf(field),
  packageArguments: listOf(field),
  environmentVariables: listOf(field),
});

const remote = z.object({ type: text, url: text, headers: listOf(field), variables });

export const entrySchema = z
  .object({
    server: z.object({
      name: z.string(),
      version: z.string().refine((version) => REGISTRY_VERSION.test(version) && version !== "latest"),
      packages: listOf(registryPackage),
      remotes: listOf(remote),
    }),
    _meta: z.object({ [OFFICIAL]: z.object({ status: text, statusMessage: prose }).nullish() }).nullish(),
  })
  .transform(({ server, _meta }) => ({ ...server, ..._meta?.[OFFICIAL] }));

/** One version of a server, as its publisher describes it. Only its name, version and prose are safe to print. */
export type RegistryEntry = z.infer<typeof entrySchema>;
export type RegistryPackage = z.infer<typeof registryPackage>;
export type RegistryRemote = z.infer<typeof remote>;
export type RegistryField = z.infer<typeof field>;
export type RegistryInput = z.infer<typeof input>;

/** The registry's text, fit for one line of a message. */
export function shown(value: string, most = 80): string {
  return truncate(printable(oneLine(value)), most);
}

/** Gives a deleted entry too, since its publisher may say why it was withdrawn. */
export async function fetchEntry(context: Context, release: Release): Promise<RegistryEntry> {
  const { name, version } = release;
  const service = mcpRegistry(context);
  context.onProgress?.({ step: "fetch", message: `Asking the MCP registry for ${name}` });
  const path = `/v0.1/servers/${encodeURIComponent(name)}/versions/${encodeURIComponent(version)}`;
  const reply = await getJson(service, `${path}?include_deleted=true`, context).catch((error: unknown) => {
    const isUnknown = error instanceof PalmError && error.code === "E_NOT_FOUND";
    throw isUnknown ? serviceError(service, "E_NOT_FOUND", `has no ${spellRelease(release)}`) : error;
  });
  const { data, error } = entrySchema.safeParse(reply);
  if (error) {
    const where = shown(error.issues[0]?.path.join(".") || "the top");
    throw serviceError(service, "E_PARSE", `sent an entry for ${name} that is malformed at ${where}`);
  }
  if (data.name !== name || (version !== "latest" && data.version !== version))
    throw serviceError(service, "E_PARSE", `sent another entry than ${spellRelease(release)}`);
  return data;
}

/** A sentence on an entry that is deprecated or deleted. */
export function statusText(entry: RegistryEntry): string | undefined {
  const { status, statusMessage } = entry;
  if (status !== "deprecated" && status !== "deleted") return undefined;
  const reason = statusMessage ? ` Its publisher says: "${statusMessage}"` : "";
  return `The MCP registry marks ${spellRelease(entry)} as ${status}.${reason}`;
}
