import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { refuses } from "./support/checks";
import { allowing, configOf, GATE, handlersOf, json, servers } from "./support/programs";
import { screenOf } from "./support/screen";
import { checked, edit } from "./support/team";
import { createWorld, link, run, SIX, skill, TRIO } from "./support/world";

const KIT = { ...TRIO, ...GATE, ...servers({ docs: { type: "http", url: "https://example.com/mcp" } }) };
const ALL = ["install", "-g", "acme/kit", "plugin:gate"];
const OWN = [".palm/palm.yaml", ".palm/palm.lock.yaml"];

/** The Global columns of the matrix, below each harness's home. */
const COLUMNS = {
  claude: ["skills/tdd/SKILL.md", "agents/reviewer.md", "rules/style.md", "settings.json"],
  codex: ["agents/reviewer.toml", "AGENTS.md", "hooks.json", "config.toml"],
  copilot: [
    "agents/reviewer.agent.md",
    "instructions/style.instructions.md",
    "hooks/gate.json",
    "mcp-config.json",
  ],
  cursor: ["agents/reviewer.md", "hooks.json", "mcp.json"],
  gemini: ["agents/reviewer.md", "GEMINI.md", "settings.json"],
  opencode: [
    "agents/reviewer.md",
    "instructions/style.md",
    "opencode.json",
    "palm-hooks/gate.json",
    "plugins/palm-bridge.js",
  ],
};

const below = (homes) =>
  Object.entries(homes).flatMap(([id, home]) => COLUMNS[id].map((path) => `${home}/${path}`));
const outputs = (home) => home.files().filter((path) => !/^\.palm\/|steps\.md$/.test(path));

function withGlobal(targets = SIX) {
  const world = createWorld();
  world.home.write({ ".palm/palm.yaml": `targets: [${targets}]\n` });
  return { ...world, kit: world.source("acme/kit", KIT) };
}

describe("-g", () => {
  test("writes the Global columns, privately where secrets can be, and takes them out again", async () => {
    const { project, home, env, root } = withGlobal();
    await allowing(project, ...ALL);
    const homes = Object.fromEntries(SIX.split(",").map((id) => [id, `.${id}`]));
    expect(outputs(home)).toEqual(
      [
        ...below({ ...homes, opencode: ".config/opencode" }),
        ".agents/skills/tdd/SKILL.md",
        ".claude.json",
      ].sort(),
    );
    expect(project.files()).toEqual([]);
    for (const path of [
      ".claude.json",
      ".codex/config.toml",
      ".copilot/mcp-config.json",
      ".cursor/mcp.json",
      ".gemini/settings.json",
      ".config/opencode/opencode.json",
    ])
      expect(home.mode(path), path).toBe(0o600);
    expect(Object.keys(configOf(home, ".copilot/mcp-config.json").mcpServers)).toEqual(["docs"]);
    expect(home.read(OWN[1])).toContain("<claude>");
    expect(home.read(OWN[1])).not.toContain(root);

    const [{ command }] = handlersOf(home, "claude");
    expect(command).toContain('"$HOME"/.palm/assets/acme__kit/gate');
    expect((await run("sh", ["-c", command], { cwd: root, env })).stdout).toBe("gate ran\n");
    await project.ok("check", "-g", "--sources");
    await project.ok("remove", "-g", "acme/kit", "--all");
    expect(home.files().filter((path) => !/^\.palm\/(cache|state|palm\.|\.git)/.test(path))).toEqual([]);
  });

  test("follows every home override, as describe target says", async () => {
    const { project, home, folder } = withGlobal("claude,codex,copilot,gemini,opencode");
    const away = folder("other homes");
    const env = {
      CLAUDE_CONFIG_DIR: join(away.path, "a"),
      CODEX_HOME: join(away.path, "b"),
      COPILOT_HOME: join(away.path, "c"),
      GEMINI_CLI_HOME: join(away.path, "d"),
      XDG_CONFIG_HOME: join(away.path, "e"),
      OPENCODE_DISABLE_EXTERNAL_SKILLS: "1",
    };
    await allowing(project, ...ALL, { env });
    expect(outputs(away)).toEqual(
      [
        ...below({ claude: "a", codex: "b", copilot: "c", gemini: "d/.gemini", opencode: "e/opencode" }),
        ...["c", "d/.gemini", "e/opencode"].map((path) => `${path}/skills/tdd/SKILL.md`),
        "a/.claude.json",
      ].sort(),
    );
    expect(outputs(home)).toEqual([".agents/skills/tdd/SKILL.md"]);
    expect(home.read(OWN[1])).not.toContain(away.path);
    const { stdout } = await project.ok("describe", "target", "gemini", { env });
    expect(stdout).toContain(join(away.path, "d/.gemini/skills"));
    await project.ok("check", "-g", { env });
  });

  test("scripts still run when PALM_HOME moves them", async () => {
    const { project, home, folder, env, root } = withGlobal();
    const moved = folder("palm home");
    await allowing(project, ...ALL, "--target", "claude", { env: { PALM_HOME: moved.path } });
    expect(moved.has("assets/acme__kit/gate/hooks/gate.sh")).toBe(true);
    const [{ command }] = handlersOf(home, "claude");
    expect((await run("sh", ["-c", command], { cwd: root, env })).stdout).toBe("gate ran\n");
  });

  test("a lock installs on a machine with other homes, and a removal arrives the same way", async () => {
    const first = withGlobal("claude,gemini,opencode");
    await allowing(first.project, ...ALL);
    first.kit.commit({ "skills/tdd/SKILL.md": skill("tdd", "Too new.\n") });
    const second = createWorld();
    Object.assign(second.env, {
      GIT_CONFIG_GLOBAL: first.env.GIT_CONFIG_GLOBAL,
      CLAUDE_CONFIG_DIR: join(second.home.path, "work"),
      GEMINI_CLI_HOME: join(second.home.path, "gem"),
    });
    const carry = () => second.home.write(Object.fromEntries(OWN.map((p) => [p, first.home.read(p)])));

    carry().write({ "work/settings.json": json({ model: "opus" }) });
    await second.project.ok("install", "-g");
    expect(second.home.read("work/skills/tdd/SKILL.md")).toBe(skill("tdd"));
    expect(second.home.has("gem/.gemini/skills/tdd/SKILL.md")).toBe(true);
    expect(handlersOf(second.home, "claude", "work/settings.json")).toHaveLength(1);
    expect(second.home.read(".config/opencode/opencode.json")).not.toContain(first.home.path);
    await second.project.ok("check", "-g");

    await first.project.ok("remove", "-g", "acme/kit", "--all");
    carry();
    await second.project.ok("install", "-g");
    expect(outputs(second.home)).toEqual(["work/settings.json"]);
    expect(second.home.read("work/settings.json")).toBe(json({ model: "opus" }));
    expect(second.home.has(".palm/assets/acme__kit")).toBe(false);
  });

  test("dotfile symlinks, to files and to folders, stay links", async () => {
    const { project, home, folder } = withGlobal();
    const dotfiles = folder("dotfiles").write({
      "settings.json": json({ model: "opus" }),
      "codex/config.toml": "# mine\n",
      "palm.yaml": "targets: [claude, codex]\n",
    });
    const links = {
      ".claude/settings.json": "settings.json",
      ".codex": "codex",
      ".palm/palm.yaml": "palm.yaml",
    };
    for (const [path, to] of Object.entries(links)) home.write({ [path]: link(join(dotfiles.path, to)) });
    const areLinks = () => Object.keys(links).map((path) => home.snapshot()[path]?.startsWith("-> "));

    await allowing(project, ...ALL);
    expect(areLinks()).toEqual([true, true, true]);
    expect(dotfiles.read("settings.json")).toContain("gate.sh");
    expect(dotfiles.read("palm.yaml")).toContain("acme/kit");
    expect(dotfiles.has("codex/agents/reviewer.toml")).toBe(true);
    await project.ok("remove", "-g", "acme/kit", "--all");
    expect(areLinks()).toEqual([true, true, true]);
    expect(dotfiles.read("settings.json")).toBe(json({ model: "opus" }));
    expect(dotfiles.read("codex/config.toml")).toBe("# mine\n");
  });

  test("the other commands take it too, and leave the project alone", async () => {
    const { project, home, kit } = withGlobal("claude");
    const path = ".claude/skills/tdd/SKILL.md";
    await project.ok("install", "-g", "acme/kit", "tdd");
    await project.ok("create", "-g", "agent", "helper");
    expect(home.has(".claude/agents/helper.md")).toBe(true);
    edit(home, path, "Do tdd.", "My way.");
    expect((await checked(project, "-g")).found).toEqual(["error changed"]);
    expect((await project.ok("diff", "-g")).stdout).toContain("+My way.");
    kit.commit({ "skills/tdd/SKILL.md": skill("tdd", "Newer.\n") });
    expect(screenOf(await project.ok("outdated", "-g"))).toMatchInlineSnapshot(`
      "exit 0
      --- stdout
      source	ref	locked	wanted	latest
      acme/kit	main	[COMMIT]	[COMMIT]	[COMMIT]
      --- stderr
      palm update -g would move 1 source.
      "
    `);
    expect((await refuses(project, "E_CONFLICT", "update", "-g", "-y")).hint).toContain(" -g");
    await project.ok("update", "-g", "-y", "--force");
    expect(home.read(path)).toContain("Newer.");
    expect(project.files()).toEqual([]);
  });
});

test("a removal warns when OpenClaw would restore its backup over the smaller config", async () => {
  const { home } = createWorld();
  home.write({ ".openclaw/openclaw.json": "{ gateway: { mode: 'local' } }\n" });
  await home.ok(
    "install",
    "-g",
    "--target",
    "openclaw",
    "mcp",
    "docs",
    "--url",
    "https://docs.example.com/mcp",
  );
  home.write({ ".openclaw/openclaw.json.bak": home.read(".openclaw/openclaw.json") });
  const result = await home.ok("remove", "-g", "docs");
  await home.paste(result.hint);
  expect(home.has(".openclaw/openclaw.json.bak")).toBe(false);
});
