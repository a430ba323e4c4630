import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { codex } from "../drivers/codex.js";
import { writeFiles } from "./files.js";
import { locate } from "./installs.js";
import type { Machine } from "./machine.js";

/** Saves what the user's review in `/hooks` would: the hash that Codex has for each hook, under its position. */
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
  let hooks: { key: string; currentHash: string }[] = [];
  for await (const line of createInterface({ input: server.stdout })) {
    const { id, result } = JSON.parse(line);
    if (id === 1) send({ id: 2, method: "hooks/list", params: { cwds: [project] } });
    if (id !== 2) continue;
    hooks = result.data[0].hooks;
    break;
  }
  server.stdin.end();
  await once(server, "exit");
  const states = hooks.map(
    ({ key, currentHash }) => `[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${currentHash}"\n`,
  );
  writeFiles(home, { ".codex/config.toml": trusted + states.join("") });
}
