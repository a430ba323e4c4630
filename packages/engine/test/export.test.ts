import { chmodSync } from "node:fs";
import { browse, exportPlugin } from "@palm/engine";
import { describe, expect, test } from "vitest";
import { configOf, group, json, ROOT, script, servers } from "../../../apps/cli/test/support/programs";
import { agent, createWorld, run, skill } from "../../../apps/cli/test/support/world";
import { thrown } from "./layers/support";

const ABOUT = { name: "kit", version: "1.2.0", author: { name: "Acme" }, license: "MIT" };
const MANIFEST = ".claude-plugin/plugin.json";
const TOKEN = ["ghp", "R7kq2Zp9XvB4mNc8TdL3hWy6FsJ1aGe5UoQ0"].join("_");
const KIT = {
  [MANIFEST]: json(ABOUT),
  LICENSE: "Some terms.\n",
  "skills/deploy/SKILL.md": skill("deploy", `Run \`sh ${ROOT}/scripts/go.sh\`, then ask kit:reviewer.\n`),
  "agents/reviewer.md": agent("reviewer", "tools: Read, Grep"),
  "hooks/hooks.json": json({
    hooks: { PreToolUse: [group(`${ROOT}/scripts/guard.sh`, { matcher: "Bash" })] },
  }),
  "scripts/guard.sh": script("echo 'Not here.' >&2", "exit 2"),
  "scripts/go.sh": script("echo go"),
  "scripts/server.sh": script('echo "started with $1"'),
  ...servers({ notes: { command: "sh", args: [`${ROOT}/scripts/server.sh`, "care"] } }),
};
const MANIFESTS = {
  claude: MANIFEST,
  codex: ".codex-plugin/plugin.json",
  copilot: ".github/plugin/plugin.json",
  cursor: ".cursor-plugin/plugin.json",
  gemini: "gemini-extension.json",
};
const TARGETS = Object.keys(MANIFESTS);

function author(files = KIT) {
  const world = createWorld();
  world.project.write(files);
  const context = { cwd: world.project.path, home: world.home.path, env: world.env };
  const out = world.folder("the export");
  const exporting = (more) => exportPlugin(context, { source: ".", out: out.path, ...more });
  return { ...world, context, out, exporting };
}

async function exported(files, more) {
  const world = author(files);
  return { ...world, report: await world.exporting(more) };
}

const warningsOf = ({ notes }) =>
  notes.filter(({ level }) => level === "warning").map(({ entity, target }) => `${entity} ${target}`);

test("each harness gets its manifest with the author's name, version and licence, and a marketplace where it needs one", async () => {
  const { out } = await exported();
  for (const [target, path] of Object.entries(MANIFESTS)) {
    expect(configOf(out, `${target}/${path}`)).toMatchObject(ABOUT);
    expect(out.read(`${target}/LICENSE`)).toBe(KIT.LICENSE);
  }
  expect(
    out
      .files()
      .filter((path) => path.endsWith("marketplace.json"))
      .sort(),
  ).toEqual([
    "claude/.claude-plugin/marketplace.json",
    "codex/.agents/plugins/marketplace.json",
    "copilot/.github/plugin/marketplace.json",
    "cursor/.cursor-plugin/marketplace.json",
  ]);
});

test("the same input gives the same bytes in another folder, and names neither", async () => {
  const [first, second] = [await exported(), await exported()];
  expect(first.out.snapshot()).toEqual(second.out.snapshot());
  expect(first.out.files().filter((path) => first.out.read(path).includes(first.root))).toEqual([]);
});

test("palm finds the same entities in each export, apart from what the harness cannot carry", async () => {
  const { context, out, report } = await exported();
  const all = ["agent:reviewer", "hook:kit", "mcp:notes", "plugin:kit", "skill:deploy"];
  for (const target of TARGETS) {
    const { items } = await browse({ ...context, global: true }, { source: `${out.path}/${target}` });
    expect(items.map(({ kind, name }) => `${kind}:${name}`).sort()).toEqual(
      target === "codex" ? all.slice(1) : all,
    );
  }
  expect(warningsOf(report)).toContain("agent:reviewer codex");
});

describe("the harnesses' traps", () => {
  test("a plugin with hooks for Gemini CLI in the usual file gives Claude Code only its own", async () => {
    const { out } = await exported({
      ...KIT,
      [MANIFEST]: json({ ...ABOUT, hooks: "./hooks/claude.json" }),
      "gemini-extension.json": json(ABOUT),
      "hooks/claude.json": KIT["hooks/hooks.json"],
      "hooks/hooks.json": json({ hooks: { BeforeTool: [group("echo gemini")] } }),
    });
    const eventsOf = (target) => Object.keys(configOf(out, `${target}/hooks/hooks.json`).hooks);
    expect([eventsOf("claude"), eventsOf("gemini")]).toEqual([["PreToolUse"], ["BeforeTool"]]);
    expect(out.read("claude/hooks/hooks.json")).not.toContain("echo gemini");
  });

  test("Codex's server starts without a variable for the root", async () => {
    const { out, env } = await exported();
    const { command, args, cwd } = configOf(out, "codex/.mcp.json").mcpServers.notes;
    expect((await run(command, args, { cwd: `${out.path}/codex/${cwd}`, env })).stdout).toBe(
      "started with care\n",
    );
  });

  test("a root plugin.json is in no export, even where a script reaches all of the plugin", async () => {
    const { out } = await exported({
      ...KIT,
      "plugin.json": json(ABOUT),
      "scripts/guard.sh": script('cat "$CLAUDE_PLUGIN_ROOT/$1" "$CLAUDE_PLUGIN_ROOT/plugin.json"'),
      "data/list.txt": "a\n",
    });
    expect(
      TARGETS.map((target) => [out.has(`${target}/plugin.json`), out.has(`${target}/data/list.txt`)]),
    ).toEqual(TARGETS.map(() => [false, true]));
  });

  test("Gemini CLI gets an agent's tools under its own names", async () => {
    const { out } = await exported();
    expect(out.read("gemini/agents/reviewer.md")).toContain("tools:\n  - read_file\n  - grep_search\n");
  });
});

test("Claude Code gets its own skills and agents unchanged, with the parts that only it loads", async () => {
  const own = {
    userConfig: { level: { type: "string", title: "Level", description: "How strict" } },
    dependencies: ["lib"],
  };
  const files = { ...KIT, [MANIFEST]: json({ ...ABOUT, ...own }), ".lsp.json": "{}\n" };
  const { out, report } = await exported(files, { targets: ["claude", "codex"] });
  for (const path of ["skills/deploy/SKILL.md", "agents/reviewer.md", ".lsp.json"])
    expect(out.read(`claude/${path}`)).toBe(files[path]);
  expect(configOf(out, `claude/${MANIFEST}`)).toEqual({ ...ABOUT, ...own });
  const lost = report.notes.filter(({ entity }) => entity === "plugin:kit");
  expect(lost.map(({ target, message }) => `${target} ${message}`)).toEqual(
    ["language servers", "dependencies", "userConfig"].map((part) =>
      expect.stringMatching(`^codex .*${part}`),
    ),
  );
});

test("a rule reaches the harnesses whose plugins have rules, and is named for the others", async () => {
  const { out, report } = await exported({ [MANIFEST]: json(ABOUT), "rules/kind.md": "Be kind.\n" });
  const [context] = configOf(out, "gemini/gemini-extension.json").contextFileName;
  expect([out.read(`gemini/${context}`), out.read("cursor/rules/kind.mdc")]).toEqual([
    "Be kind.\n",
    "---\nalwaysApply: true\n---\n\nBe kind.\n",
  ]);
  expect(warningsOf(report)).toEqual(
    expect.arrayContaining(["instruction:kind claude", "instruction:kind codex"]),
  );
});

test("a Gemini CLI extension becomes a plugin whose agent has its server's tools under Claude Code's prefix", async () => {
  const { out } = await exported({
    "gemini-extension.json": json({
      ...ABOUT,
      mcpServers: { notes: { command: "sh", args: ["${extensionPath}/server.sh"] } },
    }),
    "server.sh": script("cat"),
    "agents/reader.md": agent("reader", "tools: [read_file, mcp_notes_list]"),
  });
  expect(out.read("claude/agents/reader.md")).toContain("mcp__plugin_kit_notes__list");
  expect(configOf(out, "claude/.mcp.json").mcpServers.notes.args).toEqual([`${ROOT}/server.sh`]);
});

test("several plugins of a marketplace each get a folder, and bare skills become one plugin", async () => {
  const plugins = ["one", "two"].map((name) => ({ name, source: `./${name}`, version: "1.0.0" }));
  const shop = await exported({
    ".claude-plugin/marketplace.json": json({ name: "shop", plugins }),
    "one/skills/go/SKILL.md": skill("go", "First.\n"),
    "two/skills/go/SKILL.md": skill("go", "Second.\n"),
  });
  expect(configOf(shop.out, "claude/.claude-plugin/marketplace.json")).toMatchObject({
    name: "shop",
    plugins: [{ source: "./plugins/one" }, { source: "./plugins/two" }],
  });
  expect(shop.out.read("gemini/plugins/two/skills/go/SKILL.md")).toBe(skill("go", "Second.\n"));
  const bare = await exported({ "skills/go/SKILL.md": skill("go") });
  expect(configOf(bare.out, "gemini/gemini-extension.json").name).toBe("my-project");
});

describe("what is private", () => {
  const PRIVATE = {
    ...KIT,
    ".gitignore": "*.local\n",
    "skills/deploy/notes.local": "Private.\n",
    "scripts/.env": "KEY=Private.\n",
    ...servers({ notes: { command: "notes", env: { GITHUB_TOKEN: TOKEN } } }),
  };
  const leaksIn = (out) => out.files().filter((path) => /Private\.|ghp_/.test(out.read(path)));

  test("stays out of the export", async () => {
    expect(leaksIn((await exported(PRIVATE)).out)).toEqual([]);
  });

  test("stays out before git init too", async () => {
    const { folder, exporting, out } = author({});
    await exporting({ source: folder("plain").write(PRIVATE).path });
    expect([leaksIn(out), out.has("claude/skills/deploy/SKILL.md")]).toEqual([[], true]);
  });
});

test.each([
  ["no name", { [MANIFEST]: json({ version: "1.0.0" }) }, "E_PARSE", '"name"'],
  ["no version", { [MANIFEST]: json({ name: "kit" }) }, "E_PARSE", '"version"'],
  ["a name that a harness refuses", { [MANIFEST]: json({ ...ABOUT, name: "My_Kit" }) }, "E_PARSE", '"name"'],
  ["a secret in a skill", { "skills/deploy/key.txt": TOKEN }, "E_SECRET", "skills/deploy/key.txt"],
  [
    "a hook without its script",
    { "hooks/hooks.json": json({ hooks: { Stop: [group(`${ROOT}/gone.sh`)] } }) },
    "E_NOT_FOUND",
    "gone.sh",
  ],
])("a plugin with %s is refused, and nothing is written", async (_, files, code, named) => {
  const { exporting, out } = author({ ...KIT, ...files });
  expect(await thrown(exporting())).toMatchObject({ code, message: expect.stringContaining(named) });
  expect(out.files()).toEqual([]);
});

test("a text with the author's own folder is refused", async () => {
  const { exporting, project } = author();
  project.write({ "skills/deploy/SKILL.md": skill("deploy", `Run "${project.path}/scripts/go.sh".\n`) });
  expect((await thrown(exporting())).code).toBe("E_UNSAFE");
});

describe("a later export", () => {
  const AGENT = "claude/agents/reviewer.md";

  test("removes what it no longer needs, and leaves other files and other targets", async () => {
    const { project, out, exporting } = await exported();
    out.write({ "claude/NOTES.md": "Mine.\n" });
    project.write({ "agents/reviewer.md": null });
    await exporting({ targets: ["claude"] });
    expect(["claude/agents", "claude/NOTES.md", "gemini/agents/reviewer.md"].map(out.has)).toEqual([
      false,
      true,
      true,
    ]);
    await exporting();
    expect(out.has("gemini/agents")).toBe(false);
  });

  test("overwrites no edited file", async () => {
    const { out, exporting } = await exported();
    const before = out.write({ [AGENT]: "Mine.\n" }).snapshot();
    expect(await thrown(exporting())).toMatchObject({
      code: "E_CONFLICT",
      message: expect.stringContaining(AGENT),
    });
    expect(out.snapshot()).toEqual(before);
  });

  test.each([
    ["a changed source", ({ project }) => project.write({ "scripts/go.sh": script("echo new") })],
    ["a removed member", ({ project }) => project.write({ "agents/reviewer.md": null })],
    ["an edited file", ({ out }) => out.write({ [AGENT]: "Mine.\n" })],
    ["a missing file", ({ out }) => out.write({ [AGENT]: null })],
    ["a lost executable bit", ({ out }) => chmodSync(`${out.path}/claude/scripts/guard.sh`, 0o644)],
  ])("with check fails over %s, and writes nothing", async (_, change) => {
    const world = await exported();
    expect((await world.exporting({ check: true })).failure).toBeUndefined();
    change(world);
    const before = world.out.snapshot();
    expect((await world.exporting({ check: true })).failure.code).toBe("E_CHECK");
    expect(world.out.snapshot()).toEqual(before);
  });

  test("inside the plugin's folder is no part of the plugin, for export or for an install", async () => {
    const { context, exporting } = await exported(KIT, { out: "dist" });
    expect((await exporting({ out: "dist" })).changes).toEqual([]);
    const { items } = await browse(context, { source: "./" });
    expect(items.filter(({ path }) => path.startsWith("dist"))).toEqual([]);
    expect(items).toHaveLength(5);
  });
});

test("a part that only one harness loads brings what it names, and no login or other manifest", async () => {
  const { out } = await exported({
    ...KIT,
    [MANIFEST]: json({
      ...ABOUT,
      repository: "https://me:Private.@git.example.com/kit.git",
      userConfig: { key: { type: "string", sensitive: true, default: "Private." } },
    }),
    ".lsp.json": json({ go: { command: `${ROOT}/lsp/start.sh` } }),
    "lsp/start.sh": script("cat"),
    "bin/tool": script('ls "$CLAUDE_PLUGIN_ROOT"'),
    ".npmrc": "//npm.example.com/:_authToken=Private.\n",
    "gemini-extension.json": json({
      ...ABOUT,
      mcpServers: { db: { command: "db", env: { DB_PASSWORD: "Private." } } },
    }),
  });
  expect(out.files().filter((path) => out.read(path).includes("Private."))).toEqual([]);
  expect(["claude/lsp/start.sh", "claude/bin/tool"].map(out.has)).toEqual([true, true]);
});

test("a member's file that a hook reads stays in its place, or the harness that cannot have it is named", async () => {
  const manual = "---\nname: brief\ndescription: Be brief\ndisable-model-invocation: true\n---\nBe brief.\n";
  const { out, report } = await exported({
    [MANIFEST]: json(ABOUT),
    "hooks/hooks.json": json({ hooks: { SessionStart: [group(`${ROOT}/hooks/start.sh`)] } }),
    "hooks/start.sh": script(
      'cat "$CLAUDE_PLUGIN_ROOT/commands/go.md" "$CLAUDE_PLUGIN_ROOT/skills/brief/SKILL.md"',
    ),
    "commands/go.md": "---\ndescription: Go\n---\nGo on.\n",
    "skills/brief/SKILL.md": manual,
  });
  const named = report.notes.filter(({ code }) => code === "unresolved").map(({ target }) => target);
  expect(TARGETS.filter((target) => !out.has(`${target}/commands/go.md`))).toEqual(named);
  expect([named, out.has("claude/skills/go")]).toEqual([["codex", "copilot", "cursor"], false]);
  expect(TARGETS.filter((target) => !out.has(`${target}/skills/brief/SKILL.md`))).toEqual([]);
});

test("what an extension's context imports reaches the model", async () => {
  const { out } = await exported({
    "gemini-extension.json": json({ ...ABOUT, contextFileName: "GEMINI.md" }),
    "GEMINI.md": "Be kind.\n\n@./guides/more.md\n",
    "guides/more.md": "Be brief.\n",
  });
  const [context] = configOf(out, "gemini/gemini-extension.json").contextFileName;
  expect(out.read(`gemini/${context}`)).toBe("Be kind.\n\nBe brief.\n");
});

test("a checkout with CRLF gives the same export", async () => {
  const crlf = (text) => text.replaceAll("\n", "\r\n");
  const files = Object.entries(KIT).map(([path, file]) => [
    path,
    file.content ? { ...file, content: crlf(file.content) } : crlf(file),
  ]);
  expect((await exported(Object.fromEntries(files))).out.snapshot()).toEqual(
    (await exported()).out.snapshot(),
  );
});

test("a file may become a folder between two exports, and a file again", async () => {
  const { project, out, exporting } = await exported({ ...KIT, "skills/deploy/notes": "One.\n" });
  project.write({ "skills/deploy/notes": null, "skills/deploy/notes/a.md": "Two.\n" });
  await exporting();
  expect(out.read("claude/skills/deploy/notes/a.md")).toBe("Two.\n");
  project.write({ "skills/deploy/notes": "Three.\n" });
  await exporting();
  expect(out.read("claude/skills/deploy/notes")).toBe("Three.\n");
});

test("a server in the author's home is refused, and a stray file in the export is named", async () => {
  const { project, home, out, exporting } = await exported();
  out.write({ "claude/skills/old/SKILL.md": skill("old") });
  const { notes } = await exporting({ check: true });
  expect(notes.find(({ code }) => code === "kept").message).toContain("claude/skills/old/SKILL.md");
  project.write(servers({ notes: { command: `${home.path}/bin/notes` } }));
  expect((await thrown(exporting())).code).toBe("E_UNSAFE");
});

test("an author's PowerShell hook finds its script in the plugin", async () => {
  const hook = { type: "command", bash: "./scripts/g.sh", powershell: "./scripts/g.ps1" };
  const files = {
    ".github/plugin/plugin.json": json({ ...ABOUT, hooks: "hooks.json" }),
    "hooks.json": json({ version: 1, hooks: { preToolUse: [hook] } }),
    "scripts/g.sh": script("exit 1"),
    "scripts/g.ps1": "exit 1\n",
  };
  const { out } = await exported(files, { targets: ["copilot"] });
  const [{ powershell }] = configOf(out, "copilot/hooks/hooks.json").hooks.preToolUse;
  expect(powershell).toContain("= $env:CLAUDE_PLUGIN_ROOT;");
  expect(powershell).not.toContain("git rev-parse");
});

test("a folder that git ignores whole is refused with that cause", async () => {
  const { project, out, exporting } = author({ ".gitignore": "kit/\n", "kit/skills/a/SKILL.md": skill("a") });
  project.git("init");
  expect((await thrown(exporting({ source: "./kit" }))).message).toContain("Git ignores all of kit");
  expect(out.files()).toEqual([]);
});

test("a password in a plugin's own settings stops the export, and a plain setting does not", async () => {
  const settings = (env) => ({ ...KIT, "settings.json": json({ agent: "reviewer", env }) });
  const { out, exporting } = author(settings({ DB_PASSWORD: "correct-horse-9" }));
  const error = await thrown(exporting());
  expect([error.code, out.files()]).toEqual(["E_SECRET", []]);
  expect(error.message).toMatch(/^settings\.json .*DB_PASSWORD/);
  const plain = await exported(settings({ REGION: "eu-west-1", API_TOKEN: "${API_TOKEN}" }));
  expect(configOf(plain.out, "claude/settings.json").env.REGION).toBe("eu-west-1");
});

test("a version keeps its digits, and an entry its category for its own harness", async () => {
  const yaml = await exported({
    "apm.yml": "name: kit\nversion: 1.10\n",
    ".apm/skills/go/SKILL.md": skill("go"),
  });
  expect(configOf(yaml.out, "gemini/gemini-extension.json").version).toBe("1.10");
  const entry = { name: "kit", source: "./", category: "testing", tags: ["tdd"] };
  const { out } = await exported({
    ...KIT,
    ".claude-plugin/marketplace.json": json({ name: "shop", plugins: [entry] }),
  });
  expect(configOf(out, "claude/.claude-plugin/marketplace.json").plugins).toEqual([entry]);
  expect(configOf(out, "cursor/.cursor-plugin/marketplace.json").plugins).toEqual([
    { name: "kit", source: "./" },
  ]);
});
