import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { codex } from "../drivers/codex.js";
import { writeFiles } from "./files.js";
import { locate } from "./installs.js";
import type { Machine } from "./machine.js";

/**
 * Does what the user's review in `/hooks` does: it has Codex save the hash that it has for each hook. For a plugin's hook
 * that hash has two parts, which Codex saves under two keys.
 */
export async function trustCodexHooks({ home, project, env }: Machine, withPlugins = false): Promise<void> {
  const { installed, node } = locate(codex);
  const plugins = withPlugins
    ? `${readFileSync(join(home, ".codex/config.toml"), "utf8")}\n[features]\nremote_plugin = false`
    : "[features]\nplugins = false";
  const trusted = `${plugins}\n[projects.${JSON.stringify(project)}]\ntrust_level = "trusted"\n`;
  writeFiles(home, { ".codex/config.toml": trusted });
  const program = `${installed}/node_modules/@openai/codex/bin/codex.js`;
  const server = spawn(node, [program, "app-server"], {
    cwd: project,
    env,
    stdio: ["pipe", "pipe", "ignore"],
  });
  const send = (message: object) => server.stdin.write(`${JSON.stringify(message)}\n`);
  send({ id: 1, method: "initialize", params: { clientInfo: { name: "live", version: "1" } } });
  for await (const line of createInterface({ input: server.stdout })) {
    const { id, result } = JSON.parse(line);
    if (id === 1) send({ id: 2, method: "hooks/list", params: { cwds: [project] } });
    if (id === 2) send({ id: 3, method: "config/batchWrite", params: trusting(result.data[0].hooks) });
    if (id === 3) break;
  }
  server.stdin.end();
  await once(server, "exit");
}

function trusting(hooks: { key: string; currentHash: string }[]) {
  const value = Object.fromEntries(hooks.map(({ key, currentHash }) => [key, { trusted_hash: currentHash }]));
  return { edits: [{ keyPath: "hooks.state", value, mergeStrategy: "upsert" }] };
}
