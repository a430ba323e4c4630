import {
  asText,
  defined,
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
  "env",
  "headers",
  "timeout",
  "timeoutSec",
];

/** Reads a map of events to handlers, grouped or flat. */
export function readHandlers(events: Json | undefined, second = 1): Handler[] {
  const objects = (list: Json | undefined): JsonObject[] =>
    (Array.isArray(list) ? list : [list]).filter(isObject);
  return Object.entries(isObject(events) ? events : {}).flatMap(([event, list]) =>
    objects(list).flatMap((item) => {
      const handlers = "hooks" in item ? objects(item.hooks) : [item];
      return handlers.map((handler) => readHandler(event, asText(item.matcher), handler, second));
    }),
  );
}

function readHandler(event: string, matcher: string | undefined, data: JsonObject, second: number): Handler {
  const program = asText(data.command) ?? asText(data.bash) ?? asText(data.exec);
  // With `args` there is no shell, so each word is quoted to mean the same in one.
  const words = Array.isArray(data.args) && program ? [program, ...data.args.map(String)] : undefined;
  const timeout = Number(data.timeoutSec ?? data.timeout) / second;
  const call = defined(Object.fromEntries(CALL_KEYS.map((key) => [key, data[key]])));
  const cwd = asText(data.cwd);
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
  const score = ({ id, hooks }: Target): number => {
    // No source is written in the format that only a bridge reads.
    if (!hooks || hooks.bridge?.wraps === false) return -1;
    const names = [...hooks.events.map(([, native]) => native), ...hooks.ownEvents];
    const known = sample.filter(({ event }) => names.includes(event)).length;
    const hasShape = (hooks.shape === "groups") === isGrouped;
    return known * 8 + Number(hasShape) * 4 + Number(keys.has(hooks.keys.command)) * 2 + Number(id === hint);
  };
  const format = formats.reduce((best, target) => (score(target) > score(best) ? target : best));
  return { format: format.id, path, handlers: readHandlers(events, format.hooks?.second) };
}

/** Where a settings or hook file keeps its events. */
export function eventsIn(file: Json | undefined): JsonObject | undefined {
  const events = isObject(file) ? own(file, "hooks") : undefined;
  return isObject(events) ? events : undefined;
}
