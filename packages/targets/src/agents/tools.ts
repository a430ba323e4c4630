import { type Access, asList, type Json, TOOLS, type Tool, type ToolRule } from "@palm/core/internal";

/** Claude Code's tool names, which most sources use. Notes name tools this way too. */
export const COMMON_NAMES: Record<Tool, string> = {
  read: "Read",
  write: "Write",
  edit: "Edit",
  notebook: "NotebookEdit",
  shell: "Bash",
  grep: "Grep",
  glob: "Glob",
  list: "LS",
  fetch: "WebFetch",
  search: "WebSearch",
  delegate: "Task",
  todo: "TodoWrite",
  skill: "Skill",
  ask: "AskUserQuestion",
};

const OLDER_NAMES: Record<string, Tool> = { Agent: "delegate", MultiEdit: "edit", NotebookRead: "read" };

const BY_COMMON_NAME = new Map<string, Tool>([
  ...TOOLS.map((tool) => [COMMON_NAMES[tool], tool] as const),
  ...Object.entries(OLDER_NAMES),
]);

const READ_ONLY: readonly Tool[] = ["read", "grep", "glob", "fetch", "search"];
const CHANGING: readonly Tool[] = ["write", "edit", "notebook", "shell"];

export const UNRESTRICTED: Access = { deny: [], readonly: false };
const EVERY_SERVER: ToolRule = { type: "mcp", server: "*", tool: "*" };

export function builtin(tool: Tool, pattern?: string): ToolRule {
  return { type: "builtin", tool, ...(pattern !== undefined && { pattern }) };
}

/** Reads `Read`, `Bash(git:*)`, `mcp__docs` or `mcp__docs__search`. */
export function parseCommonRule(text: string): ToolRule {
  const [prefix, server, ...tool] = text.split("__");
  if (prefix === "mcp" && server) return { type: "mcp", server, tool: tool.join("__") || "*" };
  const [, name = text, pattern] = /^(\w+)\((.*)\)$/s.exec(text) ?? [];
  const known = BY_COMMON_NAME.get(name);
  if (!known) return { type: "unknown", name: text };
  return builtin(known, pattern === "*" ? undefined : pattern?.replace(/:\*$/, " *"));
}

export function commonName(rule: ToolRule): string {
  if (rule.type === "unknown") return rule.name;
  if (rule.type === "mcp")
    return rule.tool === "*" ? `mcp__${rule.server}` : `mcp__${rule.server}__${rule.tool}`;
  const name = COMMON_NAMES[rule.tool];
  return rule.pattern === undefined ? name : `${name}(${rule.pattern.replace(/ \*$/, ":*")})`;
}

export function canWrite(rule: ToolRule): boolean {
  return rule.type === "builtin" && CHANGING.includes(rule.tool);
}

/** Whether an agent may use less than every tool. */
export function isRestricted({ allow, deny, readonly }: Access): boolean {
  return allow !== undefined || deny.length > 0 || readonly;
}

/** Whether `wide` grants all that `rule` does. */
export function covers(wide: ToolRule, rule: ToolRule): boolean {
  if (wide.type === "builtin" && rule.type === "builtin") {
    return wide.tool === rule.tool && (wide.pattern === undefined || wide.pattern === rule.pattern);
  }
  if (wide.type === "mcp" && rule.type === "mcp") {
    return ["*", rule.server].includes(wide.server) && ["*", rule.tool].includes(wide.tool);
  }
  return commonName(wide) === commonName(rule);
}

/** The allow list with `readonly` applied to it. Undefined when the agent has none. */
export function allowList({ allow, readonly }: Access): ToolRule[] | undefined {
  if (!readonly) return allow;
  return allow?.filter((rule) => !canWrite(rule)) ?? READ_ONLY.map((tool) => builtin(tool));
}

/** Everything the agent may use, for a format that has no deny list. */
export function permitted(access: Access): ToolRule[] {
  const deniesServers = access.deny.some(({ type }) => type === "mcp");
  const everything = [...TOOLS.map((tool) => builtin(tool)), ...(deniesServers ? [] : [EVERY_SERVER])];
  return (allowList(access) ?? everything).filter(
    (rule) => !access.deny.some((denied) => covers(denied, rule)),
  );
}

/** Reads a list of such names, split by commas or spaces. Undefined when it restricts nothing. */
export function readCommonList(value: Json | undefined): ToolRule[] | undefined {
  const names = asList(value, /[,\s]/);
  const isAbsent = names.length === 0 && !Array.isArray(value);
  return isAbsent || names.includes("*") ? undefined : names.map(parseCommonRule);
}
