import { posix } from "node:path";
import { describe, expect, test } from "vitest";
import { contents, followHint, notesOf, refuses, written } from "./support/checks";
import { createWorld, link, SIX, skill, withKit } from "./support/world";

const RULES = {
  "rules/style.md": "ALWAYS\n",
  "rules/db.md": "---\npaths: [db/**]\n---\nSCOPED\n",
  "rules/release.mdc": "---\nalwaysApply: false\n---\nMANUAL\n",
  "rules/sql.mdc": "---\ndescription: For queries\n---\nREQUESTED\n",
};

const holders = (project, word) => written(project).filter((path) => project.read(path).includes(word));

describe("a default install of rules", () => {
  test.each([
    ["no CLAUDE.md", {}],
    ["a CLAUDE.md", { "CLAUDE.md": "Ours\n" }],
    ["a CLAUDE.md that imports AGENTS.md", { "CLAUDE.md": "\uFEFF@AGENTS.md\r\n", "AGENTS.md": "Ours\n" }],
    ["a CLAUDE.md that is a link", { "CLAUDE.md": link("AGENTS.md"), "AGENTS.md": "Ours\n" }],
    ["a CLAUDE.md that leads out of the project", { "CLAUDE.md": link("../gitconfig") }],
  ])("with %s has no warning, passes check --strict, and leaves nothing behind", async (_, files) => {
    const { project } = withKit(RULES);
    const before = contents(project.write(files));
    const result = await project.ok("install", "acme/kit", "--all", "--json");
    expect(notesOf(result, { level: "warning" })).toEqual([]);
    await project.ok("check", "--strict", "--sources");
    await project.ok("remove", "acme/kit", "--all");
    expect(contents(project)).toEqual(before);
  });

  test("works in the home folder, and follows the user's import of Codex's file there", async () => {
    const { project, home } = withKit(RULES);
    home.write({ ".claude/CLAUDE.md": "@~/.codex/AGENTS.md\n" });
    await project.ok("install", "-g", "acme/kit", "--all", "--target", "claude,codex");
    expect(home.has(".claude/rules/style.md")).toBe(false);
    expect(home.read(".codex/AGENTS.md")).toMatch(/`~\/\.palm\/rules\/db\.md`.*ALWAYS/s);
    expect(home.read(".palm/rules/db.md")).toContain("SCOPED");
    await project.ok("check", "-g", "--strict");
    await project.ok("remove", "-g", "acme/kit", "--all");
    expect(home.has(".palm/rules/db.md")).toBe(false);
  });

  test("says in each converted file where the source is", async () => {
    const { project } = withKit(RULES);
    await project.ok("install", "acme/kit", "db");
    expect(project.read(".cursor/rules/db.mdc")).toContain("rules/db.md in acme/kit");
    expect(project.read(".claude/rules/db.md")).toBe(RULES["rules/db.md"]);
  });

  test("with loadOnce: false goes to every target's own place, with a warning that names the key", async () => {
    const { project } = withKit(RULES, "claude,copilot");
    await project.ok("install", "acme/kit", "style");
    project.write({ "palm.yaml": `${project.read("palm.yaml")}loadOnce: false\n` });
    expect(await project.palm("check")).toMatchObject({ code: 1, hint: "palm install" });
    const [warning] = notesOf(await project.ok("install", "--json"), { code: "loaded-twice" });
    expect(warning).toMatchObject({ level: "warning", message: expect.stringContaining("loadOnce") });
    expect(holders(project, "ALWAYS")).toEqual([
      ".claude/rules/style.md",
      ".github/instructions/style.instructions.md",
    ]);
  });
});

test("the hints for rules that Codex has no room for keep the names that tell them apart", async () => {
  const { project } = withKit(
    { "rules/go/testing.md": "Go.\n", "rules/ruby/testing.md": "Ruby.\n" },
    "claude,codex",
  );
  project.write({ "AGENTS.md": `${"x".repeat(32_760)}\n` });
  const leftOut = notesOf(await project.ok("install", "acme/kit", "--all", "--json"), { code: "left-out" });
  expect(leftOut).toHaveLength(2);
  for (const note of leftOut) await followHint(project, note);
  expect(written(project).filter((path) => path.startsWith(".claude/"))).toEqual([
    ".claude/rules/go-testing.md",
    ".claude/rules/ruby-testing.md",
  ]);
});

describe("when the user's own files change", () => {
  test("a personal CLAUDE.local.md changes nothing", async () => {
    const { project } = withKit(RULES);
    await project.ok("install", "acme/kit", "--all");
    const before = project.write({ "CLAUDE.local.md": "Mine\n" }).snapshot();
    await project.ok("check", "--strict");
    await project.ok("install");
    expect(project.snapshot()).toEqual(before);
  });

  test.each(["Mine\n", "@AGENTS.md\n"])(
    "a CLAUDE.md that git ignores, with %j, changes nothing",
    async (text) => {
      const { project } = withKit(RULES);
      await project.write({ ".gitignore": "CLAUDE.md\n" }).ok("install", "acme/kit", "--all");
      const before = project.write({ "CLAUDE.md": text }).snapshot();
      // OpenCode alone passes over it, beside palm's AGENTS.md.
      const { stdout, stderr } = await project.ok("check");
      expect((stdout + stderr).match(/^! \S+ \S+/gm)).toEqual(["! hidden-file (opencode):"]);
      await project.ok("install");
      expect(project.snapshot()).toEqual(before);
    },
  );

  test("check says that a CLAUDE.md no longer imports AGENTS.md, and install gives Claude Code its copy", async () => {
    const { project } = withKit(RULES, "claude,codex");
    await project.write({ "CLAUDE.md": "@AGENTS.md\n" }).ok("install", "acme/kit", "style");
    expect(holders(project, "ALWAYS")).toEqual(["AGENTS.md"]);
    project.write({ "CLAUDE.md": "Ours\n" });
    expect(await project.palm("check")).toMatchObject({ code: 1, hint: "palm install" });
    await project.ok("install");
    expect(holders(project, "ALWAYS")).toEqual([".claude/rules/style.md", "AGENTS.md"]);
    await project.ok("check", "--strict");
  });

  test("scan credits AGENTS.md to Claude Code only where it loads it", async () => {
    const { project } = createWorld();
    const readers = async (files) => {
      const { items } = (await project.write(files).ok("scan", "--json")).json();
      return items.filter(({ path }) => path === "AGENTS.md").map(({ target }) => target);
    };
    project.write({ "AGENTS.md": "Ours\n", "palm.yaml": "targets: [claude, codex]\n" });
    expect(await readers({ "CLAUDE.local.md": "Mine\n" })).toEqual(["codex"]);
    expect(await readers({ "CLAUDE.md": "@AGENTS.md\n" })).toEqual(["claude", "codex"]);
  });
});

describe("the skill that stands in for a rule", () => {
  test("gives way to a skill of its name, and keeps its new name", async () => {
    const { project, source } = withKit(RULES, "claude");
    source("acme/other", { "skills/release/SKILL.md": skill("release") });
    await project.ok("install", "acme/kit", "instruction:release");
    expect(written(project)).toEqual([".claude/skills/release/SKILL.md"]);
    await project.ok("install", "acme/other", "skill:release");
    expect(project.read(".claude/skills/release/SKILL.md")).toBe(skill("release"));
    await project.ok("remove", "skill:release");
    await project.ok("check", "--strict");
    expect(holders(project, "MANUAL")).toEqual([".claude/skills/release-rule/SKILL.md"]);
  });

  test("passes check under its second name, also where a setting names it", async () => {
    const { project } = withKit({ ...RULES, "skills/release/SKILL.md": skill("release") });
    await project.ok("install", "acme/kit", "--all");
    expect(JSON.parse(project.read(".gemini/settings.json")).skills.disabled).toEqual(["release-rule"]);
    await project.ok("check", "--strict");
  });

  test.each([
    ["a hand-made one", {}, { ".claude/skills/release/SKILL.md": skill("release") }],
    ["one from the same source", { "skills/release/SKILL.md": skill("release") }, {}],
  ])("leaves its name to %s", async (_, offered, own) => {
    const { project } = withKit({ ...RULES, ...offered }, "claude");
    await project.write(own).ok("install", "acme/kit", "--all");
    expect(project.read(".claude/skills/release/SKILL.md")).toBe(skill("release"));
    expect(holders(project, "MANUAL")).toEqual([".claude/skills/release-rule/SKILL.md"]);
    await project.ok("check", "--strict");
  });
});

describe("adopting", () => {
  test("a team's rules leaves Claude Code's scoped rule as it was, and its always-on rule in one place", async () => {
    const { project } = createWorld();
    const own = { ".claude/rules/db.md": RULES["rules/db.md"], ".claude/rules/style.md": "ALWAYS\n" };
    project.write({
      ...own,
      "CLAUDE.md": "@AGENTS.md\n",
      "AGENTS.md": "Ours\n",
      "palm.yaml": `targets: [${SIX}]\n`,
    });
    await project.ok("adopt", "db", "style");
    expect(written(project).filter((path) => path.startsWith(".claude/"))).toEqual([".claude/rules/db.md"]);
    expect(project.read(".claude/rules/db.md")).toBe(RULES["rules/db.md"]);
    expect(project.read("AGENTS.md").match(/ALWAYS|SCOPED/g)).toEqual(["ALWAYS"]);
    await project.ok("check", "--strict");
  });

  test.each([
    [".claude/rules/team/style.md", "@../../../docs/api.md"],
    [".claude/rules/style.md", "@../../docs/api.md"],
    [".claude/rules/style.md", "@api.txt", ".claude/rules/api.txt"],
  ])("%s keeps %s leading to its file, also through an edit", async (path, word, file = "docs/api.md") => {
    const { project } = createWorld();
    const targets = "targets: [claude, codex]\n";
    project.write({ [path]: `See ${word} and @types/node\n`, [file]: "API\n", "palm.yaml": targets });
    expect(notesOf(await project.ok("adopt", "style", "--json"), { level: "warning" })).toEqual([]);
    expect(project.read("AGENTS.md")).toContain(`See @${file} and @types/node`);
    await project
      .write({ "AGENTS.md": project.read("AGENTS.md").replace("See", "Read") })
      .ok("adopt", "style");
    await project.write({ "CLAUDE.md": "Ours\n" }).ok("install");
    const [, imported] = /Read @(\S+)/.exec(project.read(".claude/rules/style.md"));
    expect(posix.join(".claude/rules", imported)).toBe(file);
  });

  test("by a glob takes the rule files, and leaves the harnesses' main files", async () => {
    const { project } = createWorld();
    const main = {
      "CLAUDE.md": "@AGENTS.md\n",
      "AGENTS.md": "Ours\n",
      ".github/copilot-instructions.md": "Theirs\n",
    };
    project.write({
      ...main,
      ".claude/rules/db.md": RULES["rules/db.md"],
      "palm.yaml": "targets: [claude, copilot]\n",
    });
    await project.ok("adopt", "instruction:*");
    expect(contents(project)).toMatchObject(main);
    expect(project.files().filter((path) => path.startsWith("agent-kit/"))).toEqual([
      "agent-kit/rules/db.md",
    ]);
  });

  test("CLAUDE.md itself places the rule for a project without it", async () => {
    const { project } = createWorld();
    project.write({ "CLAUDE.md": "ALWAYS\n", "palm.yaml": `targets: [${SIX}]\n` });
    await project.ok("adopt", "CLAUDE.md", "--as", "house");
    await project.ok("check", "--strict");
  });

  test("an edit of a rule's skill keeps the rule manual", async () => {
    const { project } = withKit(RULES, "claude");
    await project.ok("install", "acme/kit", "release");
    const path = ".claude/skills/release/SKILL.md";
    await project.write({ [path]: project.read(path).replace("MANUAL", "EDITED") }).ok("adopt", "release");
    expect(project.read("agent-kit/rules/release.mdc")).toBe("---\nalwaysApply: false\n---\nEDITED\n");
    await project.ok("check", "--strict");
  });

  test.each([".palm/rules/style.md", ".claude/rules/palm-imports.md", ".gemini/commands/release.toml"])(
    "is not offered for an edit of %s, which it cannot take",
    async (path) => {
      const { project } = withKit(RULES);
      await project.ok("install", "acme/kit", "--all");
      const result = await project.write({ [path]: `${project.read(path)}# Edited\n` }).palm("check");
      expect(result.stdout + result.stderr).not.toContain("palm adopt");
      await followHint(project, result);
      await project.ok("check", "--strict");
    },
  );

  test("an edit of a pointer never replaces the rule's text", async () => {
    const { project } = withKit(RULES, "claude,codex");
    await project.ok("install", "acme/kit", "db");
    project.write({ "AGENTS.md": project.read("AGENTS.md").replace("Read", "Do read") });
    const error = await refuses(project, "E_CONFLICT", "adopt", "db");
    expect(error.stderr).toContain("rules/db.md");
    await followHint(project, error);
    await project.ok("check", "--strict");
  });
});
