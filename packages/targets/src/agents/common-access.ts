import { type Access, TOOLS, type Tool, type ToolRule, unique } from "@palm/core/internal";
import type { AccessFormat, WrittenAccess } from "./support";
import { allowList, builtin, commonName, readCommonList } from "./tools";

/** Claude Code's `tools` and `disallowedTools`, for a harness that reads its own tool names beside Claude Code's. */
export function commonAccess(ownNames: Partial<Record<Tool, string>>): AccessFormat {
  const resolve = (rule: ToolRule): ToolRule => {
    const tool = rule.type === "unknown" && TOOLS.find((known) => ownNames[known] === rule.name);
    return tool ? builtin(tool) : rule;
  };
  return {
    keys: ["tools", "disallowedTools"],
    read: (data) => ({
      allow: readCommonList(data.tools)?.map(resolve),
      deny: readCommonList(data.disallowedTools)?.map(resolve) ?? [],
      readonly: data.permissionMode === "plan",
    }),
    write: writeAccess,
  };
}

/** Claude Code's `tools` and `disallowedTools`, which other harnesses have taken over with its tool names. */
export const COMMON_ACCESS: AccessFormat = commonAccess({});

export const BYPASSING_MODES = {
  permissionMode: ["bypassPermissions", "acceptEdits", "auto", "bypass_permissions", "accept_edits", "yolo"],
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
