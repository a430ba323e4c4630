import {
  check,
  declareServer,
  disable,
  enable,
  install,
  listInstalled,
  patch,
  remove,
  scan,
  sync,
  update,
} from "@palm/engine";
import { describe, expect, test } from "vitest";
import { readToml } from "../../../../apps/cli/test/support/checks";
import { configOf, GATE, servers } from "../../../../apps/cli/test/support/programs";
import { SIX } from "../../../../apps/cli/test/support/world";
import { agent, edit, layered, problems, skill, thrown } from "./support";

const kitOf = (name) => ({
  [`skills/${name}/SKILL.md`]: skill(name),
  [`agents/${name}-agent.md`]: agent(`${name}-agent`),
  [`rules/${name}-rule.md`]: `Follow ${name}.\n`,
  ...servers({ [`${name}-server`]: { type: "http", url: `https://${name}.example/mcp` } }),
});
const SOURCES = { "acme/kit": kitOf("team"), "me/kit": kitOf("mine"), "me/gate": GATE };
const statusOf = (project) => project.git("status", "--porcelain");
const commit = (project) =>
  ["add -A", "commit -qm change --allow-empty"].map((line) => project.git(...line.split(" ")));
const skipped = ({ notes }) =>
  notes
    .filter(({ code }) => code === "skipped-target")
    .map(({ entity, target }) => `${entity} ${target}`)
    .sort();

async function team(targets = SIX, names = ["*"]) {
  const world = layered(`targets: [${targets}]\n`, SOURCES);
  await install(world.context, { source: "acme/kit", names });
  commit(world.project);
  return world;
}

/** What must hold after any command with --local. */
async function expectUnseen({ project, context, local }) {
  expect(statusOf(project)).toBe("");
  expect(await problems(check(context, { strict: true }))).toEqual([]);
  expect(await problems(check(local, { strict: true }))).toEqual([]);
  expect((await sync(context)).changes).toEqual([]);
}

test("things of every kind go into personal files, skip the team's, and leave again without a trace", async () => {
  const world = await team();
  const { project, home, local } = world;
  const before = project.snapshot();
  const report = await install(local, { source: "me/kit", all: true });
  await install(local, { source: "me/gate", names: ["plugin:gate"] });
  await expectUnseen(world);
  expect(project.has(".agents/skills/mine/SKILL.md")).toBe(true);
  expect(configOf(project, ".claude/settings.local.json").hooks.PreToolUse).toHaveLength(1);
  expect(Object.keys(configOf(home, ".claude.json").projects[project.path].mcpServers)).toEqual([
    "mine-server",
  ]);
  expect(Object.keys(configOf(project, ".opencode/opencode.json").mcp)).toEqual(["mine-server"]);
  expect(skipped(report)).toEqual([
    "instruction:mine-rule codex",
    "instruction:mine-rule gemini",
    ...["codex", "copilot", "cursor", "gemini"].map((id) => `mcp:mine-server ${id}`),
  ]);
  await remove(local, { names: ["*"] });
  const { "palm.local.yaml": _, "palm.local.lock.yaml": __, ...after } = project.snapshot();
  expect([after, statusOf(project), home.has(".claude.json")]).toEqual([before, "", false]);
});

test("a shared file that the team does not have is used, and passes to the team when it needs it", async () => {
  const world = await team(SIX, ["team"]);
  const { project, context, local, folder } = world;
  expect(skipped(await install(local, { source: "me/kit", all: true }))).toEqual([]);
  await install(local, { source: "me/gate", names: ["plugin:gate"] });
  await expectUnseen(world);
  await install(context, { source: "acme/kit", all: true });
  await install(context, { source: "me/gate", names: ["hook:gate"] });
  commit(project);
  await expectUnseen(world);
  expect(
    project
      .git("grep", "-c", "-e", "mine", "-e", "+local", "-e", "targets:", "HEAD")
      .split("\n")
      .map((line) => line.split(":")[1]),
  ).toEqual(["palm.lock.yaml", "palm.yaml"]);
  const clone = folder("clone");
  clone.git("clone", "-q", project.path, ".");
  expect(await problems(check({ ...context, cwd: clone.path }, { strict: true, sources: true }))).toEqual([]);
});

test("it needs no palm.yaml, takes a folder from outside the project, and a harness that the team does not use", async () => {
  const { project, local, folder } = layered(undefined, {});
  const source = folder("my skills").write(kitOf("mine")).path;
  await install(local, { source, names: ["mine"], targets: ["claude"] });
  await install(local, { source, names: ["mine-agent"], targets: ["cursor"] });
  expect(project.files()).toEqual([
    ".agents/skills/mine/SKILL.md",
    ".claude/skills/mine/SKILL.md",
    ".cursor/agents/mine-agent.md",
    "palm.local.lock.yaml",
    "palm.local.yaml",
  ]);
  expect(statusOf(project)).toBe("");
});

test("each work tree has its own, and the user's lines in git's exclude file stay", async () => {
  const { project, local, folder } = await team("claude");
  project.write({ ".git/info/exclude": "/scratch" });
  const tree = folder("second tree");
  project.git("worktree", "add", "-q", tree.path, "-b", "second");
  await install(local, { source: "me/kit", names: ["mine"] });
  await install({ ...local, cwd: tree.path }, { source: "me/kit", names: ["mine-agent"] });
  await remove(local, { names: ["mine"] });
  expect([statusOf(project), statusOf(tree), tree.has(".claude/agents/mine-agent.md")]).toEqual([
    "",
    "",
    true,
  ]);
  expect(project.read(".git/info/exclude")).toMatch(/^\/scratch\n/);
});

describe("switching the team's things off", () => {
  test("uses each harness's personal switch, says where there is none, and is undone exactly", async () => {
    const world = await team("claude, codex, copilot, opencode");
    const { project, home, context, local } = world;
    const before = project.snapshot();
    const report = await disable(local, { names: ["team", "team-agent", "team-server"] });
    await expectUnseen(world);
    expect(configOf(project, ".claude/settings.local.json")).toEqual({
      skillOverrides: { team: "off" },
      permissions: { deny: ["Agent(team-agent)"] },
      disabledMcpjsonServers: ["team-server"],
    });
    expect(readToml(home.read(".codex/config.toml")).skills.config).toEqual([
      { path: `${project.path}/.agents/skills/team/SKILL.md`, enabled: false },
    ]);
    const stillOn = [
      "agent:team-agent codex",
      "agent:team-agent copilot",
      "mcp:team-server codex",
      "skill:team copilot",
    ];
    expect(skipped(report)).toEqual(stillOn);
    const { items } = await scan(context);
    const on = items.filter(({ enabled, kind, onlyIn }) => enabled && kind !== "instruction" && !onlyIn);
    expect([...new Set(on.map(({ kind, name, target }) => `${kind}:${name} ${target}`))].sort()).toEqual(
      stillOn,
    );
    expect((await listInstalled(local)).find(({ name }) => name === "team").offForYou).toEqual([
      "claude",
      "codex",
      "opencode",
    ]);
    await enable(local, { names: ["team*"] });
    const { "palm.local.yaml": _, "palm.local.lock.yaml": __, ...after } = project.snapshot();
    expect([after, home.has(".codex/config.toml")]).toEqual([before, false]);
  });

  test("holds when the team changes the thing, and ends when the team removes it", async () => {
    const world = await team("claude");
    const { project, context, local, repos } = world;
    await disable(local, { names: ["team"] });
    repos["acme/kit"].commit({ "skills/team/SKILL.md": skill("team", "Newer.\n") });
    await update(context, { yes: true });
    expect(configOf(project, ".claude/settings.local.json").skillOverrides).toEqual({ team: "off" });
    await remove(context, { names: ["team"] });
    expect(project.has(".claude/settings.local.json")).toBe(false);
  });

  test("covers a plugin's members, and what the team wrote by hand", async () => {
    const { project, context, local } = layered("targets: [claude]\n", SOURCES);
    await install(context, { source: "me/gate", names: ["plugin:gate"] });
    commit(project.write({ ".claude/skills/ours/SKILL.md": skill("ours") }));
    const report = await disable(local, { names: ["plugin:gate", "ours"] });
    expect(configOf(project, ".claude/settings.local.json").skillOverrides).toEqual({
      ours: "off",
      tdd: "off",
    });
    expect([skipped(report).filter((one) => one.endsWith("claude")), statusOf(project)]).toEqual([
      ["hook:gate claude"],
      "",
    ]);
  });

  test("leaves a personal file alone that the team has committed", async () => {
    const { project, local } = await team("claude");
    commit(project.write({ ".claude/settings.local.json": "{}\n" }));
    expect([skipped(await disable(local, { names: ["team"] })), statusOf(project)]).toEqual([
      ["skill:team claude"],
      "",
    ]);
  });
});

describe("when the team adds what I have", () => {
  test("in my checkout, it is the team's, and mine returns when theirs goes", async () => {
    const world = await team("claude");
    const { project, context, local } = world;
    await install(local, { source: "me/kit", names: ["mine"] });
    const { notes } = await install(context, { source: "me/kit", names: ["mine"] });
    expect(notes.filter(({ level }) => level === "warning").map(({ code }) => code)).toEqual(["overridden"]);
    expect(statusOf(project)).toContain(".claude/skills/mine/");
    expect(project.read("palm.lock.yaml")).not.toContain("adopted");
    commit(project);
    await expectUnseen(world);
    await remove(context, { names: ["mine"] });
    commit(project);
    await sync(context);
    expect([project.has(".claude/skills/mine/SKILL.md"), statusOf(project)]).toEqual([true, ""]);
  });

  test.each(["with palm", "by hand"])(
    "%s, and I pull it, install leaves theirs and clears the rest of mine",
    async (how) => {
      const world = await team("claude, codex", ["team"]);
      const { project, context, local, folder, repos, source } = world;
      repos["me/kit"].commit({ "skills/mine/extra.md": "Only mine has this.\n" });
      await install(local, { source: "me/kit", all: true });
      const theirs = {
        "skills/mine/SKILL.md": skill("mine", "Theirs.\n"),
        "rules/new.md": "New.\n",
        ...servers({ new: { url: "https://new.example" } }),
      };
      source("acme/more", theirs);
      const mate = folder("mate");
      mate.git("clone", "-q", project.path, ".");
      if (how === "by hand")
        mate.write({
          ".claude/skills/mine/SKILL.md": theirs["skills/mine/SKILL.md"],
          "AGENTS.md": "Ours.\n",
        });
      else await install({ ...context, cwd: mate.path }, { source: "acme/more", all: true });
      commit(mate);
      project.git("pull", "-q", mate.path);
      expect((await sync(context)).failure).toBeUndefined();
      await expectUnseen(world);
      expect([
        project.read(".claude/skills/mine/SKILL.md"),
        project.has(".claude/skills/mine/extra.md"),
      ]).toEqual([theirs["skills/mine/SKILL.md"], false]);
      expect(project.read("palm.local.yaml")).toMatch(/- mine\n/);
    },
  );
});

test("update moves each layer's own sources alone, and list and scan name the layer", async () => {
  const world = await team("claude", ["team"]);
  const { project, context, local, repos } = world;
  await install(local, { source: "me/kit", names: ["mine"] });
  for (const [name, repo] of [
    ["team", "acme/kit"],
    ["mine", "me/kit"],
  ])
    repos[repo].commit({ [`skills/${name}/SKILL.md`]: skill(name, "Newer.\n") });
  edit(project, ".claude/skills/mine/SKILL.md", "About mine", "All mine");
  await patch(local, { names: ["mine"] });
  await update(local, { yes: true });
  expect(project.read(".claude/skills/mine/SKILL.md")).toBe(
    skill("mine", "Newer.\n").replace("About", "All"),
  );
  await expectUnseen(world);
  for (const items of [await listInstalled(context), (await scan(context)).items])
    expect(items.map(({ name, layer }) => `${name} ${layer}`).sort()).toEqual(["mine local", "team project"]);
});

test("a name in the other layer gives the command that reaches it", async () => {
  const { context, local } = await team("claude", ["team"]);
  await install(local, { source: "me/kit", names: ["mine"] });
  expect((await thrown(remove(context, { names: ["mine"] }))).hint).toBe("palm remove mine --local");
  expect((await thrown(remove(local, { names: ["team"] }))).hint).toBe("palm disable team --local");
});

test("a personal program needs a yes, and a personal layer that someone has committed is not followed", async () => {
  const { project, context, local, home } = await team("claude");
  const server = { name: "notes", command: "notes-server" };
  expect((await thrown(declareServer({ ...local, consent: undefined }, server))).hint).toMatch(
    /--allow-exec .* --local$/,
  );
  await declareServer(local, server);
  project.commit();
  home.write({ ".claude.json": null });
  expect([(await thrown(sync(context))).code, home.has(".claude.json")]).toEqual(["E_UNSAFE", false]);
});

test("a skill that a .gitignore line would show is refused with that line, and nothing is written", async () => {
  const { project, local } = await team("claude", ["team"]);
  project.commit({ ".gitignore": ".claude/*\n!.claude/skills/\n!.claude/skills/**\n" });
  const { code, message } = await thrown(install(local, { source: "me/kit", names: ["mine"] }));
  expect([code, statusOf(project), project.has("palm.local.yaml")]).toEqual(["E_CONFLICT", "", false]);
  expect(message).toContain(".gitignore:3");
});

test("what a work tree hid is no longer hidden once that is removed", async () => {
  const { project, context, local, root } = await team("claude", ["team"]);
  project.git("worktree", "add", "-q", "--detach", `${root}/second tree`);
  await install({ ...local, cwd: `${root}/second tree` }, { source: "me/kit", names: ["mine"] });
  project.git("worktree", "remove", `${root}/second tree`);
  await sync(context);
  project.write({ ".claude/skills/mine/SKILL.md": skill("mine") });
  expect(statusOf(project)).toBe("?? .claude/skills/mine/");
});

test("a personal rule leaves an AGENTS.md that someone adds to git", async () => {
  const { project, context, local } = await team("codex", ["team"]);
  await install(local, { source: "me/kit", names: ["mine-rule"] });
  project
    .write({ "AGENTS.md": `${project.read("AGENTS.md")}\n# Team notes\n` })
    .git("add", "-f", "AGENTS.md");
  await sync(context);
  expect(project.read("AGENTS.md").trim()).toBe("# Team notes");
});

test("enable without --local leaves a personal switch alone, and gives the command that reaches it", async () => {
  const { home, context, local } = await team("claude, codex", ["team"]);
  await disable(local, { names: ["team"] });
  const before = home.read(".codex/config.toml");
  expect((await thrown(enable(context, { names: ["team"] }))).hint).toBe("palm enable team --local");
  expect(home.read(".codex/config.toml")).toBe(before);
});
