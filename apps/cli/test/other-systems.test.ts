import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { notesOf } from "./support/checks";
import { allowing, GATE } from "./support/programs";
import { executable, skill, TRIO, withKit } from "./support/world";

const PRELOAD = fileURLToPath(new URL("support/other-system.cjs", import.meta.url));
const on = (traits) => ({ env: { NODE_OPTIONS: `--require "${PRELOAD}"`, PALM_TEST_SYSTEM: traits } });
const TDD = { "skills/tdd/SKILL.md": skill("tdd") };

describe("a disk that ignores case and Unicode form", () => {
  const mac = on("folds-names");

  test.each([
    ["a file's case", "Notes.md", "notes.md", "Old.\n"],
    ["a file's case and text", "Notes.md", "notes.md", "New.\n"],
    ["a folder's case", "Docs/a.md", "docs/a.md", "New.\n"],
    ["an accent's form", "caf\u00e9.md", "cafe\u0301.md", "Old.\n"],
  ])("keeps a file when an update changes %s", async (_, before, after, text) => {
    const { project, kit } = withKit({ ...TDD, [`skills/tdd/${before}`]: "Old.\n" }, "claude");
    await project.ok("install", "acme/kit", "tdd", mac);
    kit.commit({ [`skills/tdd/${before}`]: null, [`skills/tdd/${after}`]: text });
    await project.ok("update", "--yes", mac);
    const others = project.files().filter((path) => /tdd\/(?!SKILL)/.test(path));
    expect(others.map(project.read)).toEqual([text]);
    await project.ok("check", "--strict", mac);
    await project.ok("remove", "tdd", mac);
    expect(project.files()).toEqual(["palm.lock.yaml", "palm.yaml"]);
  });

  test("shares the user's agents.md, and gives it back", async () => {
    const { project } = withKit(TRIO, "codex");
    project.write({ "agents.md": "Ours.\n" });
    await project.ok("install", "acme/kit", "style", mac);
    expect(project.read("agents.md")).toMatch(/^Ours\.\n.*Write short functions/s);
    await project.ok("remove", "style", mac);
    expect(project.read("agents.md")).toBe("Ours.\n");
  });

  test("does not overwrite the user's file of another case", async () => {
    const { project } = withKit(TRIO, "claude");
    project.write({ ".claude/agents/Reviewer.md": "Mine.\n" });
    const { error } = (await project.palm("install", "acme/kit", "reviewer", "--json", mac)).json();
    expect(error.code).toBe("E_CONFLICT");
    expect(project.read(".claude/agents/Reviewer.md")).toBe("Mine.\n");
  });

  test("refuses two files that it cannot tell apart, and says why", async () => {
    const { project } = withKit(
      { ...TDD, "skills/tdd/a.md": "One.\n", "skills/tdd/A.md": "Two.\n" },
      "claude",
    );
    const { error } = (await project.palm("install", "acme/kit", "tdd", "--json", mac)).json();
    expect(error).toMatchObject({
      code: "E_UNSAFE",
      message: expect.stringContaining("would be one file"),
    });
    expect(project.files()).toEqual(["palm.yaml"]);
  });
});

test("names that a teammate's disk could not hold get a warning", async () => {
  const names = ["aux.js", "what?.md", "auxiliary.md"];
  const { project } = withKit({
    ...TDD,
    ...Object.fromEntries(names.map((name) => [`skills/tdd/${name}`, name])),
  });
  const { warnings } = (await project.ok("install", "acme/kit", "tdd", "--json")).json();
  expect(warnings.filter(({ code }) => code === "not-portable").map(({ message }) => message)).toEqual([
    expect.stringMatching(/name of aux\.js(,| and) what\?\.md\.$/),
  ]);
});

describe("a file that another program has open", () => {
  test("is replaced once that lets go", async () => {
    const { project } = withKit(TRIO, "codex");
    await project
      .write({ "AGENTS.md": "Ours.\n" })
      .ok("install", "acme/kit", "style", on("held:AGENTS.md:3"));
    expect(project.read("AGENTS.md")).toContain("Write short functions");
  });

  test("ends the run with nothing changed if it never does", async () => {
    const { project } = withKit(TRIO, "codex");
    const before = project.write({ "AGENTS.md": "Ours.\n" }).snapshot();
    const result = await project.palm(
      "install",
      "acme/kit",
      "--all",
      "--json",
      on("held:AGENTS.md:Infinity"),
    );
    expect(result.json().error.code).toBe("E_IO");
    expect(project.snapshot()).toEqual(before);
  });
});

test("a disk without mode bits gives the same lock, and passes check", async () => {
  const files = { ...TDD, "skills/tdd/run.sh": executable("echo\n") };
  const { project, folder } = withKit(files, "claude");
  const other = folder("other").write({ "palm.yaml": project.read("palm.yaml") });
  await project.ok("install", "acme/kit", "tdd");
  await other.ok("install", "acme/kit", "tdd", on("no-modes"));
  expect(other.mode(".claude/skills/tdd/run.sh") & 0o100).toBe(0);
  expect(other.read("palm.lock.yaml")).toBe(project.read("palm.lock.yaml"));
  await other.ok("check", "--strict", on("no-modes"));
});

test("without mode bits, a folder source has those of git's index, and a hint marks the copies", async () => {
  const { project } = withKit({}, "claude");
  project.commit({ "kit/skills/tdd/SKILL.md": skill("tdd"), "kit/skills/tdd/run.sh": executable("echo\n") });
  project.git("config", "core.fileMode", "false");
  project.write({ "kit/skills/tdd/run.sh": "echo\n" });
  const result = await project.ok("install", "./kit", "tdd", "--json", on("no-modes"));
  await project.paste(notesOf(result, { code: "manual-step" })[0].hint);
  expect(project.git("ls-files", "--stage", ".claude/skills/tdd/run.sh")).toMatch(/^100755 /);
});

test("a clone made with autocrlf passes check, and removal leaves the user's lines", async () => {
  const { project, folder, root } = withKit({ ...TRIO, ...GATE }, "claude,codex");
  project.write({ "AGENTS.md": "Ours.\n", ".claude/settings.json": '{\n  "model": "opus"\n}\n' });
  await allowing(project, "install", "acme/kit", "plugin:gate");
  project.commit();
  project.git("clone", "-q", "-c", "core.autocrlf=true", ".", `${root}/clone`);
  const clone = folder("clone");
  expect(clone.read("palm.lock.yaml")).toContain("\r\n");
  await clone.ok("check");
  await clone.ok("install");
  expect(clone.git("status", "--porcelain")).toBe("");
  await clone.ok("remove", "plugin:gate");
  expect(clone.read("AGENTS.md")).toBe("Ours.\r\n");
  expect(clone.read(".claude/settings.json")).toBe('{\r\n  "model": "opus"\r\n}\r\n');
});
