import { expect, test } from "vitest";
import { pickerLines } from "../src/output/choices";
import { written } from "./support/checks";
import { screenOf } from "./support/screen";
import { CLEAR_LINE, CTRL_C, onTerminal, settled } from "./support/terminal";
import { agent, skill, TRIO, withKit } from "./support/world";

const NARROW = { COLUMNS: "80" };
const LONG = "write-the-test-first";
const KIT = {
  [`skills/${LONG}/SKILL.md`]: skill(LONG),
  "agents/scout.md": agent("scout", "tools: Bash, Edit"),
};
const ALL = ["install", "acme/kit", "--all"];
const oneLine = (text) => text.replace(/\s+/g, " ");

test("an install's lines and notes fit in 80 columns, and in a pipe stay whole", async () => {
  const world = withKit(KIT, "claude,codex");
  const piped = await world.project.ok(...ALL, "--dry-run");
  const warning = piped.stderr.split("\n").find((line) => line.includes("widened"));
  expect(warning.length).toBeGreaterThan(80);
  expect(piped.stdout).toContain(`.agents/skills/${LONG}/, .claude/skills/${LONG}/`);

  const result = await onTerminal(world, ALL, [], NARROW);
  const screen = settled(result.screen);
  expect(screen.split("\n").filter((line) => line.length > 80)).toEqual([]);
  expect(screenOf(result)).toMatchInlineSnapshot(`
    "exit 0
    --- terminal
    + agent  scout                 acme/kit [COMMIT]
    + skill  write-the-test-first  acme/kit [COMMIT]
    i Saved ref: main for acme/kit, since it has no release tag. Edit palm.yaml to
      follow another.
    ! agent:scout (codex): Tool restriction widened. The agent may use every tool,
      since agents there have no tool list.
    2 added. 7 files changed.
    i codex: Loads once you trust the project in the harness.
    "
  `);
  expect(oneLine(screen)).toContain(warning);
});

test("check's advice fits in 80 columns", async () => {
  const world = withKit(TRIO);
  world.project.write({ "palm.yaml": "targets: [claude, codex, cursor]\nloadOnce: false\n" });
  await world.project.ok(...ALL);
  const { screen } = await onTerminal(world, ["check"], [], NARROW);
  expect(oneLine(screen)).toMatch(/fix: .*loadOnce.*Then run palm install\./);
  expect(screen.split("\n").filter((line) => line.length > 80)).toEqual([]);
});

test("the command that an error ends with is not broken, however narrow the window", async () => {
  const args = ["install", "acme/kit", `${LONG}x`];
  expect(
    screenOf(await onTerminal(withKit(KIT, "claude"), args, [], { COLUMNS: "30" })),
  ).toMatchInlineSnapshot(`
    "exit 1
    --- terminal
    x E_NOT_FOUND: acme/kit has no
      "write-the-test-firstx" at
      [COMMIT]. Did you mean
      skill:write-the-test-first?
        palm install acme/kit skill:write-the-test-first
    "
  `);
});

test("progress does not say the same thing twice in a row", async () => {
  const { screen } = await onTerminal(withKit(TRIO, "claude"), ALL);
  const steps = screen.split(CLEAR_LINE).filter((text) => text.endsWith("…"));
  expect(steps).toContain("Fetching https://github.com/acme/kit…");
  expect(steps.filter((step, index) => step === steps[index - 1])).toEqual([]);
});

test("the picker installs what is ticked", async () => {
  const world = withKit(TRIO, "claude");
  const { code, screen } = await onTerminal(world, ["install", "acme/kit"], ["review\t"], NARROW);
  expect([code, written(world.project)], screen).toEqual([0, [".claude/agents/reviewer.md"]]);
});

test("the picker fills the window with 900 items, plugins first, each described, and counts the ticks", async () => {
  const agents = Array.from({ length: 899 }, (_, index) => [`agents/a${index}.md`, agent(`a${index}`)]);
  const world = withKit(
    { ...Object.fromEntries(agents), ".claude-plugin/plugin.json": '{ "name": "zoo" }' },
    "claude",
  );
  const { code, screen } = await onTerminal(world, ["install", "acme/kit"], ["a898\t"], NARROW);
  expect([code, written(world.project)], screen).toEqual([0, [".claude/agents/a898.md"]]);
  const rows = screen
    .split("└")[0]
    .split("\n")
    .filter((line) => line.includes("◻"));
  expect(rows).toHaveLength(34);
  expect(rows.slice(0, 2)).toEqual([
    expect.stringMatching(/plugin:zoo +899 members/),
    expect.stringMatching(/agent:a0 +About a0$/),
  ]);
  expect(screen).toContain("1 ticked, 1 of 900 shown");
});

test("the picker breaks the focused row's description between words", () => {
  const shown = [{ value: "tdd", label: "tdd", remark: "Writes a failing test before any implementation" }];
  const view = { title: "Pick", search: "", shown, total: 1, focus: 0, ticked: [] };
  expect(pickerLines(view, { columns: 40, rows: 24 }).slice(3, -1)).toEqual([
    "│ Writes a failing test before any",
    "│ implementation",
  ]);
});

test("a terminal offers the sibling that a skill calls", async () => {
  const world = withKit(
    { "skills/ask/SKILL.md": skill("ask", "Run /probe.\n"), "skills/probe/SKILL.md": skill("probe") },
    "claude",
  );
  const { questions } = await onTerminal(world, ["install", "acme/kit", "ask"], ["y"]);
  expect([questions, world.project.has(".claude/skills/probe")]).toEqual([["Install it too?  [y/N]"], true]);
});

test("the picker stays open when Enter comes before any tick", async () => {
  const world = withKit(TRIO, "claude");
  const { code, screen } = await onTerminal(world, ["install", "acme/kit"], [`review\r${CTRL_C}`], NARROW);
  expect(screen).toContain("select at least one");
  expect([code, written(world.project)]).toEqual([130, []]);
});

test("the picker asks for the harnesses where palm finds none", async () => {
  const world = withKit(TRIO, "claude");
  world.project.write({ "palm.yaml": null });
  const { code, screen } = await onTerminal(world, ["install", "acme/kit"], ["review\t", "gemini\t"], NARROW);
  expect([code, written(world.project)], screen).toEqual([0, [".gemini/agents/reviewer.md"]]);
});

test("the picker says what it does not show", async () => {
  const plugins = [{ name: "far", source: { source: "npm", package: "far" } }];
  const world = withKit({
    ...TRIO,
    ".claude-plugin/marketplace.json": JSON.stringify({ name: "kit", plugins }),
  });
  world.kit.commit({}, { tag: "v1.0.0" });
  world.kit.commit();
  const { screen } = await onTerminal(world, ["install", "acme/kit"], [], NARROW);
  expect(oneLine(screen)).toMatch(/1 more, which palm cannot install.*Add #main to the source/);
});

test("list counts the targets where their names would be cut off", async () => {
  const world = withKit(KIT);
  await world.project.ok(...ALL);
  expect(screenOf(await onTerminal(world, ["list"], [], NARROW))).toMatchInlineSnapshot(`
    "exit 0
    --- terminal
    agent  scout                 acme/kit  [COMMIT]  6 targets
    skill  write-the-test-first  acme/kit  [COMMIT]  6 targets
    "
  `);
  expect(screenOf(await world.project.ok("list"))).toMatchInlineSnapshot(`
    "exit 0
    --- stdout
    agent	scout	acme/kit	[COMMIT]	claude,codex,copilot,cursor,gemini,opencode
    skill	write-the-test-first	acme/kit	[COMMIT]	claude,codex,copilot,cursor,gemini,opencode
    "
  `);
});

test("list drops the source before it cuts off where a thing is off for you", async () => {
  const world = withKit(KIT, "claude,codex");
  await world.project.ok(...ALL);
  await world.project.ok("disable", "--local", LONG);
  expect(screenOf(await onTerminal(world, ["list"], [], NARROW))).toMatchInlineSnapshot(`
    "exit 0
    --- terminal
    agent  scout                 acme/kit  2 targets
    skill  write-the-test-first  acme/kit  2 targets  off for you in claude,codex
    "
  `);
});

test("a review breaks a long command between words, and loses none", async () => {
  const command = `echo ${"many words ".repeat(20)}end`;
  const hooks = { Stop: [{ hooks: [{ type: "command", command }] }] };
  const world = withKit({ "hooks/hooks.json": JSON.stringify({ hooks }) }, "claude");
  const screen = settled(
    (await onTerminal(world, ["install", "acme/kit", "hook:kit"], ["y"], NARROW)).screen,
  );
  expect(screen.split("\n").filter((line) => line.length > 80)).toEqual([]);
  expect(oneLine(screen)).toContain(command);
});

test("disable, enable and adopt each offer what they can act on", async () => {
  const world = withKit({}, "claude");
  world.project.write({
    ".claude/skills/alpha/SKILL.md": skill("alpha"),
    ".claude/skills/beta/SKILL.md": skill("beta"),
  });
  await onTerminal(world, ["disable"], ["alpha\t"], NARROW);
  expect(world.project.has(".claude/skills/alpha/SKILL.md.disabled")).toBe(true);
  const adopted = await onTerminal(world, ["adopt"], ["\t"], NARROW);
  expect([adopted.screen.includes("alpha"), world.project.has("agent-kit/skills/beta")]).toEqual([
    false,
    true,
  ]);
  const enabled = await onTerminal(world, ["enable"], ["\t"], NARROW);
  expect([enabled.screen.includes("beta"), world.project.has(".claude/skills/alpha/SKILL.md")]).toEqual([
    false,
    true,
  ]);
});

test.each([[[]], [["--tokens"]]])("scan %j fits 80 columns, and cuts no command off", async (flags) => {
  const world = withKit({}, "claude,codex,copilot,cursor,gemini,opencode,grok,omp,pi,devin");
  const name = "a-skill-with-a-rather-long-name-that-needs-room";
  const command = `sh ${"/a-long-folder".repeat(12)}/end.sh`;
  world.project.write({
    [`.agents/skills/${name}/SKILL.md`]: skill(name),
    ".claude/settings.json": JSON.stringify({ hooks: { Stop: [{ hooks: [{ type: "command", command }] }] } }),
  });
  const { screen } = await onTerminal(world, ["scan", ...flags], [], NARROW);
  expect(
    settled(screen)
      .split("\n")
      .filter((line) => line.length > 80),
  ).toEqual([]);
  if (flags.length === 0) expect(screen.replace(/\s/g, "")).toContain(command.replace(" ", ""));
});
