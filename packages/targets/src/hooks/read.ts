import {
  asText,
  type Container,
  defined,
  groupBy,
  type Handler,
  type HookVariant,
  isObject,
  type Json,
  type JsonObject,
  omit,
  own,
} from "@palm/core";
import { shellValue, withNeutralReferences, withNeutralRoots } from "../programs/spellings";
import type { Target } from "../target";

const CALL_KEYS = ["url", "allowedEnvVars", "server", "tool", "input", "shell"];
const READ_KEYS = [
  "type",
  "matcher",
  "if",
  "command",
  "bash",
  "args",
  "cwd",
  "working_directory",
  "env",
  "headers",
  "timeout",
  "timeoutSec",
];

/** Reads a map of events to handlers, grouped or flat; or a list of handlers that each name their event. */
export function readHandlers(events: Json | undefined, second = 1): Handler[] {
  return Object.entries(asEvents(events) ?? {}).flatMap(([event, list]) =>
    objects(list).flatMap((item) => {
      const handlers = "hooks" in item ? objects(item.hooks) : [item];
      return handlers.map((handler) => readHandler(event, asText(item.matcher), handler, second));
    }),
  );
}

function objects(list: Json | undefined): JsonObject[] {
  return (Array.isArray(list) ? list : [list]).filter(isObject);
}

/** A list's items are `{ trigger, action }`. One that is switched off is no part of the set. */
function asEvents(written: Json | undefined): JsonObject | undefined {
  if (!Array.isArray(written)) return isObject(written) ? written : undefined;
  const listed = objects(written).filter(({ trigger, enabled }) => asText(trigger) && enabled !== false);
  const handlerOf = ({ trigger: _, action, ...rest }: JsonObject): Json => ({
    ...rest,
    ...objects(action)[0],
  });
  return Object.fromEntries(
    [...groupBy(listed, ({ trigger }) => String(trigger))].map(([event, items]) => [
      event,
      items.map(handlerOf),
    ]),
  );
}

function readHandler(event: string, matcher: string | undefined, data: JsonObject, second: number): Handler {
  const program = asText(data.command) ?? asText(data.bash) ?? asText(data.exec);
  // With `args` there is no shell, so each word is quoted to mean the same in one.
  const words = Array.isArray(data.args) && program ? [program, ...data.args.map(String)] : undefined;
  const timeout = Number(data.timeoutSec ?? data.timeout) / second;
  const call = defined(Object.fromEntries(CALL_KEYS.map((key) => [key, data[key]])));
  const cwd = asText(data.cwd ?? data.working_directory);
  return {
    type: asText(data.type) ?? "command",
    event,
    ...defined({
      matcher: matcher === "*" || matcher === ".*" ? undefined : matcher,
      if: asText(data.if),
      command: words
        ? words.map((word) => shellValue(withNeutralRoots(word))).join(" ")
        : program && withNeutralRoots(program),
      cwd: cwd === "." || cwd === undefined ? undefined : withNeutralRoots(cwd),
    }),
    ...defined({ env: readStrings(data.env), headers: readStrings(data.headers) }),
    ...(Object.keys(call).length > 0 && { call }),
    ...(timeout > 0 && { timeoutSeconds: timeout }),
    options: omit(data, [...READ_KEYS, ...CALL_KEYS, "exec"]),
  };
}

/** A map of config values, with their references in the neutral form. Undefined when it is empty. */
export function readStrings(map: Json | undefined): Record<string, string> | undefined {
  const entries = Object.entries(isObject(map) ? map : {}).filter(([, value]) => typeof value !== "object");
  if (entries.length === 0) return undefined;
  return Object.fromEntries(
    entries.map(([key, value]) => [key, withNeutralReferences(String(value), { readsBare: true })]),
  );
}

/**
 * Reads the `hooks` of a hook file. Its dialect is the one that knows the most of its events and keys;
 * `hint` decides between equals.
 */
export function readVariant(
  events: Json | undefined,
  path: string,
  formats: readonly Target[],
  hint?: string,
): HookVariant {
  const sample = readHandlers(events);
  const isGrouped = Object.values(isObject(events) ? events : {})
    .flat()
    .some((item) => isObject(item) && "hooks" in item);
  const keys = new Set(
    Object.values(isObject(events) ? events : {})
      .flat()
      .filter(isObject)
      .flatMap(Object.keys),
  );
  const score = ({ id, hooks, pluginManifest }: Target): number => {
    // No source is written in the format that only a bridge reads.
    if (!hooks || hooks.bridge?.wraps === false) return -1;
    const names = [...hooks.events.map(([, native]) => native), ...hooks.ownEvents];
    const known = sample.filter(({ event }) => names.includes(event)).length;
    // Many dialects look alike, and a file that names none is written for a harness that has plugins.
    if (pluginManifest === undefined && id !== hint) return known * 8 - 1;
    const hasShape = (hooks.shape === "groups") === isGrouped;
    return known * 8 + Number(hasShape) * 4 + Number(keys.has(hooks.keys.command)) * 2 + Number(id === hint);
  };
  const format = formats.reduce((best, target) => (score(target) > score(best) ? target : best));
  return { format: format.id, path, handlers: readHandlers(events, format.hooks?.second) };
}

/** Where a settings or hook file keeps its events. */
export function eventsIn(file: Json | undefined): JsonObject | undefined {
  return asEvents(isObject(file) ? own(file, "hooks") : undefined);
}

/** The events in one entry of a container, or without one in a whole file. */
export function eventsOf(value: Json, container: Container | undefined): JsonObject {
  if (!container) return eventsIn(value) ?? {};
  if (container.holds === "keys") return isObject(value) ? value : {};
  return (
    (isObject(value) && "trigger" in value && asEvents([value])) || { [container.at.at(-1) ?? ""]: [value] }
  );
}
