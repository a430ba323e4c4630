import { expect, test } from "vitest";
import { parse } from "yaml";
import { refuses } from "./support/checks";
import { json } from "./support/programs";
import { createRunner, documented } from "./support/runner";
import { createWorld, skill } from "./support/world";

test("the manual's workflow publishes a branch for each harness, and fails while the export is stale", async () => {
  const world = createWorld();
  const { project } = world;
  const origin = world.source("acme/kit", {});
  project.git("remote", "add", "origin", origin.url);
  const { steps } = parse(documented("publish", "docs/plugin-authors.md")).jobs.publish;
  const publish = () => createRunner(world).runJob(steps, project);
  const release = async (body) => {
    await project
      .write({ "skills/deploy/SKILL.md": skill("deploy", body) })
      .ok("export", ".", "--out", "dist");
    project.commit();
    expect((await publish()).code).toBe(0);
  };
  project.write({ ".claude-plugin/plugin.json": json({ name: "kit", version: "1.0.0" }) });
  await release("First.\n");
  await release("Second.\n");
  expect(origin.git("branch", "--format=%(refname:short)").split("\n")).toEqual([
    "claude",
    "codex",
    "copilot",
    "cursor",
    "gemini",
    "main",
  ]);
  expect(origin.git("show", "gemini:skills/deploy/SKILL.md", "gemini~1:skills/deploy/SKILL.md")).toMatch(
    /Second\..*First\./s,
  );

  project.commit({ "skills/deploy/SKILL.md": skill("deploy", "Third.\n") });
  const { code, log } = await publish();
  expect([code, log]).toEqual([1, expect.stringContaining("    palm export . --out dist\n")]);
});

test("export without --out is wrong usage", async () => {
  await refuses(createWorld().project, "E_USAGE", "export", ".");
});
