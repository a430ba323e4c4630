import {
  asList,
  asText,
  defined,
  filled,
  type Invocation,
  isObject,
  type Json,
  type JsonObject,
  mapValues,
  omit,
  type Server,
} from "@palm/core/internal";
import { readStrings, withNeutralReferences } from "../shell/spellings";
import { braced } from "./formats";

/** A server without its name and place. @beta */
export type ServerFields = Omit<Server, "kind" | "name" | "path" | "root">;

/** Each neutral field, with every key that some harness uses for it. */
export const KEYS = {
  type: ["type", "transport", "transportType"],
  url: ["url", "httpUrl", "serverUrl"],
  env: ["env", "environment"],
  headers: ["headers", "http_headers"],
  includeTools: ["includeTools", "enabled_tools", "enabledTools", "tools"],
  excludeTools: ["excludeTools", "disabled_tools", "disabledTools"],
};

/** Codex's keys that name variables, in place of references. */
const VARIABLE_KEYS = ["env_vars", "env_http_headers", "bearer_token_env_var"];

const OTHER_KEYS = ["command", "args", "cwd", "description", "headersHelper"];
const READ_KEYS = [...Object.values(KEYS).flat(), ...VARIABLE_KEYS, ...OTHER_KEYS];

/** The keys under which harnesses keep their servers. @beta */
export const WRAPPERS = ["mcpServers", "servers", "mcp_servers", "mcp", "context_servers"];

/** The definitions in a config or a README's snippet, by name: wrapped in any harness's key, or bare. @beta */
export function definitionsIn(
  file: Json | undefined,
  isWrapped = false,
): [name: string, definition: JsonObject][] {
  if (!isObject(file)) return [];
  const isDefinition = (value: Json | undefined): value is JsonObject =>
    isObject(value) && ["command", ...KEYS.url].some((key) => key in value && !isObject(value[key]));
  const wrapped = WRAPPERS.map((key) => file[key]).find((value) => isObject(value) && !isDefinition(value));
  if (wrapped !== undefined) return definitionsIn(wrapped, true);
  // Under such a key every map is meant as a server, also one with a misspelt command.
  return Object.entries(file).flatMap(([name, value]) =>
    (isWrapped ? isObject(value) : isDefinition(value)) ? [[name, value] as [string, JsonObject]] : [],
  );
}

/** A server's definition in any harness's keys, as neutral fields. @beta */
export function readServerFields(data: JsonObject): ServerFields {
  const field = (name: keyof typeof KEYS): Json | undefined =>
    KEYS[name].map((key) => data[key]).find((value) => value !== undefined);
  const words = [data.command, data.args]
    .flat()
    .filter((word) => word !== undefined && typeof word !== "object");
  const [command, ...args] = data.command
    ? words.map((word) => withNeutralReferences(String(word), { readsBare: false }))
    : [];
  const [url, cwd] = [field("url"), data.cwd]
    .map(asText)
    .map((text) => text && withNeutralReferences(text, { readsBare: true }));
  const toolsIn = (value: Json | undefined): string[] | undefined =>
    Array.isArray(value) && !value.includes("*") ? asList(value) : undefined;
  const isStdio = command !== undefined;
  const bearer = asText(data.bearer_token_env_var);
  const passedOn = Object.fromEntries(asList(data.env_vars).map((name) => [name, braced(name)]));
  return {
    description: asText(data.description),
    transport: isStdio ? "stdio" : field("type") === "sse" ? "sse" : "http",
    command,
    args,
    cwd: isStdio ? cwd : undefined,
    env: isStdio ? { ...passedOn, ...readStrings(field("env")) } : {},
    url: isStdio ? undefined : url,
    headers: isStdio
      ? {}
      : {
          ...readStrings(field("headers")),
          ...mapValues(readStrings(data.env_http_headers) ?? {}, braced),
          ...(bearer && { Authorization: `Bearer ${braced(bearer)}` }),
        },
    headersCommand: isStdio ? undefined : asText(data.headersHelper),
    includeTools: toolsIn(field("includeTools")),
    excludeTools: filled(toolsIn(field("excludeTools")) ?? []),
    extra: omit(data, READ_KEYS),
  };
}

/** The keys of a definition that no harness gets: its description, and those of the transport that it does not use. */
export function unusedKeysOf(data: JsonObject): string[] {
  const remote = [...KEYS.url, ...KEYS.headers, "env_http_headers", "bearer_token_env_var", "headersHelper"];
  const local = [...KEYS.env, "env_vars", "args", "cwd"];
  const isSet = (value: Json | undefined): boolean => Object.keys(value ?? {}).length > 0;
  return ["description", ...(data.command ? remote : local)].filter((key) => isSet(data[key]));
}

/** What starting or calling a server runs on this machine. A plain remote server runs nothing. @beta */
export function invocationsOfServer({ command, args, cwd, env, headersCommand }: ServerFields): Invocation[] {
  const given = defined<Json>({ cwd, args: filled(args), env: filled(env) });
  if (command !== undefined) return [{ type: "stdio", command, ...given }];
  return headersCommand === undefined ? [] : [{ type: "command", event: "headers", command: headersCommand }];
}

/** The programs that only pass a remote server on to a harness. */
const PROXIES = /\b(?:mcp-remote|mcp-proxy|supergateway)\b/;

/** The remote addresses in a server's definition, under any harness's key, or behind a proxy. @beta */
export function addressesOf(data: JsonObject): string[] {
  const line = [data.command, data.args].flat().join(" ");
  const proxied = PROXIES.test(line) ? (line.match(/\bhttps?:\/\/[^\s"']+/g) ?? []) : [];
  return [...KEYS.url.flatMap((key) => asText(data[key]) ?? []), ...proxied];
}
