import { attempt, helpFor, isObject, type Json, type JsonObject, own, PalmError } from "@palm/core/internal";
import { type Imported, leaveOut } from "./imported";

type Part = Partial<Imported>;

/** The keys that a reader deals with, and the reason for each that it knows and cannot carry over. */
export interface Keys {
  read: readonly string[];
  unsupported?: Readonly<Record<string, string>>;
}

/** Leaves out each key that is not read. One with an empty value asks for nothing, so nothing is lost. */
export function otherKeys(data: JsonObject, { read, unsupported }: Keys, owner?: string): Part {
  const leftOut = Object.entries(data)
    .filter(([key, value]) => !read.includes(key) && !isEmpty(value))
    .map(([key]) => ({
      what: `the key ${key}${owner ? ` of ${owner}` : ""}`,
      why: own(unsupported, key) ?? "palm does not know it.",
    }));
  return { leftOut };
}

function isEmpty(value: Json | undefined): boolean {
  return (value ?? "") === "" || (typeof value === "object" && Object.keys(value ?? {}).length === 0);
}

/** Reads each item of a list. A lone item counts as a list of one. */
export function eachItem(value: Json | undefined, read: (item: Json, position: number) => Part[]): Part[] {
  return isEmpty(value) ? [] : [value ?? null].flat().flatMap((item, index) => read(item, index + 1));
}

export function asObject(value: Json | undefined): JsonObject {
  return isObject(value) ? value : {};
}

export function notThisFormat(file: string, tool: string, lack: string): PalmError {
  return new PalmError("E_PARSE", `${file} is not a manifest of ${tool}: ${lack}.`, helpFor("import"));
}

/** A damaged lock costs the commits that it pins, and not the import. */
export function readLock(name: string, parse: () => Json | undefined): { lock: JsonObject; problem: Part } {
  const lock = attempt(parse);
  if (!(lock instanceof PalmError)) return { lock: asObject(lock), problem: {} };
  return { lock: {}, problem: leaveOut(`the commits in ${name}`, lock.message) };
}

/** A path from a manifest in a form that no one takes for `owner/repo`. */
export function folderAddress(path: string): string {
  const forward = path.replaceAll("\\", "/");
  return /^(\.{1,2}(\/|$)|[/~]|[A-Za-z]:)/.test(forward) ? forward : `./${forward}`;
}
