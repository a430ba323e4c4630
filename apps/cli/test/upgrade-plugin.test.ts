import { expect, test } from "vitest";
import { consentLines, fireAll } from "./support/programs";
import { publishStored, readStored } from "./support/stored";
import { createWorld } from "./support/world";

// A plugin as the build of fc8ae78 installed it. scripts/record-upgrade.mjs has its source.
test("an earlier palm's plugin gets its runtime, and only the hook that gains files asks, about just those", async () => {
  const world = createWorld();
  const { project } = world;
  project.write(JSON.parse(readStored("renderer-1-plugin", "project.json"))).git("add", "-A");
  await project.ok("check");
  publishStored(world, "renderer-1-plugin");

  const { programs } = (await project.ok("install", "--dry-run", "--json")).json();
  expect(programs.map(({ kind, name }) => `${kind}:${name}`)).toEqual(["hook:gate"]);
  const asked = await project.palm("install");
  expect(asked.output).toMatch(/texts\/stop.txt +644/);
  expect(asked.output).not.toMatch(/gate.mjs +644/);

  await project.ok("install", "--allow-exec", consentLines(asked).pins);
  await project.ok("check", "--strict", "--sources");
  expect(await fireAll(world, "claude")).toEqual(["Review first."]);
  expect(project.read(".claude/skills/gate-status/SKILL.md")).toContain("Ask helper about");
  expect(project.read(".mcp.json")).toContain(".palm/data/acme__kit/gate");
  const folders = project
    .files()
    .flatMap((path) => /^\.palm\/assets\/acme__kit\/([^/]+)/.exec(path)?.[1] ?? []);
  expect([...new Set(folders)]).toEqual(["gate"]);
  expect(project.has(".claude/skills/status")).toBe(false);
});
