import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { contents, notesOf, noteText, refuses, written } from "./support/checks";
import {
  allowing,
  configOf,
  entriesOf,
  GATE,
  group,
  handlersOf,
  json,
  plugin,
  servers,
} from "./support/programs";
import { screenOf } from "./support/screen";
import { link, skill, withKit } from "./support/world";

const DOCS = { type: "http", url: "https://docs.example/mcp" };
const KIT = { ...GATE, ...servers({ docs: DOCS }) };
const PLUGIN = ["install", "acme/kit", "plugin:gate"];
const OURS = group("echo ours", { matcher: "Bash" });

function isSubsequence(part, whole) {
  let found = 0;
  for (const character of whole) if (character === part[found]) found += 1;
  return found === part.length;
}

test("install only inserts into the user's files, and remove gives back every byte", async () => {
  const files = {
    ".claude/settings.json": `{\r\n\t"z": 1.0,\r\n\t"hooks": { "PreToolUse": [${JSON.stringify(OURS)}] },\r\n\t"a": "\\u00e9"\r\n}`,
    ".mcp.json":
      '\uFEFF{"mcpServers":{"zeta":{"command":"z"},"alpha":{"command":"a"}},"big":12345678901234567890}',
    ".codex/hooks.json": json({ hooks: { PreToolUse: [OURS] } }),
    ".codex/config.toml":
      "# Ours\r\nratio = 1.0 # why\r\n\r\n[mcp_servers.zeta]\r\ncommand = 'z'\r\n\r\n[tui]\r\nsize = 0x10",
    ".cursor/hooks.json": '{ "version": 1 }\n',
    ".cursor/mcp.json": '{\n    "mcpServers": {}\n}\n',
    ".gemini/settings.json": '// Ours\n{\n  "theme": "dark" // why\n}\n',
    ".vscode/mcp.json": '{\n  /* none yet */\n  "inputs": [],\n}\n',
    "opencode.jsonc":
      '{\n  // Ours\n  "mcp": {\n    "zeta": { "type": "local", "command": ["z"] },\n  },\n}\n',
  };
  const { project } = withKit(KIT);
  const before = contents(project.write(files));
  await allowing(project, ...PLUGIN);

  for (const [path, text] of Object.entries(files)) {
    const merged = project.read(path);
    expect(merged, path).toMatch(/gate\.sh|docs\.example/);
    expect(isSubsequence(text, merged), merged).toBe(true);
    if (text.includes("\r\n")) expect(merged, path).not.toMatch(/(?<!\r)\n/);
  }
  expect(project.has("opencode.json")).toBe(false);
  // Gemini CLI stops at a trailing comma.
  expect(project.read(".gemini/settings.json")).not.toMatch(/,\s*[}\]]/);
  for (const target of ["claude", "codex"])
    expect(handlersOf(project, target).map(({ command }) => command)).toEqual([
      "echo ours",
      expect.stringContaining("gate.sh"),
    ]);

  const installed = project.snapshot();
  await project.ok("install");
  expect(project.snapshot()).toEqual(installed);
  await project.ok("remove", "plugin:gate");
  expect(contents(project)).toEqual(before);
});

test("removal prunes what palm emptied, and keeps what the user added meanwhile", async () => {
  const { project } = withKit(KIT);
  await allowing(project, ...PLUGIN);
  const extend = (path, more) => project.write({ [path]: json({ ...configOf(project, path), ...more }) });
  extend(".claude/settings.json", { model: "ours" });
  extend("opencode.json", { $schema: "https://opencode.ai/config.json" });
  await project.ok("install");
  await project.ok("remove", "plugin:gate");

  expect(contents(project)).toEqual({ ".claude/settings.json": json({ model: "ours" }) });
  expect([".cursor", ".github/hooks", ".palm/assets"].filter(project.has)).toEqual([".cursor"]);
});

test("entries that the user already wrote are adopted, never doubled, and left on removal", async () => {
  const { project } = withKit(plugin({ PreToolUse: [OURS] }, servers({ docs: DOCS })), "claude");
  const shared = { matcher: "Bash", hooks: [{ type: "command", command: "echo first" }, ...OURS.hooks] };
  const before = contents(
    project.write({
      ".claude/settings.json": json({ hooks: { PreToolUse: [shared] } }),
      ...servers({ docs: DOCS }),
    }),
  );
  const result = await allowing(project, ...PLUGIN, "--json");

  for (const [path, text] of Object.entries(before)) expect(project.read(path)).toBe(text);
  for (const path of Object.keys(before)) expect(noteText(result, { code: "adopted" })).toContain(path);
  await project.ok("remove", "plugin:gate");
  expect(contents(project)).toEqual(before);
});

test("the user's other server of the same name is a conflict", async () => {
  const { project } = withKit(KIT);
  project.write(servers({ docs: { command: "ours" } }));
  expect(
    screenOf(await refuses(project, "E_CONFLICT", "install", "acme/kit", "mcp:docs")),
  ).toMatchInlineSnapshot(`
    "exit 1
    --- stderr
    x E_CONFLICT: 1 conflict with files of yours. Nothing was written.
      ! could not write the entry in .mcp.json (mcp:docs): palm did not write it
      To keep yours, and give the new one another name:
        palm install acme/kit mcp:docs --as acme-docs
      Or to go ahead, with a backup:
        palm install acme/kit mcp:docs --force
    "
  `);
});

test("a changed entry is kept until --force, and a deleted one comes back", async () => {
  const { project } = withKit(KIT, "claude,cursor");
  await allowing(project, ...PLUGIN);
  const installed = contents(project);
  const settings = configOf(project, ".claude/settings.json");
  settings.hooks.PreToolUse[0].hooks[0].timeout = 5;
  project.write({
    ".claude/settings.json": json(settings),
    ...servers({ docs: { ...DOCS, url: "https://ours.example/" } }),
  });
  const edited = contents(project);
  project.write({ ".cursor/mcp.json": null });

  expect((await project.palm("install")).code).toBe(1);
  expect(contents(project)).toEqual(edited);
  expect(screenOf(await refuses(project, "E_CONFLICT", "remove", "plugin:gate"))).toMatchInlineSnapshot(`
    "exit 1
    --- stderr
    x E_CONFLICT: 2 conflicts with files of yours. Nothing was written.
      ! could not remove the entry in .claude/settings.json (hook:gate): it was changed after palm wrote it
      ! could not remove the entry in .mcp.json (mcp:docs): it was changed after palm wrote it
      To see your edits:
        palm diff
      Or to go ahead, with a backup:
        palm remove plugin:gate --force
    "
  `);
  await project.ok("install", "--force");
  expect(Object.keys(contents(project))).toEqual(Object.keys(installed));
  expect(entriesOf(project, "docs").claude).toEqual(DOCS);
  expect(handlersOf(project, "claude").map(({ timeout }) => timeout)).toEqual([undefined]);
});

test("approvals that Codex saves in an entry survive a new version and go with it", async () => {
  const { project } = withKit({}, "codex");
  const path = ".codex/config.toml";
  await project.ok("install", "mcp", "docs", "--url", DOCS.url);
  project.write({
    [path]: `${project.read(path)}\n[mcp_servers.docs.tools.search]\napproval_mode = "approve"\n`,
  });
  await project.ok("install");
  await project.write({ "palm.yaml": project.read("palm.yaml").replace("/mcp", "/v2") }).ok("install");

  expect(entriesOf(project, "docs").codex).toEqual({
    url: "https://docs.example/v2",
    tools: { search: { approval_mode: "approve" } },
  });
  await project.ok("remove", "mcp:docs");
  expect(written(project)).toEqual([]);
});

test("removing a hook leaves the user's later Codex hook at the position that Codex trusts", async () => {
  const { project } = withKit(GATE, "codex");
  await allowing(project, "install", "acme/kit", "hook:gate");
  const config = configOf(project, ".codex/hooks.json");
  config.hooks.PreToolUse.push(OURS);
  const result = await project
    .write({ ".codex/hooks.json": json(config) })
    .ok("remove", "hook:gate", "--json");

  expect(notesOf(result, { code: "manual-step" })).toEqual([]);
  expect(configOf(project, ".codex/hooks.json")).toEqual({ hooks: { PreToolUse: [{ hooks: [] }, OURS] } });
  await allowing(project, "install", "acme/kit", "hook:gate");
  expect(configOf(project, ".codex/hooks.json")).toEqual(config);
});

test("removing a hook says that Codex must trust again one that the user put in its group", async () => {
  const { project } = withKit(GATE, "codex");
  await allowing(project, "install", "acme/kit", "hook:gate");
  const config = configOf(project, ".codex/hooks.json");
  config.hooks.PreToolUse[0].hooks.push(...OURS.hooks);
  const result = await project
    .write({ ".codex/hooks.json": json(config) })
    .ok("remove", "hook:gate", "--json");

  expect(notesOf(result, { code: "manual-step" })).toHaveLength(1);
  expect(configOf(project, ".codex/hooks.json")).toEqual({ hooks: { PreToolUse: [OURS] } });
});

test("a hook that two plugins share is written once and goes with the last", async () => {
  const files = ["one", "two"].flatMap((name) => [
    [`plugins/${name}/.claude-plugin/plugin.json`, json({ name })],
    [`plugins/${name}/hooks/hooks.json`, json({ hooks: { Stop: [group("echo both")] } })],
  ]);
  const { project } = withKit(Object.fromEntries(files), "codex");
  await allowing(project, "install", "acme/kit", "hook:one", "hook:two");
  await project.ok("remove", "hook:one");
  expect(handlersOf(project, "codex")).toHaveLength(1);
  await project.ok("remove", "hook:two");
  expect(written(project)).toEqual([]);
});

test("a symlinked config stays a link and keeps its mode", async () => {
  const { project } = withKit(KIT, "claude");
  project.write({
    "config/mcp.json": { content: "{}\n", mode: 0o600 },
    ".mcp.json": link("config/mcp.json"),
  });
  const before = contents(project);
  await project.ok("install", "acme/kit", "mcp:docs");

  expect(contents(project)[".mcp.json"]).toBe("-> config/mcp.json");
  expect(configOf(project, "config/mcp.json")).toEqual({ mcpServers: { docs: DOCS } });
  expect(project.mode("config/mcp.json")).toBe(0o600);
  await project.ok("remove", "mcp:docs");
  expect(contents(project)).toEqual(before);
});

test("a malformed config is named with its line, and nothing at all is written", async () => {
  const { project } = withKit(KIT);
  for (const [path, text] of [
    [".cursor/mcp.json", '{\n  "a": 1,\n  "b" 2\n}\n'],
    [".codex/config.toml", "a = 1\n\nb = = 2\n"],
    [".mcp.json", '{\n  "a": 1,\n  "mcpServers": []\n}\n'],
  ]) {
    const { stderr } = await refuses(
      project.write({ [path]: text }),
      "E_PARSE",
      "install",
      "acme/kit",
      "docs",
      "tdd",
      "--force",
    );
    expect.soft(stderr).toMatch(new RegExp(`${path}(:|.*line )3\\b`));
    project.write({ [path]: null });
  }
});

test("a malformed settings.json is named with its line, and the plugin's skill is not written either", async () => {
  const { project } = withKit(GATE);
  project.write({ ".claude/settings.json": '{\n  "model": "ours"\n  "hooks": {}\n}\n' });
  expect(
    screenOf(await refuses(project, "E_PARSE", "install", "acme/kit", "plugin:gate")),
  ).toMatchInlineSnapshot(`
    "exit 1
    --- stderr
    x E_PARSE: .claude/settings.json:3: comma expected.
      Then try again:
        palm install acme/kit plugin:gate
    "
  `);
});

test("the broken config of a harness that is no target is never opened", async () => {
  const { project, kit } = withKit(
    { ...GATE, ...servers({ docs: { type: "http", url: "https://docs.example/mcp" } }) },
    "claude",
  );
  // Whoever opens a pipe that no one writes to waits forever, so this test could not end.
  project.write({ ".codex/config.toml": "= = =\n", ".cursor/keep": "", ".gemini/keep": "" });
  const pipes = [".cursor/mcp.json", ".cursor/hooks.json", ".gemini/settings.json", "opencode.json"];
  execFileSync("mkfifo", pipes, { cwd: project.path });
  const results = [
    await allowing(project, "install", "acme/kit", "plugin:gate"),
    await project.ok("check", "--strict"),
  ];
  kit.commit({ "skills/tdd/SKILL.md": skill("tdd", "Newer.\n") });
  results.push(await project.ok("update", "-y"), await project.ok("remove", "plugin:gate"));
  for (const { output } of results) expect(output).not.toMatch(/\.codex|\.cursor|\.gemini|opencode/);
  expect(project.read(".codex/config.toml")).toBe("= = =\n");
});
