import type { Access, ToolRule } from "@palm/core/internal";
import {
  mapValues,
  PLUGIN_ROOT,
  PROJECT_ROOT,
  pickBy,
  type Server,
  shellWord,
  stringsOf,
} from "@palm/core/internal";
import { mapStrings } from "../servers/launch";
import { shellValue } from "../shell/spellings";
import type { Target } from "../target";

export function namesFolder(server: Server, folder: string): boolean {
  return stringsOf(server).some((value) => value.includes(folder));
}

/** A server that runs a line of shell first. Its own words stay arguments, so that none is read as shell. */
export function afterShellLine(line: string, server: Server, ...words: string[]): Server {
  const args = ["-c", `${line} && exec "$@"`, "sh", ...words, server.command ?? "", ...server.args];
  return { ...server, command: "sh", args };
}

/**
 * A server for a harness that fills in no root, and can start it in a folder of the plugin instead. Gives that folder
 * too, or the reason that it cannot work.
 */
export function startedInPlugin(server: Server): { server: Server; cwd: string } | string {
  const { cwd = PLUGIN_ROOT } = server;
  if (namesFolder(server, PROJECT_ROOT) || !cwd.startsWith(PLUGIN_ROOT))
    return "the harness can tell a plugin's server its own folder or the project's, but not both";
  const below = cwd.slice(PLUGIN_ROOT.length).split("/").filter(Boolean);
  const up = below.map(() => "..").join("/") || ".";
  // A program may change its folder before it reads a variable, so that gets an absolute path.
  const rooted = pickBy(
    server.env,
    (value, key) => value.includes(PLUGIN_ROOT) && /^[A-Za-z_]\w*$/.test(key),
  );
  const absolute = mapValues(rooted, (value) =>
    value
      .split(PLUGIN_ROOT)
      .map((piece) => piece && shellValue(piece))
      .join(up === "." ? '"$PWD"' : `"$PWD"/${shellWord(up)}`),
  );
  const exports = Object.entries(absolute).map(([key, word]) => `export ${key}=${word}`);
  const rest = { ...server, cwd: undefined, env: pickBy(server.env, (_, key) => !(key in rooted)) };
  const relative = mapStrings(rest, (value) => value.replaceAll(PLUGIN_ROOT, up));
  return {
    server: exports.length > 0 ? afterShellLine(exports.join(" && "), relative) : relative,
    cwd: [".", ...below].join("/"),
  };
}

/** A harness whose converted agents and matchers call each server by the name that `nameOf` gives. */
export function withServerNames(target: Target, nameOf: (server: string) => string): Target {
  const { agents, hooks } = target;
  const named = (rule: ToolRule): ToolRule =>
    rule.type === "mcp" ? { ...rule, server: nameOf(rule.server) } : rule;
  const write = (access: Access): Access => ({
    ...access,
    allow: access.allow?.map(named),
    deny: access.deny.map(named),
  });
  const mcp = hooks?.matchers.mcp;
  return {
    ...target,
    agents: agents && {
      ...agents,
      access: { ...agents.access, write: (access) => agents.access.write(write(access)) },
    },
    hooks: hooks && {
      ...hooks,
      matchers: { ...hooks.matchers, mcp: mcp && ((server, tool) => mcp(nameOf(server), tool)) },
    },
  };
}
