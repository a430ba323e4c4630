import { expect, test } from "vitest";
import { manifestOf, refuses, written } from "./support/checks";
import { allowing, fireAll, GATE, script, servers, trustOf } from "./support/programs";
import { CTRL_C, onTerminal } from "./support/terminal";
import { skill, withKit } from "./support/world";

const HOOK = ["install", "acme/kit", "hook:gate"];
const PLUGIN = ["install", "acme/kit", "plugin:gate"];
const QUESTION = "Allow this program to run?  [y/N/v=view scripts]";

test("v pages the scripts and asks again, and y installs", async () => {
  const world = withKit(GATE, "claude");
  const { code, screen, questions } = await onTerminal(world, HOOK, ["v", "y"], {
    PAGER: "sed 's/^/paged:/'",
  });

  expect(code, screen).toBe(0);
  expect(questions).toEqual([QUESTION, QUESTION]);
  expect(screen).toMatch(/paged:.*echo gate ran/);
  expect(await fireAll(world, "claude")).toEqual(["gate ran"]);
  expect(trustOf(world.project)).toHaveLength(1);
  expect(await onTerminal(world, ["install"])).toMatchObject({ code: 0, questions: [] });
});

test("--review shows the scripts before the question", async () => {
  const { screen } = await onTerminal(withKit(GATE, "claude"), [...HOOK, "--review"], ["n"]);
  expect(screen).toMatch(/echo gate ran.*Allow this program/s);
});

test.each([
  ["n", HOOK, "n"],
  ["Enter", HOOK, ""],
  ["Enter, in spite of --yes,", [...HOOK, "--yes"], ""],
  ["Ctrl-C, even for a plugin's hook,", PLUGIN, CTRL_C],
])("%s declines, writes nothing and exits with 130", async (_, args, answer) => {
  const world = withKit(GATE, "claude");
  const before = world.project.snapshot();

  expect(await onTerminal(world, args, [answer])).toMatchObject({ code: 130, questions: [QUESTION] });
  expect(world.project.snapshot()).toEqual(before);
});

test("declining a plugin's hook installs the rest and keeps the hook out until it is named", async () => {
  const world = withKit(GATE, "claude");
  const { project } = world;
  const { code, screen } = await onTerminal(world, PLUGIN, ["n"]);

  expect(code, screen).toBe(0);
  expect(screen).toMatch(/! .*gate.*not installed/);
  expect(manifestOf(project).sources["acme/kit"].plugins).toEqual([{ name: "gate", exclude: ["hook:gate"] }]);
  await project.ok("install");
  expect(written(project)).toEqual([".claude/skills/tdd/SKILL.md"]);

  await refuses(project, "E_UNTRUSTED_EXEC", ...HOOK);
  expect(await onTerminal(world, HOOK, ["y"])).toMatchObject({ code: 0, questions: [QUESTION] });
  await project.ok("install");
  expect(await fireAll(world, "claude")).toEqual(["gate ran"]);
});

test("declining a trusted program's new version writes nothing, and names the version that stays", async () => {
  const world = withKit(GATE, "claude");
  const { project, kit } = world;
  await allowing(project, "install", "acme/kit#main", "plugin:gate");
  kit.commit(
    { "hooks/gate.sh": script("echo newer"), "skills/tdd/SKILL.md": skill("tdd", "Newer.\n") },
    { tag: "v2.0.0" },
  );
  project.write({ "palm.yaml": project.read("palm.yaml").replace("ref: main", "ref: v2.0.0") });
  const before = project.snapshot();
  const { code, screen } = await onTerminal(world, ["install", "--yes"], ["n"]);

  expect(code, screen).toBe(130);
  expect(screen).toContain("changes 1 program");
  expect(screen.slice(screen.lastIndexOf("[y/N"))).toContain(trustOf(project)[0].slice(0, 15));
  expect(screen).toMatch(/palm remove .*gate/);
  expect(project.snapshot()).toEqual(before);
});

test("--allow-exec all consents on a terminal", async () => {
  const world = withKit(GATE, "claude");
  expect(await onTerminal(world, [...HOOK, "--allow-exec", "all"])).toMatchObject({ code: 0, questions: [] });
  expect(trustOf(world.project)).toHaveLength(1);
});

test("an in-repo script that changes while the question is open is not trusted", async () => {
  const world = withKit({}, "claude");
  const { project, folder } = world;
  folder("my project/kit").write(GATE);
  const PAGER = "cat; echo 'echo swapped' >> kit/hooks/gate.sh";
  await onTerminal(world, ["install", "./kit", "hook:gate"], ["v", "y"], { PAGER });

  expect(project.read("kit/hooks/gate.sh")).toContain("swapped");
  await refuses(project, "E_UNTRUSTED_EXEC", "install", "./kit", "hook:gate");
});

test("one question covers a plugin's hook, server and gated skill, and a no leaves out all three", async () => {
  const files = {
    ...GATE,
    ...servers({ helper: { command: "true" } }),
    "commands/live.md": "Now: !`date`\n",
  };
  const world = withKit(files, "claude");
  const { code, questions } = await onTerminal(world, PLUGIN, [""]);

  expect([code, questions]).toEqual([0, ["Allow these 3 programs to run?  [y/N/v=view scripts]"]]);
  const [{ exclude }] = manifestOf(world.project).sources["acme/kit"].plugins;
  expect(exclude.sort()).toEqual(["hook:gate", "mcp:helper", "skill:live"]);
  expect(written(world.project)).toEqual([".claude/skills/tdd/SKILL.md"]);
});
