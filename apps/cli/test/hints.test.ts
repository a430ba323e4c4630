import { describe, expect, test } from "vitest";
import { followHint, manifestOf, notesOf, refuses, written } from "./support/checks";
import { createWorld, skill, withKit } from "./support/world";

const skills = (folder, ...names) =>
  Object.fromEntries(names.map((name) => [`${folder}skills/${name}/SKILL.md`, skill(name)]));
const HOOKS = JSON.stringify({ hooks: { Stop: [{ hooks: [{ type: "command", command: "echo done" }] }] } });
const KIT = {
  ...skills("", "alone"),
  ...skills("plugins/pack/", "large", "wanted", "unwanted"),
  ...Object.fromEntries(
    Array.from({ length: 201 }, (_, index) => [`plugins/pack/skills/large/${index}.md`, "A."]),
  ),
  "plugins/pack/.claude-plugin/plugin.json": '{ "name": "pack" }',
};
const skillsIn = (project) =>
  written(project).flatMap((path) => /skills\/(\w+)\/SKILL/.exec(path)?.[1] ?? []);

test("a refused install's hint keeps all that was typed, though nothing was saved", async () => {
  const { project, source } = createWorld();
  const { url } = source("acme/kit", KIT);
  const typed = ["plugin:pack", "alone", "--exclude", "unwanted", "--name", "ours", "--target", "cursor"];
  await followHint(project, await refuses(project, "E_LIMIT", "install", `${url}#main`, ...typed));
  expect(skillsIn(project)).toEqual(["alone", "large", "wanted"]);
  expect(manifestOf(project)).toMatchObject({ targets: ["cursor"], sources: { ours: { ref: "main" } } });
});

describe("a remedy for one entry is for that one alone, and the rest is still installed", () => {
  const LONG = { ...skills("", "alone"), "rules/long.md": "Be brief.\n".repeat(4000) };

  test("narrower targets leave a new project its own", async () => {
    const { project, source } = createWorld();
    source("acme/kit", LONG);
    const typed = ["acme/kit", "long", "alone", "--at", "db", "--target", "claude,codex"];
    await followHint(project, await refuses(project, "E_LIMIT", "install", ...typed));
    const { targets, sources } = manifestOf(project);
    expect(targets).toEqual(["claude", "codex"]);
    expect(sources["acme/kit"]).toMatchObject({
      skills: ["alone"],
      instructions: [{ name: "long", at: "db", targets: ["claude"] }],
    });
  });

  test("narrower targets keep the name and the place", async () => {
    const { project } = withKit(LONG, "claude,codex");
    const typed = ["acme/kit", "long", "--at", "db", "--as", "brief"];
    await followHint(project, await refuses(project, "E_LIMIT", "install", ...typed));
    expect(manifestOf(project).sources["acme/kit"].instructions).toEqual([
      { name: "long", as: "brief", at: "db", targets: ["claude"] },
    ]);
  });

  test("what --all leaves out keeps its place", async () => {
    const { project } = withKit(LONG, "claude,codex");
    const result = await project.ok("install", "acme/kit", "--all", "--at", "db", "--json");
    await followHint(project, notesOf(result, { code: "left-out" })[0]);
    expect(manifestOf(project).sources["acme/kit"].instructions).toEqual([
      { name: "long", at: "db", targets: ["claude"] },
    ]);
  });

  test("after a dry run, no part of the hint writes", async () => {
    const { project, source } = createWorld();
    source("acme/kit", LONG);
    const typed = ["acme/kit", "long", "alone", "--target", "claude,codex", "--dry-run"];
    await followHint(project, await refuses(project, "E_LIMIT", "install", ...typed));
    expect(project.snapshot()).toEqual({});
  });

  test("an exclusion goes to the plugin that has the member", async () => {
    const { project } = withKit(
      {
        ...skills("plugins/one/", "leaky", "sound"),
        ...skills("plugins/two/", "other"),
        "plugins/one/skills/leaky/notes.md": `ghp_${"k9Qz7Lm2Xw4R".repeat(3)}\n`,
        "plugins/one/.claude-plugin/plugin.json": '{ "name": "one" }',
        "plugins/two/.claude-plugin/plugin.json": '{ "name": "two" }',
      },
      "claude",
    );
    await followHint(
      project,
      await refuses(project, "E_SECRET", "install", "acme/kit", "plugin:one", "plugin:two"),
    );
    expect(manifestOf(project).sources["acme/kit"].plugins).toEqual([
      { name: "one", exclude: ["skill:leaky"] },
      "two",
    ]);
    expect(skillsIn(project)).toEqual(["other", "sound"]);
  });

  test.each([[["same", "other"]], [["plugin:pack"]]])("another name, for %j", async (names) => {
    const { project, source } = withKit(skills("", "same"), "claude");
    await project.ok("install", "acme/kit", "same");
    source("rival/kit", {
      ...skills("", "same", "other"),
      ".claude-plugin/plugin.json": '{ "name": "pack" }',
    });
    await followHint(project, await refuses(project, "E_CONFLICT", "install", "rival/kit", ...names));
    expect(["same", "rival-same", "other"].filter((name) => !project.has(`.claude/skills/${name}`))).toEqual(
      [],
    );
  });
});

test("the hint that names a target keeps --force", async () => {
  const { project, source } = createWorld();
  source("acme/kit", KIT);
  await followHint(project, await refuses(project, "E_USAGE", "install", "acme/kit", "large", "--force"));
  expect(skillsIn(project)).toEqual(["large"]);
});

test("a dry run's hint for a program opens the source at the same ref", async () => {
  const { project, source } = createWorld();
  const kit = source("acme/kit", { ...skills("", "alone"), "hooks/hooks.json": HOOKS }, { tag: "v1.0.0" });
  kit.commit({ "hooks/hooks.json": HOOKS.replace("done", "later") }, { tag: "v2.0.0" });
  const result = await project.ok(
    "install",
    `${kit.url}#v1.0.0`,
    "--all",
    "--target",
    "claude",
    "--dry-run",
    "--json",
  );
  const [{ hint }] = notesOf(result, { code: "left-out" });
  const { stdout } = await followHint(project, { hint: /see it: +(.*)/.exec(hint)[1] });
  expect(stdout).toContain("echo done");
});

test("the hint for a folder outside the project keeps the names", async () => {
  const { project, folder, home } = createWorld();
  folder("kit").write(skills("", "alone", "other"));
  await followHint(
    project,
    await refuses(project, "E_USAGE", "install", "../kit", "alone", "--target", "claude"),
  );
  expect(home.files().filter((path) => path.startsWith(".claude/"))).toEqual([
    ".claude/skills/alone/SKILL.md",
  ]);
});

test.each(["source", "target"])("describe %s without a name points to their list", async (subject) => {
  const { project } = createWorld();
  await project.ok("init", "--target", "claude");
  expect((await refuses(project, "E_USAGE", "describe", subject)).hint).toBe(`palm list ${subject}s`);
});

test("outdated gives the command for a release that the ref does not allow", async () => {
  const { project, source } = createWorld();
  const kit = source("acme/kit", skills("", "alone"), { tag: "v1.0.0" });
  await project.ok("install", "acme/kit", "alone", "--target", "claude");
  kit.commit({ "skills/alone/SKILL.md": skill("alone", "Newer.\n") }, { tag: "v2.0.0" });
  const { stderr } = await project.ok("outdated");
  await followHint(project, { hint: `${/palm update .*/.exec(stderr)[0]} --yes` });
  expect(project.read(".claude/skills/alone/SKILL.md")).toContain("Newer.");
  expect(manifestOf(project).sources["acme/kit"].ref).toBe("^2.0");
});
