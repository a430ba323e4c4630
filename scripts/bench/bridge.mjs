import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { createScratch } from "../lib/scratch.mjs";
import { pinnedPluginInstall } from "./everyday.mjs";
import { writeAll } from "./fixtures.mjs";
import { median, publish } from "./measure.mjs";

const GUARD = { type: "command", command: 'sh "${CLAUDE_PLUGIN_ROOT}/hooks/deny.sh"' };
const PLUGIN = new Map([
  [".claude-plugin/plugin.json", '{ "name": "kit" }'],
  ["hooks/hooks.json", JSON.stringify({ hooks: { PreToolUse: [{ matcher: "Bash", hooks: [GUARD] }] } })],
  ["hooks/deny.sh", "read -r input; echo Refused >&2; exit 2\n"],
]);

/** Where each harness has the guard's shell line, and its name for the shell tool. */
const HARNESSES = {
  codex: { file: ".codex/hooks.json", event: "PreToolUse", tool: "Bash" },
  gemini: { file: ".gemini/settings.json", event: "BeforeTool", tool: "run_shell_command" },
};

/** Times one guard's installed shell line, as its harness would run it, with and without the bridge. */
export function measureBridge(root, runs) {
  const url = publish(join(root, "source"), PLUGIN);
  const [plain, bridged] = [false, true].map((isOn) => installed(join(root, String(isOn)), url, isOn));
  const paths = { "": process.env.PATH, ", no Node": pathWithoutNode(join(root, "bin")) };
  const rows = Object.entries(HARNESSES).flatMap(([id, harness]) =>
    Object.entries(paths).map(([suffix, PATH]) => {
      // In turn, so that a change in the machine's load reaches both.
      const pairs = Array.from({ length: runs }, () =>
        [plain, bridged].map((one) => time(one, harness, PATH)),
      );
      const row = {
        "plain ms": median(pairs.map(([before]) => before)),
        "bridged ms": median(pairs.map(([, after]) => after)),
        "added ms": median(pairs.map(([before, after]) => after - before)),
      };
      return [id + suffix, row];
    }),
  );
  return Object.fromEntries(rows);
}

function installed(root, url, bridgeHooks) {
  const scratch = createScratch(root);
  const manifest = `targets: [${Object.keys(HARNESSES)}]\nbridgeHooks: ${bridgeHooks}\n`;
  writeAll(scratch.project, [["palm.yaml", manifest]]);
  scratch.palm(pinnedPluginInstall(url, scratch.palm));
  return scratch;
}

function pathWithoutNode(folder) {
  mkdirSync(folder);
  for (const name of ["sh", "sed", "tr", "git"]) {
    const path = execFileSync("sh", ["-c", `command -v ${name}`], { encoding: "utf8" });
    symlinkSync(path.trim(), join(folder, name));
  }
  return folder;
}

function time({ project, home }, { file, event, tool }, PATH) {
  const { command } = JSON.parse(readFileSync(join(project, file), "utf8")).hooks[event][0].hooks[0];
  const start = performance.now();
  const { stdout, stderr } = spawnSync("sh", ["-c", command], {
    cwd: project,
    env: { PATH, HOME: home, GEMINI_PROJECT_DIR: project },
    input: JSON.stringify({ cwd: project, tool_name: tool, tool_input: { command: "git push" } }),
    encoding: "utf8",
  });
  const milliseconds = performance.now() - start;
  if (!`${stdout}${stderr}`.includes("Refused")) throw new Error(`The guard did not run: ${stdout}${stderr}`);
  return milliseconds;
}
