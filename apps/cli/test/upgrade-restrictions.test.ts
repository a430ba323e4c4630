import { expect, test } from "vitest";
import { configOf, handlersOf } from "./support/programs";
import { publishStored, readStored } from "./support/stored";
import { createWorld } from "./support/world";

const RECORDING = "renderer-1-restricted";

/** A project as the build of fc8ae78 wrote it. scripts/record-upgrade.mjs has its source. */
function oldProject() {
  const world = createWorld();
  world.project.write(JSON.parse(readStored(RECORDING, "project.json"))).git("add", "-A");
  return world;
}

test("check names each entry whose files show a lost restriction, with no source at hand", async () => {
  const { items } = (await oldProject().project.ok("check", "--json")).json();
  const outdated = items.filter(({ code }) => code === "outdated-render").map(({ entity }) => entity);
  expect(outdated.sort()).toEqual(["agent:scout", "mcp:db", "mcp:docs", "skill:ship", "skill:sum"]);
});

test("one install brings every restriction, and asks nothing", async () => {
  const world = oldProject();
  const { project } = world;
  publishStored(world, RECORDING);
  await project.ok("install");
  expect(configOf(project, ".gemini/settings.json").skills.disabled).toEqual(["ship", "sum"]);
  const guards = handlersOf(project, "codex");
  for (const key of ["command", "commandWindows"])
    expect(guards.flatMap((guard) => guard[key].match(/scout|spy/g))).toEqual(["scout", "spy"]);
  const { permissions, hooks } = configOf(project, ".claude/settings.json");
  expect(permissions.deny).toEqual(["mcp__db__drop", "mcp__fs__rm"]);
  expect(hooks.PreToolUse.map(({ matcher }) => matcher)).toEqual(["mcp__docs__.*"]);
  expect(Object.keys(configOf(project, ".mcp.json").mcpServers)).toContain("ours");
  await project.ok("check", "--strict", "--sources");
});

test("an entry that only may lack one does not make an install fail without its source", async () => {
  const { project } = oldProject();
  await project.ok("remove", "ship", "sum", "scout", "db");
  await project.ok("install");
  expect(project.has(".codex/agents/spy.toml")).toBe(true);
});
