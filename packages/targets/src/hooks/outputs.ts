import {
  defined,
  groupBy,
  type Handler,
  type Json,
  type JsonObject,
  jsonText,
  mapValues,
  type Output,
} from "@palm/core/internal";
import { fileOutput, type Placement } from "../rendered";
import type { HookSupport } from "./support";

/** One handler in one harness's form. */
export interface WrittenHandler {
  event: string;
  matcher: string | undefined;
  fields: JsonObject;
  /** Keys for its group, besides the matcher. */
  group?: JsonObject;
  isBridged?: boolean;
  handler: Handler;
}

/** A hook set as a file of its own, as one key in a shared file, or as a fragment for each handler. */
export function outputsFor(written: readonly WrittenHandler[], name: string, placement: Placement): Output[] {
  const { target, path, place } = placement;
  const support = target.hooks as HookSupport;
  const { container, writeSet = (hooks) => ({ version: 1, hooks }) } = support;

  if (container && container.holds !== "keys") {
    return written.map((item) => ({
      type: "fragment",
      path,
      container: { ...container, at: [...(place.at ?? container.at), item.event] },
      value: toValue(item, support),
    }));
  }
  if (written.length === 0) return [];
  const value = writeSet(eventMap(written, support), name);
  return [
    container ? { type: "fragment", path, container, key: name, value } : fileOutput(path, jsonText(value)),
  ];
}

function eventMap(written: readonly WrittenHandler[], support: HookSupport): Record<string, JsonObject[]> {
  const byEvent = Object.fromEntries(groupBy(written, ({ event }) => event));
  return mapValues(byEvent, (items) => items.map((item) => toValue(item, support)));
}

function toValue({ matcher, fields, group }: WrittenHandler, { shape }: HookSupport): JsonObject {
  return shape === "groups"
    ? { ...defined({ matcher }), ...group, hooks: [fields] }
    : { ...fields, ...defined({ matcher }) };
}

/** Handlers as a source's hook file in one dialect. `readVariant` gives them back. @beta */
export function writeHookFile(handlers: readonly Handler[], dialect: HookSupport): JsonObject {
  const { keys, timeoutPerSecond = 1 } = dialect;
  const written = handlers.map((handler) => {
    const { type, event, matcher, command, cwd, env, headers, call, timeoutSeconds, options } = handler;
    const fields = defined<Json>({
      type: keys.typed || type !== "command" ? type : undefined,
      [keys.command]: command,
      ...{ if: handler.if, cwd, env, headers, ...call },
      [keys.timeout ?? "timeout"]: timeoutSeconds && timeoutSeconds * timeoutPerSecond,
      ...options,
    });
    return { event, matcher, fields, handler };
  });
  return { hooks: eventMap(written, dialect) };
}
