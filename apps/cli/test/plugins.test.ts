import { expect, test } from "vitest";
import { itemsOf, manifestOf, refuses, written } from "./support/checks";
import { allowing, entriesOf, fireAll, GATE, group, json, ROOT, script, servers } from "./support/programs";
import { agent, skill, withKit } from "./support/world";

const MARKET = {
  ".claude-plugin/marketplace.json": json({
    name: "market",
    plugins: [
      { name: "web", source: "./plugins/web" },
      { name: "picked", source: "./", strict: false, skills: ["./shelf/one"] },
      { name: "overlap", source: "./", strict: false, skills: ["./shelf/one", "./shelf/two"] },
    ],
  }),
  "plugins/web/.claude-plugin/plugin.json": json({ name: "web" }),
  "plugins/web/skills/css/SKILL.md": skill("css"),
  "plugins/web/commands/ship.md": "Ship it.\n",
  "plugins/web/agents/critic.md": agent("critic"),
  "shelf/one/SKILL.md": skill("one"),
  "shelf/two/SKILL.md": skill("two"),
};
const [CRITIC, CSS, ONE, SHIP] = [
  ".claude/agents/critic.md",
  ...["css", "one", "ship"].map((name) => `.claude/skills/${name}/SKILL.md`),
];
const pluginsOf = (project) => manifestOf(project).sources["acme/kit"].plugins;
const declaring = (entry) => ({
  "palm.yaml": `targets: [claude]\nsources:\n  acme/kit:\n    ref: main\n    plugins: [${entry}]\n`,
});

test("a marketplace's plugin installs its own members, and is recorded as one entry", async () => {
  const { project } = withKit(MARKET, "claude");
  expect(itemsOf(await project.ok("install", "acme/kit", "--json"))).toEqual(
    expect.arrayContaining(["plugin:web", "plugin:picked"]),
  );
  await project.ok("install", "acme/kit", "plugin:web", "plugin:picked");

  expect(written(project)).toEqual([CRITIC, CSS, ONE, SHIP]);
  expect(manifestOf(project).sources["acme/kit"]).toEqual({
    ref: "main",
    plugins: expect.arrayContaining(["web", "picked"]),
  });
  await refuses(project, "E_NOT_FOUND", "install", "acme/kit", "plugin:wbe");
});

test("a manifest may name its members' paths, and hold hooks and servers inline", async () => {
  const manifest = {
    name: "gate",
    agents: ["./people/critic.md"],
    skills: "./shelf",
    hooks: { hooks: { Stop: [group(`sh "${ROOT}/bin/stop.sh"`)] } },
    mcpServers: { docs: { type: "http", url: "https://docs.example/mcp" } },
  };
  const files = {
    "people/critic.md": agent("critic"),
    "shelf/one/SKILL.md": skill("one"),
    "bin/stop.sh": script("echo stopped"),
  };
  const world = withKit({ ".claude-plugin/plugin.json": json(manifest), ...files }, "claude");
  await allowing(world.project, "install", "acme/kit", "plugin:gate");

  expect(written(world.project)).toEqual(expect.arrayContaining([CRITIC, ONE]));
  expect(entriesOf(world.project, "docs").claude).toEqual(manifest.mcpServers.docs);
  expect(await fireAll(world, "claude")).toEqual(["stopped"]);
  expect(written(world.project).filter((path) => path.endsWith("plugin.json"))).toEqual([]);
});

test("only and exclude choose among the members, and the disk follows an edit of them", async () => {
  const { project } = withKit(MARKET, "claude");
  await project.write(declaring("{ name: web, only: [skill:css] }")).ok("install");
  expect(written(project)).toEqual([CSS]);

  await project.write(declaring("{ name: web, exclude: [skill:css] }")).ok("install");
  expect(written(project)).toEqual([CRITIC, SHIP]);

  const { stderr } = await project.write(declaring("{ name: web, exclude: [skill:scc] }")).palm("install");
  expect(stderr).toContain("scc");
});

test("a removed member stays out, and removing the plugin takes out the rest", async () => {
  const { project } = withKit({ ...GATE, ...servers({ helper: { command: "true" } }) });
  await allowing(project, "install", "acme/kit", "plugin:gate");
  await project.ok("remove", "hook:gate");
  await project.ok("install");

  expect(pluginsOf(project)).toEqual([{ name: "gate", exclude: ["hook:gate"] }]);
  expect(written(project).filter((path) => /hooks|assets\/acme/.test(path))).toEqual([]);
  expect(entriesOf(project, "helper").claude).toMatchObject({ command: "true" });

  await project.ok("remove", "plugin:gate");
  expect(written(project)).toEqual([]);
  expect(project.read("palm.lock.yaml") + project.read("palm.yaml")).not.toContain("gate");
});

test("a member that two plugins share goes with the last of them", async () => {
  const { project } = withKit(MARKET, "claude");
  await project.ok("install", "acme/kit", "plugin:picked", "plugin:overlap");
  await project.ok("remove", "plugin:overlap");
  expect(written(project)).toEqual([ONE]);

  await project.ok("remove", "plugin:picked");
  expect(written(project)).toEqual([]);
});

test("a member that was also installed by name outlives its plugin", async () => {
  const { project } = withKit(MARKET, "claude");
  await project.ok("install", "acme/kit", "skill:css");
  await project.ok("install", "acme/kit", "plugin:web");
  await project.ok("remove", "plugin:web");
  expect(written(project)).toEqual([CSS]);
});
