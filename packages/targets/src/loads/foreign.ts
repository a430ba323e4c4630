import { groupsAt } from "../hooks/support";
import { serverMap } from "../servers/formats";
import type { Load } from "./support";

// Files of one harness that others read too. They do not follow the variables that move the owner's home.

export const CLAUDE_AGENTS: Load = {
  kind: "agent",
  project: [".claude/agents/**/*.md"],
  global: ["<home>/.claude/agents/**/*.md"],
};

export const CLAUDE_HOOKS: Load = {
  kind: "hook",
  project: [".claude/settings.json"],
  global: ["<home>/.claude/settings.json"],
  container: groupsAt(["hooks"]),
};

export const CLAUDE_AND_CURSOR_SERVERS: Load = {
  kind: "mcp",
  project: [".mcp.json", ".cursor/mcp.json"],
  global: ["<home>/.claude.json", "<home>/.cursor/mcp.json"],
  container: serverMap("mcpServers"),
};
