import {
  type Agent,
  asText,
  baseOf,
  decode,
  type EntityKind,
  type Instruction,
  isSafeName,
  type JsonObject,
  leftOver,
  oneLine,
  PalmError,
  parentOf,
  portableName,
  readMarkdown,
} from "@palm/core/internal";
import { TARGETS } from "./adapters";
import { parseAgentFile, toAgent } from "./agents/read";
import { ALWAYS } from "./instructions/support";
import { placesIn, ruleFor } from "./places";
import type { Target } from "./target";

export interface InputFile {
  /** Its name and folder help to tell the format. */
  path: string;
  bytes: Uint8Array;
}

export interface FormatOptions {
  /** The format, where the caller knows it. Otherwise the path and the keys decide. */
  format?: Target;
  /** The formats to choose from. The first is the default. */
  formats?: readonly Target[];
}

/** A file's name without the ending that shows its format: `go` for `go.instructions.md`. */
export function stemOf(path: string): string {
  return baseOf(path).replace(/(\.(agent|chatmode|instructions|prompt))?\.(mdc?|toml)$/i, "");
}

/** Reads an agent in any harness's format. It is named as it declares, if that can be a file name. */
export function readAgent(file: InputFile, { format, formats = TARGETS }: FormatOptions = {}): Agent {
  const parsed = parseAgentFile(file);
  const target = format ?? agentFormatOf(file.path, parsed.data, formats);
  const declared = declaredName(parsed.data, file.path);
  const name = declared !== undefined && isSafeName(declared) ? declared : fileName(file.path);
  return toAgent(file, parsed, name, target as Target);
}

function agentFormatOf(path: string, data: JsonObject, formats: readonly Target[]): Target | undefined {
  const recognising = formats.filter(({ agents }) => agents?.recognises(path, data));
  const owners = formats.filter((target) => !target.agents?.sharesFolder || recognising.includes(target));
  // Formats can have a tool's name in common, so one must know the whole list unless the file's name shows it.
  const isCertain = ({ agents }: Target): boolean =>
    agents?.recognises(path, {}) || !agents?.access.read(data).allow?.some(({ type }) => type === "unknown");
  return ownerOfFolder(path, "agent", owners) ?? recognising.find(isCertain) ?? recognising[0] ?? formats[0];
}

/** Reads a rule in any harness's format. It is named after its file. */
export function readInstruction(
  file: InputFile,
  { format, formats = TARGETS }: FormatOptions = {},
): Instruction {
  const markdown = readMarkdown(decode(file.bytes), file.path);
  const { data, body } = markdown;
  const hasSuffix = ({ instructions }: Target): boolean =>
    file.path.endsWith(instructions?.format?.suffix ?? "/");
  const keysIn = ({ instructions }: Target): number => {
    const { accepts, keys = [] } = instructions?.format ?? {};
    return accepts?.(data) === false ? 0 : keys.filter((key) => key in data).length;
  };
  // Several formats share keys. The one that explains the most wins, and of equals the one whose folder it is in.
  const most = Math.max(...formats.map(keysIn));
  const best = formats.filter((target) => most > 0 && keysIn(target) === most);
  const accepting = formats.filter(({ instructions }) => instructions?.format?.accepts?.(data));
  const target =
    format ??
    formats.find(hasSuffix) ??
    ownerOfFolder(file.path, "instruction", best) ??
    best[0] ??
    ownerOfFolder(file.path, "instruction", accepting) ??
    (formats[0] as Target);
  const own = target.instructions?.format;
  const { activation, globs } = own?.read(data) ?? ALWAYS;
  return {
    kind: "instruction",
    name: fileName(file.path),
    path: file.path,
    description: asText(data.description),
    format: target.id,
    original: file.bytes,
    body,
    activation,
    globs: globs.map(oneLine),
    extra: leftOver(markdown, ["description", ...(own?.keys ?? [])]),
  };
}

/** The `name` in frontmatter. One that would lead out of its folder refuses the entity. */
export function declaredName(data: JsonObject, path: string): string | undefined {
  const name = asText(data.name);
  if (name !== undefined && /(^|[/\\])\.\.([/\\]|$)|^\.$|^[/\\~]|^[A-Za-z]:[/\\]|\p{Cc}/u.test(name)) {
    throw new PalmError(
      "E_UNSAFE",
      `${path} declares the name "${name}", which is not one safe path segment.`,
    );
  }
  return name;
}

function fileName(path: string): string {
  const stem = stemOf(path);
  return isSafeName(stem) ? stem : portableName(stem);
}

function ownerOfFolder(path: string, kind: EntityKind, targets: readonly Target[]): Target | undefined {
  return targets.find((target) =>
    placesIn(ruleFor(target, kind, "project")).some((place) =>
      `/${path}`.includes(`/${parentOf(place.path)}/`),
    ),
  );
}
