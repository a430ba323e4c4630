import { isObject, type Json, PalmError, printable, truncate } from "@palm/core/internal";
import type { KeyPath } from "./types";

export function wrongType(file: string, path: KeyPath, wanted: "a map" | "a list", found: Json): PalmError {
  return new PalmError("E_PARSE", `${file}: ${nameOf(path)} must be ${wanted}, but it is ${kindOf(found)}.`);
}

export function missingItem(file: string, path: KeyPath): PalmError {
  return new PalmError("E_PARSE", `${file}: there is no list item at ${nameOf(path)}.`);
}

/** `advice` says how to rewrite the value so that palm can edit it. */
export function cannotSplice(file: string, path: KeyPath, advice: string): PalmError {
  return new PalmError("E_PARSE", `${file}: palm cannot edit ${nameOf(path)} as it is written. ${advice}`);
}

export function nameOf(path: KeyPath): string {
  if (path.length === 0) return "the top level";
  const steps = path.map((key, index) => (typeof key === "number" ? `[${key}]` : index ? `.${key}` : key));
  return printable(truncate(steps.join(""), 200));
}

function kindOf(value: Json): string {
  if (value === null) return "null";
  if (Array.isArray(value)) return "a list";
  return isObject(value) ? "a map" : `a ${typeof value}`;
}
