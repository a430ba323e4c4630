import {
  attempt,
  defined,
  filled,
  info,
  isObject,
  isSafeName,
  type Json,
  type JsonObject,
  label,
  type Note,
  PalmError,
  partsOf,
  REDACTED,
  type Server,
  warning,
} from "@palm/core";
import { referenceSecrets } from "@palm/guard";
import { type Entry, INLINE_SOURCE, withEntries, withSource } from "@palm/manifest";
import { parseDocument } from "@palm/merge";
import { definitionsIn, readServer, scanShell } from "@palm/targets";
import { wantedKey } from "../build/wanted";
import type { Context, WriteOptions } from "../context";
import { runPipeline } from "../pipeline";
import type { Report } from "../report";
import { openScope } from "../scope/scope";
import { startingPoint } from "../scope/targets";

export interface ServerRequest extends WriteOptions {
  /** With a snippet, picks one of its servers, or names its only one. */
  name?: string;
  command?: string;
  args?: readonly string[];
  /** Each as `NAME=value`. */
  env?: readonly string[];
  url?: string;
  headers?: readonly string[];
  /** `http` unless given. */
  transport?: string;
  /** JSON as a README shows it, and the name of the file that it came from. */
  snippet?: { text: string; file: string };
  targets?: readonly string[];
}

/** Declares MCP servers in `palm.yaml` itself, and installs them. A secret among their values is never written. */
export async function declareServer(context: Context, request: ServerRequest): Promise<Report> {
  const scope = openScope(context);
  const cleaned = (request.snippet ? fromSnippet(request, request.snippet) : [fromFlags(request)]).map(
    ([name, definition]) => {
      if (!isSafeName(name) && /[/\\]|^\W*$/.test(name))
        throw usage(`A server's name is letters, digits and hyphens, not "${name}".`);
      return referenceSecrets(
        readServer(name, definition, { path: request.snippet?.file ?? "The command line", root: "" }),
      );
    },
  );
  const servers = cleaned.map(({ server }) => server);
  const wordsFor = (targets: readonly string[] | undefined): string[] => [
    "install",
    "mcp",
    ...(request.snippet
      ? [...(request.name ? [request.name] : []), "--snippet", request.snippet.file]
      : servers.flatMap(flagsOf)),
    ...(targets ? ["--target", targets.join(",")] : []),
  ];
  return runPipeline(scope, {
    ...request,
    words: wordsFor(request.targets),
    decide(workspace) {
      const { manifest, targets, notes } = startingPoint(workspace, request.targets, wordsFor);
      const source = manifest.sources.find(({ name }) => name === INLINE_SOURCE) ?? {
        name: INLINE_SOURCE,
        entries: [],
      };
      const entries = servers.map((server): Entry => {
        const before = source.entries.find(({ name }) => name === server.name);
        return {
          kind: "mcp",
          name: server.name,
          targets: targets ?? before?.targets,
          definition: definitionOf(server),
        };
      });
      return {
        manifest: withSource(manifest, withEntries(source, entries)),
        named: new Set(entries.map((entry) => wantedKey(INLINE_SOURCE, entry))),
        notes: [...notes, ...cleaned.flatMap(({ server, variables }) => notesFor(server, variables))],
      };
    },
  });
}

function usage(message: string): PalmError {
  return new PalmError("E_USAGE", message, { hint: "palm install --help" });
}

function fromFlags({
  name,
  command,
  args = [],
  env = [],
  url,
  headers = [],
  transport,
}: ServerRequest): [string, JsonObject] {
  if (name === undefined) throw usage("Give the server a name, or a --snippet.");
  if (!command === !url) throw usage("A server takes either --command or --url.");
  if (command ? headers.length > 0 : args.length + env.length > 0)
    throw usage("--arg and --env go with --command, and --header with --url.");
  if (url && !/^(https?:\/\/|\$)/.test(url)) throw usage("--url starts with https:// or http://.");
  if (transport !== undefined && !["http", "sse"].includes(transport))
    throw usage("--transport is http or sse.");
  // `--command "KEY=value npx -y pkg"` is how a README shows it.
  const isLine = command !== undefined && /^[\w.-]+[ =]/.test(command);
  const words = [
    ...(isLine ? scanShell(command).words.map(({ value }) => value) : command ? [command] : []),
    ...args,
  ];
  const start = words.findIndex((word) => !/^\w+=/.test(word));
  const [program, ...rest] = words.slice(start);
  const variables = pairs([...words.slice(0, start), ...env], "--env");
  return [
    name,
    defined<Json>({
      command: program,
      args: rest,
      env: variables,
      url,
      headers: pairs(headers, "--header"),
      type: transport,
    }),
  ];
}

function pairs(texts: readonly string[], flag: string): JsonObject {
  return Object.fromEntries(
    texts.map((text) => {
      const [, name, value = ""] = /^([\w-]+)(?:=|: ?)(.*)$/s.exec(text) ?? [];
      // The text is left out of the message, since it may be a bare secret.
      if (name === undefined) throw usage(`${flag} takes NAME=value.`);
      return [name, value];
    }),
  );
}

function fromSnippet(
  { name, command, url }: ServerRequest,
  { text, file }: NonNullable<ServerRequest["snippet"]>,
): [string, JsonObject][] {
  if (command || url) throw usage("Give --snippet, or --command or --url, and not both.");
  const json = text.replace(/^\s*```\w*\s*$/gm, "").trim();
  // A README often shows just the inside of the map.
  const value = attempt(() =>
    parseDocument(json.startsWith('"') ? `{${json}\n}` : json, {
      format: "jsonc",
      file: file === "-" ? "The snippet" : file,
    }),
  );
  if (value instanceof PalmError) throw value.withHint("palm install --help");
  const unnamed = definitionsIn({ [name ?? ""]: value ?? null }).filter(
    () => isObject(value) && ("command" in value || "url" in value),
  );
  if (unnamed.length > 0 && name === undefined)
    throw usage("This snippet does not name its server. Give it a name: palm install mcp <name> --snippet …");
  const found = unnamed.length > 0 ? unnamed : definitionsIn(value);
  const [only, ...others] = found;
  if (!only)
    throw new PalmError("E_PARSE", "The snippet defines no server with a command or a URL.", {
      hint: "palm install --help",
    });
  if (name === undefined) return found;
  const picked = others.length === 0 ? only : found.find(([other]) => other === name);
  if (!picked)
    throw usage(`The snippet has no server "${name}". It has ${found.map(([other]) => other).join(", ")}.`);
  return [[name, picked[1]]];
}

function definitionOf({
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

/** The flags that declare a server again. No typed value is repeated: it is a reference by now, or is blanked. */
function flagsOf({ name, transport, command, args, env, url, headers }: Server): string[] {
  const blanked = (value: string): string =>
    partsOf(value).some(({ type }) => type !== "text") ? value : REDACTED;
  const pairsOf = (flag: string, map: Record<string, string>): string[] =>
    Object.entries(map).flatMap(([key, value]) => [flag, `${key}=${blanked(value)}`]);
  const place = command ? ["--command", command, ...args.map((arg) => `--arg=${arg}`)] : ["--url", url ?? ""];
  return [
    name,
    ...place,
    ...(transport === "sse" ? ["--transport", transport] : []),
    ...pairsOf("--env", env),
    ...pairsOf("--header", headers),
  ];
}

function notesFor(server: Server, variables: readonly string[]): Note[] {
  const entity = label(server);
  const dropped = [...Object.keys(server.extra), ...(server.headersCommand ? ["headersHelper"] : [])];
  return [
    ...(variables.length > 0
      ? [
          info("secret", `Replaced a secret or placeholder with a reference to ${variables.join(", ")}.`, {
            entity,
          }),
        ]
      : []),
    ...(dropped.length > 0 ? [warning("dropped-field", `Dropped: ${dropped.join(", ")}.`, { entity })] : []),
  ];
}
