import { type Access, asList, type ToolRule, unique, writeFields } from "@palm/core";
import type { WrittenAccess } from "../agents/support";
import { allowList, builtin, commonName, readCommonList } from "../agents/tools";
import { ALWAYS } from "../instructions/support";
import type { Target } from "../target";

export const claude: Target = {
  id: "claude",
  name: "Claude Code",
  checked: "2.1.358",
  homes: { claude: { default: ".claude", override: { variable: "CLAUDE_CONFIG_DIR" } } },
  signs: { project: [".claude", "CLAUDE.md", ".mcp.json"], global: ["<claude>"] },

  skills: {
    places: { project: ".claude/skills/<n>", global: "<claude>/skills/<n>" },
    rejects: ["odd-fence"],
    foreignFiles: ["agents/openai.yaml"],
    commands: { expandsArguments: true },
  },

  agents: {
    places: { project: ".claude/agents/<n>.md", global: "<claude>/agents/<n>.md" },
    recognises: (_, data) => "disallowedTools" in data || "permissionMode" in data,
    names: /./,
    models: /^(sonnet|opus|haiku|inherit)$/,
    settings: { maxTurns: "maxTurns", background: "background" },
    access: {
      keys: ["tools", "disallowedTools"],
      read: (data) => ({
        allow: readCommonList(data.tools),
        deny: readCommonList(data.disallowedTools) ?? [],
        readonly: false,
      }),
      write: writeAccess,
    },
    rejects: ["odd-fence"],
    selfApproval: { permissionMode: ["bypassPermissions", "acceptEdits", "auto"] },
  },

  instructions: {
    places: { project: ".claude/rules/<n>.md", global: "<claude>/rules/<n>.md" },
    format: {
      keys: ["paths"],
      read(data) {
        const globs = asList(data.paths);
        return globs.length === 0 || globs.includes("**") ? ALWAYS : { activation: "glob", globs };
      },
    },
    write: ({ activation, globs }) => writeFields({ paths: activation === "glob" ? globs : undefined }),
    activations: ["always", "glob"],
    nests: true,
    expandsImports: true,
    fallbacks: { "CLAUDE.md": "AGENTS.md" },
  },
};

function writeAccess(access: Access): WrittenAccess {
  const isNameable = (rule: ToolRule): boolean =>
    rule.type === "builtin" || (rule.type === "mcp" && rule.server !== "*");
  // Glob lists folders; there is no LS tool any more.
  const current = (rule: ToolRule): ToolRule =>
    rule.type === "builtin" && rule.tool === "list" ? builtin("glob") : rule;
  const names = (rules: ToolRule[]): string[] =>
    unique(rules.filter(isNameable).map(current).map(commonName));
  const others = (rules: ToolRule[]): string[] => rules.filter((rule) => !isNameable(rule)).map(commonName);
  const allow = allowList(access);
  const denied = names(access.deny);
  return {
    data: {
      ...(allow && { tools: names(allow).join(", ") || [] }),
      ...(denied.length > 0 && { disallowedTools: denied.join(", ") }),
    },
    widened: allow ? [] : others(access.deny),
    lost: others(allow ?? []),
  };
}
