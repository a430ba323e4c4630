import {
  asText,
  baseOf,
  type Container,
  decode,
  type Entity,
  type EntityKind,
  isObject,
  type Json,
  type JsonObject,
  matchesGlob,
  type Note,
  own,
  PalmError,
  parentOf,
  portableName,
  readMarkdown,
  uniqueBy,
} from "@palm/core/internal";
import { parseDocument, valueAt } from "@palm/merge/documents";
import { readVariant } from "./hooks/dialect";
import { eventsIn, eventsOf } from "./hooks/layouts";
import { readHandlers } from "./hooks/read";
import type { Load } from "./loads/support";
import { BLANK_PROBE } from "./places";
import { type InputFile, readAgent, readInstruction, stemOf } from "./read";
import { definitionsIn, readServer } from "./servers/read";
import { readCommand } from "./skills/command";
import type { Target } from "./target";

export interface Reading {
  entities: Entity[];
  notes: Note[];
}

interface Sense {
  kind: EntityKind;
  /** Undefined where the file's content is to show the format. */
  target?: Target;
  load?: Load;
}

/** What a file is by its name, where it lies in no harness's folder. */
const BY_NAME: readonly (readonly [EntityKind, globs: readonly string[]])[] = [
  ["skill", ["SKILL.md", "*.prompt.md", ...under(["commands", "prompts"], ["md", "toml"])]],
  ["agent", ["*.agent.md", "*.chatmode.md", ...under(["agents"], ["md", "toml"])]],
  ["instruction", ["*.mdc", "*.instructions.md", ...under(["rules", "instructions"], ["md"])]],
  ["hook", ["*hooks*.json", "hooks/*.json"]],
  ["mcp", ["*mcp*.json", "*-extension.json"]],
];

function under(folders: readonly string[], endings: readonly string[]): string[] {
  return folders.flatMap((folder) => endings.map((ending) => `${folder}/**/*.${ending}`));
}

/** Reads one file in any harness's format. A config can hold several entities, of two kinds. */
export function readFile(
  file: InputFile,
  { kind, from, formats }: { kind?: EntityKind; from?: Target; formats: readonly Target[] },
): Reading {
  const senses = (from ? [from] : formats).flatMap((target) =>
    target.loads.map((load): Sense => ({ kind: load.kind, target, load })),
  );
  const possible = senses.filter((sense) => (kind ?? sense.kind) === sense.kind);
  const byPath = uniqueBy(
    possible.filter((sense) => isLoaded(file.path, sense)),
    (sense) => sense.kind,
  );
  const named =
    kind ?? BY_NAME.find(([, globs]) => globs.some((glob) => matchesGlob(file.path, `**/${glob}`)))?.[0];
  const fallback =
    named && ((from && possible.find((sense) => sense.kind === named)) ?? { kind: named, target: from });
  const chosen = byPath.length > 0 ? byPath : fallback ? [fallback] : [];
  if (chosen.length === 0)
    throw new PalmError("E_USAGE", `The path ${file.path} does not show what the file is. Give its kind.`);
  const readings = chosen.map((sense) => READERS[sense.kind](file, sense, formats));
  return {
    entities: readings.flatMap(({ entities }) => entities),
    notes: readings.flatMap(({ notes }) => notes),
  };
}

function isLoaded(path: string, { target, load }: Sense): boolean {
  const patterns = [load?.project, load?.global].flatMap((paths = []) =>
    typeof paths === "function" ? paths(BLANK_PROBE) : paths,
  );
  const atDefault = (pattern: string): string =>
    pattern
      .replace(/^<([\w-]+)>/, (_, token: string) => target?.homes[token]?.default ?? "")
      .replace(/^\//, "");
  return patterns.some((pattern) => matchesGlob(path, `**/${atDefault(pattern)}`));
}

const only = (...entities: Entity[]): Reading => ({ entities, notes: [] });

const READERS: Record<EntityKind, (file: InputFile, sense: Sense, formats: readonly Target[]) => Reading> = {
  skill(file) {
    if (baseOf(file.path) !== "SKILL.md") {
      const { entity, notes } = readCommand(file, portableName(stemOf(file.path)) || "command");
      return { entities: [entity], notes };
    }
    const { data } = readMarkdown(decode(file.bytes), file.path);
    const name = portableName(asText(data.name) ?? baseOf(parentOf(file.path))) || "skill";
    const files = [{ path: "SKILL.md", bytes: file.bytes, executable: false }];
    return only({
      kind: "skill",
      name,
      path: parentOf(file.path),
      description: asText(data.description),
      files,
      isCommand: false,
    });
  },
  agent: (file, { target: format }, formats) => only(readAgent(file, { format, formats })),
  instruction: (file, { target }, formats) =>
    only(readInstruction(file, { format: target?.instructions?.format ? target : undefined, formats })),
  hook(file, { target, load }, formats) {
    const config = parse(file, load?.container);
    const events = load?.container ? eventsAt(config, load.container) : eventsIn(config);
    const { path } = file;
    const variant = target
      ? { format: target.id, path, handlers: readHandlers(events, target.hooks?.timeoutPerSecond) }
      : readVariant(events, path, formats);
    const stem = portableName(baseOf(path).replace(/\..*/, ""));
    const name = /^(settings|config|)$/.test(stem) ? "hooks" : stem;
    return variant.handlers.length > 0
      ? only({ kind: "hook", name, path, root: "", variants: [variant] })
      : only();
  },
  mcp(file, { load }) {
    const config = parse(file, load?.container);
    const definitions = load?.container ? definitionsAt(config, load.container, load) : definitionsIn(config);
    return only(
      ...definitions.map(([name, definition]) => readServer(name, definition, { path: file.path, root: "" })),
    );
  },
};

function parse({ path, bytes }: InputFile, container: Container | undefined): Json | undefined {
  const byName = /\.toml$/.test(path) ? "toml" : /\.ya?ml$/.test(path) ? "yaml" : "json5";
  return parseDocument(decode(bytes), {
    format: container && container.format !== "markdown" ? container.format : byName,
    file: path,
  });
}

function eventsAt(config: Json | undefined, container: Container): Json | undefined {
  const held = valueAt(config, container.at);
  if (container.holds !== "keys" || !isObject(held)) return held;
  const events: Record<string, Json[]> = {};
  const sets = Object.values(held).filter((set) => isObject(set) && set.enabled !== false);
  for (const [event, list] of sets.flatMap((set) => Object.entries(eventsOf(set, container)))) {
    if (Array.isArray(list)) events[event] = [...(own(events, event) ?? []), ...list];
  }
  return events;
}

function definitionsAt(
  config: Json | undefined,
  { at, holds, members = "", nameAt = [] }: Container,
  { read }: Load,
): [string, JsonObject][] {
  const held = valueAt(config, at);
  const items = [held].flat().filter(isObject);
  const entries: [Json | undefined, Json][] =
    holds === "keys"
      ? Object.entries(isObject(held) ? held : {})
      : holds === "items"
        ? items.map((item) => [valueAt(item, nameAt), item])
        : items
            .flatMap((group) => [group[members]].flat().filter(isObject))
            .map((member) => [valueAt(member, nameAt), { [members]: [member] }]);
  return entries.flatMap(([name, entry]) => {
    const definition = isObject(entry) ? (read ? read(entry) : entry) : undefined;
    return typeof name === "string" && definition ? [[name, definition] as [string, JsonObject]] : [];
  });
}
