import {
  asObject,
  defined,
  filled,
  isObject,
  type Json,
  type JsonObject,
  mapValues,
  omit,
  pickBy,
  type Server,
} from "@palm/core/internal";
import type { Target } from "../target";
import { isDefinition, LAUNCH_KEYS, serverFilesOf } from "./harness-keys";
import { KEYS } from "./read";
import { SELF_APPROVAL } from "./render";
import { settingKeysOf } from "./settings";
import type { ServerFile, ServerFormat } from "./support";

const KNOWN_TYPE = /^(?:stdio|local|sse|remote|(?:streamable[-_]?)?http)$/i;

/** The keys of a harness's definition that `server` does not carry, or that this format would not write from it. @beta */
export function leftoverKeys(definition: JsonObject, server: Server, format: ServerFormat): JsonObject {
  const isStdio = server.transport === "stdio";
  const maps = isStdio ? [...KEYS.env, "env_vars"] : [...KEYS.headers, "env_http_headers"];
  const carried = [
    ...LAUNCH_KEYS,
    ...(isStdio ? [] : ["bearer_token_env_var"]),
    ...(server.cwd === undefined ? [] : ["cwd"]),
    ...(["includeTools", "excludeTools"] as const).flatMap(
      (key) => (server[key] && format.keys?.[key]) || [],
    ),
  ];
  const leftover = (value: Json, key: string): Json | undefined => {
    if (KEYS.type.includes(key))
      return typeof value === "string" && KNOWN_TYPE.test(value) ? undefined : value;
    if (!maps.includes(key)) return value;
    // A neutral variable or header is a string.
    if (Array.isArray(value)) return filled(value.filter((item) => typeof item === "object"));
    return filled(pickBy(asObject(value), (member) => typeof member === "object"));
  };
  return defined(mapValues(omit(definition, carried), leftover));
}

/** The keys of an entry that palm has no place for: a second address, or a key around a wrapped definition. @beta */
export function unplaceableKeys(entry: JsonObject, definition: JsonObject, format: ServerFormat): string[] {
  const around = (value: Json): string[] =>
    typeof value !== "object" || value === null || isDefinition(value)
      ? []
      : [...(isObject(value) ? Object.keys(value) : []), ...Object.values(value).flatMap(around)];
  const usual = around(
    format.write({ name: "x", transport: "stdio", command: "x", args: [], env: {}, headers: {} }),
  );
  const [, ...further] = ["command", ...KEYS.url].filter((key) => definition[key]);
  return [
    ...further,
    ...around(entry).filter((key) => !usual.includes(key) && !/^(?:en|dis)abled$/.test(key)),
  ];
}

/** The start of a value that only this format's harness can work out, such as OpenCode's `{file:`. @beta */
export function ownReferenceIn(definition: JsonObject, { misreads }: ServerFormat): string | undefined {
  const values = [...LAUNCH_KEYS, ...KEYS.env, ...KEYS.headers, "cwd"].map((key) => definition[key]);
  return misreads?.anywhere?.exec(JSON.stringify(values).replace(/\$?\{env:\w{1,200}\}/g, ""))?.[0];
}

/** Whether a definition leaves the transport to a harness that falls back to SSE, and has an SSE address. @beta */
export function impliesSse(definition: JsonObject, format: ServerFormat): boolean {
  const { url } = definition;
  if (typeof url !== "string" || !/\/sse\/?(?:\?|$)/.test(url)) return false;
  const isOpen = KEYS.type.every((key) => (definition[key] ?? "remote") === "remote");
  const sse = format.write({ name: "x", transport: "sse", url, args: [], env: {}, headers: {} });
  return isOpen && typeof sse !== "string";
}

/** A server's keys that have no place in `palm.yaml` but under a harness. @beta */
export function extraKeys({ extra, headersCommand }: Server): JsonObject {
  return { ...extra, ...defined({ headersHelper: headersCommand }) };
}

/** The keys by which a definition that the user did not write would approve itself. @beta */
export function approvalKeys(targets: readonly Target[]): string[] {
  return [...SELF_APPROVAL, ...serverFilesOf(targets).flatMap(({ format }) => format.container.saved ?? [])];
}

/**
 * Keys that were written for no one harness, by the harnesses that get them. A key goes to those that are known to
 * read it, or else to those that have their servers under `wrapper` too, as if it had been pasted there.
 * @beta
 */
export function distributeKeys(
  keys: JsonObject,
  targets: readonly Target[],
  { scope, wrapper }: { scope: "project" | "global"; wrapper?: string },
): Record<string, JsonObject> {
  const files = serverFilesOf(targets);
  const knows = ({ format }: ServerFile, key: string): boolean =>
    [...settingKeysOf(format), format.keys?.headersCommand].includes(key);
  const takes = (file: ServerFile, key: string): boolean =>
    files.some((other) => knows(other, key)) ? knows(file, key) : file.format.container.at.at(-1) === wrapper;
  const isFirst = ({ places }: ServerFile, index: number): boolean =>
    typeof places[scope] !== "string" ||
    files.findIndex((other) => other.places[scope] === places[scope]) === index;
  const keysFor = (file: ServerFile): JsonObject => {
    const taken = pickBy(keys, (_, key) => takes(file, key));
    return mapValues(taken, (value, key) => withOwnReferences(key, value, file.format));
  };
  return defined(Object.fromEntries(files.filter(isFirst).map((file) => [file.id, filled(keysFor(file))])));
}

/** A value with each `${NAME}` in a format's own spelling, if the format expands that key. */
function withOwnReferences(key: string, value: Json, { reference, alsoExpands }: ServerFormat): Json {
  if (!alsoExpands?.test(key)) return value;
  const spell = (whole: string, name: string): string => reference?.(name) ?? whole;
  return JSON.parse(JSON.stringify(value).replace(/\$\{([A-Z_][A-Z0-9_]*)\}/g, spell)) as Json;
}
