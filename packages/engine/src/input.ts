import { isAbsolute } from "node:path";
import { isObject, own, PalmError } from "@palm/core/internal";
import type { Context } from "./context";

const KINDS = {
  "a string": (value: unknown) => typeof value === "string",
  "a list of strings": (value: unknown) =>
    Array.isArray(value) && value.every((item) => typeof item === "string"),
  "an absolute path": (value: unknown) =>
    typeof value === "string" && isAbsolute(value) && !value.includes("\0"),
  "an object": isObject,
};

const STRINGS = "source sourceName root as at category from to file name kind grep out command url transport";
const LISTS = "names targets only exclude allowExec args env headers literal";

/** A field means the same in every request that has it. */
const FIELDS: Record<string, keyof typeof KINDS> = Object.fromEntries([
  ...STRINGS.split(" ").map((field) => [field, "a string"]),
  ...LISTS.split(" ").map((field) => [field, "a list of strings"]),
]);

/** Types do not bind a caller in JavaScript, who should get a coded error all the same. */
export function checkRequest(request: object, ...required: string[]): void {
  checkValue("The request", request, "an object");
  const given = Object.entries(request).filter(([, value]) => value !== undefined);
  for (const [field, value] of [
    ...required
      .map((name) => [name, undefined] as const)
      .filter(([name]) => !given.some(([other]) => other === name)),
    ...given,
  ]) {
    const kind = own(FIELDS, field);
    if (kind) checkValue(field, value, kind);
  }
}

/** A relative folder would be taken from the process's own. */
export function checkContext(context: Context): void {
  checkValue("The context", context, "an object");
  checkValue("cwd", context.cwd, "an absolute path");
  checkValue("home", context.home, "an absolute path");
  checkValue("env", context.env, "an object");
}

export function checkValue(name: string, value: unknown, kind: keyof typeof KINDS): void {
  if (!KINDS[kind](value)) throw new PalmError("E_USAGE", `${name} must be ${kind}.`);
}
