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
