import {
  defined,
  filled,
  type Json,
  type JsonObject,
  label,
  type Note,
  type Server,
  sayDropped,
  warning,
} from "@palm/core/internal";
import { secretNotes } from "@palm/targets/internal";

/** A server as the `mcp` key of `palm.yaml` holds it. */
export function inlineDefinition({
  transport,
  command,
  args,
  env,
  cwd,
  url,
  headers,
  includeTools,
  excludeTools,
}: Server): JsonObject {
  const type = transport === "sse" ? transport : undefined;
  return defined<Json>({
    command,
    args: filled(args),
    env: filled(env),
    cwd,
    url,
    type,
    headers: filled(headers),
    includeTools,
    excludeTools,
  });
}

/** What a server lost on its way there. */
export function inlineNotes(server: Server, variables: readonly string[]): Note[] {
  const entity = label(server);
  const dropped = [...Object.keys(server.extra), ...(server.headersCommand ? ["headersHelper"] : [])];
  return [
    ...secretNotes(variables, { entity }),
    ...(dropped.length > 0 ? [warning("dropped-field", sayDropped(dropped), { entity })] : []),
  ];
}
