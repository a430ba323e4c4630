import {
  asObject,
  asText,
  type Container,
  groupBy,
  isObject,
  type Json,
  type JsonObject,
  mapValues,
  omit,
  own,
} from "@palm/core/internal";

export function objects(list: Json | undefined): JsonObject[] {
  return (Array.isArray(list) ? list : [list]).filter(isObject);
}

/**
 * A map of events to handlers, from such a map, from named sets of them, or from a list of
 * `{ trigger, action }`. What is switched off is left out.
 */
export function asEvents(written: Json | undefined): JsonObject | undefined {
  if (Array.isArray(written)) {
    const listed = objects(written).filter(({ trigger, enabled }) => asText(trigger) && enabled !== false);
    return byEvent(
      listed.map(({ trigger, action, ...rest }) => [String(trigger), { ...rest, ...objects(action)[0] }]),
    );
  }
  if (!isObject(written)) return undefined;
  if (!isNamedSets(written)) return written;
  const sets = objects(Object.values(written)).filter(({ enabled }) => enabled !== false);
  return byEvent(sets.flatMap((set) => Object.entries(omit(set, ["enabled"]))));
}

function byEvent(pairs: readonly [event: string, handlers: Json][]): JsonObject {
  const grouped = Object.fromEntries(groupBy(pairs, ([event]) => event));
  return mapValues(grouped, (same) => same.flatMap(([, list]) => objects(list)));
}

/** Strict, since without a `hooks` key nothing else tells a hook file from other settings. */
function isEventMap(value: Json | undefined, itemKeys: readonly string[]): boolean {
  const lists = Object.entries(isObject(value) ? omit(value, ["enabled"]) : {});
  const isHandler = (item: Json): boolean => isObject(item) && itemKeys.some((key) => key in item);
  return (
    lists.length > 0 &&
    lists.every(([event, list]) => /^[A-Z]/.test(event) && Array.isArray(list) && list.every(isHandler))
  );
}

export function isNamedSets(value: Json | undefined): boolean {
  const sets = Object.values(asObject(value));
  return sets.length > 0 && sets.every((set) => isEventMap(set, ["hooks", "type"]));
}

/** Where a settings or hook file keeps its events, or its named sets of them. */
export function eventsIn(file: Json | undefined): JsonObject | undefined {
  if (!isObject(file)) return undefined;
  return (
    asEvents(own(file, "hooks")) ?? (isEventMap(file, ["hooks"]) || isNamedSets(file) ? file : undefined)
  );
}

/** The events in one entry of a container, or without one in a whole file. @beta */
export function eventsOf(value: Json, container: Container | undefined): JsonObject {
  if (!container) return asEvents(isObject(value) ? own(value, "hooks") : undefined) ?? {};
  if (container.holds === "keys") return asObject(value);
  return (
    (isObject(value) && "trigger" in value && asEvents([value])) || { [container.at.at(-1) ?? ""]: [value] }
  );
}
