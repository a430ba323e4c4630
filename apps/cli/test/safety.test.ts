import { describe, expect, test } from "vitest";
import {
  contents,
  filesIn,
  followHint,
  notesOf,
  noteText,
  refuses,
  savedState,
  written,
} from "./support/checks";
import { screenOf } from "./support/screen";
import { executable, link, skill, TRIO, withKit } from "./support/world";

const COPY = ".claude/skills/tdd/SKILL.md";
const AGENT = ".claude/agents/reviewer.md";

describe("the user's files", () => {
  test("in the way are all listed, and --force saves them first and says where", async () => {
    const { project, home } = withKit(TRIO);
    const mine = { [COPY]: "My skill.\n", [AGENT]: "My agent.\n", ".palm/rules/style.md": "My rule.\n" };
    const error = await refuses(project.write(mine), "E_CONFLICT", "install", "acme/kit", "--all");
    expect(screenOf(error)).toMatchInlineSnapshot(`
      "exit 1
      --- stderr
      x E_CONFLICT: 3 conflicts with files of yours. Nothing was written.
        ! could not write .claude/skills/tdd/SKILL.md (skill:tdd): palm did not write it
        ! could not write .claude/agents/reviewer.md (agent:reviewer): palm did not write it
        ! could not write .palm/rules/style.md (instruction:style): palm did not write it
        To keep yours, and give the new one another name:
          palm install acme/kit skill:tdd --as acme-tdd && palm install acme/kit agent:reviewer --as acme-reviewer && palm install acme/kit instruction:style --as acme-style && palm install acme/kit --all
        Or to go ahead, with a backup:
          palm install acme/kit --all --force
      "
    `);
    const forced = await followHint(project, error);
    expect(project.read(COPY)).toBe(skill("tdd"));
    expect(forced.output).toContain(".palm/state/");
    expect(savedState(home)).toEqual(expect.arrayContaining(Object.values(mine)));
    expect(home.mode(".palm/state")).toBe(0o700);
  });

  test.each([
    ["a file where a folder goes", { ".claude/skills/tdd": "Mine.\n" }],
    ["a file where a harness folder goes", { ".claude": "Mine.\n" }],
    ["a folder where a file goes", { [`${AGENT}/notes.md`]: "Mine.\n" }],
    ["a folder where a shared file goes", { "AGENTS.md/notes.md": "Mine.\n" }],
  ])("%s stops the install, and the hint clears the way without losing it", async (_, mine) => {
    const { project, home } = withKit(TRIO, "claude,codex");
    const error = await refuses(project.write(mine), /E_CONFLICT|E_IO/, "install", "acme/kit", "--all");
    await followHint(project, error);
    expect([...savedState(home), ...Object.values(project.snapshot())]).toContain("Mine.\n");
  });

  test("that equal the render are adopted, and remove leaves them and says so", async () => {
    const { project } = withKit(TRIO, "claude,cursor");
    project.write({ [AGENT]: TRIO["agents/reviewer.md"] });
    const result = await project.ok("install", "acme/kit", "reviewer", "--json");
    expect(notesOf(result, { code: "adopted" })).not.toEqual([]);
    expect(screenOf(await project.ok("remove", "reviewer"))).toMatchInlineSnapshot(`
      "exit 0
      --- stdout
      - agent  reviewer  acme/kit [COMMIT]  .claude/agents/reviewer.md, .cursor/agents/reviewer.md
      i agent:reviewer: Left what was there before palm: .claude/agents/reviewer.md.
      1 removed. 4 files changed.
      "
    `);
    expect(contents(project)).toEqual({ [AGENT]: TRIO["agents/reviewer.md"] });
  });

  test("that were edited stop a removal, and --force saves them first", async () => {
    const { project, home } = withKit(TRIO, "claude,codex");
    await project.ok("install", "acme/kit", "--all");
    project.write({
      [COPY]: "My edit.\n",
      ".claude/skills/tdd/mine.md": "My notes.\n",
      "AGENTS.md": project.read("AGENTS.md").replace("short", "tiny"),
    });
    const error = await refuses(project, "E_CONFLICT", "remove", "acme/kit", "--all");
    expect(screenOf(error)).toMatchInlineSnapshot(`
      "exit 1
      --- stderr
      x E_CONFLICT: 2 conflicts with files of yours. Nothing was written.
        ! could not remove the block in AGENTS.md (instruction:style): it was changed after palm wrote it
        ! could not remove .claude/skills/tdd/SKILL.md (skill:tdd): it was changed after palm wrote it
        To keep your edits, with ./agent-kit as their source:
          palm adopt instruction:style skill:tdd
        Or to go ahead, with a backup:
          palm remove acme/kit --all --force
      "
    `);
    await followHint(project, error);
    expect(contents(project)).toEqual({ ".claude/skills/tdd/mine.md": "My notes.\n" });
    expect(savedState(home)).toEqual(expect.arrayContaining(["My edit.\n", expect.stringContaining("tiny")]));
  });

  test("after a block whose end marker was deleted are not taken for the block", async () => {
    const { project } = withKit(TRIO, "codex");
    await project.ok("install", "acme/kit", "style");
    project.write({ "AGENTS.md": project.read("AGENTS.md").replace(/<!--.*-->\n$/, "My own text.\n") });
    const error = await refuses(project, /E_CONFLICT|E_PARSE/, "remove", "style");
    expect(screenOf(error)).toMatchInlineSnapshot(`
      "exit 1
      --- stderr
      x E_PARSE: AGENTS.md:1: the marker <!-- palm:begin instruction:style --> has lost its partner. Restore or delete it.
        Then try again:
          palm remove style
      "
    `);
  });

  test("in another encoding than UTF-8 are not mangled", async () => {
    const { project } = withKit(TRIO, "codex");
    project.write({ "AGENTS.md": Buffer.from("caf\xe9\n", "latin1") });
    expect(
      screenOf(await refuses(project, "E_PARSE", "install", "acme/kit", "style")),
    ).toMatchInlineSnapshot(`
      "exit 1
      --- stderr
      x E_PARSE: AGENTS.md is not UTF-8 text. Save it as UTF-8.
        Then try again:
          palm install acme/kit style
      "
    `);
  });

  test("two sources cannot own one name, even with --force", async () => {
    const { project, source } = withKit(TRIO, "claude");
    source("other/kit", { "skills/tdd/SKILL.md": skill("tdd", "Other.\n") });
    await project.ok("install", "acme/kit", "tdd");
    await followHint(project, await refuses(project, "E_CONFLICT", "install", "other/kit", "tdd", "--force"));
    expect(project.read(COPY)).toBe(skill("tdd"));
  });

  test("among skills and in AGENTS.md stay through an install, an update and a removal", async () => {
    const { project, kit } = withKit(TRIO);
    const own = { ".claude/skills/own/SKILL.md": skill("own"), ".agents/skills/own/SKILL.md": skill("own") };
    const before = contents(project.write({ ...own, "AGENTS.md": "# Ours\n\nBe kind." }));
    await project.ok("install", "acme/kit", "--all");
    kit.commit({ "rules/style.md": "Write less.\n" });
    await project.ok("update", "-y");
    expect(project.snapshot()).toMatchObject(own);
    expect(project.read("AGENTS.md")).toMatch(/^# Ours\n\nBe kind\.\n.*Write less/s);
    await project.ok("remove", "acme/kit", "--all");
    expect(contents(project)).toEqual(before);
  });

  test("inside a skill outlive an update that prunes their folder, and a removal", async () => {
    const { project, kit } = withKit(TRIO, "claude");
    const own = { ".claude/skills/tdd/notes/own.md": "Our notes.\n" };
    await project.ok("install", "acme/kit", "tdd");
    kit.commit({ "skills/tdd/notes": null });
    await project.write(own).ok("update", "-y");
    expect(filesIn(project, ".claude/skills/tdd")).toEqual(["SKILL.md", "notes/own.md"]);
    await project.ok("remove", "tdd");
    expect(contents(project)).toEqual(own);
  });
});

describe("install then remove", () => {
  test.each([
    [
      "no final newline",
      { "AGENTS.md": "Mine", "GEMINI.md": "Mine\n\n\n", "opencode.json": '{"theme":"dark"}' },
    ],
    [
      "CRLF and a byte order mark",
      {
        "AGENTS.md": "\uFEFF# Mine\r\n\r\nText\r\n",
        "GEMINI.md": "One\r\nTwo\nThree",
        "opencode.json": '\uFEFF{\r\n    "instructions": ["a.md"]\r\n}\r\n',
      },
    ],
    [
      "no content or an executable bit",
      {
        "AGENTS.md": "",
        "GEMINI.md": executable("Mine\n"),
        ".claude/agents/mine.md": "Mine\n",
      },
    ],
  ])("gives back files with %s", async (_, files) => {
    const { project } = withKit(TRIO);
    const before = contents(project.write(files));
    await project.ok("install", "acme/kit", "--all");
    expect(project.read("AGENTS.md")).toContain("short functions");
    expect(project.read("GEMINI.md")).toContain("instruction:style");
    await project.ok("remove", "acme/kit", "--all");
    expect(contents(project)).toEqual(before);
    expect(project.has(".agents/skills/tdd")).toBe(false);
    expect(project.has(".codex")).toBe(true);
  });

  test("takes a CRLF checkout as no edit", async () => {
    const { project } = withKit(TRIO);
    await project.ok("install", "acme/kit", "--all");
    for (const path of project.files())
      project.write({ [path]: project.read(path).replaceAll("\n", "\r\n") });
    const before = project.snapshot();
    await project.ok("install");
    expect(project.snapshot()).toEqual(before);
    await project.ok("remove", "tdd", "reviewer", "style");
    expect(written(project)).toEqual([]);
  });

  test("takes CRLF in a script as an edit, since it no longer runs", async () => {
    const { project } = withKit({ ...TRIO, "skills/tdd/run.sh": executable("#!/bin/sh\n") }, "claude");
    await project.ok("install", "acme/kit", "tdd");
    project.write({ ".claude/skills/tdd/run.sh": executable("#!/bin/sh\r\n") });
    await refuses(project, "E_CONFLICT", "remove", "tdd");
  });
});

describe("symlinks in the project", () => {
  test("between skill folders give one copy, and stay", async () => {
    const { project } = withKit(TRIO, "claude,codex");
    const before = contents(
      project.write({ ".agents/skills/.keep": "", ".claude/skills": link("../.agents/skills") }),
    );
    await project.ok("install", "acme/kit", "tdd");
    expect(project.read(COPY)).toBe(skill("tdd"));
    await project.ok("install");
    await project.ok("remove", "tdd");
    expect(contents(project)).toEqual(before);
  });

  test.each([
    [".claude", "../outside"],
    [".claude/agents", "../.git/hooks"],
    ["AGENTS.md", "../outside/new.md"],
    ["palm.lock.yaml", "../outside/new.yaml"],
  ])("from %s to %s are not written through, even with --force", async (path, target) => {
    const { project, folder } = withKit(TRIO, "claude,codex");
    const outside = folder("outside");
    project.write({ [path]: link(target), ".git/hooks/keep": "" });
    await refuses(project, "E_UNSAFE", "install", "acme/kit", "--all", "--force");
    expect(outside.files()).toEqual([]);
    expect(project.has(".git/hooks/reviewer.md")).toBe(false);
  });

  test("that appear after the install do not lead a removal outside", async () => {
    const { project, folder } = withKit(TRIO, "claude");
    await project.ok("install", "acme/kit", "reviewer");
    const outside = folder("outside").write({ "reviewer.md": project.read(AGENT) });
    await project.write({ ".claude/agents": link("../../outside") }).palm("remove", "reviewer", "--force");
    expect(outside.files()).toEqual(["reviewer.md"]);
  });
});

describe("a lock that names foreign paths", () => {
  test("makes palm delete none of them, even with matching hashes and --force", async () => {
    const { project, folder } = withKit(TRIO, "claude");
    await project.ok("install", "acme/kit", "reviewer");
    const text = project.read(AGENT);
    const files = {
      "palm.yaml": project.read("palm.yaml"),
      "palm.lock.yaml": project.read("palm.lock.yaml"),
    };
    expect(files["palm.lock.yaml"]).toContain(AGENT);
    const outside = folder("outside");
    for (const path of [
      "src/main.ts",
      ".git/description",
      "../outside/a.md",
      `${outside.path}/b.md`,
      ".claude/agents/../../README.md",
      ".claude/agents/mine.md",
    ]) {
      const relative = path.replace(outside.path, "../outside");
      project.write({
        ...files,
        [relative]: text,
        "palm.lock.yaml": files["palm.lock.yaml"].replace(AGENT, path),
      });
      const result = await project.palm("remove", "reviewer", "--force");
      expect.soft(project.has(relative), path).toBe(true);
      expect.soft(result.stderr, path).not.toContain("E_INTERNAL");
    }
  });

  test("does not send palm to another repository than palm.yaml names", async () => {
    const { project, source, kit } = withKit(TRIO, "claude");
    const other = source("other/kit", { "skills/tdd/SKILL.md": skill("tdd", "Swapped.\n") });
    await project.ok("install", "acme/kit", "tdd");
    const lock = project
      .read("palm.lock.yaml")
      .replace(/url: .*/, `url: ${other.url}`)
      .replace(kit.git("rev-parse", "HEAD"), other.git("rev-parse", "HEAD"));
    expect(lock).toContain(other.url);
    await project.write({ "palm.lock.yaml": lock, ".claude": null }).palm("install");
    expect(Object.values(contents(project)).join()).not.toContain("Swapped.");
  });
});

test("a failure to save the backup leaves the project as it was", async () => {
  const { project, home } = withKit(TRIO, "claude");
  home.write({ ".palm/state": "Not a folder.\n" });
  await refuses(project.write({ [AGENT]: "Mine.\n" }), "E_IO", "install", "acme/kit", "--all", "--force");
});

test("a dry run with --force makes no backup, and claims none", async () => {
  const { project, home } = withKit(TRIO, "claude");
  const before = project.write({ [AGENT]: "Mine.\n" }).snapshot();
  const result = await project.ok("install", "acme/kit", "--all", "--force", "--dry-run", "--json");
  expect(project.snapshot()).toEqual(before);
  expect(savedState(home)).not.toContain("Mine.\n");
  expect(noteText(result, { code: "backup" })).not.toContain(".palm/state/");
});
