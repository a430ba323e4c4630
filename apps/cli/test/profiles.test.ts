import { renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { filesIn } from "./support/checks";
import { allowing, GATE, group, json, ROOT, script } from "./support/programs";
import { skill, withKit } from "./support/world";

/** `tdd` and the hook are in the default profile, and `draft` was then added in another. */
async function withTwoProfiles() {
  const world = withKit({ ...GATE, "skills/draft/SKILL.md": skill("draft") });
  const { project, home, folder } = world;
  const work = { env: { CLAUDE_CONFIG_DIR: join(home.path, ".claude-work") } };
  await allowing(project, "install", "-g", "acme/kit", "tdd", "hook:gate", "--target", "claude");
  const first = folder("home/.claude").snapshot();
  await project.ok("install", "-g", "acme/kit", "draft", work);
  return { ...world, work, first };
}

test("a run in a second profile leaves the first as it is, and the other way round", async () => {
  const { project, home, folder, work, first } = await withTwoProfiles();
  expect(folder("home/.claude").snapshot()).toEqual(first);
  const all = ["settings.json", "skills/draft/SKILL.md", "skills/tdd/SKILL.md"];
  expect(filesIn(home, ".claude-work")).toEqual(all);
  await project.ok("install", "-g");
  expect([filesIn(home, ".claude"), filesIn(home, ".claude-work")]).toEqual([all, all]);
  await project.ok("check", "-g", "--strict");
  await project.ok("check", "-g", "--strict", work);
});

test.each(["remove", "disable"])("%s takes an entry out of every profile", async (command) => {
  const { project, home, work } = await withTwoProfiles();
  await project.ok(command, "-g", "draft");
  await project.ok(command, "-g", "tdd", "hook:gate", work);
  expect([filesIn(home, ".claude"), filesIn(home, ".claude-work")]).toEqual([[], []]);
});

test("enable brings an entry back in every profile that had it", async () => {
  const { project, home, work } = await withTwoProfiles();
  const before = [filesIn(home, ".claude"), filesIn(home, ".claude-work")];
  await project.ok("disable", "-g", "tdd", "hook:gate", work);
  await project.ok("enable", "-g", "tdd", "hook:gate", work);
  expect([filesIn(home, ".claude"), filesIn(home, ".claude-work")]).toEqual(before);
});

test("an update in one profile leaves the other no handler for a deleted script, and its skills for its next run", async () => {
  const { project, home, kit, work } = await withTwoProfiles();
  kit.commit({
    "skills/tdd/SKILL.md": skill("tdd", "Newer.\n"),
    "hooks/gate.sh": null,
    "hooks/next.sh": script("echo next"),
    "hooks/hooks.json": json({ hooks: { Stop: [group(`sh "${ROOT}/hooks/next.sh"`)] } }),
  });
  await allowing(project, "update", "-g", "--yes", work);
  expect(home.read(".claude/settings.json")).toBe(home.read(".claude-work/settings.json"));
  expect(home.read(".claude/settings.json")).not.toContain("gate.sh");
  await project.ok("install", "-g");
  expect(home.read(".claude/skills/tdd/SKILL.md")).toContain("Newer.");
});

test("a variable that moves a harness's skills to another folder leaves those of its default profile", async () => {
  const { project, home } = withKit(GATE);
  const work = { env: { COPILOT_HOME: join(home.path, "work") } };
  await project.ok("install", "-g", "acme/kit", "tdd", "--target", "copilot");
  await project.ok("install", "-g", work);
  await project.ok("install", "-g");
  expect([home.has(".agents/skills/tdd/SKILL.md"), home.has("work/skills/tdd/SKILL.md")]).toEqual([
    true,
    true,
  ]);
  await project.ok("remove", "-g", "tdd");
  expect([home.has(".agents/skills/tdd"), home.has("work/skills/tdd")]).toEqual([false, false]);
});

test("a home that was moved is still palm's, and is not made again where it was", async () => {
  const { project, home } = withKit(GATE);
  await allowing(project, "install", "-g", "acme/kit", "tdd", "hook:gate", "--target", "claude");
  renameSync(join(home.path, ".claude"), join(home.path, "moved"));
  const moved = { env: { CLAUDE_CONFIG_DIR: join(home.path, "moved") } };
  await project.ok("install", "-g", moved);
  await project.ok("remove", "-g", "tdd", "hook:gate", moved);
  expect(home.has(".claude")).toBe(false);
  expect(JSON.stringify(filesIn(home, "moved").map((path) => home.read(`moved/${path}`)))).not.toMatch(
    /tdd|gate/,
  );
});
