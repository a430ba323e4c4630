import { check, install, remove, sync, update } from "@palm/engine";
import { describe, expect, test } from "vitest";
import { embed } from "./support";

const source = "acme/kit";
const skill = (name) => `---\nname: ${name}\ndescription: About it\n---\nSkill ${name}.\n`;
const MANIFEST = { ".claude-plugin/plugin.json": JSON.stringify({ name: "box" }) };

/** Each installed skill's last line, by its folder. */
const skillsIn = (project) =>
  Object.fromEntries(
    project
      .files()
      .filter((path) => /^\.claude\/skills\/[^/]+\/SKILL\.md$/.test(path))
      .map((path) => [path.split("/")[2], project.read(path).trim().split("\n").at(-1)]),
  );

const declare = (project, entries) =>
  project.write({ "palm.yaml": JSON.stringify({ targets: ["claude"], sources: { [source]: entries } }) });

describe("a skill and a command of one name", () => {
  const files = { ...MANIFEST, "skills/go/SKILL.md": skill("go"), "commands/go.md": "Command go.\n" };

  test.each([{ names: ["box"] }, { all: true }, { names: ["skill:commands/go", "skill:go"] }])(
    "the skill keeps the name, given %j, and goes by itself",
    async (request) => {
      const { context, project } = embed(files);
      await install(context, { source, ...request });
      expect(skillsIn(project)).toEqual({ go: "Skill go.", "commands-go": "Command go." });
      await remove(context, { names: ["skill:go"] });
      expect(skillsIn(project)).toEqual({ "commands-go": "Command go." });
    },
  );

  test.each([
    { skills: ["commands/go", { name: "skills/go", as: "skills-go" }] },
    { plugins: [{ name: "box", rename: { "skill:skills/go": "skills-go" } }] },
  ])("a manifest that gave the name to the command still does: %j", async (entries) => {
    const { context, project } = embed(files);
    declare(project, entries);
    await sync(context);
    expect(skillsIn(project)).toEqual({ go: "Command go.", "skills-go": "Skill go." });
  });
});

describe("names in other scripts", () => {
  const NAMES = ["daily-天气", "daily-新闻", "翻译"];
  const files = Object.fromEntries(NAMES.map((name) => [`skills/${name}/SKILL.md`, skill(name)]));

  test("keep their letters, with a warning for the harness that does not list them", async () => {
    const { context, project } = embed(files, "claude,codex,copilot,gemini,opencode");
    const { notes } = await install(context, { source, all: true });
    expect(Object.keys(skillsIn(project)).sort()).toEqual(NAMES);
    const warned = notes
      .filter(({ level }) => level === "warning")
      .map(({ entity, target }) => `${entity} ${target}`);
    expect(warned.sort()).toEqual(NAMES.map((name) => `skill:${name} copilot`));
    expect((await check(context)).findings.filter(({ level }) => level === "error")).toEqual([]);
    await remove(context, { names: NAMES });
    expect(skillsIn(project)).toEqual({});
  });

  test("give way to a folder's name in ASCII, and to --as", async () => {
    const { context, project } = embed({ ...files, "skills/news/SKILL.md": skill("新闻") });
    await install(context, { source, names: ["新闻"] });
    await install(context, { source, names: ["翻译"], as: "translate" });
    expect(skillsIn(project)).toEqual({ news: "Skill 新闻.", translate: "Skill 翻译." });
  });

  test("are still found by a manifest that has them without those letters", async () => {
    const { context, project } = embed({ "skills/daily-新闻/SKILL.md": skill("daily-新闻") });
    declare(project, { skills: ["daily"] });
    await sync(context);
    expect(Object.values(skillsIn(project))).toEqual(["Skill daily-新闻."]);
  });

  test("leave a skill under the shorter name that the lock has for it", async () => {
    const { context, project, kit } = embed({ "skills/daily/SKILL.md": skill("daily") });
    await install(context, { source, names: ["daily"] });
    kit.commit({ "skills/daily": null, "skills/daily-新闻/SKILL.md": skill("daily-新闻") });
    await update(context, { yes: true });
    expect(skillsIn(project)).toEqual({ daily: "Skill daily-新闻." });
  });

  test("become ASCII for an agent in a harness that needs that", async () => {
    const { context, project } = embed({ "agents/翻译.md": skill("翻译") }, "claude,gemini");
    await install(context, { source, all: true });
    expect(project.read(".claude/agents/翻译.md")).toContain("name: 翻译");
    expect(project.read(".gemini/agents/翻译.md")).toContain("name: u7ffb-u8bd1");
  });
});
