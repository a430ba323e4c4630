import { type Access, type Container, type Tool, type ToolRule, unique } from "@palm/core/internal";
import type { AgentGuard } from "../agents/support";
import { builtin, commonName, covers, isRestricted, permitted } from "../agents/tools";
import { throughGitBash } from "../hooks/windows";
import type { Places } from "../target";
import { ONLY_READS, READING_PROGRAMS } from "./reading-commands";
import { toolGuard } from "./tool-guard";

// Codex has no tool list for an agent, and a child keeps its parent's sandbox whatever its file says. A hook is told
// which agent makes a call, so a hook can refuse it. The shell is Codex's only way to read a file.

const GUARD = toolGuard(
  `This agent may not do that. Shell commands that only read are allowed, without redirection or variables: ${READING_PROGRAMS}.`,
  { exemption: ONLY_READS, onWindows: (command) => ({ commandWindows: throughGitBash(command) }) },
);

/** The tools that a hook sees, with the neutral ones of which any gives an agent that tool. */
const HOOKED: Record<string, readonly Tool[]> = {
  Bash: ["shell"],
  apply_patch: ["write", "edit"],
  spawn_agent: ["delegate"],
};

/** What no hook can withhold. Web search runs at the model's provider. */
const UNHOOKED: readonly Tool[] = ["read", "search"];

const has = (access: Access, tools: readonly Tool[]): boolean =>
  permitted(access).some((rule) => rule.type === "builtin" && tools.includes(rule.tool));

const withheld = (access: Access): string[] =>
  Object.entries(HOOKED).flatMap(([name, tools]) => (has(access, tools) ? [] : name));

/** Each hook is one more to trust and to run, so an agent that may both edit and use the shell gets none. */
const isGuarded = (access: Access): boolean => withheld(access).some((name) => name !== "spawn_agent");

const serverRules = (rules: readonly ToolRule[] = []): Extract<ToolRule, { type: "mcp" }>[] =>
  rules.filter((rule) => rule.type === "mcp");

/** A server's tool as a hook sees it, with `*` for any rest. */
const hookName = ({ server, tool }: { server: string; tool: string }): string =>
  (server === "*" ? "mcp__*" : `mcp__${server}__${tool}`).replace(/[^\w*]/g, "_");

/** The hook that holds an agent to its tools, for a harness with Codex's tools and hook input. @beta */
export function agentGuardIn(places: Places, hooks: Container): AgentGuard {
  return {
    places,
    container: { ...hooks, at: [...hooks.at, "PreToolUse"] },
    step: "An agent is held to its tools by a hook, which stays off until you trust it in /hooks.",
    write({ name, access }) {
      if (!isGuarded(access)) return [];
      const servers = access.allow ? ["mcp__*"] : serverRules(access.deny).map(hookName);
      const passing = access.allow ? serverRules(permitted(access)).map(hookName) : [];
      const value = GUARD.write({
        matcher: `^(${[...withheld(access), ...servers].join("|").replaceAll("*", ".*")})$`,
        marker: `"agent_type":${JSON.stringify(name)}`,
        passing: passing.map((tool) => (tool.endsWith("*") ? tool.slice(0, -1) : `${tool}"`)),
      });
      return [{ value }];
    },
    isOwnValue: GUARD.isOwnValue,
  };
}

/** What an agent may do under that hook that its source forbade. @beta */
export function beyondAgentGuard(access: Access): string[] {
  if (!isGuarded(access))
    return isRestricted(access) ? ["every tool, since agents there have no tool list"] : [];
  const allowed = permitted(access);
  // A denial of part of a tool, or an allowance of part of one, leaves all of it.
  const inPart = access.deny.filter((rule) => allowed.some((wide) => covers(wide, rule)));
  const patterned = allowed.flatMap((rule) =>
    rule.type === "builtin" && !allowed.some((wide) => covers(wide, builtin(rule.tool))) ? rule.tool : [],
  );
  const open = [...UNHOOKED.filter((tool) => !has(access, [tool])), ...patterned].map((tool) =>
    builtin(tool),
  );
  return unique([...open, ...inPart].map(commonName));
}
