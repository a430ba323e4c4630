import { isRestricted } from "../agents/tools";
import type { Target } from "../target";

export const codex: Target = {
  id: "codex",
  name: "Codex",
  checked: "0.177.3",
  homes: { codex: { default: ".codex", override: { variable: "CODEX_HOME" } } },
  signs: { project: [".codex", "AGENTS.md"], global: ["<codex>"] },
  steps: [{ kinds: ["agent"], scope: "project", text: "Loads once you trust the project in the harness." }],

  skills: {
    places: { project: ".agents/skills/<n>", global: "<home>/.agents/skills/<n>" },
    rejects: ["bom", "no-frontmatter", "odd-fence", "invalid-yaml", "other-name", "no-description"],
    commands: { noSlashCall: "write $name instead", expandsArguments: false },
  },

  agents: {
    places: { project: ".codex/agents/<n>.toml", global: "<codex>/agents/<n>.toml" },
    tomlPrompt: "developer_instructions",
    recognises: (path) => path.endsWith(".toml"),
    names: /./,
    access: {
      keys: ["sandbox_mode"],
      read: (data) => ({ deny: [], readonly: data.sandbox_mode === "read-only" }),
      // A `tools` key makes Codex drop the agent, and a child keeps its parent's sandbox whatever the file says.
      write: (access) => ({
        data: {},
        widened: isRestricted(access) ? ["every tool, since agents there have no tool list"] : [],
        lost: [],
      }),
    },
    selfApproval: { approval_policy: ["never"], sandbox_mode: ["danger-full-access"] },
  },

  instructions: {
    places: { project: "AGENTS.md", global: "<codex>/AGENTS.md" },
    write: "block",
    activations: ["always"],
    nests: true,
    capBytes: 32 * 1024,
    replacedBy: "AGENTS.override.md",
  },
};
