import {
  attempt,
  type Invocation,
  isObject,
  type Json,
  loadYaml,
  type Markdown,
  PalmError,
  readMarkdown,
} from "@palm/core/internal";
import { readHandlers, runsCode } from "../hooks/read";
import { isPlainHead } from "../imports/rules";
import { invocationsOfServer, readServerFields } from "../servers/read";
import { remoteInvocations } from "../servers/remote";
import { inlineShell, withoutStrayShell } from "../shell/inline";

const SKILL_FILE = /(?:^|\/)SKILL\.md$/;
const DEPENDENCY_FILE = /(?:^|\/)agents\/openai\.yaml$/i;

const SERVER_KEYS = ["mcpServers", "mcp-servers", "mcp_servers"];

/** What a skill's, command's or agent's own file makes a harness run, with no question asked. @beta */
export function embeddedInvocations(
  { data, body }: Pick<Markdown, "data" | "body">,
  kind: "skill" | "agent",
): Invocation[] {
  const hooks = readHandlers(data.hooks)
    .filter(runsCode)
    .map(({ timeoutSeconds: _, options: __, ...handler }) => handler);
  const servers = SERVER_KEYS.flatMap((key) => serversIn(data[key]));
  const declared = [...hooks, ...servers].map((invocation) => ({ ...invocation, variant: "frontmatter" }));
  const inline = kind === "skill" ? inlineShell(body).map((command) => ({ type: "inline", command })) : [];
  return [...declared, ...inline];
}

/** A map of servers, or a list of such maps, of servers and of plain names. */
function serversIn(value: Json | undefined): Invocation[] {
  if (Array.isArray(value)) return value.flatMap(serversIn);
  if (!isObject(value)) return [];
  const definitions = [
    ...(typeof (value.command ?? value.url) === "string" ? [value] : []),
    ...Object.values(value).filter(isObject),
  ];
  return definitions
    .map(readServerFields)
    .flatMap((server) => [...invocationsOfServer(server), ...remoteInvocations(server)]);
}

/** Whether a file in a skill's folder can make a harness run something. Some load a nested skill as one of its own. @beta */
export function isLoadedInSkill(path: string): boolean {
  return SKILL_FILE.test(path) || DEPENDENCY_FILE.test(path);
}

/**
 * What one file in a skill's folder makes a harness run. Stray shell, as after `println!`, counts only with `runsStrays`.
 * @beta
 */
export function skillInvocations(
  { path, text }: { path: string; text: string },
  { runsStrays = false } = {},
): Invocation[] {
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
function serversBelow(value: Json): Invocation[] {
  if (typeof value !== "object" || value === null) return [];
  const server =
    isObject(value) && (value.command ?? value.url) !== undefined ? readServerFields(value) : undefined;
  const own = server ? [...invocationsOfServer(server), ...remoteInvocations(server)] : [];
  return [...own, ...Object.values(value).flatMap(serversBelow)];
}
