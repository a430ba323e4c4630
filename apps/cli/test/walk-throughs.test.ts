import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { group, json, ROOT, script, servers } from "./support/programs";
import { CTRL_C, programOnTerminal, settled } from "./support/terminal";
import { BINARY, createWorld, skill } from "./support/world";

const read = (page) => readFileSync(new URL(`../../../${page}`, import.meta.url), "utf8");

/** The `sh` blocks of each walk-through as one script, by its heading. */
const SCRIPTS = Object.fromEntries(
  read("docs/walk-throughs.md")
    .split(/^## /m)
    .slice(1)
    .map((section) => [
      section.split("\n")[0],
      [...section.matchAll(/^```sh\n(.*?)^```$/gms)].map(([, block]) => block).join(""),
    ]),
);

const TEAM = "A team's first set-up";
const EXTRAS = "Your own extras";
const BASELINE = "A company baseline";
const HOME = "Tidying a crowded home folder";

const skills = (...names) =>
  Object.fromEntries(names.map((name) => [`skills/${name}/SKILL.md`, skill(name)]));

const SUPERPOWERS = {
  ".claude-plugin/plugin.json": json({ name: "superpowers", version: "6.2.0" }),
  ".claude-plugin/marketplace.json": json({ name: "shop", plugins: [{ name: "superpowers", source: "./" }] }),
  "hooks/hooks.json": json({ hooks: { SessionStart: [group(`"${ROOT}/hooks/start"`)] } }),
  "hooks/start": script("echo Hello."),
  ...skills("brainstorming", "test-driven-development", "verification-before-completion"),
};

function withSuperpowers() {
  const world = createWorld();
  return { ...world, superpowers: world.source("obra/superpowers", SUPERPOWERS, { tag: "v6.2.0" }) };
}

/** Types a script on a terminal, where each of its commands must succeed, and gives the screen. */
async function follow(world, text, answers, project = world.project) {
  const argv = ["/bin/sh", "-ec", `palm() { "$NODE" "$PALM" "$@"; }\n${text}`];
  const env = { NODE: process.execPath, PALM: BINARY, COLUMNS: "80" };
  const { code, screen } = await programOnTerminal({ ...world, project }, argv, answers, env);
  expect(code, screen).toBe(0);
  return settled(screen);
}

test("every walk-through has a test here", () => {
  expect(Object.keys(SCRIPTS)).toEqual([TEAM, EXTRAS, BASELINE, HOME]);
});

test("the README's install prints the lines that it shows, apart from their numbers", async () => {
  const world = withSuperpowers();
  const [, command, shown] = /^```text\n\$ (.*?)\n(.*?)\n```$/ms.exec(read("README.md"));
  const linesOf = (text) => text.replace(/\d+/g, "0").split("\n");
  expect(linesOf(await follow(world, command, ["y"]))).toEqual(
    expect.arrayContaining(linesOf(shown).filter((line) => line !== "…")),
  );
});

test("a team's first set-up reaches every harness, and your own extras leave it alone", async () => {
  const world = withSuperpowers();
  const { project, home } = world;
  world.source("mattpocock/skills", {
    ...skills("grilling"),
    "skills/grill-me/SKILL.md": skill("grill-me", "Run /grilling.\n"),
  });
  world.source("kepano/obsidian-skills", skills("obsidian-markdown"));
  world.source("github/awesome-copilot", skills("git-commit"));
  project.commit({
    "CLAUDE.md": "Use npm.\n",
    ".claude/skills/release/SKILL.md": skill("release"),
    ".cursor/rules/style.mdc": "---\nalwaysApply: true\n---\nWrite short functions.\n",
    ...servers({ docs: { type: "http", url: "https://docs.example.com/mcp" } }),
  });

  await follow(world, SCRIPTS[TEAM], ["y"]);
  const committed = (path) => project.git("show", `HEAD:${path}`);
  expect(committed("agent-kit/skills/release/SKILL.md")).toContain("Do release.");
  expect(committed("AGENTS.md")).toContain("Write short functions.");
  expect(committed(".codex/config.toml")).toContain("https://docs.example.com/mcp");
  expect(committed(".agents/skills/grilling/SKILL.md")).toContain("Do grilling.");
  expect(committed(".agents/skills/test-driven-development/SKILL.md")).toContain("with npm test.");

  const screen = await follow(world, SCRIPTS[EXTRAS], [CTRL_C]);
  expect(screen).toContain("skill:brainstorming (cursor): Still on");
  expect(screen).toContain("palm install github/awesome-copilot skill:git-commit -g");
  expect(project.git("status", "--short")).toBe("");
  expect(project.has(".claude/skills/obsidian-markdown")).toBe(true);
  expect(home.has(".agents/skills/git-commit")).toBe(true);
});

test("a company baseline brings its releases and its policy to a project", async () => {
  const world = withSuperpowers();
  world.folder("mirror/acme/agent-baseline").git("init", "--bare");
  const shop = world.folder("work/shop");
  shop.git("init");

  await follow(world, SCRIPTS[BASELINE], ["y"], world.folder("work"));
  expect(shop.read("AGENTS.md")).toContain("Never log a customer's data.\nNor an employee's.");
  expect(shop.has(".claude/skills/verification-before-completion")).toBe(true);
  expect((await shop.palm("install", "mattpocock/skills", "tdd")).stderr).toContain("E_POLICY");
});

test("a tidied home gives both harnesses what is still on", async () => {
  const world = withSuperpowers();
  const { home, superpowers } = world;
  const installLocation = join(home.path, ".claude/plugins/marketplaces/shop");
  home.git("clone", "https://github.com/obra/superpowers", installLocation);
  const installed = {
    scope: "user",
    installPath: installLocation,
    gitCommitSha: superpowers.git("rev-parse", "HEAD"),
  };
  home.write({
    ".claude/skills/old-notes/SKILL.md": skill("old-notes"),
    ".claude/skills/standup/SKILL.md": skill("standup"),
    ".claude/settings.json": json({ enabledPlugins: { "superpowers@shop": true } }),
    ".claude/plugins/installed_plugins.json": json({
      version: 2,
      plugins: { "superpowers@shop": [installed] },
    }),
    ".claude/plugins/known_marketplaces.json": json({
      shop: { source: { source: "github", repo: "obra/superpowers" }, installLocation },
    }),
  });

  expect(await follow(world, SCRIPTS[HOME], ["y"], home)).not.toContain("Switch it on");
  for (const folder of [".claude", ".agents"]) {
    const loads = (name) => home.has(`${folder}/skills/${name}/SKILL.md`);
    expect(["brainstorming", "old-notes", "standup"].filter(loads)).toEqual(["brainstorming", "standup"]);
  }
  expect(JSON.parse(home.read(".claude/settings.json")).enabledPlugins).toEqual({
    "superpowers@shop": false,
  });
});
