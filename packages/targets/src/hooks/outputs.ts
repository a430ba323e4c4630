import { defined, groupBy, type Handler, type JsonObject, type Output } from "@palm/core";
import { fileOutput } from "../rendered";
import type { HookSupport } from "./support";

/** One handler in one harness's form. */
export interface Written {
  event: string;
  matcher: string | undefined;
  fields: JsonObject;
  handler: Handler;
}

/** A hook set as a file of its own, as one key in a shared file, or as a fragment for each handler. */
export function outputsFor(
  written: readonly Written[],
  { name, path, at }: { name: string; path: string; at: readonly string[] | undefined },
  { container, shape, writeSet = (hooks) => ({ version: 1, hooks }) }: HookSupport,
): Output[] {
  const toValue = ({ matcher, fields }: Written): JsonObject =>
    shape === "groups"
      ? { ...defined({ matcher }), hooks: [fields] }
      : { ...fields, ...defined({ matcher }) };
  if (container && container.holds !== "keys") {
    return written.map((item) => ({
      type: "fragment",
      path,
      container: { ...container, at: [...(at ?? container.at), item.event] },
      value: toValue(item),
    }));
  }
  if (written.length === 0) return [];
  const events = [...groupBy(written, ({ event }) => event)].map(([event, items]) => [
    event,
    items.map(toValue),
  ]);
  const value = writeSet(Object.fromEntries(events), name);
  return [
    container
      ? { type: "fragment", path, container, key: name, value }
      : fileOutput(path, `${JSON.stringify(value, undefined, 2)}\n`),
  ];
}
