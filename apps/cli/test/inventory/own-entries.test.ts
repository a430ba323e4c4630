import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { contents, lockOf, manifestOf, noteText, refuses, written } from "../support/checks";
import { allowing, GATE, script, trustOf } from "../support/programs";
import { LOCK } from "../support/team";
import { skill, TRIO, withKit } from "../support/world";
import { scanned, statesOf } from "./support";

const MANIFEST = `# Ours.
targets: [claude, kiro]
sources:
  acme/kit:
    ref: main   # moves fast
    skills: [tdd]
    agents:
      - reviewer   # strict
    instructions:
      - { name: style, targets: [claude] }
mcp:
  docs:
    url: https://docs.example.com/mcp   # internal
`;

async function installed(manifest = MANIFEST) {
  const world = withKit(TRIO);
  await world.project.write({ "palm.yaml": manifest }).ok("install");
  return { ...world, before: world.project.snapshot() };
}

async function withPlugin() {
  const world = withKit(GATE, "claude");
  await allowing(world.project, "install", "acme/kit", "plugin:gate");
  return { ...world, before: world.project.snapshot() };
}

const kitOf = (project) => manifestOf(project).sources["acme/kit"];

test("palm's own entries get enabled: false and lose their files, and every byte comes back", async () => {
  const world = await installed();
  const { project } = world;
  const { sources } = lockOf(project);
  await project.ok("disable", "tdd", "reviewer", "style", "docs");
  expect(kitOf(project)).toEqual({
    ref: "main",
    skills: [{ name: "tdd", enabled: false }],
    agents: [{ name: "reviewer", enabled: false }],
    instructions: [{ name: "style", targets: ["claude"], enabled: false }],
  });
  expect(manifestOf(project).mcp.docs).toEqual({ url: "https://docs.example.com/mcp", enabled: false });
  expect(written(project)).toEqual([]);
  expect(project.read(LOCK)).toContain(world.kit.git("rev-parse", "HEAD"));

  const { items } = await scanned(world);
  expect(items.map(({ enabled, managed }) => [enabled, managed])).toEqual(Array(7).fill([false, true]));
  await project.ok("check", "--strict");
  await project.ok("install");
  expect(written(project)).toEqual([]);

  world.kit.commit({ "skills/tdd/SKILL.md": skill("tdd", "Newer.\n") });
  await project.ok("enable", "*");
  expect(project.snapshot()).toEqual(world.before);
  expect(lockOf(project).sources).toEqual(sources);
});

describe("--target", () => {
  test("writes disabledFor, which becomes enabled: false once it names every target", async () => {
    const world = await installed();
    const { project } = world;
    await project.ok("disable", "tdd", "docs", "--target", "kiro");
    expect(kitOf(project).skills).toEqual([{ name: "tdd", disabledFor: ["kiro"] }]);
    expect(manifestOf(project).mcp.docs.disabledFor).toEqual(["kiro"]);
    expect(written(project).filter((path) => path.startsWith(".kiro"))).toEqual([".kiro/agents/reviewer.md"]);
    expect(statesOf(await scanned(world))).toMatchObject({
      "skill:tdd claude": true,
      "skill:tdd kiro": false,
      "mcp:docs claude": true,
      "mcp:docs kiro": false,
    });
    await project.ok("check", "--strict");

    await project.ok("disable", "tdd", "--target", "claude");
    expect(kitOf(project).skills).toEqual([{ name: "tdd", enabled: false }]);
    await project.ok("enable", "tdd", "--target", "kiro");
    expect(kitOf(project).skills).toEqual([{ name: "tdd", disabledFor: ["claude"] }]);
    await project.ok("enable", "tdd", "docs");
    expect(project.snapshot()).toEqual(world.before);
  });

  test("warns when the harness still loads the copy of another target", async () => {
    const world = await installed(
      "targets: [codex, gemini]\nsources:\n  acme/kit: { ref: main, skills: [tdd] }\n",
    );
    const off = await world.project.ok("disable", "tdd", "--target", "gemini", "--json");
    expect(noteText(off, { code: "shared", target: "gemini" })).toMatch(/\.agents\/skills\/tdd.*codex/);
    const { items } = await scanned(world, "--target", "gemini");
    expect(items.map(({ path, enabled }) => [path, enabled])).toEqual([[".agents/skills/tdd", true]]);
  });

  test("says so when it names a harness that only reads another target's copy", async () => {
    const { project, before } = await installed();
    const off = await project.ok("disable", "tdd", "--target", "cursor", "--json");
    expect(project.snapshot()).toEqual(before);
    expect(noteText(off, { code: "shared", target: "cursor" })).toContain(".claude/skills/tdd");
    expect(noteText(off)).not.toContain("off already");
  });
});

test("an edited file stops disable", async () => {
  const { project } = await installed();
  project.write({ ".claude/skills/tdd/SKILL.md": skill("tdd", "Mine.\n") });
  await refuses(project, "E_CONFLICT", "disable", "tdd");
});

describe("a plugin", () => {
  test("goes off as a whole, keeps its trust, and comes back offline without a question", async () => {
    const { project, before, mirror } = await withPlugin();
    const trust = trustOf(project);
    expect(trust).toHaveLength(1);
    rmSync(mirror, { recursive: true });
    await project.ok("disable", "plugin:gate", "--offline");
    expect(kitOf(project).plugins).toEqual([{ name: "gate", enabled: false }]);
    expect([written(project), trustOf(project)]).toEqual([[], trust]);
    await project.ok("check", "--strict");
    await project.ok("enable", "plugin:gate", "--offline");
    expect(project.snapshot()).toEqual(before);
  });

  test("can lose one member and keep the others", async () => {
    const world = await withPlugin();
    const { project } = world;
    await project.ok("disable", "hook:gate");
    expect(written(project)).toEqual([".claude/skills/tdd/SKILL.md"]);
    expect(statesOf(await scanned(world))).toEqual({ "skill:tdd claude": true, "hook:gate claude": false });
    await project.ok("check", "--strict");
    await project.ok("enable", "hook:gate");
    expect(project.snapshot()).toEqual(world.before);
  });

  test("that is off can have one member on", async () => {
    const { project, before } = await withPlugin();
    await project.ok("disable", "plugin:gate");
    await project.ok("enable", "tdd");
    expect(written(project)).toEqual([".claude/skills/tdd/SKILL.md"]);
    await project.ok("enable", "plugin:gate");
    expect(contents(project)).toEqual(contents({ snapshot: () => before }));
  });

  test("stays off through an update, and its changed program needs a new yes", async () => {
    const { project, kit } = await withPlugin();
    await project.ok("disable", "plugin:gate");
    const commit = kit.commit({
      "hooks/gate.sh": script("echo changed"),
      "skills/tdd/SKILL.md": skill("tdd", "Newer.\n"),
    });
    await project.ok("update", "--yes");
    expect(project.read(LOCK)).toContain(commit);
    expect(written(project)).toEqual([]);
    await refuses(project, "E_UNTRUSTED_EXEC", "enable", "plugin:gate");
    await allowing(project, "enable", "plugin:gate");
    expect(project.read(".claude/skills/tdd/SKILL.md")).toContain("Newer.");
  });
});

test("an inline server that runs a program needs no second yes", async () => {
  const { project } = withKit(TRIO, "claude");
  project.write({ "palm.yaml": "targets: [claude]\nmcp:\n  local: { command: node, args: [a.js] }\n" });
  await allowing(project, "install");
  const before = project.snapshot();
  await project.ok("disable", "local");
  expect(written(project)).toEqual([]);
  await project.ok("enable", "local");
  expect(project.snapshot()).toEqual(before);
});

test("switching needs no source but that of the entry, and disable needs none", async () => {
  const { project, home, mirror } = await installed();
  project.write({ ".claude/skills/mine/SKILL.md": skill("mine") });
  for (const folder of [mirror, join(home.path, ".palm/cache")]) rmSync(folder, { recursive: true });
  await project.ok("disable", "mine", "tdd", "docs", "--offline");
  expect(written(project).filter((path) => /skills|mcp/.test(path))).toEqual([
    ".claude/skills/mine/SKILL.md.disabled",
  ]);
  await project.ok("enable", "mine", "docs", "--offline");
  expect([".claude/skills/mine/SKILL.md", ".mcp.json"].map(project.has)).toEqual([true, true]);
});

test("a block that was removed while the user's AGENTS.md was off does not come back with it", async () => {
  const { project } = withKit(TRIO, "codex");
  const before = contents(project.write({ "AGENTS.md": "\uFEFF# Ours\r\n\r\nBe kind.\r\n" }));
  await project.ok("install", "acme/kit", "style");
  await project.ok("disable", "instruction:AGENTS.md");
  await project.ok("remove", "style");
  await project.write({ "AGENTS.md": null }).ok("enable", "instruction:AGENTS.md");
  expect(contents(project)).toEqual(before);
});

test("a plain enable also holds for a harness that is a target again later", async () => {
  const { project } = withKit(TRIO, "claude,cursor");
  await project.ok("install", "acme/kit", "reviewer");
  await project.ok("disable", "reviewer", "--target", "claude");
  await project.ok("init", "--target", "cursor", "--force");
  await project.ok("enable", "reviewer");
  await project.ok("init", "--target", "claude,cursor", "--force");
  expect(written(project)).toEqual([".claude/agents/reviewer.md", ".cursor/agents/reviewer.md"]);
});
