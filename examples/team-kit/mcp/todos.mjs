// An MCP server with one tool. It speaks JSON-RPC on stdio, one message a line.
import { spawnSync } from "node:child_process";
import { createInterface } from "node:readline";

const TOOL = {
  name: "list_todos",
  description: "List the TODO and FIXME comments in the repository's tracked files",
  inputSchema: { type: "object", properties: {} },
};

function listTodos() {
  const search = ["grep", "-nIE", "--full-name", "(TODO|FIXME)[:(]", ":/"];
  const { status, stdout, stderr, error } = spawnSync("git", search, { encoding: "utf8" });
  // git grep exits with 1 when nothing matches.
  const isError = status !== 0 && status !== 1;
  const text = isError ? (error?.message ?? stderr) : stdout || "None.";
  return { content: [{ type: "text", text }], isError };
}

function answer({ method, params }) {
  switch (method) {
    case "initialize": {
      const serverInfo = { name: "todos", version: "1.0.0" };
      return { result: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo } };
    }
    case "ping":
      return { result: {} };
    case "tools/list":
      return { result: { tools: [TOOL] } };
    case "tools/call":
      if (params?.name === TOOL.name) return { result: listTodos() };
      return { error: { code: -32602, message: `Unknown tool: ${params?.name}` } };
    default:
      return { error: { code: -32601, message: `Unknown method: ${method}` } };
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const request = line.trim() ? JSON.parse(line) : {};
  // A notification has no id, and gets no answer.
  if ("id" in request) console.log(JSON.stringify({ jsonrpc: "2.0", id: request.id, ...answer(request) }));
}
