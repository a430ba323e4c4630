import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  filesIn,
  followHint,
  itemsOf,
  manifestOf,
  markdown,
  notesOf,
  noteText,
  refuses,
  written,
} from "./support/checks";
import { json, ROOT } from "./support/programs";
import { screenOf } from "./support/screen";
import { agent, executable, skill, withKit } from "./support/world";

const CLAUDE = ".claude/skills";
const SHARED = ".agents/skills";
const TDD = { "skills/tdd/SKILL.md": skill("tdd") };
const inTdd = (paths) => Object.fromEntries(paths.map((path) => [`skills/tdd/${path}`, `In ${path}\n`]));

describe("placement", () => {
  test.each([
    ["claude", [CLAUDE]],
    ["cursor", [SHARED]],
    ["claude,cursor", [SHARED, CLAUDE]],
    ["codex,copilot,gemini,opencode", [SHARED]],
    ["claude,cursor,gemini", [SHARED, CLAUDE]],
  ])("%s get a skill in %j", async (targets, folders) => {
    const { project } = withKit(TDD, targets);
    await project.ok("install", "acme/kit", "tdd");
    expect(written(project)).toEqual(folders.map((folder) => `${folder}/tdd/SKILL.md`));
    for (const path of written(project)) expect(project.read(path)).toBe(skill("tdd"));
  });

  test("Cursor's copy moves when Claude stops being a target", async () => {
    const { project } = withKit(TDD, "claude,cursor");
    await project.ok("install", "acme/kit", "tdd");
    await project.write({ "palm.yaml": project.read("palm.yaml").replace("claude, ", "") }).ok("install");
    expect(written(project)).toEqual([`${SHARED}/tdd/SKILL.md`]);
  });

  test("OpenCode gets its own folder with external skills off, and the lock keeps that place", async () => {
    const { project } = withKit(TDD, "opencode");
    await project.ok("install", "acme/kit", "tdd", { env: { OPENCODE_DISABLE_EXTERNAL_SKILLS: "true" } });
    expect(written(project)).toEqual([".opencode/skills/tdd/SKILL.md"]);
    const before = project.snapshot();
    await project.write({ ".opencode": null }).ok("install");
    expect(project.snapshot()).toEqual(before);
  });

  test("--as renames the folder and the name that harnesses list", async () => {
    const { project } = withKit(TDD, "codex");
    await project.ok("install", "acme/kit", "tdd", "--as", "red-green");
    expect(written(project)).toEqual([`${SHARED}/red-green/SKILL.md`]);
    expect(markdown(project.read(`${SHARED}/red-green/SKILL.md`)).head.name).toBe("red-green");
    expect(manifestOf(project).sources["acme/kit"].skills).toEqual([{ name: "tdd", as: "red-green" }]);
    await project.ok("remove", "red-green");
    expect(written(project)).toEqual([]);
  });

  test("a SKILL.md at the root makes the repository one skill", async () => {
    const { project } = withKit(
      { "SKILL.md": skill("solo"), "docs/a.md": "A\n", ".github/x.yml": "" },
      "claude",
    );
    await project.ok("install", "acme/kit", "solo");
    expect(written(project)).toEqual([`${CLAUDE}/solo/SKILL.md`, `${CLAUDE}/solo/docs/a.md`]);
  });
});

describe("the copy", () => {
  test("takes the whole folder but for harness folders, palm's files, secrets and tests", async () => {
    const kept = [
      "AGENTS.md",
      "CLAUDE.md",
      "GEMINI.md",
      "docs/testing.md",
      "latest/a b.md",
      "tests.md",
      "é.md",
    ];
    const leftOut = [
      ...["claude", "cursor", "codex", "github", "vscode", "gemini", "opencode"].map(
        (name) => `.${name}/a.txt`,
      ),
      ...["palm.yaml", "palm.lock.yaml", ".palm/a", "node_modules/a/a.js", "lib/node_modules/a.js"],
      ...[".env", ".env.example", ".envrc", "lib/.env.local"],
      ...["tests/a.py", "test/a.py", "fixtures/a.json", "lib/__tests__/a.js", "lib/a.test.js"],
    ];
    const { project } = withKit({ ...TDD, ...inTdd([...kept, ...leftOut, "agents/openai.yaml"]) });
    await project.ok("install", "acme/kit", "tdd");
    expect(filesIn(project, `${CLAUDE}/tdd`)).toEqual([...kept, "SKILL.md"].sort());
    expect(filesIn(project, `${SHARED}/tdd`)).toEqual([...kept, "SKILL.md", "agents/openai.yaml"].sort());
  });

  test("keeps fixtures that the skill's text points into", async () => {
    const { project } = withKit(
      {
        "skills/tdd/SKILL.md": skill("tdd", "Start from [the sample](fixtures/sample.json).\n"),
        ...inTdd(["fixtures/sample.json", "tests/own.py"]),
      },
      "claude",
    );
    await project.ok("install", "acme/kit", "tdd");
    expect(filesIn(project, `${CLAUDE}/tdd`)).toEqual(["SKILL.md", "fixtures/sample.json"]);
  });

  test("keeps binary files, empty files, line endings and executable bits", async () => {
    const files = {
      "SKILL.md": skill("tdd").replaceAll("\n", "\r\n"),
      "logo.png": Buffer.from(Array.from({ length: 70_000 }, (_, index) => (index * 7) % 256)),
      "latin.txt": Buffer.from("caf\xe9\n", "latin1"),
      "scripts/__init__.py": "",
      "scripts/run.sh": executable("#!/bin/sh\necho run\n"),
    };
    const { project, kit } = withKit(
      Object.fromEntries(Object.entries(files).map(([path, file]) => [`skills/tdd/${path}`, file])),
    );
    await project.ok("install", "acme/kit", "tdd");
    const [copies, originals] = [project.snapshot(), kit.snapshot()];
    for (const path of Object.keys(files)) {
      expect(copies[`${CLAUDE}/tdd/${path}`], path).toBe(originals[`skills/tdd/${path}`]);
      expect(copies[`${SHARED}/tdd/${path}`], path).toBe(originals[`skills/tdd/${path}`]);
    }
  });

  test("above 200 files needs --force once, and --all leaves it out", async () => {
    const pages = (name, count) =>
      Object.fromEntries(Array.from({ length: count }, (_, n) => [`skills/${name}/${n}.md`, "Page\n"]));
    const { project } = withKit(
      { ...TDD, ...pages("tdd", 200), "skills/full/SKILL.md": skill("full"), ...pages("full", 199) },
      "claude",
    );
    const all = await project.ok("install", "acme/kit", "--all");
    expect(screenOf(all)).toMatchInlineSnapshot(`
      "exit 0
      --- stdout
      + skill  full  acme/kit [COMMIT]  .claude/skills/full/
      i Saved ref: main for acme/kit, since it has no release tag. Edit palm.yaml to follow another.
      1 added. 203 files changed.
      --- stderr
      ! skill:tdd: Left out. It has 201 files, 1.0 KB; a skill past 200 files or 5 MB needs --force.
        palm install acme/kit skill:tdd --force
      "
    `);
    expect(manifestOf(project).sources["acme/kit"].skills).toEqual(["full"]);

    const error = await refuses(project, "E_LIMIT", "install", "acme/kit", "tdd");
    expect(screenOf(error)).toMatchInlineSnapshot(`
      "exit 1
      --- stderr
      x E_LIMIT: Cannot install skill:tdd from acme/kit. It has 201 files, 1.0 KB; a skill past 200 files or 5 MB needs --force.
          palm install acme/kit tdd --force
      "
    `);
    await followHint(project, error);
    await project.write({ [`${CLAUDE}/tdd`]: null }).ok("install");
    expect(filesIn(project, `${CLAUDE}/tdd`)).toHaveLength(201);
  });

  test("above 5 MB needs --force", async () => {
    const { project } = withKit({ ...TDD, "skills/tdd/font.ttf": Buffer.alloc(5_500_000) }, "claude");
    const error = await refuses(project, "E_LIMIT", "install", "acme/kit", "tdd");
    expect(error.hint).toContain("--force");
  });
});

describe("frontmatter that a harness would drop", () => {
  const front = (...lines) => `---\n${lines.join("\n")}\n---\nFirst line.\n`;
  const BROKEN = {
    colon: front("name: colon", "description: Use when: tests fail"),
    hints: front("name: hints", "description: Hints", "argument-hint: [a] [b]"),
    hint: front("name: hint", "description: Hint", "argument-hint: [file]"),
    bom: `\uFEFF${front("name: bom", "description: Bom")}`,
    nameless: front("description: Nameless"),
    silent: front("name: silent"),
    long: front("name: long", `description: ${"word ".repeat(300)}end`),
    comment: `<!-- licence -->\n${front("name: comment", "description: Comment")}`,
    bare: "First line.\n",
  };
  const files = Object.fromEntries(Object.entries(BROKEN).map(([n, text]) => [`skills/${n}/SKILL.md`, text]));

  test("is repaired with a note, so that every reader of the shared folder loads it", async () => {
    const { project } = withKit(files);
    const result = await project.ok("install", "acme/kit", "--all", "--json");
    const read = (name) => markdown(project.read(`${SHARED}/${name}/SKILL.md`));
    for (const name of Object.keys(BROKEN)) {
      expect
        .soft(read(name).head, name)
        .toMatchObject({ name, description: expect.stringMatching(/^.{1,1024}$/s) });
      expect.soft(read(name).body, name).toContain("First line.");
      expect.soft(notesOf(result, { code: "repaired", entity: `skill:${name}` }), name).not.toEqual([]);
    }
    expect(read("colon").head.description).toBe("Use when: tests fail");
    expect(read("hints").head["argument-hint"]).toBe("[a] [b]");
    expect(read("hint").head["argument-hint"]).toBe("[file]");
  });

  test("is left alone for Claude Code, which loads it", async () => {
    const { project } = withKit(files, "claude");
    await project.ok("install", "acme/kit", "--all");
    for (const name of ["colon", "hints", "hint", "bom", "nameless", "silent", "long"])
      expect.soft(project.read(`${CLAUDE}/${name}/SKILL.md`), name).toBe(BROKEN[name]);
  });
});

describe("commands", () => {
  test("install as skills, from each harness's format", async () => {
    const { project } = withKit({
      "commands/fix.md":
        "---\ndescription: Fix: an issue\nargument-hint: [number]\n---\nFix $ARGUMENTS now.\n",
      "commands/tidy.md": "\nTidy the imports.\n\nThen stop.\n",
      "prompts/explain.prompt.md": "---\ndescription: 'Explain code'\nmode: agent\n---\nExplain it.\n",
      "commands/plan.toml": 'description = "Plan work"\nprompt = "Plan {{args}}."\n',
    });
    const result = await project.ok("install", "acme/kit", "--all", "--json");
    expect(itemsOf(result)).toEqual(["skill:explain", "skill:fix", "skill:plan", "skill:tidy"]);
    for (const folder of [CLAUDE, SHARED]) {
      const read = (name) => markdown(project.read(`${folder}/${name}/SKILL.md`));
      expect(read("fix")).toMatchObject({
        head: { name: "fix", description: "Fix: an issue", "argument-hint": "[number]" },
        body: "Fix $ARGUMENTS now.",
      });
      expect(read("tidy")).toMatchObject({
        head: { name: "tidy", description: "Tidy the imports." },
        body: "Tidy the imports.\n\nThen stop.",
      });
      expect(read("explain")).toMatchObject({ head: { name: "explain", description: "Explain code" } });
      expect(read("plan")).toMatchObject({ head: { description: "Plan work" }, body: "Plan $ARGUMENTS." });
    }
    const about = (target, name = "fix") => noteText(result, { entity: `skill:${name}`, target });
    for (const target of ["codex", "gemini"]) expect(about(target)).toContain("$ARGUMENTS");
    for (const target of ["claude", "opencode"]) expect(about(target)).not.toContain("$ARGUMENTS");
    expect(about("codex", "tidy")).toMatch(/\/(name|tidy)/);
    expect(about("codex", "tidy")).not.toContain("$ARGUMENTS");
  });
});

describe("a skill's own keys", () => {
  async function installWith(line) {
    const { project } = withKit({ "skills/tdd/SKILL.md": skill("tdd").replace("\n---", `\n${line}\n---`) });
    return project.ok("install", "acme/kit", "tdd", "--json");
  }

  test("get a warning when they pre-approve the shell", async () => {
    const result = await installWith("allowed-tools: Read Bash");
    expect(noteText(result, { entity: "skill:tdd", level: "warning" })).toMatch(/allowed-tools|shell/i);
  });
});

describe("what a skill refers to", () => {
  test("a plugin file that a skill, a command or an agent names arrives where the text says", async () => {
    const cite = `Read ${ROOT}/shared/guide.md first.\n`;
    const { project } = withKit(
      {
        ".claude-plugin/plugin.json": json({ name: "box" }),
        "shared/guide.md": "The guide.\n",
        "skills/one/SKILL.md": skill("one", cite),
        "skills/one/more.md": cite,
        "commands/two.md": cite,
        "agents/three.md": agent("three") + cite,
      },
      "claude,codex",
    );
    await project.ok("install", "acme/kit", "plugin:box");
    const citing = project.files().filter((path) => / first\./.test(project.read(path)));
    expect(citing).toHaveLength(8);
    for (const path of citing) {
      const cited = /Read (\S+) first/.exec(project.read(path))[1].replace("${CLAUDE_SKILL_DIR}/", "");
      const places = [cited, join(dirname(path), cited)].filter(project.has);
      expect(places.map(project.read), `${path} cites ${cited}`).toEqual(["The guide.\n"]);
    }
    await project.ok("check", "--strict", "--sources");
    await project.ok("remove", "plugin:box");
    expect(filesIn(project, ".palm")).toEqual([]);
  });

  test("a sibling that is linked, called or preloaded is named, with the command that adds it", async () => {
    const { project } = withKit(
      {
        "skills/main/SKILL.md": skill("main", "See [it](../linked/SKILL.md), run /called, not /usr/bin.\n"),
        "agents/boss.md": agent("boss", "skills: [preloaded]"),
        ...Object.fromEntries(
          ["linked", "called", "preloaded", "usr"].map((name) => [`skills/${name}/SKILL.md`, skill(name)]),
        ),
      },
      "claude",
    );
    const notes = notesOf(await project.ok("install", "acme/kit", "main", "boss", "--json"));
    for (const note of notes.filter(({ hint }) => hint)) await followHint(project, note);
    expect(filesIn(project, ".claude/skills").map(dirname)).toEqual([
      "called",
      "linked",
      "main",
      "preloaded",
    ]);
  });

  test("a link to a shared file outside the skill resolves, or a note says that it does not", async () => {
    const { project } = withKit(
      { "skills/one/SKILL.md": skill("one", "See [it](../../shared/guide.md).\n"), "shared/guide.md": "G\n" },
      "claude",
    );
    const { output } = await project.ok("install", "acme/kit", "one");
    const cited = /\]\((.*)\)/.exec(project.read(".claude/skills/one/SKILL.md"))[1];
    expect(project.has(join(".claude/skills/one", cited)) || output.includes("guide.md")).toBe(true);
  });
});
