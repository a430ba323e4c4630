import {
  type Container,
  filled,
  fromPointer,
  type Json,
  omit,
  toPointer,
  unique,
  uniqueBy,
} from "@palm/core/internal";
import type { DocumentFormat, DocumentOptions, KeyPath } from "./documents";
import { restoreNull, spellingOfNull, withoutEmptyRoot } from "./documents/empties";
import { valueAt } from "./documents/values";
import { sizeOf } from "./entries";

/** What a removal must know to give back the bytes that were there before. @beta */
export interface EditMemory {
  /** JSON Pointers to containers that the user had, empty or null. */
  keep?: string[];
  /** For those that were null, how that was written: `null`, `~` or nothing. */
  nulls?: Record<string, string>;
  /** Top-level keys that were added for the harness's sake. */
  added?: string[];
  /** The file was there, with no value in it. */
  blank?: boolean;
}

export interface DataFile {
  text: string;
  root: Json | undefined;
  options: DocumentOptions;
}

/** In the other formats a root goes with its last member, and leaves no brackets. */
const BRACKETED: readonly DocumentFormat[] = ["json", "jsonc", "json5", "yaml"];

/** The memory after `containers` are filled and the keys in `added` are added. */
export function updateMemory(
  memory: EditMemory,
  { text, root, options }: DataFile,
  { containers, added }: { containers: readonly Container[]; added: readonly string[] },
): EditMemory {
  const paths = pathsTo(containers);
  const empty = paths.filter((path) => path.length > 0 && sizeOf(valueAt(root, path)) === 0).map(toPointer);
  const nulls = Object.fromEntries(
    paths
      .filter((path) => valueAt(root, path) === null)
      .map((path) => [toPointer(path), spellingOfNull(text, path, options)]),
  );
  return {
    blank: memory.blank || text === "" || (root === undefined && BRACKETED.includes(options.format)),
    keep: unique([...(memory.keep ?? []), ...empty, ...Object.keys(nulls)]),
    nulls: filled({ ...omit(memory.nulls ?? {}, empty), ...nulls }),
    added: unique([...(memory.added ?? []), ...added]),
  };
}

/** Where taking from `containers` left empty brackets that the user never wrote, puts back what was there. */
export function restoreEmpties(
  text: string,
  { blank, nulls = {} }: EditMemory,
  { containers, options }: { containers: readonly Container[]; options: DocumentOptions },
): string {
  // A harness whose YAML file is a list cannot load one without a list.
  const needsRoot =
    options.format === "yaml" && containers.some(({ at, holds }) => at.length === 0 && holds !== "keys");
  if (needsRoot || containers.length === 0) return text;
  const touched = new Set(pathsTo(containers).map(toPointer));
  const restored = Object.entries(nulls)
    .filter(([pointer]) => touched.has(pointer))
    .reduce(
      (rest, [pointer, spelling]) => restoreNull(rest, { path: fromPointer(pointer), spelling }, options),
      text,
    );
  return blank ? withoutEmptyRoot(restored, options) : restored;
}

/** The containers, and every map on the way to them from the root. */
export function pathsTo(containers: readonly Container[]): KeyPath[] {
  const paths = containers.flatMap(({ at }) => [[], ...at.map((_, index) => at.slice(0, index + 1))]);
  return uniqueBy(paths, toPointer);
}
