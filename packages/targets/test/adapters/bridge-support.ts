import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { filesOf, TARGETS } from "@palm/targets";
import { afterAll } from "vitest";

export const WRAPPER = TARGETS.find(({ id }) => id === "kiro").hooks.bridge;

/** A folder with the wrapper's files. Without Node, the PATH has only the few programs that any POSIX system has. */
export function bridgeInProject({ hasNode = true } = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "palm test-")));
  afterAll(() => rmSync(root, { recursive: true }));
  for (const folder of [".palm/bridge", ".gemini/config", ".codex", "work", "bin"])
    mkdirSync(join(root, folder), { recursive: true });
  for (const { places, text } of filesOf(WRAPPER)) writeFileSync(join(root, places.project), text);
  for (const name of ["sh", "sed", "tr", "cat"]) {
    const path = execFileSync("sh", ["-c", `command -v ${name}`], { encoding: "utf8" });
    symlinkSync(path.trim(), join(root, "bin", name));
  }
  if (hasNode) symlinkSync(process.execPath, join(root, "bin/node"));

  function send(harness, event, command, input, { cwd = root, options = [] } = {}) {
    const args = [join(root, WRAPPER.places.project), harness, event, command, ...options];
    const { status, stdout, stderr } = spawnSync("sh", args, {
      cwd,
      env: { PATH: join(root, "bin"), HOME: root },
      input: JSON.stringify(input),
      encoding: "utf8",
    });
    return {
      status,
      reply: stdout.startsWith("{") ? JSON.parse(stdout) : stdout.trim(),
      stderr: stderr.trim(),
    };
  }
  return { root, send };
}
