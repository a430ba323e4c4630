import { droppedKeys, isObject, type Json, type JsonObject, type Note, unique } from "@palm/core/internal";
import { entriesAt, nameOfEntry, valueAt } from "@palm/merge/documents";
import type { InputFile } from "./agents/read";
import { asEvents, eventsIn, objects } from "./hooks/layouts";
import { entriesOfEvents } from "./hooks/read";
import { parseConfig, parseLoaded } from "./kinds/formats";
import { DIALECT_KEY } from "./kinds/hook";
import { definitionAt } from "./kinds/mcp";
import type { Load } from "./loads/support";
import { definitionsIn, unusedKeysOf } from "./servers/read";

// A config holds more than its hooks and servers, and no entity stands for the rest. So it is told for the file.

/** One kind that was read from a config, and how its harness loads it. */
export interface ConfigWay {
  kind: "hook" | "mcp";
  load?: Load;
}

/** These say how to read what stands beside them. */
const FORM_KEYS = ["$schema", "version", DIALECT_KEY, "matcher", "enabled"];

/** Notes for all in a config that is in none of the hooks and servers that were read from it. */
export function unreadNotes(file: InputFile, ways: readonly ConfigWay[]): Note[] {
  const container = ways.find(({ load }) => load?.container)?.load?.container;
  const config = container ? parseLoaded(file, container) : parseConfig(file);
  const handlers = ways.flatMap(({ kind, load }) => (kind === "hook" ? handlersIn(config, load) : []));
  const servers = ways.flatMap(({ kind, load }) => (kind === "mcp" ? serversIn(config, load, file) : []));
  const taken = new Set<Json | undefined>([...handlers, ...servers.map(({ written }) => written)]);
  return [
    ...droppedKeys(unique(keysOutside(taken, config, [])), { path: file.path }),
    ...servers.flatMap(({ name, definition }) =>
      droppedKeys(unusedKeysOf(definition), { path: file.path, entity: `mcp:${name}` }),
    ),
  ];
}

function handlersIn(config: Json | undefined, load: Load | undefined): JsonObject[] {
  const held = load?.container ? valueAt(config, load.container.at) : (valueAt(config, ["hooks"]) ?? config);
  // Reading copies the items of a list, so those are asked one by one.
  if (Array.isArray(held)) return objects(held).filter((item) => entriesOfEvents([item]).length > 0);
  const events = load?.container ? asEvents(held) : eventsIn(config);
  return entriesOfEvents(isObject(events?.hooks) ? events.hooks : events).map(({ data }) => data);
}

function serversIn(
  config: Json | undefined,
  load: Load | undefined,
  { path }: InputFile,
): { name: string; written: Json; definition: JsonObject }[] {
  if (!load?.container)
    return definitionsIn(config).map(([name, definition]) => ({ name, written: definition, definition }));
  return entriesAt(config, load.container, { file: path, text: "" }).flatMap((entry) => {
    const [name, definition] = [nameOfEntry(entry), definitionAt(entry.value, load)];
    return name === undefined || !definition ? [] : { name, written: entry.value, definition };
  });
}

/** The dotted keys of the largest parts that hold nothing taken. A map at the top is told by its members. */
function keysOutside(taken: ReadonlySet<Json | undefined>, value: Json | undefined, at: string[]): string[] {
  if (taken.has(value) || value === undefined || value === null) return [];
  const isOpened = at.length === 0 || (at.length === 1 && isObject(value)) || holdsAny(taken, value);
  if (typeof value !== "object" || !isOpened) return isEmpty(value) ? [] : [at.join(".")];
  const isForm = (key: string): boolean =>
    FORM_KEYS.includes(key) && (at.length === 0 || holdsAny(taken, value));
  return Object.entries(value).flatMap(([key, member]) => {
    if (isForm(key)) return [];
    // A key of a group of handlers goes by its own name, as a handler's does.
    const isGroupKey = /^\d+$/.test(at.at(-1) ?? "") && !holdsAny(taken, member);
    return keysOutside(taken, member, isGroupKey ? [key] : [...at, key]);
  });
}

function holdsAny(taken: ReadonlySet<Json | undefined>, value: Json): boolean {
  const members = typeof value === "object" && value !== null ? Object.values(value) : [];
  return taken.has(value) || members.some((member) => holdsAny(taken, member));
}

function isEmpty(value: Json): boolean {
  return typeof value === "object" && Object.keys(value ?? {}).length === 0;
}
