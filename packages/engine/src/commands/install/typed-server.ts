import {
  attempt,
  defined,
  helpFor,
  isObject,
  type Json,
  type JsonObject,
  PalmError,
} from "@palm/core/internal";
import { parseDocument } from "@palm/merge";
import { definitionsIn, scanShell, WRAPPERS } from "@palm/targets";
import { installUsage } from "../../hints";

import type { ServerRequest } from "./declare-server";

export function fromFlags(request: ServerRequest): [string, JsonObject] {
  const { name, command, args = [], env = [], url, headers = [], transport } = request;
  if (name === undefined) throw installUsage("Give the server a name, or a --snippet.");
  if (!command === !url)
    throw installUsage("A server takes either a command, after -- or with --command, or a --url.");
  if (command ? headers.length > 0 : args.length + env.length > 0)
    throw installUsage("--arg and --env go with --command, and --header with --url.");
  if (url && !/^(https?:\/\/|\$)/.test(url)) throw installUsage("--url starts with https:// or http://.");
  if (transport !== undefined && !["http", "sse", ...(command ? ["stdio"] : [])].includes(transport))
    throw installUsage("--transport is http or sse, or with a command stdio.");
  // `--command "KEY=value npx -y pkg"` is how a README shows it.
  const isLine = command !== undefined && /^[\w.-]+[ =]/.test(command);
  const words = [
    ...(isLine ? scanShell(command).words.map(({ value }) => value) : command ? [command] : []),
    ...args,
  ];
  const start = words.findIndex((word) => !/^\w+=/.test(word));
  const [program, ...rest] = words.slice(start);
  const launch = { command: program, args: rest, env: pairs([...words.slice(0, start), ...env], "--env") };
  return [name, defined<Json>({ ...launch, url, headers: pairs(headers, "--header"), type: transport })];
}

export function pairs(texts: readonly string[], flag: string): Record<string, string> {
  return Object.fromEntries(
    texts.map((text) => {
      const [, name, value = ""] = /^([\w-]+)(?:=|: ?)(.*)$/s.exec(text) ?? [];
      // The text is left out of the message, since it may be a bare secret.
      if (name === undefined) throw installUsage(`${flag} takes NAME=value.`);
      return [name, value];
    }),
  );
}

export function fromSnippet(
  { name, command, url }: ServerRequest,
  { text, file }: NonNullable<ServerRequest["snippet"]>,
): { wrapper: string; definitions: [string, JsonObject][] } {
  if (command || url) throw installUsage("Give --snippet, or --command or --url, and not both.");
  const json = text.replace(/^[ \t]*```\w*[ \t]*$/gm, "").trim();
  // A README often shows just the inside of the map.
  const whole = json.startsWith('"') ? `{${json}\n}` : json;
  const format = /^[#[\w]/.test(json) && /^[\w.-]+ *=/m.test(json) ? "toml" : "jsonc";
  const value = attempt(() => parseDocument(whole, { format, file: file === "-" ? "The snippet" : file }));
  if (value instanceof PalmError) throw new PalmError(value.code, value.message, helpFor("install"));
  const unnamed = definitionsIn({ [name ?? ""]: value ?? null }).filter(
    () => isObject(value) && ("command" in value || "url" in value),
  );
  if (unnamed.length > 0 && name === undefined)
    throw installUsage("This snippet does not name its server. Type a name for it before --snippet.");
  const found = unnamed.length > 0 ? unnamed : definitionsIn(value);
  const [only, ...others] = found;
  const none = "The snippet defines no server with a command or a URL.";
  if (!only) throw new PalmError("E_PARSE", none, helpFor("install"));
  const wrapper =
    WRAPPERS.find((key) => isObject(value) && key in value && !found.some(([other]) => other === key)) ??
    "mcpServers";
  if (name === undefined)
    return { wrapper, definitions: found.map(([own, definition]) => [own, withSplitCommand(definition)]) };
  const picked = others.length === 0 ? only : found.find(([other]) => other === name);
  const names = found.map(([other]) => other).join(", ");
  if (!picked) throw installUsage(`The snippet has no server "${name}". It has ${names}.`);
  return { wrapper, definitions: [[name, withSplitCommand(picked[1])]] };
}

/** Some editors take a whole line for `command`. The others would look for a program of that name. */
function withSplitCommand(definition: JsonObject): JsonObject {
  const { command, args } = definition;
  if (typeof command !== "string" || !/^[\w.-]+ /.test(command)) return definition;
  const [program = "", ...words] = scanShell(command).words.map(({ value }) => value);
  return { ...definition, command: program, args: [...words, ...(Array.isArray(args) ? args : [])] };
}
