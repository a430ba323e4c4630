import { chmodSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { noteText, refuses, savedState } from "../support/checks";
import { configOf, group, json, servers } from "../support/programs";
import { screenOf } from "../support/screen";
import { edit } from "../support/team";
import { agent, link, skill, TRIO, withKit } from "../support/world";
import { everything, linesOf, node, place, scanned, statesOf, worldWith } from "./support";

const URL = "https://docs.example.com/mcp";
const SETTINGS = `{
  // Mine.
  "mcpServers": {
    "a": { "command": "a" }, // first
    /* second */ "b": {"command":"b"},

    "c": { "command": "c" }
  },
  "hooks": { "BeforeTool": [
    { "matcher": "x", "hooks": [{ "type": "command", "command": "sh d.sh" }, { "type": "command", "command": "sh e.sh" }] }
  ] }
}`;
const GEMINI = { ".gemini/settings.json": SETTINGS };
const onNow = async (world, ...args) =>
  (await scanned(world, ...args)).items.flatMap(({ name, enabled }) => (enabled ? name : [])).sort();

describe("several things in one file", () => {
  test.each([
    [
      ["a", "c d", "b e"],
      ["a", "d b", "e c"],
    ],
    [["*"], ["c", "e", "a b d"]],
  ])("switched off as %j and on as %j give back its bytes", async (offs, ons) => {
    const world = worldWith(GEMINI);
    for (const names of offs) await world.project.ok("disable", ...names.split(" "));
    expect(world.project.read(".gemini/settings.json")).not.toContain("command");
    await world.project.ok("enable", ons[0]);
    expect(await onNow(world)).toEqual([ons[0]]);
    for (const names of ons.slice(1)) await world.project.ok("enable", ...names.split(" "));
    expect(everything(world)).toEqual(GEMINI);
    expect(savedState(world.home).join("")).not.toContain("d.sh");
  });

  test("of two hooks with one command, the one that was named goes", async () => {
    const hooks = (...names) =>
      json({ hooks: { BeforeTool: names.map((name) => group("sh a.sh", { name })) } });
    const world = worldWith({ ".gemini/settings.json": hooks("first", "second") });
    await world.project.ok("disable", "first");
    expect(everything(world)).toEqual({ ".gemini/settings.json": hooks("second") });
    await world.project.ok("enable", "first");
    expect(everything(world)).toEqual({ ".gemini/settings.json": hooks("first", "second") });
  });
});

describe("between disable and enable", () => {
  test("an edit by the user stays", async () => {
    const world = worldWith(GEMINI);
    const change = ["// Mine.", '// Mine, and longer now.\n  "theme": "dark",'];
    await world.project.ok("disable", "b", "d");
    edit(world.project, ".gemini/settings.json", ...change);
    await world.project.ok("enable", "b", "d");
    expect(world.project.read(".gemini/settings.json")).toBe(SETTINGS.replace(...change));
  });

  test("the harness may print the file anew, or the user delete it", async () => {
    const world = worldWith(servers({ a: node("a"), b: node("b"), c: node("c") }));
    await world.project.ok("disable", "a", "b");
    place(world, { ".mcp.json": JSON.stringify({ mcpServers: { z: node("z"), c: node("c") } }) });
    await world.project.ok("enable", "a");
    expect(configOf(world.project, ".mcp.json").mcpServers).toEqual({
      z: node("z"),
      c: node("c"),
      a: node("a"),
    });
    place(world, { ".mcp.json": null });
    await world.project.ok("enable", "b");
    expect(configOf(world.project, ".mcp.json")).toEqual({ mcpServers: { b: node("b") } });
  });

  test("what palm installs stays, and passes check", async () => {
    const world = place(withKit(TRIO, "gemini"), { ...GEMINI, "GEMINI.md": "Be brief.\n" });
    const { project } = world;
    await project.ok("disable", "c", "GEMINI.md");
    await project.ok("install", "mcp", "docs", "--url", URL);
    await project.ok("install", "acme/kit", "style");
    await project.ok("enable", "c", "GEMINI.md");
    expect(await onNow(world)).toEqual(["GEMINI.md", "a", "b", "c", "d", "docs", "e", "style"]);
    await project.ok("check");
    await project.ok("remove", "docs", "style");
    expect(everything(world)).toMatchObject({ ...GEMINI, "GEMINI.md": "Be brief.\n" });
  });

  test("something new under the same name is never overwritten, and the old one is kept", async () => {
    const skillFile = ".claude/skills/tidy/SKILL.md";
    const old = {
      ...servers({ docs: node("old") }),
      [skillFile]: skill("tidy"),
      ".claude/agents/critic.md": agent("critic"),
    };
    const world = worldWith(old);
    await world.project.ok("disable", "*");
    const off = everything(world);
    place(world, {
      ...servers({ docs: node("new") }),
      [skillFile]: skill("tidy", "New.\n"),
      ".claude/agents/critic.md": agent("critic", "model: opus"),
    });
    for (const name of ["docs", "tidy", "critic"]) {
      await refuses(world.project, "E_CONFLICT", "enable", name, "--force");
      await refuses(world.project, "E_CONFLICT", "disable", name);
    }
    place(world, { ...off, [skillFile]: null, ".claude/agents/critic.md": null });
    await world.project.ok("enable", "*");
    expect(everything(world)).toEqual(old);
  });

  test("another project neither sees nor restores what is off here", async () => {
    const world = worldWith(servers({ docs: node("docs") }));
    await world.project.ok("disable", "docs");
    const other = world.folder("other").write({ ".claude/keep": "" });
    expect((await scanned({ project: other })).items).toEqual([]);
    await refuses(other, "E_NOT_FOUND", "enable", "docs");
  });
});

test("a dry run names the files and writes nothing", async () => {
  const world = worldWith({ ...GEMINI, ".gemini/skills/tidy/SKILL.md": skill("tidy") });
  for (const command of ["disable", "enable"]) {
    const before = [world.home.snapshot(), world.project.snapshot()];
    const { changes } = (await world.project.ok(command, "a", "tidy", "--dry-run", "--json")).json();
    expect(changes.map(({ path }) => path).sort()).toEqual([
      ".gemini/settings.json",
      ".gemini/skills/tidy/SKILL.md",
      ".gemini/skills/tidy/SKILL.md.disabled",
    ]);
    expect([world.home.snapshot(), world.project.snapshot()]).toEqual(before);
    await world.project.ok(command, "a", "tidy");
  }
});

test("a name must mean one thing, and switching twice changes nothing", async () => {
  const world = worldWith({
    ...servers({ docs: node("docs") }),
    ".claude/skills/docs/SKILL.md": skill("docs"),
  });
  await refuses(world.project, "E_AMBIGUOUS", "disable", "docs");
  await refuses(world.project, "E_NOT_FOUND", "disable", "mcp:docs", "missing");
  await world.project.ok("disable", "mcp:docs");
  const off = everything(world);
  expect(screenOf(await world.project.ok("disable", "mcp:docs"))).toMatchInlineSnapshot(`
    "exit 0
    --- stdout
    i mcp:docs: It is off already.
    Nothing to write.
    "
  `);
  expect(everything(world)).toEqual(off);
});

describe("--target", () => {
  const SHARED = { "~/.codex/": "", "~/.pi/agent/": "", "~/.agents/skills/tidy/SKILL.md": skill("tidy") };

  test("leaves other harnesses' own copies alone, and warns that a shared one is off for all", async () => {
    const world = worldWith({ ...SHARED, "~/.kiro/skills/tidy/SKILL.md": skill("tidy") });
    const off = await world.project.ok("disable", "tidy", "-g", "--target", "codex", "--json");
    expect(off.json().warnings).toMatchObject([
      { code: "shared", message: expect.stringMatching(/off for pi\.$/) },
    ]);
    expect(statesOf(await scanned(world, "-g"))).toEqual({
      "skill:tidy codex": false,
      "skill:tidy pi": false,
      "skill:tidy kiro": true,
    });
    const on = await world.project.ok("enable", "tidy", "-g", "--target", "pi", "--json");
    expect(noteText(on, { code: "shared" })).toContain("on for codex.");
  });

  test("uses a harness's own list for a shared skill, so the others keep it", async () => {
    const world = worldWith({
      ...SHARED,
      "~/.hermes/config.yaml": "skills:\n  external_dirs: [~/.agents/skills]\n",
    });
    const off = await world.project.ok("disable", "tidy", "-g", "--target", "hermes", "--json");
    expect(off.json().warnings).toEqual([]);
    expect(statesOf(await scanned(world, "-g"))).toEqual({
      "skill:tidy codex": true,
      "skill:tidy pi": true,
      "skill:tidy hermes": false,
    });
  });
});

test("a switch in the home folder for a project's thing says that it reaches other projects", async () => {
  const world = worldWith({ ".grok/config.toml": '[mcp_servers.docs]\ncommand = "node"\n' });
  const off = await world.project.ok("disable", "docs", "--json");
  expect(noteText(off, { code: "shared" })).toMatch(/~\/\.grok\/config\.toml.*every project/);
});

test("Oh My Pi's list that forces a server on loses a project's server too", async () => {
  const files = {
    "~/.omp/agent/mcp.json": json({ enabledServers: ["docs", "notes"] }),
    ".omp/mcp.json": json({ mcpServers: { docs: node("docs", { enabled: false }) } }),
  };
  const world = worldWith(files);
  expect(await onNow(world)).toEqual(["docs"]);
  await world.project.ok("disable", "docs");
  expect(everything(world)).toEqual({
    ...files,
    "~/.omp/agent/mcp.json": json({ enabledServers: ["notes"] }),
  });
  await world.project.ok("enable", "docs");
  expect(everything(world)).toEqual(files);
});

test("files keep their modes and their bytes, and a project without palm.yaml gets none", async () => {
  const modes = {
    ".mcp.json": 0o600,
    ".claude/skills/tidy/SKILL.md": 0o775,
    ".claude/rules/style.md": 0o444,
  };
  const world = worldWith({
    ".mcp.json": `\uFEFF${json({ mcpServers: { docs: node("docs") } }).replaceAll("\n", "\r\n")}`,
    ".claude/skills/tidy/SKILL.md": skill("tidy"),
    ".claude/rules/style.md": Buffer.from("Caf\xe9\r\n", "latin1"),
  });
  const { project } = world;
  for (const [path, mode] of Object.entries(modes)) chmodSync(join(project.path, path), mode);
  const before = everything(world);
  await project.ok("disable", "*");
  expect(project.files().map((path) => [path, project.mode(path)])).toEqual([
    [".claude/skills/tidy/SKILL.md.disabled", 0o775],
    [".mcp.json", 0o600],
  ]);
  await project.ok("enable", "*");
  expect(everything(world)).toEqual(before);
  expect(Object.keys(modes).map(project.mode)).toEqual(Object.values(modes));
});

describe("symlinks", () => {
  test("stay links, whether they lead to a config, a skill's folder or a single file", async () => {
    const links = {
      "~/.claude.json": link("dotfiles/claude.json"),
      "~/.claude/skills/folder": link("../../dotfiles/folder"),
      "~/.claude/skills/file/SKILL.md": link("../../../dotfiles/file.md"),
      "~/.claude/CLAUDE.md": link("../dotfiles/rules.md"),
    };
    const world = worldWith({
      ...links,
      "~/dotfiles/claude.json": json({ mcpServers: { docs: node("docs") } }),
      "~/dotfiles/folder/SKILL.md": skill("folder"),
      "~/dotfiles/file.md": skill("file"),
      "~/dotfiles/rules.md": "Be brief.\n",
    });
    const before = everything(world);
    await world.project.ok("disable", "*", "-g");
    for (const path of Object.keys(links)) expect(everything(world)[path]).toBe(before[path]);
    const { items } = await scanned(world, "-g");
    expect(items.map(({ enabled }) => enabled)).toEqual([false, false, false, false]);
    await world.project.ok("enable", "*", "-g");
    expect(everything(world)).toEqual(before);
  });

  test.each(["AGENTS.md", "CLAUDE.md"])(
    "a file with two names comes back under %s, as it went",
    async (name) => {
      const world = worldWith({ "AGENTS.md": "Be brief.\n", "CLAUDE.md": link("AGENTS.md") });
      const before = everything(world);
      await world.project.ok("disable", name);
      expect(await onNow(world)).toEqual([]);
      await world.project.ok("enable", name);
      expect(everything(world)).toEqual(before);
    },
  );
});

describe("what was switched off by hand", () => {
  const flagged = (flag) => json({ mcpServers: { docs: node("docs", flag), notes: node("notes") } });
  const kiroHook = { name: "lint", trigger: "Stop", action: { type: "command", command: "sh lint.sh" } };
  const toml = '[mcp_servers.docs]\ncommand = "node"\n';
  const FILES = {
    "~/.claude/skills/tidy/SKILL.md.disabled": skill("tidy"),
    "~/.codex/config.toml": `${toml}enabled = false\n`,
    "~/.config/opencode/opencode.json": json({
      mcp: { docs: { type: "local", command: ["a"], enabled: false } },
    }),
    "~/.gemini/config/mcp_config.json": flagged({ disabled: true }),
    "~/.gemini/config/hooks.json": json({ lint: { enabled: false, Stop: [{ command: "sh lint.sh" }] } }),
    "~/.config/devin/mcp_config.json": flagged({ disabled: true }),
    "~/.hermes/config.yaml": "mcp_servers:\n  docs: {command: node, enabled: false}\n",
    "~/.kiro/settings/mcp.json": flagged({ disabled: true }),
    "~/.kiro/hooks/mine.json": json({ version: "v1", hooks: [{ ...kiroHook, enabled: false }] }),
    "~/.omp/agent/mcp.json": json({ disabledServers: ["docs"], mcpServers: { docs: node("docs") } }),
    "~/.dsh/cordis.patch.yml": `- insert:\n    - {id: d, name: "@deepseek-ai/dsh-mcp-client", config: {serverName: docs, command: node}}\n- {id: d, disabled: true}\n`,
    "~/.grok/config.toml": `disabled_mcp_servers = ["docs"]\n${toml}enabled = false\n`,
    "~/.grok/hooks/mine.json": json({ hooks: { Stop: [group("sh notes.sh"), group("sh lint.sh")] } }),
    "~/.grok/disabled-hooks": "global/mine:stop[1].hooks[0]\n",
    "~/.qoder-cn/settings.json": json({ mcp: { excluded: ["docs"] }, mcpServers: { docs: node("docs") } }),
    "~/.openclaw/openclaw.json": "{ mcp: { servers: { docs: { command: 'node', enabled: false } } } }",
    "~/.pi/agent/mcp.json": flagged({ enabled: false }),
  };

  test("shows as off, is left so by disable, and is switched on by enable", async () => {
    const world = worldWith(FILES);
    const report = await scanned(world, "-g");
    const off = report.items.filter(({ enabled }) => !enabled);
    expect(off).toEqual(report.items.filter(({ name }) => name !== "notes"));
    expect(new Set(off.map(({ path }) => path)).size).toBe(Object.keys(FILES).length - 1);

    await world.project.ok("disable", "docs", "lint", "tidy", "-g");
    expect(everything(world)).toEqual(FILES);
    await world.project.ok("enable", "docs", "lint", "tidy", "-g");
    expect(linesOf(await scanned(world, "-g"))).toEqual(
      linesOf(report).map((line) => line.replace(/ off$/, "")),
    );
  });

  test("for one harness stays so through a disable and an enable for all", async () => {
    const files = {
      "~/.agents/skills/tidy/SKILL.md": skill("tidy"),
      "~/.qoder-cn/settings.json": json({ skills: { disabled: ["tidy"] } }),
      "~/.codex/config.toml": `${toml}enabled = false\n`,
      "~/.kiro/settings/mcp.json": flagged(),
    };
    const world = worldWith(files);
    await world.project.ok("disable", "docs", "tidy", "-g");
    const on = await world.project.ok("enable", "docs", "tidy", "-g");
    expect(everything(world)).toEqual(files);
    expect(screenOf(on)).toMatchInlineSnapshot(`
      "exit 0
      --- stdout
      + mcp    docs  (enabled)  ~/.kiro/settings/mcp.json
      + skill  tidy  (enabled)  ~/.agents/skills/tidy
      2 enabled. 3 files changed.
      --- stderr
      ! mcp:docs: Still off for codex, by a switch that palm did not set. Enable it again to change that too.
      ! skill:tidy: Still off for qoder, by a switch that palm did not set. Enable it again to change that too.
      "
    `);

    await world.project.ok("enable", "docs", "tidy", "-g");
    expect(Object.values(statesOf(await scanned(world, "-g")))).not.toContain(false);
  });
});
