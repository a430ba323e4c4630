import { asList, own, type Tool, type ToolRule, writeFields } from "@palm/core";
import { toolListFormat } from "../agents/tool-list";
import { ALWAYS, globsOrRequest } from "../instructions/support";
import type { Target } from "../target";

// VS Code's finer names, old and new. They may follow their tool set, as in `edit/editFiles`.
const ALIASES: Record<string, readonly Tool[]> = {
  view: ["read"],
  readFile: ["read"],
  codebase: ["read", "grep", "glob"],
  usages: ["grep"],
  textSearch: ["grep"],
  grep: ["grep"],
  fileSearch: ["glob"],
  listDirectory: ["glob"],
  glob: ["glob"],
  edit: ["write", "edit"],
  editFiles: ["write", "edit"],
  create: ["write"],
  createFile: ["write"],
  editNotebook: ["notebook"],
  search: ["grep", "glob"],
  shell: ["shell"],
  bash: ["shell"],
  powershell: ["shell"],
  runCommands: ["shell"],
  runInTerminal: ["shell"],
  terminalCommand: ["shell"],
  fetch: ["fetch"],
  websearch: ["search"],
  runSubagent: ["delegate"],
  "custom-agent": ["delegate"],
  task: ["delegate"],
  todos: ["todo"],
  askQuestions: ["ask"],
};

const TOOL_SETS = [
  "read",
  "edit",
  "search",
  "execute",
  "web",
  "agent",
  "vscode",
  "runCommands",
  "runTasks",
  "browser",
];

const QUALIFIED_ALIASES = Object.fromEntries(
  TOOL_SETS.flatMap((set) => Object.entries(ALIASES).map(([name, tools]) => [`${set}/${name}`, tools])),
);

export const copilot: Target = {
  id: "copilot",
  name: "GitHub Copilot",
  checked: "CLI 1.0.102",
  homes: { copilot: { default: ".copilot", override: { variable: "COPILOT_HOME" } } },
  signs: {
    project: [
      ".github/copilot-instructions.md",
      ".github/instructions",
      ".github/agents",
      ".github/prompts",
      ".github/skills",
    ],
    global: ["<copilot>"],
  },

  skills: {
    places: {
      project: ".agents/skills/<n>",
      global: [
        { path: "<copilot>/skills/<n>", when: { variable: "COPILOT_HOME" } },
        { path: "<home>/.agents/skills/<n>" },
      ],
    },
    rejects: ["no-frontmatter", "odd-fence", "invalid-yaml", "other-name", "long-description", "list-hint"],
    commands: { expandsArguments: true },
  },

  agents: {
    places: { project: ".github/agents/<n>.agent.md", global: "<copilot>/agents/<n>.agent.md" },
    recognises: (path, data) =>
      /\.(agent|chatmode)\.md$/.test(path) || "mcp-servers" in data || "handoffs" in data,
    access: toolListFormat({
      names: {
        read: "read",
        write: "edit",
        edit: "edit",
        notebook: "edit",
        shell: "execute",
        grep: "search",
        glob: "search",
        list: "search",
        fetch: "web",
        search: "web",
        delegate: "agent",
        todo: "todo",
      },
      aliases: { ...ALIASES, ...QUALIFIED_ALIASES },
      readOther,
      writeServer: (server, tool) => (server === "*" ? undefined : `${server}/${tool}`),
    }),
    rejects: ["odd-fence", "invalid-yaml"],
  },

  instructions: {
    places: {
      project: ".github/instructions/<n>.instructions.md",
      global: "<copilot>/instructions/<n>.instructions.md",
    },
    format: {
      suffix: ".instructions.md",
      keys: ["applyTo"],
      read(data) {
        const globs = asList(data.applyTo);
        return globs.includes("**") || globs.includes("**/*") ? ALWAYS : globsOrRequest(globs, data);
      },
    },
    // VS Code offers a file without `applyTo` by its description; the CLI loads it always.
    write: ({ activation, globs, description }) =>
      writeFields({
        description: activation === "manual" ? undefined : description,
        applyTo: own({ always: "**", glob: globs.join(",") }, activation),
      }),
    activations: ["always", "glob"],
  },
};

function readOther(name: string): ToolRule | undefined {
  const [server = "", tool] = name.split("/");
  if (tool === undefined || TOOL_SETS.includes(server)) return undefined;
  return /^[\w.-]+$/.test(server) ? { type: "mcp", server, tool } : undefined;
}
