import { describe, expect, test } from "vitest";
import { followHint, refuses } from "./support/checks";
import { agent, link, skill, withKit } from "./support/world";

const LEAVING = [
  ["remove", "m"],
  ["remove", "m", "--force"],
  ["disable", "m"],
  ["init", "--force", "--target", "codex"],
];

describe.each([
  ["the skill's folder", "skill", { ".claude/skills/m": link("../../agent-kit/skills/m") }],
  ["the folder of all skills", "skill", { ".claude/skills": link("../agent-kit/skills") }],
  ["the harness's folder", "skill", { ".claude": link("agent-kit") }],
  [
    "one file of a skill",
    "skill",
    { ".claude/skills/m/SKILL.md": link("../../../agent-kit/skills/m/SKILL.md") },
  ],
  ["an agent's file", "agent", { ".claude/agents/m.md": link("../../agent-kit/agents/m.md") }],
])("when %s has become a link into its source", (_, kind, links) => {
  test("no command deletes the source, and the hint takes out the link alone", async () => {
    const { project, folder } = withKit({}, "claude");
    await project.ok("create", kind, "m");
    project.write(links);
    const kit = folder("my project/agent-kit");
    const before = kit.snapshot();
    for (const words of LEAVING) await refuses(project, "E_CONFLICT", ...words);
    await followHint(project, await project.palm("remove", "m"));
    expect(kit.snapshot()).toEqual(before);
    expect(project.has(Object.keys(links)[0])).toBe(false);
  });

  test("check names the link, and its fix works", async () => {
    const { project } = withKit({}, "claude");
    await project.ok("create", kind, "m");
    const [finding] = (await project.write(links).palm("check", "--json")).json().items;
    expect(finding).toMatchObject({ code: "linked", level: "error", path: Object.keys(links)[0] });
    await followHint(project, { hint: finding.fix });
    await project.ok("check", "--strict");
  });
});

test("a config that is a link into a source is not edited", async () => {
  const { project } = withKit({}, "codex");
  project.write({ "kit/rules/style.md": "Be brief.\n", "AGENTS.md": link("kit/rules/style.md") });
  await refuses(project, "E_CONFLICT", "install", "./kit", "style");
});

describe("a clone that the user works in", () => {
  const FILES = { "skills/m/SKILL.md": skill("m"), "agents/g.md": agent("g") };

  test.each([
    ["-g", { ".claude/skills/m": link("../../dev/skills/m") }],
    ["-g", { ".claude/skills": link("../dev/skills") }],
    ["", { ".claude/skills/m": link("../../dev/skills/m") }],
    ["", { ".claude/skills": link("../dev/skills") }],
  ])("is not changed by update or remove %s through %j", async (scope, links) => {
    const { project, home, kit } = withKit(FILES, "claude");
    const [place, flags] = scope ? [home, [scope]] : [project, []];
    await project.ok("install", "acme/kit", "m", "--target", "claude", ...flags);
    place.git("clone", "-q", kit.url, "dev");
    place.write(links);
    kit.commit({ "skills/m/SKILL.md": skill("m", "Newer.\n"), "skills/m/more.md": "More.\n" });

    expect((await project.palm("check", ...flags)).code).toBe(1);
    await project.ok("install", ...flags);
    for (const words of [
      ["update", "--yes"],
      ["update", "--yes", "--force"],
      ["remove", "m"],
      ["disable", "m"],
    ])
      expect((await project.palm(...words, ...flags)).stderr, words.join(" ")).toContain("E_CONFLICT");
    expect(place.git("-C", "dev", "status", "--porcelain")).toBe("");
  });

  test.each([
    ["its folder of skills", { ".claude/skills": link("../dev/skills") }],
    ["the whole harness folder", { ".claude": link("dev") }],
  ])("is not taken for palm's on a machine that has only the lock, and links %s", async (_, links) => {
    const { project, home, kit } = withKit(FILES, "claude");
    await project.ok("install", "-g", "acme/kit", "m", "--target", "claude");
    home.git("clone", "-q", kit.url, "dev");
    home.write({ ".palm/state": null, ...links });
    await project.palm("install", "-g");
    kit.commit({ "skills/m/SKILL.md": skill("m", "Newer.\n") });
    await project.palm("update", "-g", "--yes", "--force");
    await project.palm("remove", "-g", "m", "--force");
    expect(home.git("-C", "dev", "status", "--porcelain")).toBe("");
  });

  test("is not changed once a harness's home has become a link to it", async () => {
    const { project, home, kit } = withKit(FILES, "claude");
    await project.ok("install", "-g", "acme/kit", "m", "--target", "claude");
    home.git("clone", "-q", kit.url, "dev");
    expect((await project.palm("check", "-g")).code).toBe(0);
    home.write({ ".claude": link("dev") });
    expect((await project.palm("remove", "-g", "m")).stderr).toContain("E_CONFLICT");
    expect(home.git("-C", "dev", "status", "--porcelain")).toBe("");
  });

  test("keeps its files when a skill that palm did not install is disabled: the link goes, and comes back", async () => {
    const { project, home, kit } = withKit(FILES, "claude");
    home.git("clone", "-q", kit.url, "dev");
    home.write({
      ".claude/skills/m": link("../../dev/skills/m"),
      ".claude/agents/g.md": link("../../dev/agents/g.md"),
    });
    const before = home.snapshot();
    await project.ok("disable", "-g", "m", "g");
    expect([home.has(".claude/skills/m"), home.has(".claude/agents/g.md")]).toEqual([false, false]);
    expect(home.git("-C", "dev", "status", "--porcelain")).toBe("");
    await project.ok("enable", "-g", "m", "g");
    expect(home.snapshot()).toMatchObject(before);
  });
});

test("a twin behind a link stays the user's, whatever is forced", async () => {
  const { project } = withKit({ "skills/m/SKILL.md": skill("m") }, "claude");
  project.write({ "mine/m/SKILL.md": skill("m"), ".claude/skills": link("../mine") });
  await project.ok("install", "acme/kit", "m", "--force");
  await project.write({ "palm.lock.yaml": null }).ok("install");
  await project.palm("remove", "m", "--force");
  expect(project.read("mine/m/SKILL.md")).toBe(skill("m"));
});

test.each(["", "-g"])("a link that palm has written through is followed for good %s", async (scope) => {
  const { project, home, kit } = withKit({ "skills/m/SKILL.md": skill("m") }, "claude");
  const [place, flags] = scope ? [home, [scope]] : [project, []];
  place.write({ "dotfiles/skills/keep": "", ".claude/skills": link("../dotfiles/skills") });
  await project.ok("install", "acme/kit", "m", "--target", "claude", ...flags);
  kit.commit({ "skills/m/SKILL.md": skill("m", "Newer.\n") });
  await project.ok("update", "--yes", ...flags);
  expect(place.read("dotfiles/skills/m/SKILL.md")).toContain("Newer.");
  await project.ok("check", "--strict", ...flags);
  await project.ok("remove", "m", ...flags);
  expect(place.has("dotfiles/skills/m")).toBe(false);
});
