import { isAbsolute } from "node:path";
import { isObject, PalmError } from "@palm/core/internal";
import * as z from "zod";
import type { Context } from "../context";
import { installUsage } from "../hints";

// Types do not bind a caller in JavaScript, who should get a coded error all the same.

const text = z.string("must be a string");
const texts = z.array(z.string("must be a list of strings"), "must be a list of strings");
const STRINGS =
  "source sourceName root as at category from to file name kind grep query out command url transport";
const LISTS = "names targets only exclude allowExec extends args env headers literal";

/** A field means the same in every request that has it. */
const FIELDS: Record<string, z.ZodType> = Object.fromEntries([
  ...STRINGS.split(" ").map((field) => [field, text] as const),
  ...LISTS.split(" ").map((field) => [field, texts] as const),
]);

/** A relative folder would be taken from the process's own. */
const folder = z.custom(
  (path) => typeof path === "string" && isAbsolute(path) && !path.includes("\0"),
  "must be an absolute path",
);

function checkShape(subject: string, value: unknown, shape: z.ZodRawShape): void {
  const [issue] = z.object(shape, "must be an object").safeParse(value).error?.issues ?? [];
  if (issue) throw new PalmError("E_USAGE", `${String(issue.path[0] ?? subject)} ${issue.message}.`);
}

export function checkRequest<T extends object>(request: T, ...required: (keyof T)[]): T {
  const shape = Object.entries(FIELDS).map(([field, type]) => [
    field,
    required.includes(field as keyof T) ? type : type.optional(),
  ]);
  checkShape("The request", request, Object.fromEntries(shape));
  return request;
}

export function checkContext(context: Context): void {
  checkShape("The context", context, {
    cwd: folder,
    home: folder,
    env: z.custom(isObject, "must be an object"),
  });
}

/** Only the marks' names are repeated, so a `NAME=value` is refused before it can reach a hint. */
export function checkMarks(literal: readonly string[] = []): void {
  if (literal.some((name) => !/^[\w.-]+$/.test(name)))
    throw installUsage("--literal takes the name of a variable, header or flag, without its value.");
}
