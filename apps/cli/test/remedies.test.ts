import { describe, expect, test } from "vitest";
import { followHint, manifestOf, refuses, savedState } from "./support/checks";
import { screenOf } from "./support/screen";
import { agent, createWorld, skill, withKit } from "./support/world";

/** The commands that an error ends with, in their order. */
const hintsOf = ({ stderr }) =>
  stderr
    .slice(stderr.lastIndexOf("x E_"))
    .split("\n")
    .flatMap((line) => /^ +(palm .*)/.exec(line)?.[1] ?? []);

/** Pastes the first hint, which must be the one that keeps the user's work. The last one forces. */
async function keepWork(folder, result, pattern) {
  const hints = hintsOf(result);
  expect(hints, result.stderr).toEqual([expect.stringMatching(pattern), expect.stringContaining("--force")]);
  expect(hints[0]).not.toContain("--force");
  return followHint(folder, { hint: hints[0] });
}

const OURS = agent("reviewer", "model: opus");
const PLUGIN = {
  ".claude-plugin/plugin.json": '{ "name": "pack" }',
  "agents/reviewer.md": agent("reviewer"),
  "agents/planner.md": agent("planner"),
  "skills/tdd/SKILL.md": skill("tdd"),
};

describe("a new entry has the name of one of the team's", () => {
  const withOurs = (files = PLUGIN) => {
    const world = withKit(files, "claude");
    world.project.write({ ".claude/agents/reviewer.md": OURS });
    return world;
  };

  test("a plugin does without that member", async () => {
    const { project } = withOurs();
    const result = await refuses(
      project,
      "E_CONFLICT",
      "install",
      "acme/kit",
      "plugin:pack",
      "--exclude",
      "tdd",
    );
    await keepWork(project, result, /--exclude tdd,agent:reviewer/);
    expect(project.read(".claude/agents/reviewer.md")).toBe(OURS);
    expect([project.has(".claude/agents/planner.md"), project.has(".claude/skills/tdd")]).toEqual([
      true,
      false,
    ]);
  });

  test("the last hint replaces the team's", async () => {
    const { project } = withOurs();
    await followHint(project, await refuses(project, "E_CONFLICT", "install", "acme/kit", "plugin:pack"));
    expect(project.read(".claude/agents/reviewer.md")).toBe(PLUGIN["agents/reviewer.md"]);
  });

  test.each([[["reviewer", "planner", "tdd"]], [["--all"]]])(
    "each of %j gets another name",
    async (names) => {
      const { project, source } = createWorld();
      source("acme/kit", PLUGIN);
      project.write({ ".claude/agents/reviewer.md": OURS, ".claude/agents/planner.md": "Ours.\n" });
      const result = await refuses(
        project,
        "E_CONFLICT",
        "install",
        "acme/kit",
        ...names,
        "--target",
        "claude",
      );
      await keepWork(project, result, /--as acme-reviewer/);
      expect(project.read(".claude/agents/reviewer.md")).toBe(OURS);
      const { skills, agents } = manifestOf(project).sources["acme/kit"];
      expect(skills).toEqual(["tdd"]);
      expect(agents.map(({ as }) => as).sort()).toEqual(["acme-planner", "acme-reviewer"]);
    },
  );

  test("an update goes on without the plugin's new member", async () => {
    const { project, kit } = withOurs({ ...PLUGIN, "agents/reviewer.md": null });
    await project.ok("install", "acme/kit", "plugin:pack");
    kit.commit({ ...PLUGIN, "skills/tdd/SKILL.md": skill("tdd", "Newer.\n") });
    await keepWork(
      project,
      await refuses(project, "E_CONFLICT", "update", "--yes"),
      /--exclude agent:reviewer/,
    );
    expect(project.read(".claude/agents/reviewer.md")).toBe(OURS);
    expect(project.read(".claude/skills/tdd/SKILL.md")).toContain("Newer.");
  });

  test("an entry typed into palm.yaml gets another name", async () => {
    const { project } = withOurs();
    project.write({ "palm.yaml": "targets: [claude]\nsources:\n  acme/kit: { agents: [reviewer] }\n" });
    await keepWork(project, await refuses(project, "E_CONFLICT", "install"), /--as acme-reviewer/);
    expect(project.read(".claude/agents/reviewer.md")).toBe(OURS);
  });

  test("create offers to adopt the team's", async () => {
    const { project } = withOurs();
    await keepWork(project, await refuses(project, "E_CONFLICT", "create", "agent", "reviewer"), /adopt/);
    expect(project.read("agent-kit/agents/reviewer.md")).toBe(OURS);
  });

  test("JSON has the first hint as hint, and after a dry run none writes", async () => {
    const { project } = withOurs();
    const before = project.snapshot();
    const { error } = (
      await project.palm("install", "acme/kit", "plugin:pack", "--dry-run", "--json")
    ).json();
    expect(error).toMatchObject({
      hint: expect.stringContaining("--exclude"),
      alternatives: [{ hint: expect.stringContaining("--force") }],
    });
    for (const way of [error, ...error.alternatives]) await followHint(project, way);
    expect(project.snapshot()).toEqual(before);
  });
});

describe("an installed file was edited", () => {
  test("once its entry has left palm.yaml, there is nothing to patch", async () => {
    const { project } = withKit(PLUGIN, "claude");
    await project.ok("install", "acme/kit", "skill:tdd");
    const mine = skill("tdd", "Mine.\n");
    project.write({ ".claude/skills/tdd/SKILL.md": mine, "palm.yaml": "targets: [claude]\n" });
    await keepWork(project, await refuses(project, "E_CONFLICT", "install"), /adopt skill:tdd/);
    expect(project.read("agent-kit/skills/tdd/SKILL.md")).toBe(mine);
  });

  async function withEditedRule() {
    const { project } = withKit({}, "claude");
    project.write({ ".claude/rules/style.md": "Be brief.\n" });
    await project.ok("adopt", "style");
    return project.write({ ".claude/rules/style.md": `${project.read(".claude/rules/style.md")}Be kind.\n` });
  }

  test.each([
    ["check", "E_CHECK"],
    ["install", "E_CONFLICT"],
  ])("%s names the source file, and adopt carries the edit there", async (command, code) => {
    const project = await withEditedRule();
    const result = await refuses(project, code, command);
    expect(result.stderr).toContain("agent-kit/rules/style.md");
    await keepWork(project, result, /^palm adopt instruction:style$/);
    expect(project.read("agent-kit/rules/style.md")).toBe("Be brief.\nBe kind.\n");
    await project.ok("check", "--strict");
  });

  test("when its source was edited too, the first hint shows the edit", async () => {
    const project = await withEditedRule();
    project.write({ "agent-kit/rules/style.md": "Be exact.\n" });
    for (const [command, code] of [
      ["check", "E_CHECK"],
      ["install", "E_CONFLICT"],
    ]) {
      const { stderr } = await refuses(project, code, command);
      expect(stderr).not.toContain("palm adopt");
    }
    expect(
      screenOf(await keepWork(project, await refuses(project, "E_CONFLICT", "install"), /^palm diff$/)),
    ).toMatchInlineSnapshot(`
      "exit 0
      --- stdout
      --- a/.claude/rules/style.md
      +++ b/.claude/rules/style.md
      @@ -1,1 +1,2 @@
      -Be exact.
      +Be brief.
      +Be kind.
      "
    `);
  });

  test("an update offers a patch first, and says that adopting leaves the source behind", async () => {
    const { project, kit } = withKit(PLUGIN, "claude,codex");
    await project.ok("install", "acme/kit", "tdd");
    project.write({ ".claude/skills/tdd/SKILL.md": skill("tdd", "Mine.\n") });
    kit.commit({ "skills/tdd/SKILL.md": skill("tdd", "Newer.\n") });
    const result = await refuses(project, "E_CONFLICT", "update", "--yes");
    expect(screenOf(result)).toMatchInlineSnapshot(`
      "exit 1
      --- stderr
      x E_CONFLICT: 1 conflict with files of yours. Nothing was written.
        ! could not write .claude/skills/tdd/SKILL.md (skill:tdd): it was changed after palm wrote it
        To keep your edit as a patch, which reaches every target and outlives updates:
          palm patch skill:tdd
        Or to keep your edit in a copy of your own, which no longer follows acme/kit:
          palm adopt skill:tdd
        Or to go ahead, with a backup:
          palm update --force --yes
      "
    `);
    const hints = hintsOf(result);
    expect(hints).toEqual(["palm patch skill:tdd", "palm adopt skill:tdd", "palm update --force --yes"]);
    await followHint(project, { hint: hints[1] });
    expect(project.read(".agents/skills/tdd/SKILL.md")).toContain("Mine.");
  });
});

test.each([[["one", "two", "three"]], [["instruction:*"]]])(
  "the hint for rules %j, which outgrow AGENTS.md, adopts them all",
  async (names) => {
    const { project } = withKit({}, "claude,codex");
    const rule = (name) => [`.claude/rules/${name}.md`, `Mind ${name} well.\n`.repeat(1300)];
    project.write(Object.fromEntries(["one", "two", "three"].map(rule)));
    await followHint(project, await refuses(project, "E_LIMIT", "adopt", ...names));
    const { instructions } = manifestOf(project).sources["./agent-kit"];
    expect(instructions.map(({ targets }) => `${targets}`).sort()).toEqual(["claude", "claude", "undefined"]);
  },
);

describe("the copies of a server in the home folder differ", () => {
  const servers = (url) => JSON.stringify({ mcpServers: { notes: { type: "http", url } } });
  const [FIRST, SECOND] = ["https://one.example.com/mcp", "https://two.example.com/mcp"];
  async function withCopies() {
    const { home } = createWorld();
    home.write({ ".claude.json": servers(FIRST), ".cursor/mcp.json": servers(SECOND) });
    await home.ok("init", "-g", "--target", "claude,cursor");
    return home;
  }

  test("the first hint keeps both", async () => {
    const home = await withCopies();
    const hints = hintsOf(await home.palm("adopt", "-g", "mcp:notes"));
    expect(hints).toEqual([
      expect.stringMatching(/--from .* --as /),
      expect.stringMatching(/--from \S+ -g$/),
    ]);
    await followHint(home, { hint: hints[0] });
    const urls = Object.values(JSON.parse(home.read(".cursor/mcp.json")).mcpServers).map(({ url }) => url);
    expect(urls.sort()).toEqual([FIRST, SECOND]);
  });

  test("--from settles it, and the other goes into a backup", async () => {
    const home = await withCopies();
    await home.ok("adopt", "-g", "mcp:notes", "--from", "claude");
    expect(JSON.parse(home.read(".cursor/mcp.json")).mcpServers.notes.url).toBe(FIRST);
    expect(savedState(home).join()).toContain(SECOND);
  });

  test("the last hint puts one in place of the other", async () => {
    const home = await withCopies();
    await followHint(home, await home.palm("adopt", "-g", "mcp:notes"));
    expect(home.read(".cursor/mcp.json")).not.toContain(SECOND);
  });
});

test("in the home folder, the hint is the same command with -g", async () => {
  const { home } = createWorld();
  home.write({ ".claude/skills/mine/SKILL.md": skill("mine") });
  const result = await refuses(home, "E_USAGE", "scan");
  expect(result.hint).toBe("palm scan -g");
  expect((await followHint(home, result)).stdout).toContain("mine");
});

describe("a failed check does not end with itself", () => {
  test("it gives a fix that is another program's command", async () => {
    const { project } = withKit(PLUGIN, "claude");
    await project.ok("install", "acme/kit", "tdd");
    project.write({ ".gitignore": ".claude\n" });
    await followHint(project, await refuses(project, "E_CHECK", "check"));
    await project.ok("check");
  });

  test("where the fix is an edit, it shows the thing", async () => {
    const { project } = withKit({}, "claude");
    project.write({ ".mcp.json": '{ "mcpServers": { "stranger": { "command": "serve" } } }' });
    const { stdout } = await followHint(project, await refuses(project, "E_CHECK", "check", "--strict"));
    expect(stdout).toContain("stranger");
  });
});
