import { asList, type Tool, type ToolRule } from "@palm/core";
import { toolListFormat } from "../agents/tool-list";
import type { Target } from "../target";

const TOOL_NAMES = {
  read: "read_file",
  write: "write_file",
  edit: "replace",
  shell: "run_shell_command",
  grep: "grep_search",
  glob: "glob",
  list: "list_directory",
  fetch: "web_fetch",
  search: "google_web_search",
  todo: "write_todos",
  skill: "activate_skill",
  ask: "ask_user",
} satisfies Partial<Record<Tool, string>>;

const OWN_KEYS = ["kind", "display_name", "mcp_servers", "max_turns", "timeout_mins"];

export const gemini: Target = {
  id: "gemini",
  name: "Gemini CLI",
  checked: "0.72.0",
  homes: { gemini: { default: ".gemini", override: { variable: "GEMINI_CLI_HOME", suffix: ".gemini" } } },
  signs: { project: [".gemini", "GEMINI.md"], global: ["<gemini>"] },
  steps: [
    { kinds: ["skill", "agent"], scope: "project", text: "Loads once you trust the project in the harness." },
    { kinds: ["agent"], scope: "project", text: "The harness asks you to accept each new or changed agent." },
  ],

  skills: {
    places: {
      project: ".agents/skills/<n>",
      global: [
        { path: "<gemini>/skills/<n>", when: { variable: "GEMINI_CLI_HOME" } },
        { path: "<home>/.agents/skills/<n>" },
      ],
    },
    rejects: ["no-frontmatter", "odd-fence", "no-name", "other-name", "no-description"],
    commands: { expandsArguments: false },
  },

  agents: {
    places: { project: ".gemini/agents/<n>.md", global: "<gemini>/agents/<n>.md" },
    recognises: (_, data) =>
      OWN_KEYS.some((key) => key in data) ||
      asList(data.tools).some(
        (name) => name.includes("_") && Object.values<string>(TOOL_NAMES).includes(name),
      ),
    names: /^[a-z0-9_-]+$/,
    models: /^(inherit|gemini-[\w.-]+)$/,
    settings: { maxTurns: "max_turns", temperature: "temperature" },
    access: toolListFormat({
      names: TOOL_NAMES,
      aliases: { read_many_files: ["read"], search_file_content: ["grep"], invoke_agent: ["delegate"] },
      readOther,
      // One name that Gemini CLI cannot parse costs the whole agent.
      writeServer(server, tool) {
        if (server === "*") return "mcp_*";
        return /^[\w.:-]+$/.test(server) && /^([\w.:-]+|\*)$/.test(tool)
          ? `mcp_${server}_${tool}`
          : undefined;
      },
    }),
    rejects: ["odd-fence", "invalid-yaml"],
    onlyKeys: ["name", "description", "tools", "model", "temperature", ...OWN_KEYS],
  },

  instructions: {
    places: { project: "GEMINI.md", global: "<gemini>/GEMINI.md" },
    write: "block",
    activations: ["always"],
    nests: true,
    expandsImports: true,
  },
};

function readOther(name: string): ToolRule | undefined {
  const [prefix, server, ...tool] = name.split("_");
  return prefix === "mcp" && server ? { type: "mcp", server, tool: tool.join("_") || "*" } : undefined;
}
