import {
  type Agent,
  baseOf,
  type Container,
  decode,
  type EntityFile,
  type EntityKind,
  FileError,
  type Instruction,
  isObject,
  isPlainName,
  type Json,
  type JsonObject,
  own,
  parentOf,
  portableName,
} from "@palm/core/internal";
import { type DocumentFormat, parseDocument } from "@palm/merge/documents";
import { TARGETS } from "../adapters";
import type { InputFile } from "../agents/read";
import { mainPlaces } from "../places";
import type { Place, Target } from "../target";

/**
 * The formats that a source's file can be taken for by its keys, or by a word in its path. Names and trust hashes follow
 * from that guess, so this list never grows, and no adapter from outside joins it. The first is the default.
 */
const GUESSABLE =
  "claude codex copilot cursor gemini opencode antigravity windsurf devin hermes kiro omp dsh grok qoder openclaw penguin pi";

/** The harnesses whose formats are guessed, the default first. @beta */
export const SOURCE_FORMATS: readonly Target[] = GUESSABLE.split(" ").flatMap((id) =>
  TARGETS.filter((target) => target.id === id),
);

/** Whether a source's file can be taken for this harness's by a guess. @beta */
export function isSourceFormat(id: string): boolean {
  return SOURCE_FORMATS.some((target) => target.id === id);
}

/** Any other harness counts only for a file in its own folder. */
export function formatsFor(path: string, kind: EntityKind, formats: readonly Target[]): Target[] {
  return formats.filter((target) => isSourceFormat(target.id) || ownerOfFolder(path, kind, [target]));
}

/** A file's name without the ending that shows its format: `go` for `go.instructions.md`. @beta */
export function stemOf(path: string): string {
  return baseOf(path).replace(/(\.(agent|chatmode|instructions|prompt))?\.(mdc?|toml)$/i, "");
}

/** A name as it is, if that is one safe path segment, and otherwise its portable form. @beta */
export function safeName(written: string): string {
  return isPlainName(written) ? written : portableName(written);
}

export function ownerOfFolder(
  path: string,
  kind: EntityKind,
  targets: readonly Target[],
): Target | undefined {
  const holdsIt = (place: Place): boolean => `/${path}`.includes(`/${parentOf(place.path)}/`);
  return targets.find((target) => mainPlaces(target, kind, "project").some(holdsIt));
}

/** A config's map, with comments and trailing commas allowed. @beta */
export function parseConfig({ path, bytes }: InputFile): JsonObject {
  const format = configFormatOf(path) ?? "jsonc";
  const value = parseDocument(decode(bytes), { format, file: path }) ?? {};
  if (isObject(value)) return value;
  throw new FileError("E_PARSE", `${path}:1: the top level must be a map.`, { path, line: 1 });
}

const CONFIG_FORMATS = { toml: "toml", yaml: "yaml", yml: "yaml", jsonc: "jsonc", json5: "json5" } as const;

/** The format that a config's ending shows. `.json` shows none, since many such files have comments. */
export function configFormatOf(path: string): DocumentFormat | undefined {
  return own(CONFIG_FORMATS, path.split(".").at(-1) ?? "");
}

/** A config in the format of the harness that loads it. */
export function parseLoaded({ path, bytes }: InputFile, { format }: Container): Json | undefined {
  return parseDocument(decode(bytes), { format: format as DocumentFormat, file: path });
}

/** For an entity that is one file. */
export function soleFile({ path, original }: Agent | Instruction): EntityFile[] {
  return [{ path: baseOf(path), bytes: original, executable: false }];
}
