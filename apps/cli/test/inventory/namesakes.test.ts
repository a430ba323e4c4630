import { renameSync } from "node:fs";
import { expect, test } from "vitest";
import { allowing, GATE, group, json } from "../support/programs";
import { agent, createWorld, link, skill, TRIO, withKit } from "../support/world";

test.each([
  ["tdd", ".claude/skills/tdd/SKILL.md", skill("tdd", "Mine.\n")],
  ["reviewer", ".claude/agents/reviewer.md", agent("reviewer", "model: haiku")],
])("a disabled %s of yours outlives palm's taking its place, even with --force", async (name, path, mine) => {
  const { project } = withKit(TRIO, "claude");
  project.write({ [path]: mine });
  await project.ok("disable", name);
  await project.ok("install", "acme/kit", name);
  await project.ok("disable", name);
  expect((await project.ok("enable", name, "--force")).stderr).toContain("stays off");
  expect(project.read(path)).not.toBe(mine);
  await project.ok("remove", name);
  await project.ok("enable", name);
  expect(project.read(path)).toBe(mine);
});

test("a file that has two names through a link is enabled by either", async () => {
  const { project } = withKit({}, "claude,codex");
  project.write({ "AGENTS.md": "Ours.\n", "CLAUDE.md": link("AGENTS.md") });
  await project.ok("disable", "CLAUDE.md", "AGENTS.md");
  await project.ok("enable", "AGENTS.md");
  expect(project.read("CLAUDE.md")).toBe("Ours.\n");
});

test("a member that was switched on in a disabled plugin needs no entry once the plugin is on", async () => {
  const { project } = withKit(GATE, "claude");
  await allowing(project, "install", "acme/kit", "plugin:gate");
  const before = project.read("palm.yaml");
  await project.ok("disable", "plugin:gate");
  await project.ok("enable", "tdd");
  expect(project.has(".claude/skills/tdd/SKILL.md")).toBe(true);
  await project.ok("enable", "plugin:gate");
  expect(project.read("palm.yaml")).toBe(before);
});

test("scan warns about a damaged snapshot, and about one whose project has moved", async () => {
  const { project, home, folder } = createWorld();
  project.write({ ".claude/agents/scout.md": agent("scout") });
  await project.ok("disable", "scout");
  renameSync(project.path, `${project.path} 2`);
  home.write({ ".palm/state/disabled/0.json": '{"version":1,"toggles":[{}]}' });
  const { stderr } = await folder("my project 2").ok("scan");
  expect(stderr).toMatch(/0\.json is damaged/);
  expect(stderr).toMatch(/agent:scout stayed disabled/);
});

test("scan hides curl's password and a webhook's token, and reports an OAuth secret", async () => {
  const { project } = createWorld();
  const command =
    "curl -s -u bob:hunter4hunter https://hooks.slack.com/services/T0/B0/abcdEFGHijklMNOPqrstUVWX";
  project.write({
    ".claude/settings.json": json({
      hooks: { Stop: [group(command), group("docker run -u node:node lint")] },
    }),
    ".mcp.json": json({
      mcpServers: { docs: { url: "https://docs.example.com", oauth: { clientSecret: "s3cretvalue" } } },
    }),
  });
  const { stdout } = await project.ok("scan");
  expect(stdout).not.toMatch(/hunter4|abcdEFGH|s3cret/);
  expect(stdout).toContain("-u node:node");
  expect(stdout).toContain("DOCS_CLIENT_SECRET: <redacted>");
});

test("Penguin's agent is still there once its last skill is off", async () => {
  const world = withKit(TRIO);
  const { home } = world;
  world.folder("home/.penguin/data/p/agents/a");
  await home.ok("install", "-g", "acme/kit", "tdd", "--target", "penguin");
  await home.ok("disable", "-g", "tdd");
  await home.ok("enable", "-g", "tdd");
  expect(home.has(".penguin/data/p/agents/a/agent_state/skills/tdd/SKILL.md")).toBe(true);
});
