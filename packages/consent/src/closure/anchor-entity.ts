import { type Handler, type Hook, mapValues, PLUGIN_ROOT, type Server } from "@palm/core/internal";
import { anchorLine, anchorWord, type CommandOrigin } from "./anchor";

/** A hook or server that names every file of its source from `PLUGIN_ROOT`. What it names is added to `origin.reach`. */
export function anchorEntity(entity: Hook | Server, origin: CommandOrigin): Hook | Server {
  if (entity.kind === "mcp") return anchorServer(entity, origin);
  const variants = entity.variants.map((variant) => {
    const own = { ...origin, definition: variant.path };
    return { ...variant, handlers: variant.handlers.map((handler) => anchorHandler(handler, own)) };
  });
  return { ...entity, variants };
}

function anchorValue(value: string, origin: CommandOrigin): string {
  return value.includes(PLUGIN_ROOT)
    ? anchorWord({ value, before: [""], isOutput: false }, origin).value
    : value;
}

function anchorHandler(handler: Handler, origin: CommandOrigin): Handler {
  const { command, cwd, env } = handler;
  return {
    ...handler,
    ...(command && { command: anchorLine(command, origin) }),
    ...(cwd && { cwd: anchorValue(cwd, origin) }),
    ...(env && { env: mapValues(env, (value) => anchorValue(value, origin)) }),
  };
}

function anchorServer(server: Server, origin: CommandOrigin): Server {
  if (server.command === undefined) return server;
  const written = [server.command, ...server.args];
  const [command, ...args] = written.map(
    (value, index) => anchorWord({ value, before: written.slice(0, index), isOutput: false }, origin).value,
  );
  const env = mapValues(server.env, (value) => anchorValue(value, origin));
  // Beside a script of the plugin's, a relative folder is the plugin's too.
  const isInPlugin = server.cwd !== undefined && !/^[/$]/.test(server.cwd) && origin.reach.paths.length > 0;
  const cwd =
    server.cwd &&
    anchorValue(isInPlugin ? `${PLUGIN_ROOT}/${server.cwd}`.replace(/\/\.\/?$/, "") : server.cwd, origin);
  return { ...server, command, args, env, cwd };
}
