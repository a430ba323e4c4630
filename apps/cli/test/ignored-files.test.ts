import { describe, expect, test } from "vitest";
import { filesIn, noteText, refuses } from "./support/checks";
import { allowing, group, json, script } from "./support/programs";
import { screenOf } from "./support/screen";
import { skill, withKit } from "./support/world";

const PRIVATE = "only for me\n";

/** The files that `git add -A` would commit and that hold the private text. */
function published(project) {
  project.git("add", "-A");
  return project
    .git("ls-files")
    .split("\n")
    .filter((path) => project.read(path).includes(PRIVATE));
}

describe("a folder source", () => {
  test("has no file that git ignores, unless git tracks it all the same", async () => {
    const { project } = withKit({}, "claude");
    project.write({
      ".gitignore": "/kit/skills/m/token.json\n/kit/skills/m/table.csv\n/kit/skills/draft/\n",
      "kit/skills/m/SKILL.md": skill("m"),
      "kit/skills/m/token.json": PRIVATE,
      "kit/skills/m/table.csv": "a,b\n",
      "kit/skills/draft/SKILL.md": skill("draft", PRIVATE),
    });
    project.git("add", "--force", "kit/skills/m/table.csv");
    await project.ok("install", "./kit", "--all");
    expect(filesIn(project, ".claude/skills")).toEqual(["m/SKILL.md", "m/table.csv"]);
    expect(published(project)).toEqual([]);
  });

  test("is unchanged by a swap file, or by a log beside a hook", async () => {
    const { project } = withKit({}, "claude");
    await project.ok("create", "skill", "m");
    await allowing(project, "create", "hook", "g");
    project.write({
      ".gitignore": "*.swp\n*.log\n",
      "agent-kit/skills/m/.SKILL.md.swp": PRIVATE,
      "agent-kit/hooks/g/run.log": PRIVATE,
    });
    const before = project.snapshot();
    await project.ok("check", "--strict");
    await project.ok("install");
    expect(project.snapshot()).toEqual(before);
  });

  test("installs in a project whose palm.yaml git ignores too", async () => {
    const { project } = withKit({}, "claude");
    await project
      .write({ ".gitignore": "*\n", "mine/skills/m/SKILL.md": skill("m") })
      .ok("install", "./mine", "m");
    expect(project.has(".claude/skills/m/SKILL.md")).toBe(true);
  });

  test("that git would ignore as a whole is not created", async () => {
    const { project } = withKit({}, "claude");
    await refuses(project.write({ ".gitignore": "/agent-kit/\n" }), "E_SOURCE", "create", "skill", "m");
  });

  test("that git ignores as a whole is refused for a project, and installs with -g", async () => {
    const { project, home } = withKit({}, "claude");
    project.write({ ".gitignore": "/mine/\n", "mine/skills/m/SKILL.md": skill("m", PRIVATE) });
    expect(screenOf(await refuses(project, "E_SOURCE", "install", "./mine", "m"))).toMatchInlineSnapshot(`
      "exit 1
      --- stderr
      x E_SOURCE: Git ignores all of ./mine, and palm copies no ignored file to a place that git tracks. Narrow the rule, or install it for yourself with -g.
        Then try again:
          palm install ./mine m
      "
    `);
    await project.ok("install", "./mine", "m", "-g", "--target", "claude");
    expect(home.has(".claude/skills/m/SKILL.md")).toBe(true);
  });
});

describe("adopt", () => {
  test("leaves a skill's ignored file where it is", async () => {
    const { project } = withKit({}, "claude,codex");
    project.write({
      ".gitignore": "/.claude/skills/m/config.json\n",
      ".claude/skills/m/SKILL.md": skill("m"),
      ".claude/skills/m/config.json": PRIVATE,
    });
    expect(noteText(await project.ok("adopt", "m", "--json"), { code: "kept" })).toContain("config.json");
    expect(project.read(".claude/skills/m/config.json")).toBe(PRIVATE);
    expect(project.has(".agents/skills/m/SKILL.md")).toBe(true);
    expect(published(project)).toEqual([]);
    await project.ok("check", "--strict");
  });

  test("leaves an ignored file that was added to an installed skill", async () => {
    const { project } = withKit({ "skills/m/SKILL.md": skill("m") }, "claude,codex");
    await project.ok("install", "acme/kit", "m");
    project.write({
      ".gitignore": "/.claude/skills/m/config.json\n",
      ".claude/skills/m/SKILL.md": skill("m", "Edited.\n"),
      ".claude/skills/m/config.json": PRIVATE,
    });
    await project.ok("adopt", "m");
    expect(project.read(".claude/skills/m/config.json")).toBe(PRIVATE);
    expect(published(project)).toEqual([]);
  });

  test.each([
    ["skill:m", ".claude/skills/m/SKILL.md", skill("m", PRIVATE)],
    ["instruction:CLAUDE.local.md", "CLAUDE.local.md", PRIVATE],
  ])("refuses %s when git ignores its main file", async (name, path, text) => {
    const { project } = withKit({}, "claude,codex");
    project.write({ ".gitignore": `/${path}\n`, [path]: text });
    expect((await refuses(project, "E_CONFLICT", "adopt", name)).stderr).toContain(`Git ignores ${path}`);
  });

  test("lets a hook's ignored script run where it is", async () => {
    const { project } = withKit({}, "claude");
    project.write({
      ".gitignore": "/.claude/hooks/notify.sh\n",
      ".claude/hooks/notify.sh": script(`echo ${PRIVATE}`),
      ".claude/settings.json": json({ hooks: { Stop: [group("sh .claude/hooks/notify.sh")] } }),
    });
    await allowing(project, "adopt", "hook:notify");
    expect(project.read(".claude/settings.json")).toContain(".claude/hooks/notify.sh");
    expect(published(project)).toEqual([]);
  });
});

test("import copies no ignored file out of another tool's folder", async () => {
  const { project } = withKit({}, "claude");
  project.write({
    ".gitignore": "/mine/m/token.json\n",
    "mine/m/SKILL.md": skill("m"),
    "mine/m/token.json": PRIVATE,
    "skills-lock.json": json({ version: 1, skills: { m: { source: "./mine/m", sourceType: "local" } } }),
  });
  await project.ok("import");
  expect(filesIn(project, ".claude/skills")).toEqual(["m/SKILL.md"]);
});
