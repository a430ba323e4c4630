import { expect, test } from "vitest";
import { contents, followHint, lockOf, refuses } from "./support/checks";
import { allowing, fireAll, GATE, script, trustOf } from "./support/programs";
import { checked, cloneOn, commitAll, edit } from "./support/team";
import { onTerminal } from "./support/terminal";
import { createWorld, skill } from "./support/world";

test("a team installs, clones, checks, updates with review and removes", async () => {
  const lead = createWorld();
  const { project } = lead;
  const kit = lead.source("acme/kit", { ...GATE, "skills/old/SKILL.md": skill("old") }, { tag: "v1.0.0" });
  await project.ok("init", "--target", "claude,codex");
  await allowing(project, "install", "acme/kit", "plugin:gate");
  commitAll(project);

  // The clone works before palm has run in it, and CI needs neither cache nor source.
  const machine = createWorld();
  const clone = cloneOn(machine, lead, project);
  const mate = { ...machine, project: clone };
  expect(await fireAll(mate, "codex")).toEqual(["gate ran"]);
  await clone.ok("check", "--strict", "--offline");
  expect(machine.home.files()).toEqual([]);

  const next = kit.commit(
    {
      "skills/old": null,
      "skills/fresh/SKILL.md": skill("fresh"),
      "hooks/gate.sh": script("echo gate ran again"),
    },
    { tag: "v1.1.0" },
  );
  await clone.ok("install");
  expect(clone.git("status", "--porcelain")).toBe("");
  expect((await clone.ok("outdated")).stdout).toMatch(/v1\.0\.0\s+v1\.1\.0/);

  clone.git("switch", "-qc", "take-update");
  await refuses(clone, "E_UNTRUSTED_EXEC", "update", "--yes");
  const update = await onTerminal(mate, ["update", "--yes"], ["d", "y"]);
  expect(update.code, update.screen).toBe(0);
  expect(update.screen).toMatch(/^-echo gate ran\n\+echo gate ran again$/m);
  commitAll(clone);
  clone.git("push", "-q", "origin", "take-update");

  // The pull request shows the new script beside the new trust.
  const review = project.git("diff", "main", "take-update");
  expect(review).toContain("+echo gate ran again");
  expect(review).toMatch(new RegExp(`^\\+ +trust: .*${trustOf(clone)[0]}`, "m"));
  project.git("merge", "-q", "take-update");
  await project.ok("check", "--strict", "--sources");
  await project.ok("install");
  expect(project.git("status", "--porcelain")).toBe("");
  expect(project.snapshot()).toEqual(clone.snapshot());
  expect(lockOf(project).sources["acme/kit"].commit).toBe(next);
  expect([project.has(".claude/skills/old"), project.has(".agents/skills/fresh")]).toEqual([false, true]);
  expect(await fireAll(lead, "claude")).toEqual(["gate ran again"]);

  edit(project, ".claude/skills/tdd/SKILL.md", "Do tdd.", "Skip tests.");
  const drift = await checked(project);
  expect([drift.code, drift.found]).toEqual([1, ["error changed"]]);
  await followHint(project, { hint: drift.json().items[0].discard });
  expect(project.git("status", "--porcelain")).toBe("");

  await project.ok("remove", "acme/kit", "--all");
  expect(contents(project)).toEqual({});
});
