import { describe, expect, test } from "vitest";
import {
  followHint,
  lockOf,
  manifestOf,
  markdown,
  noteText,
  readToml,
  refuses,
  savedState,
  written,
} from "./support/checks";
import { allowing, fireAll, GATE, group, json, SERVER, script } from "./support/programs";
import { screenOf } from "./support/screen";
import { agent, createWorld, executable, link, run, skill, TRIO, withKit } from "./support/world";

const TOKEN = "k9Qz7Lm2Xw4Rt8Vb1Nc6Hy3Jd5Fs0Ga";

function handMade(files, targets = "claude, codex, cursor") {
  const world = createWorld();
  world.project.write({ "palm.yaml": `targets: [${targets}]\n`, ...files });
  return world;
}

describe("something hand-made", () => {
  test("a skill moves into the kit whole, reaches every target, and is palm's from then on", async () => {
    const { project } = handMade({
      ".claude/skills/notes/SKILL.md": skill("notes"),
      ".claude/skills/notes/bin/list.sh": executable("#!/bin/sh\n"),
      ".claude/skills/notes/tests/case.md": "A case.\n",
    });
    await project.ok("adopt", "notes");

    expect(manifestOf(project).sources).toEqual({ "./agent-kit": { skills: ["notes"] } });
    expect(project.read(".agents/skills/notes/SKILL.md")).toBe(skill("notes"));
    expect(project.mode(".agents/skills/notes/bin/list.sh") & 0o100).toBe(0o100);
    await project.ok("check", "--strict");
    await project.ok("remove", "notes");
    expect(written(project)).toEqual(
      ["SKILL.md", "bin/list.sh", "tests/case.md"].map((path) => `agent-kit/skills/notes/${path}`),
    );
    expect(project.has(".claude/skills/notes")).toBe(false);
  });

  test("with no palm.yaml, it starts one with the detected targets", async () => {
    const { project } = createWorld();
    project.write({ ".kiro/skills/notes/SKILL.md": skill("notes"), ".codex/config.toml": "" });
    await project.ok("adopt", "notes");
    expect(manifestOf(project).targets).toEqual(["codex", "kiro"]);
    expect(project.has(".agents/skills/notes/SKILL.md")).toBe(true);
  });

  test("a dry run changes nothing", async () => {
    const { project } = handMade({ ".claude/skills/notes/SKILL.md": skill("notes") });
    const before = project.snapshot();
    expect(screenOf(await project.ok("adopt", "notes", "--dry-run"))).toMatchInlineSnapshot(`
      "exit 0
      --- stdout
      + skill  notes  ./agent-kit  .agents/skills/notes/, .claude/skills/notes/
      1 added. Dry run: 6 files would change, and none did.
      "
    `);
    expect(project.snapshot()).toEqual(before);
  });

  test("a command becomes a skill, and does not stay beside it", async () => {
    const { project } = handMade({ ".claude/commands/ship.md": "Ship $ARGUMENTS.\n" }, "claude");
    await project.ok("adopt", "ship");
    expect(written(project)).toEqual([".claude/skills/ship/SKILL.md", "agent-kit/commands/ship.md"]);
  });

  test("an agent is read in its own harness's format, even where its keys would not show that", async () => {
    const original = agent("scout", "tools: [read, web]");
    const { project } = handMade({ ".kiro/agents/scout.md": original }, "claude, kiro");
    await project.ok("adopt", "scout");
    expect(project.read(".kiro/agents/scout.md")).toBe(original);
    expect(markdown(project.read(".claude/agents/scout.md")).head.tools).toBe(
      "Read, Grep, Glob, WebFetch, WebSearch",
    );
  });

  test("a rule keeps when it applies", async () => {
    const rule = "---\ninclusion: fileMatch\nfileMatchPattern: db/**\n---\nUse migrations.\n";
    const { project } = handMade({ ".kiro/steering/sql.md": rule }, "claude, kiro");
    await project.ok("adopt", "rule:sql");
    expect(markdown(project.read(".claude/rules/sql.md")).head).toEqual({ paths: ["db/**"] });
    expect(project.read(".kiro/steering/sql.md")).toBe(rule);
  });

  test("a subfolder's instruction file stays with that folder", async () => {
    const { project } = handMade({ "db/GEMINI.md": "Use migrations.\n" }, "codex, gemini");
    await project.ok("adopt", "GEMINI.md", "--as", "db");
    expect(manifestOf(project).sources["./agent-kit"].instructions).toEqual([{ name: "db", at: "db" }]);
    for (const file of ["db/AGENTS.md", "db/GEMINI.md"])
      expect(project.read(file).match(/Use migrations/g)).toHaveLength(1);
  });

  test("a server goes under mcp: with a reference for its secret, which only the backup keeps", async () => {
    const docs = {
      type: "http",
      url: "https://docs.example.com/mcp",
      headers: { Authorization: `Bearer ${TOKEN}` },
    };
    const other = { type: "http", url: "https://other.example.com/mcp" };
    const { project, home } = handMade({ ".mcp.json": json({ mcpServers: { docs, other } }) });
    const { output } = await project.ok("adopt", "mcp:docs");

    expect(manifestOf(project).mcp).toEqual({
      docs: { url: docs.url, headers: { Authorization: "Bearer ${DOCS_TOKEN}" } },
    });
    expect(readToml(project.read(".codex/config.toml")).mcp_servers.docs.bearer_token_env_var).toBe(
      "DOCS_TOKEN",
    );
    expect(output + JSON.stringify(project.snapshot())).not.toContain(TOKEN);
    expect(output).toContain("export DOCS_TOKEN=");
    expect(savedState(home).join()).toContain(TOKEN);
    await project.ok("remove", "docs");
    expect(JSON.parse(project.read(".mcp.json"))).toEqual({ mcpServers: { other } });
  });

  test("a server that its own harness could not take back stays there", async () => {
    const config = json({
      mcpServers: { docs: { serverUrl: "https://docs.example.com/mcp", headers: { "X-Api-Key": TOKEN } } },
    });
    const { project } = handMade({ ".agents/mcp_config.json": config }, "claude, antigravity");
    const result = await project.ok("adopt", "docs", "--json");
    expect(project.read(".agents/mcp_config.json")).toBe(config);
    expect(noteText(result, { code: "kept" })).toContain(".agents/mcp_config.json");
    expect(project.read(".mcp.json")).toContain("${DOCS_API_KEY}");
  });

  test("a hook is reviewed with its script and what that loads, and then runs once in every target", async () => {
    const settings = {
      model: "opus",
      hooks: {
        Stop: [group('"$CLAUDE_PROJECT_DIR"/.claude/hooks/greet.sh', { timeout: 7 }), group("echo other")],
      },
    };
    const world = handMade(
      {
        ".claude/settings.json": json(settings),
        ".claude/hooks/greet.sh": script('. "$(dirname "$0")/words.sh"', 'echo "$WORD"'),
        ".claude/hooks/words.sh": "WORD=hello\n",
        ".claude/hooks/unrelated.sh": script("exit 0"),
      },
      "claude, codex",
    );
    const { project } = world;
    const asked = await refuses(project, "E_UNTRUSTED_EXEC", "adopt", "hook:greet");
    expect(asked.output).toContain("words.sh");
    await allowing(project, "adopt", "hook:greet");

    expect(written(project).filter((path) => path.startsWith("agent-kit/"))).toEqual(
      ["greet.sh", "hooks.json", "words.sh"].map((name) => `agent-kit/hooks/greet/${name}`),
    );
    expect((await fireAll(world, "claude")).sort()).toEqual(["hello", "other"]);
    expect(await fireAll(world, "codex")).toEqual(["hello"]);
    expect(project.read(".codex/hooks.json")).toContain('"timeout": 7');
    await project.ok("remove", "hook:greet");
    expect(JSON.parse(project.read(".claude/settings.json"))).toEqual({
      model: "opus",
      hooks: { Stop: [group("echo other")] },
    });
  });

  test("a hook in another dialect is converted from that one", async () => {
    const hooks = [
      {
        name: "gate",
        trigger: "PreToolUse",
        matcher: "execute_bash",
        action: { type: "command", command: `curl --token ${TOKEN} x` },
      },
    ];
    const { project } = handMade({ ".kiro/hooks/mine.json": json({ version: "v1", hooks }) }, "claude, kiro");
    await allowing(project, "adopt", "gate");
    expect(JSON.parse(project.read(".claude/settings.json")).hooks.PreToolUse[0].matcher).toBe("Bash");
    expect(JSON.parse(project.read(".kiro/hooks/gate.json")).hooks).toMatchObject([
      { name: "gate", matcher: "execute_bash" },
    ]);
    expect(project.has(".kiro/hooks/mine.json")).toBe(false);
    expect(JSON.stringify(project.snapshot())).not.toContain(TOKEN);
  });

  test("with -g it takes a script from the home folder", async () => {
    const { home, env } = createWorld();
    home.write({
      ".claude/settings.json": json({ hooks: { Stop: [group("~/.claude/hooks/chime.sh")] } }),
      ".claude/hooks/chime.sh": script("echo ding"),
    });
    await allowing(home, "adopt", "-g", "chime");
    home.write({ ".claude/hooks/chime.sh": null });
    const [{ command }] = JSON.parse(home.read(".claude/settings.json")).hooks.Stop[0].hooks;
    expect((await run("sh", ["-c", command], { cwd: home.path, env })).stdout).toBe("ding\n");
    expect(home.has(".palm/agent-kit/hooks/chime/chime.sh")).toBe(true);
  });

  test("copies that differ need a choice, and the last hint settles them", async () => {
    const { project, home } = handMade(
      {
        ".claude/skills/notes/SKILL.md": skill("notes", "One.\n"),
        ".cursor/skills/notes/SKILL.md": skill("notes", "Two.\n"),
      },
      "claude, cursor",
    );
    await followHint(project, await refuses(project, "E_AMBIGUOUS", "adopt", "notes"));
    expect(project.read("agent-kit/skills/notes/SKILL.md")).toContain("One.");
    expect(project.has(".cursor/skills/notes/SKILL.md")).toBe(false);
    expect(savedState(home).join()).toContain("Two.");
  });

  test("an original stays for a harness that is no target", async () => {
    const { project } = handMade({ ".kiro/skills/notes/SKILL.md": skill("notes") }, "claude");
    const result = await project.ok("adopt", "notes", "--json");
    expect(project.has(".kiro/skills/notes/SKILL.md")).toBe(true);
    expect(noteText(result, { code: "kept" })).toContain("kiro");
  });

  test.each([
    [
      "a file of the kit's in the way",
      { "agent-kit/skills/notes/SKILL.md": skill("notes", "Other.\n") },
      "E_CONFLICT",
    ],
    ["a symlink in the skill", { ".claude/skills/notes/more.md": link("SKILL.md") }, "E_UNSAFE"],
    [
      "a token in the skill",
      { ".claude/skills/notes/key.md": `ghp_${"k9Qz7Lm2Xw4R".repeat(3)}\n` },
      "E_SECRET",
    ],
  ])("it writes nothing with %s", async (_, files, code) => {
    const { project } = handMade({ ".claude/skills/notes/SKILL.md": skill("notes"), ...files });
    await refuses(project, code, "adopt", "notes");
  });
});

describe("an edit of something installed", () => {
  test("a skill's becomes the source of every copy, and no longer follows upstream", async () => {
    const { project } = withKit(TRIO, "claude,codex");
    await project.ok("install", "acme/kit", "--all");
    project.write({
      ".agents/skills/tdd/SKILL.md": skill("tdd", "Mine.\n"),
      ".agents/skills/tdd/extra.md": "More.\n",
    });
    await project.ok("adopt", "tdd");

    expect(project.read(".claude/skills/tdd/SKILL.md")).toContain("Mine.");
    expect(project.read(".claude/skills/tdd/extra.md")).toBe("More.\n");
    expect(manifestOf(project).sources["acme/kit"].skills).toBeUndefined();
    expect(lockOf(project).entries.find(({ name }) => name === "tdd").source).toBe("./agent-kit");
    await project.ok("check");
  });

  test("a block's and a converted agent's reach the other targets", async () => {
    const { project } = withKit(TRIO, "claude,codex");
    await project.write({ "CLAUDE.md": "Ours.\n" }).ok("install", "acme/kit", "--all");
    project.write({
      "AGENTS.md": `# Ours\n\n${project.read("AGENTS.md").replace("short", "tiny")}`,
      ".codex/agents/reviewer.toml": project
        .read(".codex/agents/reviewer.toml")
        .replace("Be reviewer", "Be kind"),
    });
    await project.ok("adopt", "style", "reviewer");
    expect(project.read(".claude/rules/style.md")).toBe("Write tiny functions.\n");
    expect(project.read("AGENTS.md")).toMatch(/^# Ours\n/);
    expect(project.read(".claude/agents/reviewer.md")).toContain("Be kind");
    await project.ok("check");
  });

  test("one of the kit's own goes back into the kit", async () => {
    const { project } = handMade({
      "agent-kit/skills/notes/SKILL.md": skill("notes"),
      "agent-kit/skills/notes/tests/a.md": "A.\n",
    });
    await project.ok("install", "./agent-kit", "notes");
    project.write({ ".claude/skills/notes/SKILL.md": skill("notes", "Better.\n") });
    await project.ok("adopt", "notes");
    for (const folder of ["agent-kit", ".agents"])
      expect(project.read(`${folder}/skills/notes/SKILL.md`)).toContain("Better.");
    expect(project.has("agent-kit/skills/notes/tests/a.md")).toBe(true);
    await project.ok("check");
  });

  test("a hook's script is kept where every copy runs through the bridge, and stays in its own dialect", async () => {
    const world = withKit(GATE, "gemini");
    const { project } = world;
    await allowing(project, "install", "acme/kit", "plugin:gate");
    project.write({ ".palm/assets/acme__kit/gate/hooks/gate.sh": script("echo mine") });
    await allowing(project, "adopt", "hook:gate");

    expect(await fireAll(world, "gemini")).toEqual(["mine"]);
    expect(project.read(".gemini/settings.json")).toContain('claude-hook.sh\\" gemini PreToolUse');
    await project.ok("check", "--strict");
  });

  test("a hook's script and timeout are kept, asked about, and taken out of its plugin", async () => {
    const world = withKit(GATE, "claude,codex");
    const { project } = world;
    await allowing(project, "install", "acme/kit", "plugin:gate");
    const settings = JSON.parse(project.read(".claude/settings.json"));
    settings.hooks.PreToolUse[0].hooks[0].timeout = 9;
    project.write({
      ".palm/assets/acme__kit/gate/hooks/gate.sh": script("echo mine"),
      ".claude/settings.json": json(settings),
    });
    await allowing(project, "adopt", "hook:gate");

    for (const target of ["claude", "codex"]) expect(await fireAll(world, target)).toEqual(["mine"]);
    expect(project.read(".codex/hooks.json")).toContain('"timeout": 9');
    expect(manifestOf(project).sources["acme/kit"].plugins).toEqual([
      { name: "gate", exclude: ["hook:gate"] },
    ]);
    expect(project.has(".palm/assets")).toBe(false);
    await project.ok("check");
  });

  test("a server's own file is kept", async () => {
    const { project } = withKit(SERVER, "claude");
    await allowing(project, "install", "acme/kit", "helper");
    project.write({ ".palm/assets/acme__kit/helper/server.js": "console.log('mine');\n" });
    await allowing(project, "adopt", "helper");
    const { command, args } = JSON.parse(project.read(".mcp.json")).mcpServers.helper;
    expect((await run(command, args, { cwd: project.path, env: { PATH: process.env.PATH } })).stdout).toBe(
      "mine\n",
    );
    await project.ok("check");
  });

  test("a declared server's goes into palm.yaml", async () => {
    const { project } = handMade({});
    await project.ok("install", "mcp", "docs", "--url", "https://docs.example.com/mcp");
    project.write({ ".cursor/mcp.json": project.read(".cursor/mcp.json").replace("/mcp", "/v2") });
    await project.ok("adopt", "docs");
    expect(manifestOf(project).mcp.docs.url).toBe("https://docs.example.com/v2");
    expect(project.read(".mcp.json")).toContain("/v2");
    await project.ok("check");
  });
});

test("a file's own text is switched, and adopted, apart from palm's blocks in it", async () => {
  const { project } = withKit(TRIO, "codex");
  project.write({ "AGENTS.md": "# Ours\n" });
  await project.ok("install", "acme/kit", "style");
  project.write({ "AGENTS.md": `${project.read("AGENTS.md")}\nMore of ours.\n` });
  const before = project.read("AGENTS.md");

  await project.ok("disable", "AGENTS.md");
  expect(project.read("AGENTS.md")).not.toMatch(/ours/i);
  await project.ok("check");
  await project.ok("enable", "AGENTS.md");
  expect(project.read("AGENTS.md")).toBe(before);

  await project.ok("adopt", "AGENTS.md", "--as", "ours");
  expect(project.read("agent-kit/rules/ours.md")).toBe("# Ours\n\nMore of ours.\n");
  expect(project.read("AGENTS.md").match(/# Ours|short functions/g)).toEqual(["# Ours", "short functions"]);
});

describe("what adopt leaves alone", () => {
  test("a skill that is a clone, or a link to a folder elsewhere", async () => {
    const { home } = createWorld();
    home.write({
      ".claude/skills/cloned/SKILL.md": skill("cloned"),
      ".claude/skills/cloned/.git/HEAD": "ref: refs/heads/main\n",
      "code/linked/SKILL.md": skill("linked"),
      ".claude/skills/linked": link("../../code/linked"),
    });
    for (const name of ["cloned", "linked"]) {
      expect((await home.palm("adopt", "-g", name)).stderr).toContain("E_CONFLICT");
    }
    expect(home.files().filter((path) => !path.startsWith(".palm/state"))).toEqual([
      ".claude/skills/cloned/SKILL.md",
      ".claude/skills/linked",
      "code/linked/SKILL.md",
    ]);
  });

  test("a skill's .env, and it says when the original was private", async () => {
    const { project } = handMade({
      ".claude/skills/notes/SKILL.md": skill("notes"),
      ".claude/skills/notes/.env": "PASSWORD=x\n",
      "CLAUDE.local.md": "Call me Sam.\n",
    });
    const result = await project.ok("adopt", "notes", "CLAUDE.local.md", "--json");
    expect(project.files().filter((path) => path.endsWith(".env"))).toEqual([".claude/skills/notes/.env"]);
    expect(noteText(result, { code: "shared" })).toMatch(/^CLAUDE.local.md [^\n]*$/);
  });

  test("a script that finds a file above its own folder", async () => {
    const world = handMade(
      {
        ".claude/settings.json": json({
          hooks: { Stop: [group('"$CLAUDE_PROJECT_DIR"/.claude/hooks/say.sh')] },
        }),
        ".claude/hooks/say.sh": script('cat "$(dirname "$(dirname "$0")")/word"'),
        ".claude/word": "hello",
      },
      "claude",
    );
    expect(screenOf(await allowing(world.project, "adopt", "say"))).toMatchInlineSnapshot(`
      "exit 0
      --- stdout
      This install adds 1 program that will run on your machine.
        1. hook say  from ./agent-kit  (working tree)
           Stop  "$CLAUDE_PROJECT_DIR"/.claude/hooks/say.sh
      + hook  say  ./agent-kit  .claude/settings.json
      i hook:say: Now trusted at sha256:[HASH], as allowed by --allow-exec.
      i Saved a backup of 1 file in [ROOT]/home/.palm/state/backups/[TIME]
      1 added. 4 files changed.
      i claude: A project's hooks run only when the harness is started in the project's root.
      --- stderr
      ! hook:say: .claude/hooks/say.sh is ignored by git or may use files that cannot come along, so it runs where it is. Consent does not cover it.
      "
    `);
    expect(await fireAll(world, "claude")).toEqual(["hello"]);
  });

  test("an edit in the kit, whether or not the installed copy has one too", async () => {
    const { project } = handMade({ ".claude/skills/notes/SKILL.md": skill("notes") });
    await project.ok("adopt", "notes");
    project.write({ "agent-kit/skills/notes/SKILL.md": skill("notes", "In the kit.\n") });
    await project.ok("adopt", "notes");
    expect(project.read("agent-kit/skills/notes/SKILL.md")).toContain("In the kit.");
    project.write({ ".claude/skills/notes/SKILL.md": skill("notes", "In the copy.\n") });
    await refuses(project, "E_CONFLICT", "adopt", "skill:*");
  });

  test("the frontmatter that an edited copy had lost in its conversion", async () => {
    const { project } = withKit(
      {
        "agents/scout.md": agent("scout", "tools: Read", "model: opus"),
        "rules/sql.md": "---\npaths: [db/**]\nowner: db\n---\nMigrate.\n",
      },
      "claude,codex,cursor",
    );
    await project.ok("install", "acme/kit", "--all");
    project.write({
      ".codex/agents/scout.toml": project.read(".codex/agents/scout.toml").replace("Be scout", "Be quick"),
      ".cursor/rules/sql.mdc": project.read(".cursor/rules/sql.mdc").replace("Migrate", "Always migrate"),
    });
    await project.ok("adopt", "*");
    expect(project.read(".claude/agents/scout.md")).toBe(
      agent("scout", "tools: Read", "model: opus").replace("Be scout", "Be quick"),
    );
    expect(project.read(".claude/rules/sql.md")).toBe(
      "---\npaths: [db/**]\nowner: db\n---\nAlways migrate.\n",
    );
  });
});
