import type { Service } from "@palm/sources/internal";
import type { Context } from "../context";

export function mcpRegistry({ env }: Pick<Context, "env">): Service {
  const url = env.PALM_MCP_REGISTRY || "https://registry.modelcontextprotocol.io";
  return { name: "The MCP registry", url, variable: "PALM_MCP_REGISTRY" };
}
