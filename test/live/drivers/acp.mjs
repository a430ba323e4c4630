// Usage: acp.mjs <prompt> <command...>. Sends one prompt to an agent as an editor does, over the Agent Client Protocol.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const [text = "", program = "", ...args] = process.argv.slice(2);
const agent = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"] });
/** @type {(method: string, params: object) => unknown} Each method is called once, so its name serves as the id. */
const send = (method, params) =>
  agent.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: method, method, params })}\n`);

send("initialize", { protocolVersion: 1, clientCapabilities: {} });
for await (const line of createInterface({ input: agent.stdout })) {
  const { id, result, error } = JSON.parse(line);
  if (error) throw new Error(line);
  if (id === "initialize") send("session/new", { cwd: process.cwd(), mcpServers: [] });
  if (id === "session/new")
    send("session/prompt", { sessionId: result.sessionId, prompt: [{ type: "text", text }] });
  if (id === "session/prompt") break;
}
agent.kill();
