import { describe, expect, test } from "vitest";
import { filesIn } from "./support/checks";
import { json } from "./support/programs";
import { screenOf } from "./support/screen";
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
    screenOf(await withKit(files).project.ok("describe", "source", "acme/kit"));

  test("says which rule applied, and what was passed over and why", async () => {
    const text = await described({
      [CLAUDE]: market([{ name: "a", source: "./" }]),
      ...skills("skills/a", "template", "docs/fr/skills/a"),
    });
    expect(text).toMatchInlineSnapshot(`
      "exit 0
      --- stdout
      acme/kit
        url       https://github.com/acme/kit
        ref       main
        version   [COMMIT]
        found by  .claude-plugin/marketplace.json, conventions
        offers    1 skill, 1 plugin
        passed over (documentation or a translation): docs/fr/skills/a/SKILL.md
        passed over (a template): template/SKILL.md
      "
    `);
  });

  test("names the mirrors and harness folders that it passed over", async () => {
    const text = await described(skills("skills/a", ".cursor/skills/a", ".claude/skills/release"));
    expect(text).toMatchInlineSnapshot(`
      "exit 0
      --- stdout
      acme/kit
        url       https://github.com/acme/kit
        ref       main
        version   [COMMIT]
        found by  conventions
        offers    1 skill
        passed over (a mirror, an example, a translation or the repository's own set-up; it installs by name): .cursor/skills/a, .claude/skills/release
      "
    `);
  });

  test("names a listed plugin whose folder is missing", async () => {
    const files = { [CLAUDE]: market([{ name: "lost", source: "./lost" }]), ...skills("skills/a") };
    expect(await described(files)).toMatchInlineSnapshot(`
      "exit 0
      --- stdout
      acme/kit
        url       https://github.com/acme/kit
        ref       main
        version   [COMMIT]
        found by  .claude-plugin/marketplace.json, conventions
        offers    1 skill
        passed over (it lists lost at ./lost, which is no folder of the source): .claude-plugin/marketplace.json
      "
    `);
  });
});

test("layout: replaces detection", async () => {
  const { project } = withKit({ ...skills("skills/a", "tests/b"), "people/c.md": agent("c") });
  const layout = "{ agents: [people/*.md], skills: [tests/*] }";
  project.write({ "palm.yaml": `targets: [claude]\nsources:\n  acme/kit:\n    layout: ${layout}\n` });
  await project.ok("install", "acme/kit", "--all");
  expect(filesIn(project, ".claude")).toEqual(["agents/c.md", "skills/b/SKILL.md"]);
  expect(screenOf(await project.ok("describe", "source", "acme/kit"))).toMatchInlineSnapshot(`
    "exit 0
    --- stdout
    acme/kit
      url        https://github.com/acme/kit
      ref        main
      version    [COMMIT]
      found by   layout in palm.yaml
      offers     1 skill, 1 agent
      installed  skill:b, agent:c
    "
  `);
});
