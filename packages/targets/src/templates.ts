import { type Kind, PLUGIN_ROOT } from "@palm/core/internal";

type Files = Record<string, { content: string; mode: "file" | "executable" }>;

const text = (content: string): Files[string] => ({ content, mode: "file" });
const json = (value: object): Files[string] => text(`${JSON.stringify(value, undefined, 2)}\n`);

const skill = (name: string): Files[string] =>
  text(`---
name: ${name}
description: Say what this does and when to use it. The model picks a skill by this line.
---

# ${name}

Write the steps here. Files in this folder are installed with it.
`);

const HOOK_SCRIPT = `#!/bin/sh
# Runs before each shell command, with the event as JSON on standard input.
# To block the command, print the reason to standard error and exit with 2.
cat >/dev/null
exit 0
`;

const serverScript = (
  name: string,
): string => `// An MCP server over stdio, with one tool and no dependencies.
import { createInterface } from "node:readline";

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "${name}", version: "0.1.0" },
  }),
  ping: () => ({}),
  "tools/list": () => ({
    tools: [{ name: "hello", description: "Says hello", inputSchema: { type: "object" } }],
  }),
  "tools/call": () => ({ content: [{ type: "text", text: "Hello from ${name}" }] }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const answer = Object.hasOwn(methods, method)
    ? { result: methods[method](params ?? {}) }
    : { error: { code: -32601, message: "Method not found" } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}
`;

const TEMPLATES: Record<Kind, (name: string) => Files> = {
  skill: (name) => ({ [`skills/${name}/SKILL.md`]: skill(name) }),
  agent: (name) => ({
    [`agents/${name}.md`]: text(`---
name: ${name}
description: Say what this agent is for. The model hands work to it by this line.
# Without a tools line it may use every tool.
# tools: Read, Grep, Glob
---

Write the agent's instructions here.
`),
  }),
  instruction: (name) => ({
    [`rules/${name}.md`]: text(
      `# ${name}\n\nWrite the rule here. It is always on, unless frontmatter gives it \`paths\`.\n`,
    ),
  }),
  hook: (name) => ({
    [`hooks/${name}/hooks.json`]: json({
      hooks: {
        PreToolUse: [
          {
            matcher: "Bash",
            hooks: [{ type: "command", command: `sh "${PLUGIN_ROOT}/hooks/${name}/run.sh"` }],
          },
        ],
      },
    }),
    [`hooks/${name}/run.sh`]: { content: HOOK_SCRIPT, mode: "executable" },
  }),
  mcp: (name) => ({
    [`mcp/${name}/mcp.json`]: json({
      mcpServers: { [name]: { command: "node", args: [`${PLUGIN_ROOT}/mcp/${name}/server.mjs`] } },
    }),
    [`mcp/${name}/server.mjs`]: text(serverScript(name)),
  }),
  plugin: (name) => ({
    [`plugins/${name}/.claude-plugin/plugin.json`]: json({
      name,
      version: "0.1.0",
      description: "Say what this plugin is for.",
    }),
    [`plugins/${name}/skills/${name}-guide/SKILL.md`]: skill(`${name}-guide`),
  }),
};

/** The files of a new, working entity, by their path in a source. */
export function templateFor(kind: Kind, name: string): Files {
  return TEMPLATES[kind](name);
}
