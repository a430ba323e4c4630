import { renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { notedTargets, noteText } from "./support/checks";
import {
  allowing,
  configOf,
  consentLines,
  fire,
  fireAll,
  GATE,
  group,
  HOOK_FILES,
  handlersOf,
  json,
  plugin,
  ROOT,
  script,
} from "./support/programs";
import { withKit } from "./support/world";

const TARGETS = Object.keys(HOOK_FILES);

async function installed(files, keys = "") {
  const world = withKit(files);
  world.project.write({ "palm.yaml": world.project.read("palm.yaml") + keys });
  const result = await allowing(world.project, "install", "acme/kit", "hook:gate", "--json");
  const handlers = Object.fromEntries(TARGETS.map((target) => [target, handlersOf(world.project, target)]));
  /** A target's handlers that echo this word. */
  const saying = (target, word) =>
    handlers[target].filter(({ command }) => new RegExp(`echo ${word}('|$)`).test(command));
  return { ...world, result, handlers, saying };
}

/** Gemini CLI, Claude Code and Codex search for the pattern anywhere in the name. */
const matches = ({ matcher }, name) => new RegExp(matcher).test(name);

test.each([
  ["Claude Code", plugin({ PreToolUse: [group("echo hi", { matcher: "Bash", timeout: 20 })] })],
  [
    "Codex",
    {
      ".codex-plugin/plugin.json": json({ name: "gate" }),
      "hooks.json": json({ hooks: { PreToolUse: [group("echo hi", { matcher: "Bash", timeout: 20 })] } }),
    },
  ],
  [
    "Cursor",
    {
      ".cursor-plugin/plugin.json": json({ name: "gate" }),
      "hooks/hooks.json": json({
        version: 1,
        hooks: { preToolUse: [{ command: "echo hi", matcher: "Shell", timeout: 20 }] },
      }),
    },
  ],
  [
    "Copilot",
    {
      "hooks/gate/hooks.json": json({
        version: 1,
        hooks: { preToolUse: [{ type: "command", bash: "echo hi", matcher: "bash", timeoutSec: 20 }] },
      }),
    },
  ],
  [
    "Gemini CLI",
    {
      "gemini-extension.json": json({ name: "gate" }),
      "hooks/hooks.json": json({
        hooks: { BeforeTool: [group("echo hi", { matcher: "run_shell_command", timeout: 20000 })] },
      }),
    },
  ],
])("a shell guard written for %s reaches five harnesses in their own terms", async (dialect, files) => {
  const world = await installed(files);
  const { claude, codex, copilot, cursor, gemini } = world.handlers;

  for (const handlers of [claude, codex])
    expect(handlers).toMatchObject([{ event: "PreToolUse", type: "command", matcher: "Bash", timeout: 20 }]);
  const matcher = dialect === "Cursor" ? "Shell" : "^Shell$";
  expect(cursor).toMatchObject([{ event: "preToolUse", matcher, timeout: 20 }]);
  expect(gemini).toMatchObject([{ event: "BeforeTool", type: "command", timeout: 20000 }]);
  expect(matches(gemini[0], "run_shell_command")).toBe(true);
  // The event's spelling picks the payload that the script gets.
  expect(copilot).toMatchObject([
    dialect === "Copilot"
      ? { event: "preToolUse", matcher: "bash" }
      : { matcher: expect.stringMatching(/^bash$/i) },
  ]);
  if (dialect === "Claude Code") expect(copilot[0].event).toBe("PreToolUse");
  expect(copilot[0].timeoutSec ?? copilot[0].timeout).toBe(20);
  for (const target of TARGETS) expect(await fireAll(world, target), target).toEqual(["hi"]);
  expect(configOf(world.project, HOOK_FILES.cursor).version).toBe(1);
  expect(Object.keys(configOf(world.project, HOOK_FILES.codex))).toEqual(["hooks"]);
  expect(notedTargets(world.result, { code: "skipped-target" })).toEqual([]);
  expect(notedTargets(world.result, { code: "manual-step" })).toEqual(["codex", "copilot", "gemini"]);
});

test("an event goes only where it has an equivalent, and a note names it elsewhere", async () => {
  const EVENTS = {
    SessionStart: ["SessionStart", "sessionStart", "SessionStart"],
    SessionEnd: ["SessionEnd", "sessionEnd", "SessionEnd"],
    UserPromptSubmit: ["UserPromptSubmit", "beforeSubmitPrompt", "BeforeAgent"],
    PostToolUse: ["PostToolUse", "postToolUse", "AfterTool"],
    Stop: ["Stop", "stop", "AfterAgent"],
    SubagentStop: ["SubagentStop", "subagentStop", undefined],
    PreCompact: ["PreCompact", "preCompact", undefined],
    TeammateIdle: [undefined, undefined, undefined],
  };
  const hooks = Object.fromEntries(Object.keys(EVENTS).map((event) => [event, [group(`echo ${event}`)]]));
  const { saying, result } = await installed(plugin(hooks));

  for (const [event, names] of Object.entries(EVENTS)) {
    expect(saying("claude", event)).toMatchObject([{ event }]);
    for (const [index, target] of ["codex", "cursor", "gemini"].entries()) {
      expect.soft(saying(target, event)[0]?.event, `${event} in ${target}`).toBe(names[index]);
      if (!names[index]) expect.soft(noteText(result, { target })).toContain(event);
    }
  }
  for (const event of Object.keys(EVENTS).slice(0, 5))
    expect(saying("copilot", event)).toMatchObject([{ event }]);
});

test("matchers keep their meaning in each harness", async () => {
  const matchers = { star: "*", empty: "", edits: "Edit|Write", read: "Read", mcp: "mcp__docs__search" };
  const { saying, result } = await installed(
    plugin({
      PreToolUse: Object.entries(matchers).map(([word, matcher]) => group(`echo ${word}`, { matcher })),
      SessionStart: [group("echo start", { matcher: "startup|clear" })],
    }),
  );

  // In Copilot an empty matcher never fires, and one in Claude's file costs that whole file.
  for (const target of ["copilot", "claude"]) expect(saying(target, "empty")[0].matcher).not.toBe("");
  for (const target of TARGETS)
    for (const word of ["star", "empty"]) expect([undefined, "*"]).toContain(saying(target, word)[0].matcher);
  const tools = ["replace", "write_file", "read_file", "mcp_docs_replace", "mcp_docs_search"];
  const matched = (word) =>
    tools.filter((tool) => saying("gemini", word).some((handler) => matches(handler, tool)));
  expect(matched("edits")).toEqual(["replace", "write_file"]);
  expect(matched("read")).toEqual(["read_file"]);
  expect(matched("mcp")).toEqual(["mcp_docs_search"]);
  expect(saying("gemini", "start").map(({ matcher }) => matcher)).toEqual(["startup", "clear"]);
  expect(saying("copilot", "mcp")).toMatchObject([{ matcher: "docs-search" }]);
  expect(saying("codex", "mcp")).toMatchObject([{ matcher: "mcp__docs__search" }]);
  expect(saying("codex", "read")).toEqual([]);
  expect(noteText(result, { target: "codex" })).toContain("Read");
});

test("without the bridge, a filter that a harness would ignore skips the hook there", async () => {
  const filters = ["Bash(git push:*)", "Bash(git commit:*)"];
  const { project, handlers, result } = await installed(
    plugin({
      PreToolUse: [
        {
          matcher: "Bash",
          hooks: filters.map((filter) => ({ type: "command", command: "echo if", if: filter })),
        },
        group("echo arguments", { matcher: "Bash(git tag*)" }),
      ],
    }),
    "bridgeHooks: false\n",
  );

  expect(
    handlers.claude.filter(({ command }) => command.endsWith("echo if")).map((handler) => handler.if),
  ).toEqual(filters);
  for (const target of TARGETS.slice(1)) {
    expect(handlers[target], target).toEqual([]);
    expect(noteText(result, { target })).toContain(filters[0]);
    expect(noteText(result, { target })).toMatch(/argument|git tag/);
  }
  await project.ok("remove", "hook:gate");
  expect(project.has(HOOK_FILES.claude)).toBe(false);
});

test("each harness gets only the keys and types that it accepts", async () => {
  const keys = { timeout: "9", async: true, statusMessage: "Checking", madeUp: 1 };
  const prompt = { hooks: [{ type: "prompt", prompt: "Is it done?" }] };
  const { handlers, result } = await installed(
    plugin({ Stop: [{ ...group("echo hi", keys), id: "a" }, prompt] }),
  );
  const ACCEPTED = {
    // Claude Code passes over `powershell`, which is for Copilot, since that reads the file too.
    claude: "type command powershell prompt timeout async statusMessage",
    codex: "type command commandWindows timeout async statusMessage",
    copilot: "type command powershell timeoutSec timeout",
    cursor: "type command prompt timeout loop_limit",
    gemini: "type command name description timeout",
  };

  for (const [target, accepted] of Object.entries(ACCEPTED)) {
    const used = handlers[target].flatMap(({ event: _, ...handler }) => Object.keys(handler));
    expect(
      used.filter((key) => !accepted.split(" ").includes(key)),
      target,
    ).toEqual([]);
    const [{ timeout, timeoutSec = timeout }] = handlers[target];
    expect.soft(timeoutSec, target).toBe(target === "gemini" ? 9000 : 9);
    expect.soft(noteText(result, { target }), target).toContain("madeUp");
  }
  for (const target of ["codex", "copilot", "gemini"]) {
    expect(handlers[target]).toHaveLength(1);
    expect(noteText(result, { target })).toContain("prompt");
  }
  expect(handlers.claude[0].async).toBe(true);
});

test("a Copilot hook's environment and working folder hold in harnesses without those keys", async () => {
  const handler = {
    type: "command",
    bash: 'echo "$MODE in $(basename "$PWD")"',
    cwd: "app",
    env: { MODE: "it's $strict" },
  };
  const world = await installed({
    "hooks/gate/hooks.json": json({ version: 1, hooks: { sessionEnd: [handler] } }),
  });
  world.project.write({ "app/keep": "" });
  for (const target of TARGETS)
    expect.soft(await fireAll(world, target), target).toEqual(["it's $strict in app"]);
});

test("a handler's arguments survive in harnesses that would ignore them", async () => {
  const hooks = { Stop: [group("sh", { args: [`${ROOT}/hooks/say.sh`, "two words", "a;b"] })] };
  const world = await installed(plugin(hooks, { "hooks/say.sh": script('echo "$#:$1:$2"') }));
  for (const target of TARGETS.slice(1))
    expect.soft(await fireAll(world, target), target).toEqual(["2:two words:a;b"]);
});

test("a harness gets the plugin's own file for it, and consent covers that file without the harness", async () => {
  const variant = (word) => ({
    "hooks/hooks-cursor.json": json({
      version: 1,
      hooks: { afterFileEdit: [{ command: `./bin/cursor.sh ${word}` }] },
    }),
  });
  const files = {
    ...GATE,
    ...variant("one"),
    ".cursor-plugin/plugin.json": json({ name: "gate", hooks: "./hooks/hooks-cursor.json" }),
    "bin/cursor.sh": script('echo "cursor ran $1"'),
  };
  const world = withKit(files, "claude");
  const { project } = world;
  const asked = await project.palm("install", "acme/kit", "hook:gate");
  expect(asked.output).toMatch(/cursor\.sh"? one/);
  await project.ok("install", "acme/kit", "hook:gate", "--allow-exec", consentLines(asked).pins);
  await project
    .write({ "palm.yaml": project.read("palm.yaml").replace("[claude]", "[claude, cursor]") })
    .ok("install");

  expect(await fireAll(world, "claude")).toEqual(["gate ran"]);
  expect(await fireAll(world, "cursor")).toEqual(["cursor ran one"]);
  expect(handlersOf(project, "cursor")).toMatchObject([{ event: "afterFileEdit" }]);
  const other = await withKit({ ...files, ...variant("two") }, "claude").project.palm(
    "install",
    "acme/kit",
    "hook:gate",
  );
  expect(other.stderr).toContain("E_UNTRUSTED_EXEC");
  expect(consentLines(other).pins).not.toBe(consentLines(asked).pins);
});

test("a Cursor matcher on the command's text never becomes a guard on every command", async () => {
  const hooks = {
    beforeShellExecution: [{ command: "echo curl", matcher: "curl" }],
    stop: [{ command: "echo hi" }],
  };
  const files = { "hooks/gate/hooks.json": json({ version: 1, hooks }) };
  const { saying } = await installed(files, "bridgeHooks: false\n");
  expect(TARGETS.filter((target) => saying(target, "curl").length > 0)).toEqual(["cursor"]);

  const world = await installed(files);
  const [handler] = world.saying("claude", "curl");
  const said = ["curl example.com", "ls"].map((command) =>
    fire(world, "claude", handler, { input: json({ tool_name: "Bash", tool_input: { command } }) }),
  );
  expect(await Promise.all(said)).toEqual(["{}\ncurl", "{}"]);
});

test("with loadOnce: false, a warning says that Copilot also runs the copy in Claude Code's file", async () => {
  const { result } = await installed(GATE, "loadOnce: false\n");
  expect(noteText(result, { level: "warning" })).toMatch(/twice|also (runs|reads|loads)/);
});

test("installing twice, or from a renamed checkout, leaves one entry and no absolute path", async () => {
  const { project, folder, root } = withKit(GATE);
  await allowing(project, "install", "acme/kit", "plugin:gate");
  const before = project.snapshot();
  await project.ok("install", "acme/kit", "plugin:gate");
  renameSync(project.path, join(root, "renamed"));
  const renamed = folder("renamed");
  await renamed.ok("install", "acme/kit", "plugin:gate");
  await renamed.ok("install", "--force");
  expect(renamed.snapshot()).toEqual(before);
  for (const target of Object.keys(HOOK_FILES)) expect(handlersOf(renamed, target), target).toHaveLength(1);
  expect(JSON.stringify(before)).not.toContain(root);
});
