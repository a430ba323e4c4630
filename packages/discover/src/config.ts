import { attempt, decode, FileError, isObject, type JsonObject, PalmError } from "@palm/core/internal";
import { parseDocument } from "@palm/merge";

/** A JSON or YAML file's map, with comments and trailing commas allowed; or why it cannot be read. */
export function parseConfig(file: string, bytes: Uint8Array | undefined): JsonObject | PalmError {
  if (!bytes)
    return new FileError("E_UNSAFE", `${file} is a symlink that leaves the source.`, { path: file });
  const value = attempt(() =>
    parseDocument(decode(bytes), { format: /\.ya?ml$/.test(file) ? "yaml" : "jsonc", file }),
  );
  if (value instanceof PalmError || isObject(value)) return value;
  if (value === undefined || value === null) return {};
  return new FileError("E_PARSE", `${file}: the top level must be a map.`, { path: file });
}
