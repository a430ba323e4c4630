// PowerShell and Git for Windows do not run under Wine, so these lines get this system's PowerShell and git.
import { join } from "node:path";
import { describe, expect, inject, test } from "vitest";
import {
  allowing,
  group,
  handlersOf,
  json,
  plugin,
  ROOT,
  script,
  withAwkwardPath,
} from "../../apps/cli/test/support/programs";
import { agent, run } from "../../apps/cli/test/support/world";
import { below, onBothSystems, onWindows } from "./support/windows";

const { powerShell } = inject("windows");

function inPowerShell({ project, env }, line, { cwd = "", input = {} } = {}) {
  const quiet = { POWERSHELL_TELEMETRY_OPTOUT: "1", POWERSHELL_UPDATECHECK: "Off" };
  return run(powerShell, ["-NoProfile", "-NonInteractive", "-Command", line], {
    cwd: join(project.path, cwd),
    env: { ...env, ...quiet },
    input: JSON.stringify(input),
  });
}

const GUARD = plugin(
  {
    PreToolUse: [group(`"${ROOT}/hooks/gate.sh" "it's \u2019 \\"so\\""`, { matcher: "Bash" })],
    Stop: [group("pwd >&2; exit 2")],
  },
  { "hooks/gate.sh": script('if grep -q "rm -rf"; then echo "no: $1" >&2; exit 2; fi') },
);
const call = (command) => ({ tool_name: "Bash", tool_input: { command } });

describe("the line for Windows", () => {
  test.each([
    ["codex", "commandWindows"],
    ["copilot", "powershell"],
  ])("of %s blocks what the guard blocks, from a subfolder", async (target, key) => {
    const world = withAwkwardPath(GUARD, target);
    await allowing(world.project, "install", "acme/kit", "hook:gate");
    const [guard] = handlersOf(world.project, target);
    const fire = (command) => inPowerShell(world, guard[key], { cwd: "src/deep", input: call(command) });
    expect((await fire("rm -rf x")).json().hookSpecificOutput).toMatchObject({
      permissionDecision: "deny",
      permissionDecisionReason: 'no: it\'s \u2019 "so"',
    });
    expect(await fire("ls")).toMatchObject({ code: 0, stdout: "{}\n" });
  });

  test("holds a read-only agent in Codex to its tools", async () => {
    const world = withAwkwardPath({ "agents/scout.md": agent("scout", "tools: Read") }, "codex");
    await world.project.ok("install", "acme/kit", "agent:scout");
    const [{ commandWindows }] = handlersOf(world.project, "codex");
    const codeOf = async (command) =>
      (await inPowerShell(world, commandWindows, { input: { agent_type: "scout", ...call(command) } })).code;
    expect([await codeOf("rm x"), await codeOf("cat x")]).toEqual([2, 0]);
  });

  test("keeps the working folder and exit code 2", async () => {
    const world = withAwkwardPath(GUARD, "codex");
    await allowing(world.project, "install", "acme/kit", "hook:gate");
    const stop = handlersOf(world.project, "codex").find(({ event }) => event === "Stop");
    expect(await inPowerShell(world, stop.commandWindows, { cwd: "src/deep" })).toMatchObject({
      code: 2,
      stderr: `${world.project.path}/src/deep\n`,
    });
  });

  test("in Claude Code's file lets Copilot pass, where the command itself would fail", async () => {
    const world = withAwkwardPath(GUARD, "claude,copilot");
    await allowing(world.project, "install", "acme/kit", "hook:gate");
    const [guard] = handlersOf(world.project, "claude");
    expect((await inPowerShell(world, guard.command)).code).toBe(1);
    expect(await inPowerShell(world, guard.powershell)).toMatchObject({ code: 0, output: "" });
  });

  test.each([".\\scripts\\tell.ps1 one", '& "$env:PLUGIN_ROOT\\scripts\\tell.ps1" one'])(
    "that an author wrote as %s runs its script with its folder and environment",
    async (powershell) => {
      const handler = { type: "command", powershell, cwd: "src", env: { LEVEL: "high" } };
      const world = withAwkwardPath(
        {
          "hooks/gate/hooks.json": json({ version: 1, hooks: { sessionEnd: [handler] } }),
          "scripts/tell.ps1": 'Write-Output "$args $env:LEVEL $(Split-Path -Leaf $PWD)"\n',
        },
        "copilot",
      );
      await allowing(world.project, "install", "acme/kit", "hook:gate");
      const [written] = handlersOf(world.project, "copilot");
      expect((await inPowerShell(world, written.powershell, { cwd: "src/deep" })).output).toBe(
        "one high src\n",
      );
      await world.project.ok("check");
    },
  );
});

// Each is the script that the harness builds around a command.
describe.each([
  ["gemini", "run_shell_command", (line) => `${line}; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }`],
  ["cursor", "Shell", (line) => `[Console]::In.ReadToEnd() | & { $input | ${line} }`],
])("the one line of %s", (target, tool_name, asScript) => {
  const commands = [`"${ROOT}/hooks/gate.sh" "a b"`, `true && "${ROOT}/hooks/gate.sh" 'a'"\${UNSET:- }"b`];
  const files = { "hooks/gate.sh": GUARD["hooks/gate.sh"] };

  test.each([[[]], [["-g"]]])("blocks in PowerShell too, when installed with %j", async (flags) => {
    const world = withAwkwardPath(plugin({ PreToolUse: commands.map((line) => group(line)) }, files), target);
    await allowing(world.project, "install", "acme/kit", "hook:gate", "--target", target, ...flags);
    const env = { ...world.env, [`${target.toUpperCase()}_PROJECT_DIR`]: world.project.path };
    const handlers = handlersOf(flags.length > 0 ? world.home : world.project, target);
    expect(handlers).toHaveLength(2);
    for (const { command } of handlers) {
      const input = { ...call("rm -rf x"), tool_name };
      expect((await inPowerShell({ ...world, env }, asScript(command), { input })).stdout).toContain(
        '"no: a b"',
      );
    }
  });
});

test("the bridge applies a path filter to Windows paths", async () => {
  const kit = plugin({ PreToolUse: [group("exit 2", { matcher: "Write", if: "Write(/secrets/**)" })] });
  const { linux, windows } = onBothSystems(
    // Wine has no git, so this takes the place of the shell and refuses whatever reaches it.
    { ...below("kit", kit), "refuse.cjs": REFUSING_SHELL },
    "copilot",
  );
  await allowing(linux, "install", "./kit", "hook:gate");
  const cwd = onWindows(linux.path);
  const decisionOn = async (path) => {
    const input = `\ufeff${JSON.stringify({ cwd, tool_name: "Write", tool_input: { path } })}`;
    const words = [
      ".palm/bridge/claude-hook.cjs",
      "copilot",
      "PreToolUse",
      "exit 2",
      "if=Write(/secrets/**)",
    ];
    return (await windows.node("--require", "./refuse.cjs", ...words, { input })).json().permissionDecision;
  };
  expect(await decisionOn(`${cwd}\\secrets\\key`)).toBe("deny");
  expect(await decisionOn("src\\..\\Secrets\\key")).toBe("deny");
  expect(await decisionOn(`${cwd}\\src\\key`)).toBeUndefined();
});

const REFUSING_SHELL = `
const processes = require("node:child_process");
const { spawn } = processes;
processes.spawn = () => spawn(process.execPath, ["--eval", "process.exitCode = 2"]);
`;
