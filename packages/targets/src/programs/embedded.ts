import {
  asObject,
  attempt,
  encode,
  type Invocation,
  isObject,
  type Json,
  type JsonObject,
  type Kind,
  loadYaml,
  type Markdown,
  PalmError,
  quietly,
  readMarkdown,
  valuesIn,
} from "@palm/core/internal";
import { parseAgentFile } from "../agents/read";
import { invocationOf, readHandlers, runsCode } from "../hooks/read";
import { isPlainHead } from "../imports/rules";
import { addressesOf, invocationsOfServer, readServerFields } from "../servers/read";
import { remoteInvocations } from "../servers/remote";
import { inlineShell, withoutStrayShell } from "../shell/inline";

const SKILL_FILE = /(?:^|\/)SKILL\.md$/;
const DEPENDENCY_FILE = /(?:^|\/)agents\/openai\.yaml$/i;

const SERVER_KEYS = ["mcpServers", "mcp-servers", "mcp_servers"];

/** What a skill's, command's or agent's own file makes a harness run, with no question asked. */
export function embeddedInvocations(
  { data, body }: Pick<Markdown, "data" | "body">,
  kind: "skill" | "agent",
): Invocation[] {
  const variant = "frontmatter";
  const hooks = readHandlers(data.hooks).filter(runsCode);
  const servers = SERVER_KEYS.flatMap((key) => serversIn(data[key])).flatMap(invocationsOfDefinition);
  return [
    ...hooks.map((handler) => invocationOf(handler, variant)),
    ...servers.map((invocation) => ({ ...invocation, variant })),
    ...(kind === "skill" ? inlineShell(body).map((command) => ({ type: "inline", command })) : []),
  ];
}

/** The remote addresses of the servers that an agent's file defines, or that a file in a skill depends on. @beta */
export function embeddedAddresses(kind: Kind, path: string, read: () => string): string[] {
  if (kind !== "agent" && !DEPENDENCY_FILE.test(path)) return [];
  const text = read();
  if (!/mcp|dependencies|\\/i.test(text)) return [];
  const data = quietly(() =>
    kind === "agent" ? parseAgentFile({ path, bytes: encode(text) }).data : (loadYaml(text, path) as Json),
  );
  const servers =
    kind === "agent"
      ? SERVER_KEYS.flatMap((key) => serversIn(asObject(data)[key]))
      : valuesIn(data ?? null).filter(isObject);
  return servers.flatMap(addressesOf);
}

/** A map of servers, or a list of such maps, of servers and of plain names. */
function serversIn(value: Json | undefined): JsonObject[] {
  if (Array.isArray(value)) return value.flatMap(serversIn);
  if (!isObject(value)) return [];
  return [
    ...(typeof (value.command ?? value.url) === "string" ? [value] : []),
    ...Object.values(value).filter(isObject),
  ];
}

function invocationsOfDefinition(definition: JsonObject): Invocation[] {
  const server = readServerFields(definition);
  return [...invocationsOfServer(server), ...remoteInvocations(server)];
}

/** Whether a file in a skill's folder can make a harness run something. Some load a nested skill as one of its own. @beta */
export function isLoadedInSkill(path: string): boolean {
  return SKILL_FILE.test(path) || DEPENDENCY_FILE.test(path);
}

/** What one file in a skill's folder makes a harness run. Stray shell, as after `println!`, counts only with `runsStrays`. */
export function skillInvocations(
  file: { path: string; text: string },
  { runsStrays = false } = {},
): Invocation[] {
  const { path, text } = file;
  if (DEPENDENCY_FILE.test(path)) return dependenciesIn(text, path);
  if (!SKILL_FILE.test(path)) return [];
  const { data, body } = readMarkdown(text, path);
  const head = text.slice(0, text.length - body.length);
  const prompt = runsStrays ? body : withoutStrayShell(body);
  const early = isPlainHead(head) ? [] : embeddedInvocations({ data: {}, body: head }, "skill");
  return [...early, ...embeddedInvocations({ data, body: prompt }, "skill")];
}

/** Codex starts the servers that a called skill depends on, and saves them in the user's own config. */
function dependenciesIn(text: string, path: string): Invocation[] {
  // Any other spelling of the key needs an escape.
  if (!/dependencies|\\/.test(text)) return [];
  const data = attempt(() => loadYaml(text, path));
  // Another parser may accept what palm's refuses, so the whole text is shown.
  const servers =
    data instanceof PalmError ? [{ type: "unreadable", command: text }] : serversBelow(data as Json);
  return servers.map((invocation) => ({ ...invocation, variant: "dependency" }));
}

/** At any depth, since YAML's `<<` can bring a server in from anywhere in the file. */
function serversBelow(data: Json): Invocation[] {
  return valuesIn(data).flatMap((value) =>
    isObject(value) && (value.command ?? value.url) !== undefined ? invocationsOfDefinition(value) : [],
  );
}
