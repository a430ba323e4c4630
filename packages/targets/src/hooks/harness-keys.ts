import {
  defined,
  filled,
  type Handler,
  isObject,
  type Json,
  type JsonObject,
  omit,
  own,
} from "@palm/core/internal";
import { DEFINING_KEYS, entriesOfEvents, readHandler, TIMEOUT_KEYS } from "./read";
import type { HookSupport } from "./support";

/**
 * In a hook file, `harnessKeys` and `groupKeys` give by harness the keys that it alone gets, on the handler and on its
 * group. They lie in `call`, so consent covers them.
 * @beta
 */
export const KEY_MAPS = ["harnessKeys", "groupKeys"] as const;

/** These are the same for every harness. */
const FIXED = [...DEFINING_KEYS, "hooks", "prompt"];

/** One harness's own keys for a handler or for its group. @beta */
export function keysFor({ call }: Handler, map: (typeof KEY_MAPS)[number], id: string): JsonObject {
  const keys = isObject(call?.[map]) ? own(call[map], id) : undefined;
  return isObject(keys) ? omit(keys, FIXED) : {};
}

/** A handler with further keys for one harness. @beta */
export function withKeysFor(
  handler: Handler,
  id: string,
  keys: Record<(typeof KEY_MAPS)[number], JsonObject>,
): Handler {
  const maps = KEY_MAPS.map((map) => {
    const others = handler.call?.[map];
    const merged = filled({ ...keys[map], ...keysFor(handler, map, id) });
    return [map, filled({ ...(isObject(others) && others), ...defined({ [id]: merged }) })];
  });
  return { ...handler, call: filled({ ...handler.call, ...defined<Json>(Object.fromEntries(maps)) }) };
}

/** A handler as a harness's config has it. @beta */
export interface ConfiguredHandler {
  /** Without the keys that palm would not write for this harness. */
  handler: Handler;
  harnessKeys: JsonObject;
  groupKeys: JsonObject;
  /** Its timeout and the other keys that its harness is known to accept. */
  settings: JsonObject;
}

/** Reads a harness's own handlers, and sets apart the keys that rendering them for it would drop. @beta */
export function readConfiguredHandlers(events: Json, dialect: HookSupport): ConfiguredHandler[] {
  const { keys, timeoutPerSecond } = dialect;
  return entriesOfEvents(events).map(({ event, group, data }) => {
    const handler = readHandler({ event, group, data }, timeoutPerSecond);
    const sent = handler.type === "command" ? [] : ["headers", ...Object.keys(handler.call ?? {})];
    const rest = omit(data, [...FIXED, ...sent]);
    const harnessKeys = omit(rest, [...keys.options, ...(keys.timeout ? TIMEOUT_KEYS : [])]);
    const dropped = Object.keys(harnessKeys);
    return {
      handler: {
        ...handler,
        options: omit(handler.options, dropped),
        call: filled(omit(handler.call ?? {}, ["powershell"])),
      },
      harnessKeys,
      groupKeys: omit(group ?? {}, ["matcher", "hooks"]),
      settings: omit(rest, dropped),
    };
  });
}
