import { describe, expect, test } from "vitest";
import {
  allowing,
  fire,
  fireAll,
  GATE,
  group,
  handlersOf,
  plugin,
  withAwkwardPath,
} from "./support/programs";
import { SIX } from "./support/world";

const RULE = { "rules/style.md": "Mind @types/node. CANARY\n" };

function withLoadOnce(files, targets = SIX) {
  const world = withAwkwardPath(files, targets);
  world.project.write({ "palm.yaml": `targets: [${targets}]\nloadOnce: true\n` });
  return world;
}

const holders = (project) => project.files().filter((path) => project.read(path).includes("CANARY"));
const duplicates = (result) => result.json().warnings.filter(({ code }) => code === "loaded-twice");

describe("a rule", () => {
  test.each([
    [SIX, ["AGENTS.md", "GEMINI.md"]],
    ["claude,copilot", [".claude/rules/style.md"]],
    ["codex,opencode,cursor", ["AGENTS.md"]],
    ["cursor,opencode", [".cursor/rules/style.mdc", ".opencode/instructions/style.md"]],
  ])("for %s goes to the fewest files that reach them all", async (targets, paths) => {
    const { project } = withLoadOnce(RULE, targets);
    expect(duplicates(await project.ok("install", "acme/kit", "style", "--json"))).toEqual([]);
    expect(holders(project)).toEqual(paths);
    await project.ok("check", "--strict");
  });

  test("keeps a copy that another target needs, and says why", async () => {
    const { project } = withLoadOnce(RULE, "claude,codex,copilot");
    project.write({ "CLAUDE.md": "Ours\n" });
    const [warning, ...others] = duplicates(await project.ok("install", "acme/kit", "style", "--json"));
    expect(holders(project)).toEqual([".claude/rules/style.md", "AGENTS.md"]);
    expect(warning).toMatchObject({ target: "copilot", message: expect.stringContaining("needs") });
    expect(others).toEqual([]);
  });

  test("gets its own copy back once a CLAUDE.md hides AGENTS.md", async () => {
    const { project } = withLoadOnce(RULE, "claude,codex");
    await project.ok("install", "acme/kit", "style");
    project.write({ "CLAUDE.md": "Ours\n" });
    expect(await project.palm("check")).toMatchObject({ code: 1, hint: "palm install" });
    await project.ok("install");
    expect(holders(project)).toEqual([".claude/rules/style.md", "AGENTS.md"]);
  });

  test("stays at every path by default, with a warning that names the key", async () => {
    const { project } = withAwkwardPath(RULE, "claude,copilot");
    const [warning] = duplicates(await project.ok("install", "acme/kit", "style", "--json"));
    expect(warning.message).toContain("loadOnce");
    expect(holders(project)).toEqual([
      ".claude/rules/style.md",
      ".github/instructions/style.instructions.md",
    ]);
  });
});

test("a hook fires once in each harness that also runs Claude Code's", async () => {
  const world = withLoadOnce(GATE);
  await allowing(world.project, "install", "acme/kit", "hook:gate");
  const [claudes] = handlersOf(world.project, "claude");
  expect(await fire(world, "claude", claudes)).toBe("gate ran");
  for (const target of ["copilot", "cursor"]) {
    expect([await fire(world, target, claudes), ...(await fireAll(world, target))]).toEqual(["", "gate ran"]);
  }
  await world.project.ok("check", "--strict");
});

test("a handler that a harness gets no copy of stays active for it in Claude Code's file", async () => {
  const world = withLoadOnce(
    plugin({ PreToolUse: [group("echo guarded", { matcher: "Ba.*" })] }),
    "claude,copilot",
  );
  await allowing(world.project, "install", "acme/kit", "hook:gate");
  expect(await fire(world, "copilot", handlersOf(world.project, "claude")[0])).toBe("guarded");
  await world.project.ok("check");
});
