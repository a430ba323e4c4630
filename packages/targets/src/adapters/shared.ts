import type { EntityKind } from "@palm/core/internal";
import { groupsAt } from "../hooks/support";
import type { Load } from "../loads/support";
import { serverMap } from "../servers/formats";
import type { Home, ManualStep } from "../target";

/** For the kinds that a harness loads from a trusted project alone. */
export function trustStep(...kinds: EntityKind[]): ManualStep {
  return { kinds, scope: "project", text: "Loads once you trust the project in the harness.", isOnce: true };
}

export const START_IN_ROOT_STEP: ManualStep = {
  kinds: ["hook"],
  scope: "project",
  text: "A project's hooks run only when the harness is started in the project's root.",
  code: "activation",
  isOnce: true,
};

/** For a kind that a harness keeps in the home folder alone. */
export const ONLY_GLOBAL = { skip: "the harness has no project scope for it; install it with -g" };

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

/** One caveat for each event whose input or answer a script is likely to depend on. */
export function caveatOnMainEvents(text: string): Record<string, string> {
  return { PreToolUse: text, PostToolUse: text, UserPromptSubmit: text };
}

/** A home that lies below an application folder on Windows. */
export function onWindows(variable: string, folder: string): Home["moved"] {
  return {
    by: `\`%${variable}%/${folder}\` on Windows`,
    to: ({ platform, env }) =>
      platform === "win32" && env[variable] ? `${env[variable]}/${folder}` : undefined,
  };
}
