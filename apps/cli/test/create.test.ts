import { expect, test } from "vitest";
import { followHint, itemsOf, refuses } from "./support/checks";
import { allowing } from "./support/programs";
import { skill, TRIO, withKit } from "./support/world";

test("create writes and installs a template of each kind, and overwrites nothing", async () => {
  const { project } = withKit({}, "claude");
  for (const kind of ["skill", "agent", "instruction", "plugin"])
    await project.ok("create", kind, `my-${kind}`);
  await refuses(project, "E_UNTRUSTED_EXEC", "create", "hook", "my-hook");
  for (const kind of ["hook", "mcp"]) await allowing(project, "create", kind, `my-${kind}`);
  expect(itemsOf(await project.ok("list", "--json"))).toEqual(
    expect.arrayContaining(
      ["skill", "agent", "instruction", "plugin", "hook", "mcp"].map((kind) => `${kind}:my-${kind}`),
    ),
  );
  await project.ok("check", "--strict");

  project.write({ "agent-kit/skills/my-skill/SKILL.md": skill("my-skill") });
  await refuses(project, "E_CONFLICT", "create", "skill", "my-skill");
  await refuses(project, "E_USAGE", "create", "skill", "../up");
  await refuses(project, "E_USAGE", "create", "gadget", "x");
  await project.ok("install");
  expect(project.read(".claude/skills/my-skill/SKILL.md")).toBe(skill("my-skill"));
});

test("create refuses a name that a source has taken, with a command that works", async () => {
  const { project } = withKit(TRIO, "claude");
  await project.ok("install", "acme/kit", "tdd");
  await followHint(project, await refuses(project, "E_CONFLICT", "create", "skill", "tdd"));
});
