import { isSafeName, isSafePath } from "@palm/core/internal";
import * as z from "zod";
import { WARNING_CODES } from "./accept";
import type { PersonalSwitch } from "./manifest";

const safeName = z.string().refine(isSafeName, "must be letters, digits, dots, hyphens and underscores");

const folder = z
  .string()
  .overwrite((path) => path.replace(/^\.\//, "").replace(/\/$/, ""))
  .refine((path) => path === "." || isSafePath(path), "must be a relative path that does not lead upwards");

/** A server's name in the MCP registry. It cannot start as an option does. @beta */
export const REGISTRY_NAME = /^[A-Za-z0-9][A-Za-z0-9.-]{0,199}\/[\w.-]{1,200}$/;

/** A version there. @beta */
export const REGISTRY_VERSION = /^[A-Za-z0-9][\w.+!~-]{0,254}$/;

function isRelease(text: string): boolean {
  const [name = "", version = "", ...rest] = text.split("@");
  return (
    REGISTRY_NAME.test(name) && REGISTRY_VERSION.test(version) && version !== "latest" && rest.length === 0
  );
}

const globs = z.array(z.string());
const number = z
  .string()
  .refine((text) => Number(text) > 0, "must be a number above 0")
  .transform(Number);
const flag = z.boolean().optional();
const members = z.array(z.string()).optional();
const strings = z.record(z.string(), z.string()).optional().describe("Write ${NAME} for a variable");

const extension = z.strictObject({
  source: z.string().min(1).describe("The repository or folder that has the baseline's palm.yaml"),
  exclude: members.describe("Does not inherit these, each as [kind:]name"),
});

const patterns = z.array(z.string().min(1)).optional();

/** A baseline or one person's manifest takes its targets from the project's. */
export type ManifestRole = "baseline" | "personal";

/** The schema of a manifest in one of the other roles. */
export function roleSchema(targetIds: readonly string[], role: ManifestRole | undefined) {
  const schema = manifestSchema(targetIds);
  const targets = schema.shape.targets.optional();
  if (role !== "personal") return role ? schema.extend({ targets }) : schema;
  const name = z.string().min(1);
  const disable = z.array(z.union([name, z.strictObject({ name, targets })])).optional();
  return schema.omit({ extends: true, loadOnce: true, bridgeHooks: true }).extend({ targets, disable });
}

/** The schema of `palm.yaml`, for a given set of target ids. */
export function manifestSchema(targetIds: readonly string[]) {
  const targets = z.array(z.enum(targetIds));
  const switches = {
    targets: targets.optional().describe("Installs it for these of the project's targets only"),
    enabled: flag.describe("false takes its files out, and keeps its pin and its trust"),
    disabledFor: targets.optional().describe("Switches it off for these targets alone"),
  };
  const category = safeName
    .optional()
    .describe("The skills' folder, in a harness that sorts them into categories");
  const allowTools = flag.describe("Keeps what allowed-tools pre-approves, which then needs consent");
  const common = {
    name: z
      .string()
      .min(1)
      .describe("Its name in the source, or folder/name where the source has the name twice"),
    as: safeName.optional().describe("Installs it under this name"),
    needs: members.describe("The siblings that come and go with it, each as kind:name"),
    patch: folder.optional().describe("The file with your changes to it, which palm patch writes"),
    ...switches,
  };
  const listOf = <Shape extends z.ZodRawShape>(shape: Shape) =>
    z.array(z.union([z.string().min(1), z.strictObject(shape)])).optional();

  const source = z.strictObject({
    url: z.string().optional().describe("A git URL, when the key is not owner/repo or ./folder"),
    ref: z.string().optional().describe("A tag, branch, commit or semver range"),
    root: folder.optional().describe("The subfolder of the repository to read"),
    layout: z
      .strictObject({
        skills: globs,
        commands: globs,
        agents: globs,
        instructions: globs,
        hooks: globs,
        mcp: globs,
      })
      .partial()
      .optional()
      .describe("Globs that replace detection"),
    skills: listOf({ ...common, category, allowTools }),
    agents: listOf(common),
    instructions: listOf({ ...common, at: folder.optional().describe("The subfolder that it applies to") }),
    hooks: listOf(common),
    mcp: listOf(common),
    plugins: listOf({
      name: common.name,
      needs: common.needs,
      ...switches,
      category,
      allowTools,
      only: members.describe("Installs these members only, each as [kind:]name"),
      exclude: members.describe("Leaves these members out, each as [kind:]name"),
      rename: z.record(z.string(), safeName).optional().describe("Other names for members, by kind:name"),
      off: z
        .record(z.string(), targets)
        .optional()
        .describe("The members that are off, by kind:name, each for these targets or all"),
      patches: z
        .record(z.string(), folder)
        .optional()
        .describe("The files with your changes to members, by kind:name"),
      settings: z
        .record(z.string(), z.union([z.string(), z.array(z.string())]))
        .optional()
        .describe("Values for the keys of its userConfig. Write ${NAME} for a secret"),
    }),
  });

  const server = z.strictObject({
    registry: z
      .string()
      .refine(isRelease, "must be a name and an exact version, such as io.example/notes@1.2.0")
      .optional()
      .describe("Its name and version in the MCP registry, which palm update follows"),
    command: z.string().optional().describe("The program of a stdio server"),
    args: z.array(z.string()).optional(),
    env: strings,
    cwd: z.string().optional(),
    url: z.string().optional().describe("The address of a remote server"),
    headers: strings,
    type: z.enum(["stdio", "http", "sse"]).optional(),
    includeTools: z.array(z.string()).optional(),
    excludeTools: z.array(z.string()).optional(),
    oauth: z
      .strictObject({
        clientId: z.string(),
        clientSecret: z.string().describe("A reference, such as ${NAME}"),
        scopes: z.array(z.string()),
        callbackPort: number,
        redirectUri: z.string(),
        authServerMetadataUrl: z.string(),
        authorizationUrl: z.string(),
        tokenUrl: z.string(),
        resource: z.string(),
      })
      .partial()
      .optional()
      .describe("For a remote server that needs a registered client"),
    timeoutSeconds: number.optional().describe("How long a tool call may take"),
    startupSeconds: number.optional().describe("How long the server may take to start"),
    literal: z
      .array(z.string())
      .optional()
      .describe(
        "The variables, headers and arguments that are written as they are, however secret they look",
      ),
    harnessKeys: z
      .record(z.string(), z.record(z.string(), z.unknown()))
      .optional()
      .describe("By harness, further keys that it alone gets, as its own config spells them"),
    ...switches,
  });

  return z.strictObject({
    targets: targets.describe("The harnesses to write files for"),
    loadOnce: flag.describe(
      "Places each entity so that a harness which also reads others' files gets it once",
    ),
    bridgeHooks: flag.describe(
      "Runs a hook through a small bridge in the harnesses that it was not written for. On unless false",
    ),
    extends: z
      .union([z.string().min(1), z.array(z.union([z.string().min(1), extension]))])
      .optional()
      .describe("Baselines whose palm.yaml this one inherits. A later one wins"),
    policy: z
      .strictObject({
        sources: patterns.describe("The repositories that may be used, as globs on host/path"),
        servers: patterns.describe("The hosts that remote MCP servers may use, as globs"),
      })
      .optional()
      .describe("What may be used here, and in whatever extends this"),
    catalogs: z
      .array(z.string().min(1))
      .optional()
      .describe("Sources that palm search looks in, before the built-in ones"),
    sources: z.record(z.string(), source).optional(),
    mcp: z
      .record(
        safeName,
        server.refine(({ command, url }) => !command !== !url, "needs either a command or a url"),
      )
      .optional()
      .describe("MCP servers that come from no source"),
    accept: z
      .array(
        z.strictObject({
          code: z.enum(WARNING_CODES).describe("The warning's code. An error cannot be accepted"),
          entry: z.string().min(1).describe("What it is about, as the warning gives it"),
        }),
      )
      .optional()
      .describe("Known warnings, which then pass a strict check"),
  });
}

export type ManifestData = Partial<z.infer<ReturnType<typeof manifestSchema>>> & {
  disable?: (string | PersonalSwitch)[];
};

/** Every key of the schema, for suggesting the one that a typo meant. */
export function keysAt(schema: z.ZodType, path: readonly PropertyKey[]): string[] {
  if (schema instanceof z.ZodOptional) return keysAt(schema.unwrap() as z.ZodType, path);
  if (schema instanceof z.ZodUnion)
    return schema.options.flatMap((option) => keysAt(option as z.ZodType, path));
  const [key, ...rest] = path;
  if (schema instanceof z.ZodArray) return keysAt(schema.element as z.ZodType, rest);
  if (schema instanceof z.ZodRecord) return keysAt(schema.valueType as z.ZodType, rest);
  if (!(schema instanceof z.ZodObject)) return [];
  return key === undefined ? Object.keys(schema.shape) : keysAt(schema.shape[String(key)], rest);
}
