import {
  type Container,
  canonicalJson,
  defined,
  groupBy,
  type Hook,
  type Invocation,
  isObject,
  type Json,
  type JsonObject,
  omit,
  type Server,
} from "@palm/core/internal";
import { eventsOf, objects } from "../hooks/layouts";
import { codeKeys, HARNESS_KEYS, keysOfInvocations, serverFilesOf } from "../servers/harness-keys";
import { invocationsOfServer, readServerFields } from "../servers/read";
import { settingKeysOf } from "../servers/settings";
import type { Target } from "../target";

/** The entities that run just these invocations: a hook for each dialect, or a server. @beta */
export function entitiesOf(
  subject: { kind: "hook" | "mcp"; name: string; root: string; withheld?: readonly string[] },
  invocations: readonly Invocation[],
): (Hook | Server)[] {
  const { kind, name, root, withheld = [] } = subject;
  const base = { name, path: "", root };
  if (kind === "hook") {
    const variants = [...groupBy(invocations, ({ variant = "" }) => variant)].map(([format, own]) => {
      const handlers = own.map(({ variant: _, event = "", ...rest }) => ({ ...rest, event, options: {} }));
      return { format, path: "", handlers };
    });
    // The lock does not say which dialect serves a target that has none, so each is put first in one of the hooks.
    return variants.map((first) => ({
      ...base,
      kind,
      variants: [
        first,
        ...variants.filter((other) => other !== first),
        ...withheld.map((format) => ({ format, path: "", handlers: [] })),
      ],
    }));
  }
  const harnessKeys = keysOfInvocations(invocations);
  const isStdio = invocations.some(({ type }) => type === "stdio");
  const launches = invocations.filter(({ type }) => !(isStdio && type === HARNESS_KEYS));
  return launches.map(({ type, command, args = [], cwd, env = {} }): Server => {
    const shared = { ...base, kind, args, env, headers: {}, extra: {}, harnessKeys };
    return type === "stdio"
      ? { ...shared, transport: "stdio", command, cwd }
      : { ...shared, transport: "http", url: "", headersCommand: command };
  });
}

/**
 * Each program in a config entry as a string to compare. Only keys that are known to change nothing
 * about what runs are left out. `container` is undefined for a file that is one hook set, and
 * `formats` are the harnesses that read the file.
 * @beta
 */
export function programsIn(
  kind: "hook" | "mcp",
  value: Json,
  container: Container | undefined,
  formats: readonly Target[],
): string[] {
  if (kind === "mcp") return serverPrograms(value, formats);
  const harmless = formats
    .flatMap(({ hooks }) => (hooks ? [hooks.keys.timeout ?? [], hooks.keys.options].flat() : []))
    .filter((key) => key !== "shell");
  const events = eventsOf(value, container);
  // In a shared file an entry is one handler with its matcher. The other keys of its group are not read with it.
  const ownKeysOf = (outer: JsonObject): JsonObject =>
    container?.holds === "groups" ? defined({ matcher: outer.matcher }) : outer;
  return Object.entries(events).flatMap(([event, list]) =>
    objects(list).flatMap(({ hooks, ...outer }) =>
      (Array.isArray(hooks) ? hooks.filter(isObject) : [{}])
        .map((handler) => omit<Json>({ ...ownKeysOf(outer), ...handler }, harmless))
        .filter(({ type }) => type !== "prompt" && type !== "agent")
        .map((handler) => canonicalJson([event, { ...handler, type: handler.type ?? "command" }])),
    ),
  );
}

/** A server's entry as a plain definition, for the harnesses that read its file. @beta */
export function definitionOf(entry: Json, readers: readonly Target[]): Json {
  const read = serverFilesOf(readers).find(({ format }) => format.read)?.format.read;
  return (isObject(entry) && read?.(entry)) || entry;
}

function serverPrograms(entry: Json, readers: readonly Target[]): string[] {
  const definition = definitionOf(entry, readers);
  if (!isObject(entry) || !isObject(definition)) return [];
  const formats = serverFilesOf(readers).map(({ format }) => format);
  const code = formats.flatMap(({ codeIn }) => codeIn?.(entry) ?? []);
  const fields = readServerFields(definition);
  const [invocation] = invocationsOfServer(fields);
  const harmless = formats.flatMap((format) => [
    ...(invocation?.type === "stdio" ? settingKeysOf(format) : []),
    ...Object.keys(format.writeFilter?.({ name: "", includeTools: [] }) ?? {}),
    ...Object.values(format.keys ?? {}),
    ...(format.container.saved ?? []),
  ]);
  if (invocation?.type === "stdio") return [canonicalJson(omit(entry, harmless))];
  return [
    ...code,
    ...[invocation, codeKeys(omit(fields.extra, harmless))].filter(Boolean).map(canonicalJson),
  ];
}
