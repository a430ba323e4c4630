import {
  defined,
  filled,
  isObject,
  type Json,
  type JsonObject,
  mapValues,
  omit,
  type Server,
} from "@palm/core/internal";
import { isMarked } from "@palm/guard/internal";
import { handlerOf, type Reading, readDefinition, splitSettings } from "@palm/targets";

/** A server as the `mcp` key of `palm.yaml` holds it. */
export function inlineDefinition(server: Server): JsonObject {
  const { command, args, env, cwd, url, headers } = server;
  const { includeTools, excludeTools, literal = [], harnessKeys = {} } = server;
  const type = server.transport === "sse" ? "sse" : undefined;
  const launch = { command, args: filled(args), env: filled(env), cwd, url, type, headers: filled(headers) };
  const palmKeys = { literal: filled(literal), harnessKeys: filled(harnessKeys) };
  return defined<Json>({
    ...launch,
    includeTools,
    excludeTools,
    ...splitSettings(server.extra).settings,
    ...palmKeys,
  });
}

/** A server in `palm.yaml`, with the keys that mean nothing in a source. The schema has checked them. */
export function readDeclared(name: string, definition: JsonObject, path: string): Reading<Server> {
  const reading = readDefinition(name, definition, { path, root: "" });
  const { literal, harnessKeys, registry } = reading.entity.extra as Partial<Server>;
  const extra = omit(reading.entity.extra, ["literal", "harnessKeys", "registry"]);
  const entity = asWritten({ ...reading.entity, literal, harnessKeys, registry, extra }, definition);
  return { ...reading, entity, invocations: handlerOf(entity).invocations(entity) };
}

/** Reading takes a bare `$NAME` for a variable. In a value that is marked literal, it is text. */
export function asWritten(server: Server, definition: JsonObject): Server {
  const restore = (map: Record<string, string>, written: Json | undefined): Record<string, string> =>
    mapValues(map, (value, name) => {
      const original = isObject(written) && isMarked(server.literal ?? [], name) ? written[name] : undefined;
      return typeof original === "string" && !original.includes("{env:") ? original : value;
    });
  const env = restore(server.env, definition.env ?? definition.environment);
  return { ...server, env, headers: restore(server.headers, definition.headers ?? definition.http_headers) };
}
