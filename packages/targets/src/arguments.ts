import { ENTITY_KINDS, isSafeName, isSafePath, once, PalmError } from "@palm/core/internal";
import * as z from "zod";
import { TARGETS } from "./adapters";
import { type Adapter, asTarget, type Target } from "./target";

// Types do not bind a caller in JavaScript, who should get a coded error all the same.

export function targetOf(given: string | Adapter): Target {
  if (typeof given !== "string") return asTarget(given);
  const target = TARGETS.find(({ id, aliases }) => id === given || aliases?.includes(given));
  if (target) return target;
  const ids = TARGETS.map(({ id }) => id).join(", ");
  throw new PalmError("E_USAGE", `"${given}" is not a target. The built-in ones are ${ids}.`);
}

const textThat = (isSound: (text: string) => boolean, rule: string): z.ZodType =>
  z.string(rule).refine(isSound, rule);
const relativePath = (key: string): z.ZodType =>
  textThat(
    (path) => path === "" || isSafePath(path.replace(/^<palm>\//, "")),
    `${key} is a relative path that does not lead upwards`,
  ).optional();
/** Bytes from another realm, such as a frame of a page, are no instance of this one's `Uint8Array`. */
const bytes = (rule: string): z.ZodType => z.custom((value) => ArrayBuffer.isView(value), rule);

const schemas = once((): Record<"convert" | "read" | "render", z.ZodType> => {
  const [fileRule, inputRule, toRule, entityRule] = [
    "A file has a path, and text or bytes as its content",
    "A file has a path and bytes",
    "The options must say which harness to convert to",
    "An entity has a kind, and a name of letters, digits and hyphens",
  ];
  const kinds = z.enum(ENTITY_KINDS, `kind is one of ${ENTITY_KINDS.join(", ")}`);
  const scope = z.enum(["project", "global"], "scope is project or global").optional();
  const as = textThat(isSafeName, "as takes letters, digits and hyphens").optional();
  const anything = z.unknown().optional();
  const convert = {
    to: z.custom((to) => [to ?? []].flat().length > 0, toRule),
    from: anything,
    kind: kinds.optional(),
    scope,
    as,
    pluginRoot: relativePath("pluginRoot"),
    loadOnce: anything,
    bridgeHooks: anything,
  };
  const targetsRule = "The options must list the targets to render for";
  return {
    convert: z.tuple([
      z.object(
        { path: z.string(fileRule), content: z.union([z.string(), bytes(fileRule)], fileRule) },
        fileRule,
      ),
      z.strictObject(convert, {
        error: ({ code }) =>
          code === "unrecognized_keys" ? `The options are ${Object.keys(convert).join(", ")}` : toRule,
      }),
    ]),
    read: z.tuple([
      z.object({ path: z.string(inputRule), bytes: bytes(inputRule) }, inputRule),
      z.object({ kind: kinds.optional() }),
    ]),
    render: z.tuple([
      z.object({ kind: kinds, name: textThat(isSafeName, entityRule) }, entityRule),
      z.object(
        {
          targets: z.array(z.unknown(), targetsRule),
          scope,
          as,
          at: relativePath("at"),
          files: relativePath("files"),
        },
        targetsRule,
      ),
    ]),
  };
});

export function checkArguments(name: keyof ReturnType<typeof schemas>, ...given: unknown[]): void {
  const [issue] = schemas()[name].safeParse(given).error?.issues ?? [];
  if (issue) throw new PalmError("E_USAGE", `${issue.message}.`);
}
