import { expect, test } from "vitest";
import { filesIn } from "./support/checks";
import { allowing, trustOf } from "./support/programs";
import { withKit } from "./support/world";

const PROGRAM = "---\nname: now\ndescription: Tells the time\n---\nIt is !`date`.\n";

test("a licence travels with a skill, and its arrival or change asks for no new yes", async () => {
  const { project, kit } = withKit({ "skills/now/SKILL.md": PROGRAM }, "claude,codex");
  await allowing(project, "install", "acme/kit", "now");
  const before = trustOf(project);
  for (const text of ["Share alike.\n", "Share alike, with credit.\n"]) {
    kit.commit({ LICENSE: text });
    await project.ok("update", "--yes");
    expect([".claude", ".agents"].map((folder) => project.read(`${folder}/skills/now/LICENSE`))).toEqual([
      text,
      text,
    ]);
    expect(trustOf(project)).toEqual(before);
    await project.ok("check");
  }
  await project.ok("remove", "now");
  expect(filesIn(project, ".claude")).toEqual([]);
});

test("a skill that is installed by its folder gets the repository's licence", async () => {
  const { project } = withKit(
    { COPYING: "Terms.\n", "skills/a/SKILL.md": "---\nname: a\ndescription: A\n---\nA.\n" },
    "claude",
  );
  await project.ok("install", "acme/kit/skills/a", "--all");
  expect(project.read(".claude/skills/a/COPYING")).toBe("Terms.\n");
});
