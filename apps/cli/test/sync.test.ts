import { chmodSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { contents, filesIn, followHint, lockOf, refuses, savedState, written } from "./support/checks";
import { allowing, fireAll, GATE } from "./support/programs";
import { edit } from "./support/team";
import { executable, SIX, skill, TRIO, withKit } from "./support/world";

const COPY = ".claude/skills/tdd/SKILL.md";

async function installed(targets = SIX, files = TRIO) {
  const world = withKit(files, targets);
  await world.project.ok("install", "acme/kit", "--all");
  const edit = (path, from, to) => {
    expect(world.project.read(path)).toMatch(from);
    return world.project.write({ [path]: world.project.read(path).replace(from, to) });
  };
  return { ...world, edit, before: world.project.snapshot() };
}

describe("a bare install", () => {
  test("restores everything at the locked commit, in another folder and locale, after upstream moved", async () => {
    const { project, kit, home, folder, before } = await installed();
    kit.commit({ "skills/tdd/SKILL.md": skill("tdd", "Newer.\n"), "rules/style.md": null });
    home.write({ ".palm": null });
    const clone = folder("clone").write({
      "palm.yaml": project.read("palm.yaml"),
      "palm.lock.yaml": project.read("palm.lock.yaml"),
    });
    await clone.ok("install", { env: { LC_ALL: "tr_TR.UTF-8", TZ: "Asia/Tokyo" } });
    expect(clone.snapshot()).toEqual(before);
  });

  test("restores a file, a block and a list entry from the cache alone", async () => {
    const { project, folder, before } = await installed();
    folder("mirror").write({ acme: null });
    await project.write({ [COPY]: null, "AGENTS.md": "", "opencode.json": null }).ok("install");
    expect(project.snapshot()).toEqual(before);
  });

  test("restores blocks in the order that they had", async () => {
    const { project } = withKit({ "rules/a.md": "A.\n", "rules/b.md": "B.\n" }, "codex,opencode");
    for (const name of ["b", "a"]) await project.ok("install", "acme/kit", name);
    const before = project.snapshot();
    await project.write({ "AGENTS.md": null, "opencode.json": null }).ok("install");
    expect(project.snapshot()).toEqual(before);
  });

  test("with nothing to do, list and remove need no source and no cache", async () => {
    const { project, home, folder, before } = await installed();
    folder("mirror").write({ acme: null });
    home.write({ ".palm": null });
    expect((await project.ok("install")).stdout).not.toMatch(/^[-+~] /m);
    expect(project.snapshot()).toEqual(before);
    expect((await project.ok("list")).stdout).toContain("reviewer");
    await project.ok("remove", "tdd", "reviewer", "style");
    expect(written(project)).toEqual([]);
  });

  test("with nothing to do, needs no git", async () => {
    const { project, folder } = await installed();
    const env = { PATH: folder("no-programs").path };
    await project.ok("install", { env });
    expect((await project.palm("outdated", { env })).stderr).toContain("palm needs git");
  });

  test("--offline fails on an empty cache, and its hint works", async () => {
    const { project, home, before } = await installed("claude");
    home.write({ ".palm": null });
    await followHint(
      project,
      await refuses(project.write({ [COPY]: null }), "E_NETWORK", "install", "--offline"),
    );
    expect(project.snapshot()).toEqual(before);
  });

  test("installs a name that was added by hand, at the locked commit", async () => {
    const { project, kit } = withKit({ ...TRIO, "skills/lint/SKILL.md": skill("lint") }, "claude");
    await project.ok("install", "acme/kit", "tdd");
    kit.commit({ "skills/lint/SKILL.md": skill("lint", "Newer.\n"), "agents/reviewer.md": null });
    const manifest = project.read("palm.yaml").replace("- tdd", "- tdd\n      - lint");
    await project.write({ "palm.yaml": manifest }).ok("install");
    expect(project.read(".claude/skills/lint/SKILL.md")).toBe(skill("lint"));
    expect(project.read("palm.yaml")).toBe(manifest);
    await project.ok("install", "acme/kit", "reviewer");
    expect(project.has(".claude/agents/reviewer.md")).toBe(true);
  });

  test("removes an entry, then a source, that was deleted by hand", async () => {
    const { project, edit, before } = await installed();
    await edit("palm.yaml", /^ +skills:\n +- tdd\n/m, "").ok("install");
    expect(project.files()).toEqual(Object.keys(before).filter((path) => !path.includes("/tdd/")));
    expect(project.has(".claude/skills/tdd")).toBe(false);
    await edit("palm.yaml", /^sources:.*/ms, "").ok("install");
    expect(written(project)).toEqual([]);
    expect(project.has("palm.lock.yaml") ? project.read("palm.lock.yaml") : "").not.toContain("acme/kit");
  });

  test("follows the targets, and a shared folder goes with its last reader", async () => {
    const { project, edit } = await installed("codex,gemini");
    await edit("palm.yaml", "codex, ", "").ok("install");
    expect(written(project)).toEqual([
      ".agents/skills/tdd/SKILL.md",
      ".agents/skills/tdd/notes/steps.md",
      ".gemini/agents/reviewer.md",
      "GEMINI.md",
    ]);
    await edit("palm.yaml", "gemini", "claude").ok("install");
    expect(written(project)).toEqual([
      ".claude/agents/reviewer.md",
      ".claude/rules/style.md",
      COPY,
      ".claude/skills/tdd/notes/steps.md",
    ]);
  });

  test("follows a ref that was changed by hand", async () => {
    const { project, kit, edit } = await installed("claude");
    const newer = skill("tdd", "Newer.\n");
    // A folder of the skill becomes a file of the same name.
    const commit = kit.commit(
      { "skills/tdd/SKILL.md": newer, "skills/tdd/notes": "Flat.\n" },
      { tag: "v2.0.0" },
    );
    await edit("palm.yaml", "ref: main", "ref: v2.0.0").ok("install");
    expect(contents(project)).toMatchObject({ [COPY]: newer, ".claude/skills/tdd/notes": "Flat.\n" });
    expect(lockOf(project).sources["acme/kit"].commit).toBe(commit);
  });

  test("keeps edits and exits with 1, restores the rest, and --force saves the edits first", async () => {
    const { project, home, edit, before } = await installed();
    edit("AGENTS.md", "short", "tiny").write({ [COPY]: "My edit.\n", ".cursor/agents/reviewer.md": null });
    const result = await project.palm("install");
    expect(result.code).toBe(1);
    for (const path of [COPY, "AGENTS.md"]) expect(result.stderr).toContain(path);
    expect(project.snapshot()).toEqual({
      ...before,
      [COPY]: "My edit.\n",
      "AGENTS.md": before["AGENTS.md"].replace("short", "tiny"),
    });
    await project.ok("install", "--force");
    expect(project.snapshot()).toEqual(before);
    expect(savedState(home)).toEqual(expect.arrayContaining(["My edit.\n", expect.stringContaining("tiny")]));
  });

  test("notices a script that lost its executable bit", async () => {
    const { project } = await installed("claude", {
      ...TRIO,
      "skills/tdd/run.sh": executable("#!/bin/sh\n"),
    });
    const script = ".claude/skills/tdd/run.sh";
    chmodSync(join(project.path, script), 0o644);
    const { code, stderr } = await project.palm("install");
    const reported = code === 1 && stderr.includes(script);
    expect(reported || (project.mode(script) & 0o100) !== 0).toBe(true);
  });

  test("adopts the committed files when the lock was lost", async () => {
    const { project } = await installed();
    const before = contents(project);
    await project.write({ "palm.lock.yaml": null }).ok("install");
    expect(contents(project)).toEqual(before);
    expect(lockOf(project).entries).toHaveLength(3);
  });

  test("settles the lock after git merged two branches that each added a skill", async () => {
    const { project, source } = await installed("claude");
    project.commit();
    for (const name of ["left", "right"]) {
      source(`acme/${name}`, { [`skills/${name}/SKILL.md`]: skill(name) });
      project.git("checkout", "-qb", name, "main");
      await project.ok("install", `acme/${name}`, name);
      project.commit();
    }
    project.write({ ".git/info/attributes": "palm.yaml merge=union\n" });
    await project.paste("git merge left");
    const entry = (name) => `  acme/${name}: { ref: main, skills: [${name}] }\n`;
    project.write({
      "palm.yaml": `${project.git("show", "main:palm.yaml")}\n${entry("left")}${entry("right")}`,
    });
    await project.ok("install");
    await project.ok("remove", "left", "right");
    expect(project.files()).toEqual(project.git("ls-tree", "-r", "--name-only", "main").split("\n"));
  });
});

describe("an edited file", () => {
  test("does not stop another entity's install", async () => {
    const { project } = withKit(TRIO, "claude");
    await project.ok("install", "acme/kit", "tdd");
    await project.write({ [COPY]: "My edit.\n" }).ok("install", "acme/kit", "reviewer");
    expect(project.read(COPY)).toBe("My edit.\n");
    expect(project.has(".claude/agents/reviewer.md")).toBe(true);
  });

  test("stops a removal that was asked for in palm.yaml", async () => {
    const { project, edit } = await installed("claude");
    edit("palm.yaml", /^ +skills:\n +- tdd\n/m, "").write({ [COPY]: "My edit.\n" });
    expect((await refuses(project, "E_CONFLICT", "install")).stderr).toContain(COPY);
  });
});

describe("editing palm.yaml", () => {
  test("other targets move the files and ask for no consent", async () => {
    const world = withKit({ ...TRIO, ...GATE }, "claude,cursor");
    const { project } = world;
    await allowing(project, "install", "acme/kit", "plugin:gate");
    const before = project.snapshot();
    edit(project, "palm.yaml", "claude, cursor", "gemini, cursor");
    await project.ok("install");
    expect(filesIn(project, ".claude")).toEqual([]);
    expect(project.has(".agents/skills/tdd/SKILL.md")).toBe(true);
    expect(await fireAll(world, "gemini")).toEqual(["gate ran"]);
    edit(project, "palm.yaml", "gemini, cursor", "claude, cursor");
    await project.ok("install");
    expect(project.snapshot()).toEqual(before);
  });

  test("an entry's targets, as and at apply, and moving them leaves nothing behind", async () => {
    const { project } = withKit(TRIO);
    const manifest = [
      "\ufefftargets: [claude, codex]",
      "sources:",
      "  acme/kit:  # ours",
      "    ref: main",
      "    agents: [{ name: reviewer, as: critic, targets: [codex] }]",
      "    instructions: [{ name: style, targets: [codex], at: packages/db }]",
      "",
    ].join("\r\n");
    await project.write({ "palm.yaml": manifest }).ok("install");
    expect(written(project)).toEqual([".codex/agents/critic.toml", "packages/db/AGENTS.md"]);
    expect(project.read(".codex/agents/critic.toml")).toContain('name = "critic"');
    edit(project, "palm.yaml", "critic", "judge");
    edit(project, "palm.yaml", "packages/db", "api");
    await project.ok("install", "acme/kit", "tdd", "--target", "claude");
    expect(written(project).filter((path) => !path.includes("tdd"))).toEqual([
      ".codex/agents/judge.toml",
      "api/AGENTS.md",
    ]);
    expect(project.read("palm.yaml")).toContain("# ours\r\n");
    expect(project.read("palm.yaml")).not.toMatch(/[^\r]\n/);
    edit(project, "palm.yaml", "at: api", "at: ../out");
    await refuses(project, /E_PARSE|E_UNSAFE/, "install");
  });
});
