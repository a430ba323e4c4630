import { type Container, defined, filled, type Json, type JsonObject } from "@palm/core";
import type { Launch, ServerFormat } from "./support";

export function serverMap(key: string, format: Container["format"] = "json"): Container {
  return { format, at: [key], holds: "keys", isSensitive: true };
}

/** The shape that most harnesses share. `type` is always written, since several guess wrong without it. */
export function writeTyped({ transport, command, args, env, url, headers }: Launch): JsonObject {
  return defined<Json>({
    type: transport,
    command,
    args: filled(args),
    env: filled(env),
    url,
    headers: filled(headers),
  });
}

/** A `$NAME` without braces, which some harnesses expand. In a remote server it would send them a variable. */
export const BARE_VARIABLE = /\$[A-Za-z_]/;

/** `.mcp.json`, which more than one harness reads. */
export const MCP_JSON: ServerFormat = {
  container: serverMap("mcpServers"),
  reference: (name) => `\${${name}}`,
  hasDefaults: true,
  passes: ["oauth"],
  keys: { headersCommand: "headersHelper" },
  write: writeTyped,
};

/** The variables of VS Code and the editors built on it. */
export const EDITOR_VARIABLES = {
  reference: (name: string): string => `\${env:${name}}`,
  folders: { project: "${workspaceFolder}", home: "${userHome}" },
  misreads: { anywhere: /\$\{(?:command|config|input|env):/ },
};
