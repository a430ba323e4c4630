import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { json, servers } from "../support/programs";
import { screenOf } from "../support/screen";
import { skill } from "../support/world";
import { CODEX, DSH, groupedHooks, jsonServers, OPENCLAW } from "./configs";
import { everything, linesOf, node, pathsOf, place, scanned, statesOf, worldWith } from "./support";

/** A skill in each of these folders, named after it. */
const skillsAt = (...folders) =>
  Object.fromEntries(folders.map((folder) => [`${folder}/SKILL.md`, skill(folder.split("/").at(-1))]));
const rulesAt = (...paths) => Object.fromEntries(paths.map((path) => [path, "Be brief.\n"]));
const distinctPaths = (report) => [...new Set(pathsOf(report))];

describe("detection", () => {
  test.each([
    ["~/.devin/extensions/", ["windsurf"]],
    ["~/.pi/", []],
    ["~/.penguin/", []],
    ["~/.agents/skills/", ["agents"]],
    ["~/.gemini/antigravity-cli/", ["gemini", "antigravity"]],
    ["~/.gemini/antigravity-ide/", ["gemini", "antigravity"]],
  ])("%s shows %j", async (folder, ids) => {
    expect((await scanned(worldWith({ [folder]: "" }), "-g")).targets).toEqual(ids);
  });

  test("a project is scanned for the harnesses that it shows and those that are installed", async () => {
    const world = worldWith({ "~/.pi/agent/": "", ...skillsAt(".kiro/skills/a", ".agents/skills/b") });
    expect(statesOf(await scanned(world))).toEqual({ "skill:a kiro": true, "skill:b pi": true });
  });
});

describe("a variable moves a home", () => {
  const DEFAULTS = {
    ...skillsAt(
      ...[".claude", ".codex", ".copilot", ".gemini", ".config/opencode", ".hermes", ".omp/agent", ".dsh"]
        .concat(".grok", ".qoder-cn", ".openclaw", ".openclaw/workspace", ".pi/agent", ".agents")
        .map((home) => `~/${home}/skills/old`),
      "~/.penguin/data/p/agents/a/agent_state/skills/old",
    ),
    "~/.claude.json": jsonServers().on,
    "~/.openclaw/openclaw.json": OPENCLAW.on,
  };
  const SHARED = "~/.agents/skills/old";
  const WORKSPACE = "~/.openclaw/workspace/skills/old";
  const CONFIGS = {
    ".claude.json": jsonServers().on,
    "config.toml": CODEX.on,
    "cordis.patch.yml": DSH.on,
    "openclaw.json": OPENCLAW.on,
    "mcp.json": jsonServers().on,
    "mine.json": groupedHooks().on,
  };

  // The target, the variable and its value below the home, what is then loaded from ~/moved, and what stays.
  test.each([
    ["claude", "CLAUDE_CONFIG_DIR", "moved", ["skills/new", ".claude.json", "CLAUDE.md"], []],
    ["codex", "CODEX_HOME", "moved", ["skills/new", "config.toml", "AGENTS.md"], [SHARED]],
    ["gemini", "GEMINI_CLI_HOME", "moved", [".gemini/skills/new", ".gemini/GEMINI.md"], []],
    ["hermes", "HERMES_HOME", "moved", ["skills/local/new", "SOUL.md"], []],
    ["omp", "PI_CODING_AGENT_DIR", "moved", ["skills/new", "mcp.json", "RULES.md"], [SHARED]],
    ["dsh", "DSH_HOME", "moved", ["skills/new", "cordis.patch.yml", "AGENTS.md"], [SHARED]],
    ["dsh", "DSH_AGENTS_HOME", "moved", ["skills/new"], ["~/.dsh/skills/old"]],
    ["qoder", "QODERCN_CONFIG_DIR", "moved", ["skills/new", "AGENTS.md"], [SHARED]],
    ["penguin", "PENGUIN_HOME", "moved", ["p/agents/a/agent_state/skills/new"], []],
    ["pi", "PI_CODING_AGENT_DIR", "moved", ["skills/new", "mcp.json", "AGENTS.md"], [SHARED]],
    ["copilot", "COPILOT_HOME", "moved", ["skills/new", "copilot-instructions.md"], ["~/.claude/skills/old"]],
    [
      "opencode",
      "XDG_CONFIG_HOME",
      "moved",
      ["opencode/skills/new", "opencode/AGENTS.md"],
      [SHARED, "~/.claude/skills/old"],
    ],
    [
      "grok",
      "GROK_HOME",
      "moved",
      ["skills/new", "config.toml", "hooks/mine.json", "AGENTS.md"],
      [SHARED, "~/.claude/skills/old", "~/.claude.json"],
    ],
    ["openclaw", "OPENCLAW_STATE_DIR", "moved", ["skills/new", "openclaw.json", "workspace/SOUL.md"], []],
    ["openclaw", "OPENCLAW_HOME", "moved", [".openclaw/skills/new", ".openclaw/openclaw.json"], [SHARED]],
    [
      "openclaw",
      "OPENCLAW_CONFIG_PATH",
      "moved/openclaw.json",
      ["skills/new", "openclaw.json"],
      [SHARED, WORKSPACE],
    ],
    [
      "openclaw",
      "OPENCLAW_WORKSPACE_DIR",
      "moved",
      ["skills/new", ".agents/skills/new", "AGENTS.md"],
      [SHARED, "~/.openclaw/skills/old", "~/.openclaw/openclaw.json"],
    ],
  ])("%s follows %s", async (id, variable, value, loaded, stays) => {
    const moved = loaded.map((path) => `~/moved/${path}`);
    const world = worldWith(DEFAULTS);
    for (const path of moved) {
      const config = CONFIGS[path.split("/").at(-1)];
      place(world, path.endsWith("/new") ? skillsAt(path) : { [path]: config ?? "Be brief.\n" });
    }
    const { items } = await scanned(world, "-g", { env: { [variable]: join(world.home.path, value) } });
    const own = items.filter(({ target }) => target === id);
    expect(distinctPaths({ items: own })).toEqual([...moved, ...stays].sort());
  });

  test("OPENCLAW_PROFILE moves only the workspace", async () => {
    const world = worldWith(
      skillsAt(
        "~/.agents/skills/a",
        "~/.openclaw/skills/b",
        "~/.openclaw/workspace/skills/c",
        "~/.openclaw-work/skills/d",
        "~/.openclaw-work/workspace/skills/e",
      ),
    );
    const report = await scanned(world, "-g", "--target", "openclaw", { env: { OPENCLAW_PROFILE: "work" } });
    expect(pathsOf(report)).toEqual([
      "~/.agents/skills/a",
      "~/.openclaw-work/workspace/skills/e",
      "~/.openclaw/skills/b",
    ]);
  });
});

describe("folders and files that a config names", () => {
  test("Antigravity loads the folders in skills.txt", async () => {
    const world = worldWith(skillsAt("~/team/a", "~/my skills/b", "~/unlisted/c"));
    place(world, {
      "~/.gemini/antigravity/skills.txt": `${world.home.path}/team\r\n\r\n~/my skills/\n~/gone\n`,
    });
    const report = await scanned(world, "-g", "--target", "antigravity");
    expect([pathsOf(report), report.warnings]).toEqual([["~/my skills/b", "~/team/a"], []]);
  });

  test("Hermes loads skills.external_dirs", async () => {
    const world = worldWith(skillsAt("~/team/writing/a", "~/.agents/skills/b", "~/unlisted/c"));
    const config = `skills:\n  external_dirs:\n    - ${world.home.path}/team\n    - ~/.agents/skills\n`;
    place(world, { "~/.hermes/config.yaml": config });
    expect(pathsOf(await scanned(world, "-g"))).toEqual(["~/.agents/skills/b", "~/team/writing/a"]);
  });

  test("Codex's fallback file names replace the usual ones, in both scopes", async () => {
    const world = worldWith({
      "~/.codex/config.toml": 'project_doc_fallback_filenames = ["HOUSE.md"]\n',
      ...rulesAt(
        ...["HOUSE.md", "TEAM_GUIDE.md", ".agents.md"].flatMap((name) => [name, `~/.codex/${name}`]),
      ),
    });
    expect(pathsOf(await scanned(world))).toEqual(["HOUSE.md"]);
    expect(pathsOf(await scanned(world, "-g"))).toEqual(["~/.codex/HOUSE.md"]);
  });

  test("each of OpenClaw's workspaces has skills and rules, and its config beats the variable", async () => {
    const skills = ["~/main/skills/a", "~/ops/.agents/skills/b", "~/ops/skills/c"];
    const rules = ["~/main/AGENTS.md", "~/ops/AGENTS.md", "~/ops/IDENTITY.md", "~/ops/SOUL.md"];
    const world = worldWith({
      "~/.openclaw/openclaw.json":
        "{ agents: { defaults: { workspace: '~/main' }, entries: { ops: { workspace: '~/ops' } } } }",
      ...skillsAt(...skills, "~/.openclaw/workspace/skills/d", "~/other/skills/e"),
      ...rulesAt(...rules),
    });
    const env = { OPENCLAW_WORKSPACE_DIR: join(world.home.path, "other") };
    expect(pathsOf(await scanned(world, "-g", { env }))).toEqual([...skills, ...rules].sort());
  });

  test("Qoder leaves the shared skills alone when its settings say so", async () => {
    const world = worldWith({
      "~/.qoder-cn/settings.json": json({ skills: { loadFromAgentsDirectory: false } }),
      ...skillsAt("~/.qoder-cn/skills/a", "~/.agents/skills/b", ".qoder/skills/c", ".agents/skills/d"),
    });
    expect(pathsOf(await scanned(world, "-g"))).toEqual(["~/.qoder-cn/skills/a"]);
    expect(pathsOf(await scanned(world))).toEqual([".qoder/skills/c"]);
  });
});

// A disk that ignores case cannot hold these beside the usual spellings, so they have a world of their own.
test("Grok and Pi load their rules under other spellings", async () => {
  const world = worldWith({
    ...rulesAt("Agents.md", "CLAUDE.MD", "~/.pi/agent/AGENTS.MD", "~/.pi/agent/CLAUDE.MD"),
    "~/.grok/": "",
  });
  expect(statesOf(await scanned(world))).toEqual({
    "instruction:Agents.md grok": true,
    "instruction:CLAUDE.MD pi": true,
  });
  expect(pathsOf(await scanned(world, "-g"))).toEqual(["~/.pi/agent/AGENTS.MD", "~/.pi/agent/CLAUDE.MD"]);
  place(world, { "Agents.md": null, ...rulesAt("AGENTS.MD") });
  expect(pathsOf(await scanned(world))).toEqual(["AGENTS.MD", "CLAUDE.MD"]);
});

test("a skill that is one file is renamed too, and a README is no skill", async () => {
  const files = { ".claude/skills/brief.md": skill("brief"), ".claude/skills/README.md": "Our skills.\n" };
  const world = worldWith(files);
  await world.project.ok("disable", "brief");
  expect(world.project.files()).toEqual([".claude/skills/README.md", ".claude/skills/brief.md.disabled"]);
  expect(statesOf(await scanned(world))).toEqual({ "skill:brief claude": false });
  await world.project.ok("enable", "brief");
  expect(everything(world)).toEqual(files);
});

describe.each([
  ["", []],
  ["~/.config/opencode/", ["-g"]],
])("OpenCode's two configs in '%s'", (folder, flags) => {
  const local = (script) => ({ type: "local", command: ["node", script] });
  const files = {
    [`${folder}opencode.json`]: json({ mcp: { docs: local("old.js"), notes: local("notes.js") } }),
    [`${folder}opencode.jsonc`]: `// Newer.\n${json({ mcp: { docs: local("new.js") } })}`,
  };

  test("are both read, and the .jsonc wins a name", async () => {
    const { items } = await scanned(worldWith(files), ...flags);
    expect(items.map(({ name, path, commands }) => [name, path, ...commands])).toEqual([
      ["docs", `${folder}opencode.jsonc`, "node new.js"],
      ["notes", `${folder}opencode.json`, "node notes.js"],
    ]);
  });

  test("both lose a server that is switched off, or the hidden one would take over", async () => {
    const world = worldWith(files);
    await world.project.ok("disable", "docs", ...flags);
    expect(JSON.stringify(everything(world))).not.toContain("docs");
    await world.project.ok("enable", "docs", ...flags);
    expect(everything(world)).toEqual(files);
  });
});

test("Claude Code's servers for one project are that project's alone", async () => {
  const world = worldWith({ "~/.claude/": "" });
  const state = (own) =>
    json({
      mcpServers: { everywhere: node("everywhere") },
      projects: {
        "/srv/other": { mcpServers: { docs: node("other") } },
        [world.project.path]: { mcpServers: own },
      },
    });
  const before = state({ docs: node("docs"), notes: node("notes") });
  place(world, { "~/.claude.json": before });
  expect(linesOf(await scanned(world, "-g"))).toEqual(["mcp:everywhere ~/.claude.json"]);

  await world.project.ok("disable", "docs");
  expect(world.home.read(".claude.json")).toBe(state({ notes: node("notes") }));
  expect(linesOf(await scanned(world))).toEqual(["mcp:docs ~/.claude.json off", "mcp:notes ~/.claude.json"]);
  await world.project.ok("enable", "docs");
  expect(world.home.read(".claude.json")).toBe(before);
});

test("Copilot CLI reads .github/mcp.json only where there is no .mcp.json", async () => {
  const world = worldWith({ ".github/mcp.json": json({ mcpServers: { docs: node("docs") } }) });
  expect(linesOf(await scanned(world, "--target", "copilot"))).toEqual(["mcp:docs .github/mcp.json"]);
  place(world, servers({ notes: node("notes") }));
  expect(linesOf(await scanned(world, "--target", "copilot"))).toEqual(["mcp:notes .mcp.json"]);
});

describe("a harness's own switch for a skill", () => {
  const SWITCHES = {
    codex: (file) => ({ "~/.codex/config.toml": `[[skills.config]]\npath = "${file}"\nenabled = false\n` }),
    qoder: () => ({ "~/.qoder-cn/settings.json": json({ skills: { disabled: ["a"] } }) }),
    pi: (file) => ({ "~/.pi/agent/settings.json": json({ skills: [`-${file}`] }) }),
    grok: () => ({ "~/.grok/config.toml": '[skills]\ndisabled = ["a"]\n' }),
    omp: () => ({ "~/.omp/agent/config.yml": 'disabledExtensions: ["skill:a", "rule:b"]\n' }),
    openclaw: () => ({
      "~/.openclaw/openclaw.json": "{ skills: { entries: { a: { enabled: false }, b: {} } } }",
    }),
    hermes: () => ({
      "~/.hermes/config.yaml": "skills:\n  external_dirs: [~/.agents/skills]\n  disabled: [a]\n",
    }),
  };

  test.each(Object.keys(SWITCHES))("is off for %s alone, until enable undoes it", async (id) => {
    const world = worldWith({ "~/.dsh/": "", ...skillsAt("~/.agents/skills/a", "~/.agents/skills/b") });
    place(world, SWITCHES[id](join(world.home.path, ".agents/skills/a/SKILL.md")));
    const others = { [`skill:b ${id}`]: true, "skill:a dsh": true, "skill:b dsh": true };
    expect(statesOf(await scanned(world, "-g"))).toEqual({ ...others, [`skill:a ${id}`]: false });
    await world.project.ok("enable", "a", "-g");
    expect(statesOf(await scanned(world, "-g"))).toEqual({ ...others, [`skill:a ${id}`]: true });
  });

  test("a pattern in Pi's filter is read, and left to the user", async () => {
    const world = worldWith({
      ".pi/settings.json": json({ skills: ["!draft-*"] }),
      ...skillsAt(".pi/skills/draft-a", ".pi/skills/b"),
    });
    const before = everything(world);
    expect(linesOf(await scanned(world))).toEqual([
      "skill:b .pi/skills/b",
      "skill:draft-a .pi/skills/draft-a off",
    ]);
    expect(screenOf(await world.project.palm("enable", "draft-a"))).toMatchInlineSnapshot(`
      "exit 1
      --- stderr
      x E_CONFLICT: skill:draft-a is switched off by a line in .pi/settings.json that palm does not edit. Change that.
        Then try again:
          palm enable draft-a
      "
    `);
    expect(everything(world)).toEqual(before);
  });
});
