import { describe, expect, test } from "vitest";
import { followHint, manifestOf, refuses } from "./support/checks";
import { allowing, group, json } from "./support/programs";
import { edit, mergeInConflict } from "./support/team";
import { createWorld, SIX, skill, withKit } from "./support/world";

const NAMES = ["a", "b", "c"];
const KIT = Object.fromEntries(
  NAMES.flatMap((name) => [
    [`skills/skill-${name}/SKILL.md`, skill(`skill-${name}`)],
    [`rules/rule-${name}.md`, `Testing\n=======\n\nRule ${name}.\n\n\`\`\`sh\nmake\n\`\`\`\n`],
    [
      `hooks/hook-${name}/hooks.json`,
      json({ hooks: { [name === "b" ? "Stop" : "PreToolUse"]: [group(`echo ${name}`)] } }),
    ],
  ]),
);

/** Adds a skill, a rule and a server. */
async function add(project, name) {
  await project.ok("install", "acme/kit", `skill-${name}`, `rule-${name}`);
  await project.ok("install", "mcp", `server-${name}`, "--url", `https://${name}.example/mcp`);
}

const lineOf = (text, start) => text.split("\n").findLastIndex((line) => line.startsWith(start)) + 1;

describe("two branches that each add a skill, a rule and a server", () => {
  test.each([
    ["as their first entries", [], "merge", "merge"],
    ["after another", ["a"], "merge", "zdiff3"],
    ["in a rebase", ["a"], "rebase", "diff3"],
  ])("%s come to the bytes of one branch with all of them", async (_, common, how, style) => {
    const { project, configureGit, folder } = withKit(KIT);
    configureGit("merge.conflictStyle", style);
    for (const name of common) await add(project, name);
    await mergeInConflict(
      project,
      () => add(project, "c"),
      () => add(project, "b"),
      how,
    );
    expect((await refuses(project, "E_PARSE", "check")).stderr).toMatch(/merge conflict/);
    await project.ok("install");
    await project.ok("check", "--strict", "--sources");

    const control = folder("control").write({ "palm.yaml": project.read("palm.yaml") });
    await control.ok("install");
    expect(project.snapshot()).toEqual(control.snapshot());
    expect(manifestOf(project).sources["acme/kit"].skills).toEqual(
      [...common, "b", "c"].map((n) => `skill-${n}`),
    );
  });

  test("are merged after the markers were committed, and with CRLF", async () => {
    const { project, configureGit } = withKit(KIT);
    configureGit("core.autocrlf", "true");
    await mergeInConflict(
      project,
      () => add(project, "b"),
      () => add(project, "c"),
    );
    project.commit();
    await project.ok("install");
    await project.ok("check", "--strict", "--sources");
    expect(Object.keys(JSON.parse(project.read(".mcp.json")).mcpServers)).toEqual(["server-b", "server-c"]);
  });

  test("keep what one side wrote by hand beside them, and what the other removed stays removed", async () => {
    const { project } = withKit(KIT);
    await add(project, "a");
    const ours = async () => {
      await project.ok("remove", "skill-a", "rule-a", "server-a");
      await add(project, "b");
    };
    const theirs = async () => {
      await add(project, "c");
      edit(project, "AGENTS.md", /$/g, "\nOur own words.\n");
      edit(project, "palm.yaml", "- skill-c", "- skill-c # for the docs team");
      edit(
        project,
        ".cursor/mcp.json",
        '"server-c"',
        '"mine": { "url": "https://mine.example" },\n    "server-c"',
      );
    };
    await mergeInConflict(project, ours, theirs);
    await project.ok("install");
    await project.ok("check", "--strict");
    expect(project.read("palm.yaml")).toContain("- skill-b\n      - skill-c # for the docs team\n");
    expect(project.read("palm.yaml")).not.toContain("-a");
    expect(
      project
        .read("AGENTS.md")
        .match(/Our own words|Rule \w/g)
        .sort(),
    ).toEqual(["Our own words", "Rule b", "Rule c"]);
    expect(Object.keys(JSON.parse(project.read(".cursor/mcp.json")).mcpServers).sort()).toEqual([
      "mine",
      "server-b",
      "server-c",
    ]);
  });
});

test("two branches that each add a hook keep both, with no new question", async () => {
  const { project } = withKit(KIT);
  const hook = (name) => () => allowing(project, "install", "acme/kit", `hook:hook-${name}`);
  await mergeInConflict(project, hook("a"), hook("c"));
  await project.ok("install");
  await project.ok("check", "--strict", "--sources");
  expect(project.read(".claude/settings.json").match(/echo \w/g)).toEqual(["echo a", "echo c"]);
});

test("an entry that both branches added, one of them for fewer targets, is there for all", async () => {
  const { project, configureGit } = withKit(KIT, "claude,codex");
  project.write({ ".git/info/attributes": "* conflict-marker-size=32\n" });
  configureGit("merge.conflictStyle", "diff3");
  const install =
    (...flags) =>
    () =>
      project.ok("install", "acme/kit", "skill-a", ...flags);
  await mergeInConflict(project, install(), install("--target", "codex"));
  await project.ok("install", "acme/kit", "skill-b");
  expect(manifestOf(project).sources["acme/kit"].skills).toEqual(["skill-a", "skill-b"]);
  await project.ok("check", "--strict");
});

test.each(["kit/skills/own/SKILL.md", ".claude/skills/own/SKILL.md"])(
  "a conflict in %s alone is copied nowhere",
  async (path) => {
    const { project } = withKit({}, "claude");
    await project.write({ "kit/skills/own/SKILL.md": skill("own") }).ok("install", "./kit", "own");
    const append = (line) => () => edit(project, path, /$/g, line);
    await mergeInConflict(project, append("Ours.\n"), append("Theirs.\n"));
    project.commit();
    expect((await refuses(project, "E_CONFLICT", "install")).stderr).toMatch(/merge conflict at .*\b6\b/);
    expect((await refuses(project, "E_CHECK", "check")).output).toContain("merge conflict");
    if (path.startsWith(".")) await refuses(project, "E_CONFLICT", "adopt", "own");
  },
);

test("two branches that took a source at two releases follow the later", async () => {
  const { project, kit } = withKit(KIT, "claude");
  const at = (tag, name) => () => {
    kit.commit({ version: tag }, { tag });
    return project.ok("install", "acme/kit", name);
  };
  await mergeInConflict(project, at("v2.0.0", "skill-a"), at("v1.0.0", "skill-b"));
  await project.ok("install");
  expect(manifestOf(project).sources["acme/kit"]).toEqual({ ref: "^2.0", skills: ["skill-a", "skill-b"] });
  await project.ok("check", "--strict", "--sources");
});

describe("a conflict in the user's own text", () => {
  const SPACE = "\n\nOne.\n\nTwo.\n\nThree.\n\nFour.\n";
  test.each([
    ["AGENTS.md", `Use npm.${SPACE}`, "npm"],
    ["AGENTS.md", `\`\`\`sh\nnpm test\n\`\`\`${SPACE}`, "npm"],
    [".codex/config.toml", 'model = "npm"\n\n[one]\na = 1\nb = 2\nc = 3\nd = 4\n', "npm"],
    [
      "palm.yaml",
      "# Ask npm.\ntargets: [claude, codex]\nmcp:\n  own:\n    url: https://npm.example\n",
      "npm.example",
    ],
    ["kit/skills/own/SKILL.md", skill("own", "Use npm.\n"), "npm"],
  ])(
    "of %s is named with its line, and once that is resolved install does the rest",
    async (path, text, word) => {
      const { project } = withKit(KIT, "claude,codex");
      project.write({ "kit/skills/own/SKILL.md": skill("own"), [path]: text });
      await project.ok("install", "./kit", "own");
      const side = (name) => async () => {
        edit(project, path, word, `${name}-side.example`);
        await add(project, name);
      };
      await mergeInConflict(project, side("b"), side("c"));
      const marked = project.read(path);
      const line = lineOf(marked.slice(0, marked.indexOf("b-side")), "<<<<<<<");
      const result = await refuses(project, "E_CONFLICT", "install");
      expect(result.stderr).toMatch(new RegExp(`merge conflict at ${path}:${line}\\b`));

      edit(project, path, "c-side", "b-side");
      if (path.startsWith("kit/")) edit(project, path, /^[<=>]{7}.*\n/gm, "");
      await followHint(project, result);
      await project.ok("check", "--strict");
    },
  );
});

describe("markers in a shared file alone", () => {
  const EXAMPLE = "<<<<<<< HEAD\nmine\n=======\nyours\n>>>>>>> topic\n";

  test.each([EXAMPLE, ">>>>>>> topic\n"])(
    "fail check, and stop every writing command: %j",
    async (markers) => {
      const { project } = withKit(KIT, "codex");
      await add(project, "a");
      edit(project, "AGENTS.md", /^/g, `Intro.\n${markers}\n`);
      const { items } = (await project.palm("check", "--json")).json();
      expect(items).toMatchObject([{ code: "merge-conflict", path: "AGENTS.md", line: 2, level: "error" }]);
      expect((await refuses(project, "E_PARSE", "remove", "skill-a")).hint).toBe("palm install");
      expect((await refuses(project, "E_CONFLICT", "install")).stderr).toContain("AGENTS.md:2");
    },
  );

  test("are an example in a code block, or in a rule about merging", async () => {
    const { project } = withKit({ "rules/merging.md": `Git writes:\n\n${EXAMPLE}` }, "codex");
    project.write({ "AGENTS.md": `\`\`\`\n${EXAMPLE.replace("mine", "ours")}\`\`\`\n` });
    await project.ok("install", "acme/kit", "merging");
    await project.ok("check", "--strict");
    await project.ok("install");
  });
});

test("the order of installs leaves no trace in any file", async () => {
  const world = createWorld();
  world.source("acme/kit", KIT);
  world.source("acme/extra", { "rules/extra.md": "Extra.\n" });
  const steps = [
    (project) => add(project, "a"),
    (project) => allowing(project, "install", "acme/kit", "hook:hook-a"),
    (project) => project.ok("install", "acme/extra", "extra"),
    (project) => allowing(project, "install", "acme/kit", "hook:hook-b"),
    (project) => project.ok("install", "acme/kit", "skill-b", "rule-b"),
    (project) => project.ok("install", "mcp", "server-b", "--url", "https://b.example/mcp"),
  ];
  const snapshots = [];
  for (const order of [steps, steps.toReversed()]) {
    const project = world.folder(`project ${snapshots.length}`);
    project.write({
      "AGENTS.md": "Ours.\n",
      ".mcp.json": json({ mcpServers: { zed: { url: "https://z.example" } } }),
    });
    await project.ok("init", "--target", SIX);
    for (const step of order) await step(project);
    snapshots.push(project.snapshot());
  }
  expect(snapshots[1]).toEqual(snapshots[0]);
  expect(snapshots[0]["palm.yaml"]).toContain("    skills:\n      - skill-a\n      - skill-b\n");
});

test("a first install with --target changes nothing when it is run again", async () => {
  const { project, source } = createWorld();
  source("acme/kit", KIT);
  await project.ok("install", "acme/kit", "skill-a", "--target", "claude");
  const before = project.snapshot();
  await project.ok("install", "acme/kit", "skill-a", "--target", "claude");
  expect(project.snapshot()).toEqual(before);
});
