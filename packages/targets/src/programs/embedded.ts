import { asText, type Invocation, isObject, type Json, type Markdown } from "@palm/core/internal";
import { readHandlers, runsCode } from "../hooks/read";
import { invocationsOfServer, readServerFields } from "../servers/read";
import { remoteInvocations } from "../servers/remote";

const SERVER_KEYS = ["mcpServers", "mcp-servers", "mcp_servers"];

/** What a skill's, command's or agent's own file makes a harness run, with no question asked. */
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

/** A code span after `!`, or a fence opened with `!`. Both run also where they stand inside a longer code block. */
function inlineShell(body: string): string[] {
  const fenced = body
    .split("```!")
    .slice(1)
    .map((rest) => rest.split("```", 1)[0] ?? "");
  const spans = [...body.matchAll(/!`(?<!\S!`)([^`]+)`/g)].map((match) => match[1] ?? "");
  return [...spans, ...fenced].flatMap((command) => asText(command) ?? []);
}
