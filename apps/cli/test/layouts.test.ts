import { describe, expect, test } from "vitest";
import { filesIn } from "./support/checks";
import { json } from "./support/programs";
import { offered } from "./support/team";
import { agent, link, skill, withKit } from "./support/world";

/** Skills at these folders, each named for its folder and different from the others. */
const skills = (...folders) =>
  Object.fromEntries(folders.map((at) => [`${at}/SKILL.md`, skill(at.split("/").at(-1), `From ${at}.\n`)]));
const market = (plugins, more) => json({ name: "kit", plugins, ...more });
const CLAUDE = ".claude-plugin/marketplace.json";

test("a listing has a source's plugins with their members, and neither mirrors nor fixtures", async () => {
  const { project } = withKit({
    [CLAUDE]: market([{ name: "a", source: "./plugins/a" }]),
    "plugins/a/agents/one.md": agent("one"),
    ...skills("plugins/a/skills/two", "skills/three", ".kiro/skills/three", "tests/fixtures/skills/four"),
    ".agents/skills": link("../skills"),
  });
  const { plugins, entities } = await offered(project);
  expect(plugins).toEqual({ a: ["agent:one", "skill:two"] });
  expect(entities).toEqual(["agent:one", "skill:three", "skill:two"]);
});

describe("a plugin hosted elsewhere", () => {
  const far = (source) => ({ [CLAUDE]: market([{ name: "far", source }]), ...skills("skills/near") });

  test.each([
    ["GitHub", "https://github.com/acme/far.git"],
    ["another host", "https://git.example.com/acme/far.git"],
  ])("on %s installs in one step, from just its folder", async (_host, url) => {
    const world = withKit(far({ source: "git-subdir", url, path: "p", ref: "main" }), "claude");
    const { project } = world;
    world.configureGit(`url.file://${world.mirror}/acme/far.insteadOf`, url);
    await project.ok("install", "acme/kit", "--all");
    expect(filesIn(project, ".claude/skills")).toEqual(["near/SKILL.md"]);
    world.source("acme/far", skills("p/skills/inside", "q/skills/outside"));
    const { stdout } = await project.ok("install", "acme/kit", "plugin:far");
    expect(stdout).toMatch(/inside\s.*acme\/far\/p/);
    expect(filesIn(project, ".claude/skills")).toEqual(["inside/SKILL.md", "near/SKILL.md"]);
  });
});

describe("describe source", () => {
  const described = async (files) =>
    (await withKit(files).project.ok("describe", "source", "acme/kit")).stdout;

  test("says which rule applied, and what was passed over and why", async () => {
    const text = await described({
      [CLAUDE]: market([{ name: "a", source: "./" }]),
      ...skills("skills/a", "template", "docs/fr/skills/a"),
    });
    expect(text).toContain(CLAUDE);
    expect(text).toMatch(/template.*template\/SKILL\.md/);
    expect(text).toMatch(/translation.*docs\/fr/);
  });

  test("names the mirrors and harness folders that it passed over", async () => {
    const text = await described(skills("skills/a", ".cursor/skills/a", ".claude/skills/release"));
    expect(text).toContain(".cursor/skills");
    expect(text).toContain(".claude/skills");
  });

  test("names a listed plugin whose folder is missing", async () => {
    const files = { [CLAUDE]: market([{ name: "lost", source: "./lost" }]), ...skills("skills/a") };
    expect(await described(files)).toContain("lost");
  });
});

test("layout: replaces detection", async () => {
  const { project } = withKit({ ...skills("skills/a", "tests/b"), "people/c.md": agent("c") });
  const layout = "{ agents: [people/*.md], skills: [tests/*] }";
  project.write({ "palm.yaml": `targets: [claude]\nsources:\n  acme/kit:\n    layout: ${layout}\n` });
  await project.ok("install", "acme/kit", "--all");
  expect(filesIn(project, ".claude")).toEqual(["agents/c.md", "skills/b/SKILL.md"]);
  expect((await project.ok("describe", "source", "acme/kit")).stdout).toContain("layout");
});
