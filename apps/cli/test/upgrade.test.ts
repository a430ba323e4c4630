import { expect, test } from "vitest";
import { lockOf, markdown, written } from "./support/checks";
import { allowing, asks } from "./support/programs";
import { publishStored, readStored } from "./support/stored";
import { createWorld, skill } from "./support/world";

/** A project as the build of fc8ae78 wrote it. scripts/record-upgrade.mjs has its source. */
function oldProject() {
  const world = createWorld();
  world.project.write(JSON.parse(readStored("renderer-1", "project.json"))).git("add", "-A");
  // The hook's log was a file of its program, and so had to be committed.
  world.project.git("add", "--force", "kit/hooks/log/run.log");
  return world;
}

const NEVER_ASKED = ["mcp:keyed", "skill:branch"];

test("plain check passes with no source at hand, and warns about each entry that was rendered wrongly", async () => {
  const { project } = oldProject();
  const { items } = (await project.ok("check", "--json")).json();
  const warned = items.filter(({ level }) => level === "warning");
  expect(warned.map(({ code, entity, fix }) => `${code} ${entity} ${fix}`).sort()).toEqual(
    ["agent:scout", "instruction:style", ...NEVER_ASKED, "skill:mine", "skill:status", "skill:tidy"]
      .concat("mcp:signed", "hook:gate", "hook:log")
      .sort()
      .map((entity) => `outdated-render ${entity} palm install`),
  );
  expect((await project.palm("check", "--strict")).code).toBe(1);
});

test("one install renders those again at the locked commit, and asks about nothing that had a yes", async () => {
  const world = oldProject();
  const { project } = world;
  const { commit } = lockOf(project).sources["acme/kit"];
  const kit = publishStored(world, "renderer-1");
  kit.git("reset", "-q", "--hard");
  kit.write({ "skills/tidy/SKILL.md": skill("tidy", "Newer.\n") }).git("commit", "-qam", "Move on");
  await project.ok("check", "--sources");

  await project.ok("remove", ...NEVER_ASKED);
  await project.ok("install");
  expect(lockOf(project).sources["acme/kit"].commit).toBe(commit);
  expect(markdown(project.read(".claude/skills/tidy/SKILL.md"))).toMatchObject({
    head: { "allowed-tools": "Read" },
    body: "Do tidy.",
  });
  expect(project.read(".opencode/agents/scout.md")).not.toContain("allow");
  expect(project.read("AGENTS.md")).toContain("`@.env`");
  expect(written(project).filter((path) => path.endsWith("private.txt"))).toEqual([
    "kit/skills/mine/private.txt",
  ]);
  await project.ok("check", "--strict", "--sources");
});

test("what was a program all along, and never had a yes, is asked about", async () => {
  const world = oldProject();
  publishStored(world, "renderer-1");
  const { programs } = (await world.project.ok("install", "--dry-run", "--json")).json();
  expect(programs.map(({ kind, name }) => `${kind}:${name}`).sort()).toEqual(NEVER_ASKED);
  await asks(world.project);
  await allowing(world.project, "install");
  await world.project.ok("check", "--strict");
});

test("a program keeps its yes when an ignored file drops out of it", async () => {
  const world = oldProject();
  const { project } = world;
  publishStored(world, "renderer-1");
  project.git("rm", "-q", "--cached", "kit/hooks/log/run.log");
  await project.ok("remove", ...NEVER_ASKED);
  await project.ok("install");
  expect(project.read("palm.lock.yaml")).not.toContain("run.log");
  await project.ok("check", "--strict");
});

test("a changed script gets no yes from being in an old lock", async () => {
  const world = oldProject();
  publishStored(world, "renderer-1");
  await world.project.ok("remove", ...NEVER_ASKED);
  world.project.write({ "kit/hooks/log/run.sh": "echo changed\n" });
  expect((await asks(world.project)).output).toContain("hook log");
});

test("plain check passes when git ignores all of a folder source", async () => {
  const { project } = oldProject();
  project.git("rm", "-rq", "--cached", "kit");
  project.write({ ".gitignore": "/kit/\nprivate.txt\n" });
  const { items } = (await project.ok("check", "--json")).json();
  expect(items).toContainEqual(expect.objectContaining({ code: "outdated-render", entity: "hook:log" }));
});

test("what an earlier palm called adopted after a lost lock is palm's again", async () => {
  const { project } = oldProject();
  const lock = project
    .read("palm.lock.yaml")
    .replace(/^ +\.(claude|codex|opencode)\/agents\/.*$/gm, "$& adopted")
    .replace(/^ +\.opencode\/plugins\/.*$/gm, "$& adopted")
    .replace(/^( +)at: \/hooks.*\n/gm, "$&$1adopted: true\n");
  await project.write({ "palm.lock.yaml": lock }).ok("remove", "scout");
  expect(project.has(".opencode/agents/scout.md")).toBe(false);
});
