import { type Container, inToolName } from "@palm/core/internal";
import type { Companion } from "../companions";
import type { ToolFilter } from "../servers/support";
import type { Places } from "../target";
import { toolGuard } from "./tool-guard";

const GUARD = toolGuard("This tool is not among those that its server was installed with.");

const prefixOf = (server: string): string => `mcp__${inToolName(server)}__`;

/** Claude Code's servers have no tool filter. A denial hides a tool, but has no exceptions, so a hook keeps to a list. */
export function toolFiltersIn(settings: Places, hooks: Container): Companion<ToolFilter>[] {
  return [
    {
      places: settings,
      container: {
        format: "json",
        at: ["permissions", "deny"],
        holds: "items",
        nameAt: [],
        isSensitive: true,
      },
      write: ({ name, excludeTools = [] }) =>
        excludeTools.map((tool) => ({ value: prefixOf(name) + inToolName(tool) })),
      isOwnKey: (key, name) => key.startsWith(prefixOf(name)),
      isOwnValue: (value, name) => String(value).startsWith(prefixOf(name)),
    },
    {
      places: settings,
      container: { ...hooks, at: [...hooks.at, "PreToolUse"] },
      write({ name, includeTools }) {
        if (!includeTools) return [];
        const prefix = prefixOf(name);
        const passing = includeTools.map((tool) => `${prefix}${inToolName(tool)}"`);
        return [
          { value: GUARD.write({ matcher: `${prefix}.*`, marker: `"tool_name":"${prefix}`, passing }) },
        ];
      },
      isOwnValue: GUARD.isOwnValue,
    },
  ];
}
