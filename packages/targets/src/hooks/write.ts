import { defined, type Handler, type Json, type JsonObject } from "@palm/core/internal";
import { eventMap } from "./outputs";
import type { HookSupport } from "./support";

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
