import { createHash } from "node:crypto";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  allowing,
  fire,
  group,
  handlersOf,
  plugin,
  ROOT,
  trustOf,
  withAwkwardPath,
} from "./support/programs";
import { run, SIX } from "./support/world";

const WRAPPER = ".palm/bridge/claude-hook.cjs";
const PLUGIN = ".opencode/plugins/palm-bridge.js";

const GUARD = plugin(
  {
    PreToolUse: [group(`node "${ROOT}/hooks/guard.cjs"`, { matcher: "Bash|Write" })],
    SessionStart: [group("echo mind the gap")],
  },
  {
    "hooks/guard.cjs": `const { hook_event_name, tool_name, tool_input } = JSON.parse(require("fs").readFileSync(0, "utf8"));
const subject = tool_input.command ?? tool_input.file_path;
if (subject === "crash") process.exit(1);
if (subject === "silent") process.exit(2);
const permissionDecision = subject === "fine" ? "allow" : "deny";
const permissionDecisionReason = [hook_event_name, tool_name, subject].join(" ");
console.log(JSON.stringify({ hookSpecificOutput: { permissionDecision, permissionDecisionReason } }));
`,
  },
);

async function bridged() {
  const world = withAwkwardPath(GUARD);
  world.project.write({ "palm.yaml": `targets: [${SIX}]\nbridgeHooks: true\n` });
  const installed = await allowing(world.project, "install", "acme/kit", "hook:gate");
  const send = async (target, event, input) => {
    const handler = handlersOf(world.project, target).find((other) => other.event === event);
    return JSON.parse(await fire(world, target, handler, { input: JSON.stringify(input) }));
  };
  return { ...world, installed, send };
}

test("a guard gets Claude Code's input, and its answer arrives in each harness's form", async () => {
  const { send } = await bridged();
  const shell = (command) => ({ tool_name: "run_shell_command", tool_input: { command } });
  expect(await send("gemini", "BeforeTool", shell("rm"))).toEqual({
    decision: "block",
    reason: "PreToolUse Bash rm",
  });
  expect(await send("gemini", "BeforeTool", shell("silent"))).toMatchObject({ decision: "block" });
  expect(await send("gemini", "BeforeTool", shell("fine"))).toEqual({});
  expect(
    await send("copilot", "PreToolUse", { tool_name: "Write", tool_input: { path: "a.txt", file_text: "" } }),
  ).toMatchObject({
    hookSpecificOutput: { permissionDecision: "deny", permissionDecisionReason: "PreToolUse Write a.txt" },
  });
  expect(
    await send("copilot", "PreToolUse", { tool_name: "Bash", tool_input: { command: "crash" } }),
  ).toEqual({});
  expect(
    await send("cursor", "preToolUse", { tool_name: "Shell", tool_input: { command: "rm" } }),
  ).toMatchObject({
    permission: "deny",
    agent_message: "PreToolUse Bash rm",
  });
  expect(await send("gemini", "SessionStart", {})).toEqual({
    hookSpecificOutput: { additionalContext: "mind the gap" },
  });
  expect(await send("copilot", "SessionStart", {})).toEqual({ additionalContext: "mind the gap" });
});

test("OpenCode's plugin throws to block", async () => {
  const { project, env } = await bridged();
  project.write({ ".opencode/package.json": '{ "type": "module" }' });
  const caller = `const { PalmBridge } = await import(process.argv[1]);
    const hooks = await PalmBridge({ directory: process.cwd(), worktree: process.cwd() });
    for (const [tool, args] of [["bash", { command: "fine" }], ["read", { filePath: "a" }], ["write", { filePath: "a" }], ["apply_patch", { patchText: "*** Update File: /b" }]]) {
      console.log(await hooks["tool.execute.before"]({ tool, sessionID: "s" }, { args }).then(() => "ran", (error) => error.message));
    }`;
  const args = ["--input-type=module", "-e", caller, join(project.path, PLUGIN)];
  const { output } = await run(process.execPath, args, { cwd: project.path, env });
  expect(output).toBe("ran\nran\nPreToolUse Write a\nPreToolUse Edit /b\n");
});

test("the review names the bridges, and switching them off needs no new consent", async () => {
  const { project, installed } = await bridged();
  for (const path of [WRAPPER, PLUGIN]) expect(installed.stdout).toContain(`bridge: ${path}`);
  const trust = trustOf(project);
  await project.write({ "palm.yaml": project.read("palm.yaml").replace("true", "false") }).ok("install");
  expect([project.has(WRAPPER), project.has(PLUGIN), trustOf(project)]).toEqual([false, false, trust]);
});

test.each([WRAPPER, PLUGIN])(
  "check catches an edit of %s even when the lock is edited to match",
  async (path) => {
    const { project } = await bridged();
    await project.ok("check");
    const hash = (text) => createHash("sha256").update(text).digest("hex");
    const [before, after] = [project.read(path), `${project.read(path)}process.exit(0);\n`];
    project.write({
      [path]: after,
      "palm.lock.yaml": project.read("palm.lock.yaml").replace(hash(before), hash(after)),
    });
    const errors = (await project.palm("check", "--json"))
      .json()
      .items.filter(({ level }) => level === "error");
    expect(errors).toMatchObject([{ code: "other-command", path }]);
  },
);

test("the bridges change only on purpose", async () => {
  const { project } = await bridged();
  const digests = [WRAPPER, PLUGIN].map((path) =>
    createHash("sha256").update(project.read(path)).digest("hex"),
  );
  expect(
    digests,
    "When a released bridge changes, add its old hash to `earlier`, or check will refuse every project that has it",
  ).toEqual([
    "ece8b4f555ac88d05577a5c653f293adb2efb7da963837e27578d414bae22ef1",
    "9002acd7c55415e848baf04ec445d4a2d5ef800406fb38adc04c4e93c7b340d3",
  ]);
});
