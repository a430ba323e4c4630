import { type Container, defined, filled, isObject, type Json, type JsonObject } from "@palm/core/internal";
import type { Launch, ServerFormat } from "./support";

/** Servers by name, below one top-level key. */
export function serverMap(key: string, format: Container["format"] = "json"): Container {
  return { format, at: [key], holds: "keys", isSensitive: true };
}

/** The shape that most harnesses share. `type` is always written, since several guess wrong without it. */
export function writeTyped(server: Launch): JsonObject {
  return { type: server.transport, ...writePlain(server, { url: server.url }) };
}

/** `${NAME}`, as most harnesses spell a reference. */
export const braced = (name: string): string => `\${${name}}`;

/** A `$NAME` without braces, which some harnesses expand. In a remote server it would send them a variable. */
export const BARE_VARIABLE = /\$[A-Za-z_]/;

/** `.mcp.json`, which more than one harness reads. */
export const MCP_JSON: ServerFormat = {
  container: serverMap("mcpServers"),
  reference: braced,
  hasDefaults: true,
  settings: {
    clientId: "oauth.clientId",
    scopes: ["oauth.scopes", "words"],
    callbackPort: "oauth.callbackPort",
    metadataUrl: "oauth.authServerMetadataUrl",
    timeout: ["timeout", "ms"],
  },
  keys: { headersCommand: "headersHelper" },
  write: writeTyped,
};

/** The variables of VS Code and the editors built on it. */
export const EDITOR_VARIABLES = {
  reference: (name: string): string => `\${env:${name}}`,
  folders: { project: "${workspaceFolder}", home: "${userHome}" },
  misreads: { anywhere: /\$\{(?:command|config|input|env):/ },
};

export const NO_SSE = "the harness cannot connect over SSE";

/** A definition that says nothing of a local server's type. `remote` has the keys that lead a remote one. */
export function writePlain(
  { transport, command, args, env, headers }: Launch,
  remote: Record<string, Json | undefined>,
): JsonObject {
  return defined<Json>(
    transport === "stdio"
      ? { command, args: filled(args), env: filled(env) }
      : { ...remote, headers: filled(headers) },
  );
}

/** For harnesses that run an `env` or header value which starts with `!`. */
export function bangCommands({ env, headers }: JsonObject): string[] {
  const values = [env, headers].filter(isObject).flatMap((map) => Object.values(map));
  return values.flatMap((value) =>
    typeof value === "string" && value.startsWith("!") ? [value.slice(1)] : [],
  );
}
