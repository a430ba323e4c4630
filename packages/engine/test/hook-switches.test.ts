import { check, install, sync } from "@palm/engine";
import { describe, expect, test } from "vitest";
import { GATE, json } from "../../../apps/cli/test/support/programs";
import { createWorld } from "../../../apps/cli/test/support/world";

const OFF = { disableAllHooks: true };
const FEATURE = "[features]\nhooks = false\n";

/** Installs from a folder, into a project that is no repository, since git has no part in a switch. */
async function installed(targets, { global = false, name = "hook:gate" } = {}) {
  const { home, env, folder } = createWorld();
  const project = folder("project");
  const kit = folder(global ? "home/kit" : "project/kit").write(GATE);
  const context = { cwd: project.path, home: home.path, env, global, consent: async () => true };
  await install(context, { source: kit.path, names: [name], targets: targets.split(",") });
  return {
    project,
    home,
    context,
    /** Adds keys to JSON files, or writes whole texts. */
    set(files) {
      for (const [file, content] of Object.entries(files)) {
        const [folder, name] = file.startsWith("~/") ? [home, file.slice(2)] : [project, file];
        const before = () => (folder.has(name) ? JSON.parse(folder.read(name)) : {});
        folder.write({ [name]: typeof content === "string" ? content : json({ ...before(), ...content }) });
      }
    },
    async off() {
      const report = await check(context, { strict: true });
      const findings = report.findings.filter(({ code }) => code === "hook-off");
      expect(report.failure === undefined).toBe(findings.length === 0);
      return findings.map(({ target, path }) => `${target} ${path}`);
    },
    /** The fixes that a plain check gives for switches. It must pass. */
    async fixes() {
      const { findings, failure } = await check(context);
      expect(failure).toBeUndefined();
      return findings.flatMap(({ code, fix }) => (code === "hook-off" ? fix : []));
    },
  };
}

describe("check --strict fails, and check warns", () => {
  test.each([
    ["claude", ".claude/settings.json", OFF],
    ["claude", ".claude/settings.local.json", { disableAllHooks: "true" }],
    ["claude", "~/.claude/settings.json", OFF],
    ["claude", "~/.claude/settings.json", { env: { CLAUDE_CODE_SIMPLE: "1" } }],
    ["copilot", ".claude/settings.json", OFF],
    ["copilot", ".github/copilot/settings.json", `\uFEFF// Ours\r\n${json(OFF)}`],
    ["copilot", ".github/copilot/settings.local.json", OFF],
    ["copilot", "~/.copilot/settings.json", OFF],
    ["copilot", ".vscode/settings.json", { "chat.useHooks": false }],
    ["copilot", ".vscode/settings.json", { "chat.hookFilesLocations": { ".github/hooks": false } }],
    ["codex", ".codex/config.toml", FEATURE],
    ["codex", ".codex/config.toml", "features.codex_hooks = false\n"],
    ["codex", "~/.codex/config.toml", FEATURE],
    ["codex", ".codex/hooks.json", { version: 1 }],
    ["gemini", ".gemini/settings.json", { hooksConfig: { enabled: false } }],
    ["gemini", "~/.gemini/settings.json", { hooksConfig: { enabled: false } }],
    ["qoder", ".qoder/settings.json", { hooksConfig: { enabled: false } }],
    ["qwen", "~/.qwen/settings.json", { disableAllHooks: true }],
    ["droid", ".factory/hooks.json", { hooksDisabled: true }],
    ["grok", "~/.grok/disabled-hooks", "project/gate:pre_tool_use[0].hooks[0]\n"],
  ])("for %s when %s has %j", async (target, file, content) => {
    const { set, off, fixes } = await installed(target);
    set({ [file]: content });
    expect(await off()).toEqual([`${target} ${file}`]);
    expect(await fixes()).toHaveLength(1);
  });

  test("when a list names the hook, and not when it names another", async () => {
    const { project, set, off } = await installed("codex,gemini");
    const state = (group) =>
      `[hooks.state."${project.path}/.codex/hooks.json:pre_tool_use:${group}:0"]\nenabled = false\n`;
    const [{ command }] = JSON.parse(project.read(".gemini/settings.json")).hooks.BeforeTool[0].hooks;
    set({
      "~/.codex/config.toml": state(1),
      ".gemini/settings.json": { hooksConfig: { disabled: ["other"] } },
    });
    expect(await off()).toEqual([]);
    set({
      "~/.codex/config.toml": state(0),
      ".gemini/settings.json": { hooksConfig: { disabled: [command] } },
    });
    expect(await off()).toEqual(["codex ~/.codex/config.toml", "gemini .gemini/settings.json"]);
  });

  test("when env sets a variable by which Claude Code's copy stands aside", async () => {
    const { project, context, set, off, fixes } = await installed("claude,cursor");
    set({ ".claude/settings.json": { env: { CURSOR_PROJECT_DIR: "x" } } });
    expect(await off()).toEqual(["claude .claude/settings.json"]);
    project.write({ "palm.yaml": `${project.read("palm.yaml")}loadOnce: false\n` });
    await sync(context);
    expect(await fixes()).toEqual([]);
  });

  test("with -g, for the user's settings and not for one project's", async () => {
    const { set, off } = await installed("claude", { global: true });
    set({ ".claude/settings.json": OFF });
    expect(await off()).toEqual([]);
    set({ "~/.claude/settings.json": OFF });
    expect(await off()).toEqual(["claude ~/.claude/settings.json"]);
  });

  test("when only a personal file switches the team's hooks back on", async () => {
    const { set, off } = await installed("claude");
    set({ ".claude/settings.json": OFF, ".claude/settings.local.json": { disableAllHooks: false } });
    expect(await off()).toEqual(["claude .claude/settings.json"]);
  });
});

test.each([
  ["another harness's switch", "codex", { ".claude/settings.json": OFF }],
  ["a switch that is on", "claude", { ".claude/settings.json": { disableAllHooks: false } }],
  [
    "a user's switch that the project overrides",
    "codex",
    { "~/.codex/config.toml": FEATURE, ".codex/config.toml": "features.hooks = true\n" },
  ],
  ["a key that Codex knows", "codex", { ".codex/hooks.json": { description: "Ours" } }],
])("check --strict passes with %s", async (_, targets, files) => {
  const { set, off } = await installed(targets);
  set(files);
  expect(await off()).toEqual([]);
});

describe("a hook file that the harness drops whole", () => {
  const lineComment = (text) => text.replace("{\n", "{\n  // Ours\n");
  const blockComment = (text) => `\uFEFF/* Ours */\r\n${text}`;
  const trailingComma = (text) => text.replace("{\n", '{\n  "ours": [1, /* last */\n],\n');
  const lookalikes = (text) => text.replace("{\n", '{\n  "description": "https://a.example /* b */ ,}",\n');

  test.each([
    ["claude", ".claude/settings.json", lineComment, "the comment on line 2"],
    ["claude", ".claude/settings.json", blockComment, "the comment on line 1"],
    ["codex", ".codex/hooks.json", lineComment, "the comment on line 2"],
    ["gemini", ".gemini/settings.json", trailingComma, "the trailing comma on line 2"],
  ])("fails check --strict for %s: %s", async (target, file, edit, cause) => {
    const { project, set, off, fixes } = await installed(target);
    set({ [file]: edit(project.read(file)) });
    expect(await off()).toEqual([`${target} ${file}`]);
    expect(await fixes()).toEqual([`Take ${cause} out of ${file}.`]);
  });

  test("fails check --strict with -g", async () => {
    const { home, set, off } = await installed("claude", { global: true });
    set({ "~/.claude/settings.json": lineComment(home.read(".claude/settings.json")) });
    expect(await off()).toEqual(["claude ~/.claude/settings.json"]);
  });

  test.each([
    ["gemini", ".gemini/settings.json", lineComment],
    ["gemini", ".gemini/settings.json", lookalikes],
    ["claude", ".claude/settings.json", lookalikes],
  ])("is not one that %s reads: %s", async (target, file, edit) => {
    const { project, set, off } = await installed(target);
    set({ [file]: edit(project.read(file)) });
    expect(await off()).toEqual([]);
  });

  test("is Copilot's own with version 2, and not Claude Code's, which Copilot reads too", async () => {
    const { project, context, set, off } = await installed("claude,copilot");
    project.write({ "palm.yaml": `${project.read("palm.yaml")}loadOnce: true\n` });
    await sync(context);
    set({ ".claude/settings.json": { version: 2 } });
    expect(await off()).toEqual([]);
    set({ ".github/hooks/gate.json": { version: 2 } });
    expect(await off()).toEqual(["copilot .github/hooks/gate.json"]);
    expect((await check(context)).findings.map(({ fix }) => fix)).toContain(
      "Set version to 1 in .github/hooks/gate.json.",
    );
  });
});

test("check --strict passes with a switch where palm installed no hook", async () => {
  const { set, off } = await installed("claude", { name: "tdd" });
  set({ ".claude/settings.json": OFF });
  expect(await off()).toEqual([]);
});
