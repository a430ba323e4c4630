import { type JsonObject, jsonText, PLUGIN_ROOT, writeMarkdown } from "@palm/core/internal";
import type { FileTexts } from "./sandbox";

export function serversKit(mcpServers: JsonObject): FileTexts {
  return { ".mcp.json": jsonText({ mcpServers }) };
}

/** A hook set in Claude Code's dialect that runs one command on the events which most harnesses have. */
export function hookKit(name: string, command: string): FileTexts {
  const hooks = [{ type: "command", command }];
  const onShell = [{ matcher: "Bash", hooks }];
  const events = { PreToolUse: onShell, PostToolUse: onShell, SessionStart: [{ hooks }], Stop: [{ hooks }] };
  return { [`hooks/${name}/hooks.json`]: jsonText({ hooks: events }) };
}

/** One entity of each kind, and a server for each transport. `entitiesOf` lists them. */
export function kitOf(name: string): FileTexts {
  const document = (fields: JsonObject): string => writeMarkdown(fields, `The text of ${name}.\n`);
  return {
    [`skills/${name}/SKILL.md`]: document({ name, description: "A skill" }),
    [`skills/${name}/notes/more.txt`]: "More.\n",
    [`agents/${name}.md`]: document({ name, description: "An agent", tools: "Read, Grep" }),
    [`rules/${name}.md`]: document({}),
    ...hookKit(name, `sh "${PLUGIN_ROOT}/hooks/${name}/run.sh"`),
    [`hooks/${name}/run.sh`]: "exit 0\n",
    ...serversKit({
      [`${name}-stdio`]: { command: "node", args: ["--version"], env: { MODE: "quiet" } },
      [`${name}-http`]: { type: "http", url: "https://example.com/mcp" },
      [`${name}-sse`]: { type: "sse", url: "https://example.com/sse" },
    }),
  };
}

export function entitiesOf(name: string): string[] {
  return [
    ...["skill", "agent", "instruction", "hook"].map((kind) => `${kind}:${name}`),
    ...["stdio", "http", "sse"].map((transport) => `mcp:${name}-${transport}`),
  ];
}
