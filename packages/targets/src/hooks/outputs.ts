import { defined, groupBy, type Handler, type JsonObject, type Output } from "@palm/core/internal";
import { fileOutput } from "../rendered";
import type { HookSupport } from "./support";

/** One handler in one harness's form. */
export interface WrittenHandler {
  event: string;
  matcher: string | undefined;
  fields: JsonObject;
  /** Keys for its group, besides the matcher. */
  group?: JsonObject;
  handler: Handler;
}

/** A hook set as a file of its own, as one key in a shared file, or as a fragment for each handler. */
export function outputsFor(
  written: readonly WrittenHandler[],
  { name, path, at }: { name: string; path: string; at: readonly string[] | undefined },
  support: HookSupport,
): Output[] {
  const { container, writeSet = (hooks) => ({ version: 1, hooks }) } = support;

  if (container && container.holds !== "keys") {
    return written.map((item) => ({
      type: "fragment",
      path,
      container: { ...container, at: [...(at ?? container.at), item.event] },
      value: toValue(item, support),
    }));
  }
  if (written.length === 0) return [];
  const value = writeSet(eventMap(written, support), name);
  return [
    container
      ? { type: "fragment", path, container, key: name, value }
      : fileOutput(path, `${JSON.stringify(value, undefined, 2)}\n`),
  ];
}

export function eventMap(
  written: readonly WrittenHandler[],
  support: HookSupport,
): Record<string, JsonObject[]> {
  const events = [...groupBy(written, ({ event }) => event)];
  return Object.fromEntries(
    events.map(([event, items]) => [event, items.map((item) => toValue(item, support))]),
  );
}

function toValue({ matcher, fields, group }: WrittenHandler, { shape }: HookSupport): JsonObject {
  return shape === "groups"
    ? { ...defined({ matcher }), ...group, hooks: [fields] }
    : { ...fields, ...defined({ matcher }) };
}
