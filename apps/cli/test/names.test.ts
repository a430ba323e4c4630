import { describe, expect, test } from "vitest";
import { filesIn, followHint, markdown, refuses } from "./support/checks";
import { json } from "./support/programs";
import { screenOf } from "./support/screen";
import { offered } from "./support/team";
import { agent, skill, withKit } from "./support/world";

const inPlugin = (name, files) =>
  Object.fromEntries(
    Object.entries({ ".claude-plugin/plugin.json": json({ name }), ...files }).map(([path, file]) => [
      `plugins/${name}/${path}`,
      file,
    ]),
  );

const start = (name) =>
  inPlugin(name, {
    "skills/start/SKILL.md": skill("start", `Start ${name}.\n`),
    "agents/same.md": agent("same"),
  });
const RIVALS = { ...start("web"), ...start("api") };

/** The installed skills' bodies by folder. A harness takes a skill only under its folder's name. */
function skillsOf(project) {
  const pairs = filesIn(project, ".claude/skills").map((path) => {
    const { head, body } = markdown(project.read(`.claude/skills/${path}`));
    expect(`${head.name}/SKILL.md`).toBe(path);
    expect(head.name).toMatch(/^[a-z0-9]+(-[a-z0-9]+)*$/);
    return [head.name, body];
  });
  return Object.fromEntries(pairs);
}

const bodiesOf = (project) => Object.values(skillsOf(project)).sort();

describe("one name twice in a source", () => {
  test("identical copies count once, and different ones need their qualified name", async () => {
    const { project } = withKit(RIVALS, "claude");
    expect((await offered(project)).entities).toEqual(["agent:same", "skill:start", "skill:start"]);
    expect(
      screenOf(await refuses(project, "E_AMBIGUOUS", "install", "acme/kit", "start")),
    ).toMatchInlineSnapshot(`
      "exit 1
      --- stderr
      x E_AMBIGUOUS: acme/kit has more than one "start". Name one of these:
        skill:api/start  (plugins/api/skills/start)
        skill:web/start  (plugins/web/skills/start)
          palm install acme/kit skill:api/start
      "
    `);
    await project.ok("install", "acme/kit", "skill:web/start", "same");
    expect(bodiesOf(project)).toEqual(["Start web."]);
  });

  test.each([["--all"], ["plugin:web", "plugin:api"]])(
    "%s installs both under names that palm.yaml records and an update keeps",
    async (...names) => {
      const { project, kit } = withKit(RIVALS, "claude");
      await project.ok("install", "acme/kit", ...names);
      const before = skillsOf(project);
      expect(Object.values(before).sort()).toEqual(["Start api.", "Start web."]);
      for (const name of Object.keys(before).filter((name) => name !== "start"))
        expect(project.read("palm.yaml")).toContain(name);
      kit.commit(start("aaa"));
      await project.ok("update", "-y");
      expect(skillsOf(project)).toEqual(before);
    },
  );

  test("a second plugin does not rename the first one's member, nor take a shared one away", async () => {
    const { project } = withKit(RIVALS, "claude");
    await project.ok("install", "acme/kit", "plugin:web");
    const first = skillsOf(project);
    await project.ok("install", "acme/kit", "plugin:api");
    expect(skillsOf(project)).toMatchObject(first);
    await project.ok("remove", "plugin:web");
    expect(bodiesOf(project)).toEqual(["Start api."]);
    expect(filesIn(project, ".claude/agents")).toEqual(["same.md"]);
    await project.ok("check");
  });

  test("a namesake that appears upstream does not unsettle what is installed", async () => {
    const { project, kit } = withKit(start("web"), "claude");
    await project.ok("install", "acme/kit", "start");
    kit.commit(start("api"));
    await project.ok("update", "-y");
    expect(skillsOf(project)).toEqual({ start: "Start web." });
  });

  test("a command named like a skill, odd names and names that differ in case all install", async () => {
    const { project } = withKit(
      {
        "skills/ship/SKILL.md": skill("ship", "1\n"),
        "commands/ship.md": "2\n",
        "skills/Plan/SKILL.md": skill("Plan", "3\n"),
        "skills/plan/SKILL.md": skill("plan", "4\n"),
        "skills/vue.js/SKILL.md": skill("Vue.js Tips", "5\n"),
        "skills/c#/SKILL.md": skill("C#", "6\n"),
        "skills/c++/SKILL.md": skill("C++", "7\n"),
        "rules/Style.md": "Upper.\n",
        "rules/style.md": "Lower.\n",
      },
      "claude,cursor",
    );
    await project.ok("install", "acme/kit", "--all");
    expect.soft(bodiesOf(project)).toEqual([..."1234567"]);
    expect.soft(new Set(filesIn(project, ".claude/rules").map((path) => path.toLowerCase())).size).toBe(2);
    await project.ok("check", "--sources");
  });
});

test("a clash with another source names the owner and offers --as", async () => {
  const { project, source } = withKit(start("web"), "claude");
  source("acme/other", start("api"));
  await project.ok("install", "acme/kit", "start");
  const refusal = await refuses(project, "E_CONFLICT", "install", "acme/other", "start");
  expect(refusal.stderr).toContain("acme/kit");
  expect(refusal.hint).toContain("--as");
  await followHint(project, refusal);
  expect(bodiesOf(project)).toEqual(["Start api.", "Start web."]);
});
