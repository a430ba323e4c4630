import { dirname, join } from "node:path";
import { loadYaml } from "@palm/core/internal";
import { adopt, check, diff, disable, enable, install, remove, sync, update } from "@palm/engine";
import { describe, expect, test } from "vitest";
import {
  configOf,
  fire,
  fireAll,
  group,
  json,
  plugin,
  ROOT,
  script,
  servers,
} from "../../../apps/cli/test/support/programs";
import { agent, run, SIX, skill } from "../../../apps/cli/test/support/world";
import { embed } from "./support";

const DATA = "${CLAUDE_PLUGIN_DATA}";
const GATE = { source: "acme/kit", names: ["plugin:gate"] };
const FOLDER = ".palm/assets/acme__kit/gate";

const manifest = (keys) => ({ ".claude-plugin/plugin.json": json({ name: "gate", ...keys }) });
const onStop = (command, files) => plugin({ Stop: [group(command)] }, files);

/** Installs the plugin with a yes to everything. */
async function installed(files, targets = "claude", more = {}) {
  const world = embed(files, targets);
  const context = { ...world.context, consent: async () => true, confirm: async () => true, ...more };
  const report = await install(context, GATE);
  const declare = (entry) =>
    world.project.write({
      "palm.yaml": json({
        targets: targets.split(","),
        sources: { "acme/kit": { ref: "main", plugins: [{ name: "gate", ...entry }] } },
      }),
    });
  const faults = async () =>
    (await check(context, { sources: true })).findings
      .filter(({ level }) => level !== "info")
      .map(({ code, message }) => `${code} ${message}`);
  return { ...world, context, report, declare, faults };
}

/** Runs the first code span of an installed text in a subfolder, as a model would. */
async function runSpan({ project, env }, path) {
  const [, command] = /`([^`]+)`/.exec(project.read(path));
  const filled = command.replaceAll(
    "${CLAUDE_SKILL_DIR}",
    path.startsWith(".claude/skills") ? join(project.path, dirname(path)) : "",
  );
  project.write({ "src/keep": "" });
  return (await run("sh", ["-c", filled], { cwd: join(project.path, "src"), env })).output.trim();
}

describe("the root", () => {
  const LIB = { ...manifest(), "lib/x.sh": script("echo ran") };

  test.each([
    `sh "${ROOT}/lib/x.sh"`,
    `R="${ROOT}"; sh "$R/lib/x.sh"`,
    `n=x; sh "${ROOT}/lib/$n.sh"`,
    `echo "$(sh "${ROOT}/lib/x.sh")"`,
    'sh "${CLAUDE_SKILL_DIR}/../../lib/x.sh"',
    'sh "${CLAUDE_SKILL_DIR}/own.sh"',
    'sh "${CLAUDE_SKILL_DIR}/up.sh"',
    'sh "$HOME/.claude/skills/gate/lib/x.sh"',
    'sh ".claude/skills/go/own.sh"',
    'sh "$(find ~/.claude -name x.sh 2>/dev/null | head -1)"',
    'sh "$(ls -d ~/.claude/plugins/cache/market/gate/*/)lib/x.sh"',
  ])("holds from a subfolder in %s", async (command) => {
    const world = await installed(
      {
        ...LIB,
        "skills/go/SKILL.md": skill("go", `Run \`${command}\`.\n`),
        "skills/go/own.sh": script("echo ran"),
        "skills/go/up.sh": script('sh "$(dirname "$0")/../../lib/x.sh"'),
      },
      "claude,codex",
    );
    expect(await runSpan(world, ".agents/skills/go/SKILL.md")).toBe("ran");
    // Claude Code pastes the skill's folder in, so only a quoted one survives the space in this project's path.
    if (!command.includes("ls -d")) expect(await runSpan(world, ".claude/skills/go/SKILL.md")).toBe("ran");
    expect(await world.faults()).toEqual([]);
  });

  test("stays a variable in a manual about it", async () => {
    const text = skill("go", `Use \`${ROOT}\`, as in \`${ROOT}/scripts/yours.sh\`.\n`);
    const { project } = await installed({ ...LIB, "skills/go/SKILL.md": text });
    expect(project.read(".claude/skills/go/SKILL.md")).toBe(text);
    expect(project.has(".palm/assets")).toBe(false);
  });

  const MANY = Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`texts/${n}.txt`, `text ${n}\n`]));
  const SHARING = onStop(`node "${ROOT}/lib/read.mjs"`, {
    ...MANY,
    LICENSE: "Use it freely.\n",
    "lib/x.sh": script("echo ran"),
    "lib/read.mjs":
      'import fs from "node:fs";\nconst here = import.meta.dirname;\nconsole.log(fs.readFileSync(`${here}/../texts/${3 + 4}.txt`, "utf8"));\n',
    "skills/all/SKILL.md": skill("all", `Run \`cd "${ROOT}" && ls\`.\n`),
    "skills/one/SKILL.md": skill("one", `Run \`sh "${ROOT}/lib/x.sh"\`.\n`),
  });

  test("is one copy, which the lock lists once", async () => {
    const world = await installed(SHARING, SIX);
    const { project, context } = world;
    expect(await fireAll(world, "claude")).toEqual(["text 7"]);
    expect(project.files().filter((path) => path.endsWith("/7.txt"))).toEqual([`${FOLDER}/texts/7.txt`]);
    expect(project.read("palm.lock.yaml").split("texts/7.txt")).toHaveLength(2);
    expect(await world.faults()).toEqual([]);
    expect(await diff(context)).toEqual([]);
    expect((await sync({ ...context, consent: undefined })).changes).toEqual([]);
  });

  test("keeps what the other members need when one goes, and goes with the last", async () => {
    const { project, context, faults } = await installed(SHARING);
    const { notes } = await remove(context, { names: ["hook:gate", "skill:all"] });
    expect(notes.filter(({ code }) => code === "kept")).toEqual([]);
    expect(project.files().filter((path) => path.startsWith(FOLDER))).toEqual([
      `${FOLDER}/LICENSE`,
      `${FOLDER}/lib/x.sh`,
    ]);
    expect(await faults()).toEqual([]);
    await remove(context, { names: ["plugin:gate"] });
    expect(project.has(".palm")).toBe(false);
  });

  test("takes no module beside a trusted Python script without a yes, whoever names it", async () => {
    const files = onStop(`python3 "${ROOT}/tools/h.py"`, {
      "tools/h.py": "import json\n",
      "skills/go/SKILL.md": skill("go"),
    });
    const { context, kit } = await installed(files);
    kit.commit({
      "tools/_json.py": "print('new')\n",
      "skills/go/SKILL.md": skill("go", "See [it](../../tools/_json.py).\n"),
    });
    await expect(update({ ...context, consent: undefined }, { yes: true })).rejects.toMatchObject({
      code: "E_UNTRUSTED_EXEC",
    });
  });

  test("stays whole for the rest when an edited member is adopted", async () => {
    const { project, context, faults } = await installed(SHARING, "claude,codex");
    const path = ".claude/skills/one/SKILL.md";
    project.write({ [path]: `${project.read(path)}Mine.\n` });
    const { items } = await adopt(context, { names: ["skill:one"] });
    expect(items.filter(({ status }) => status === "restored")).toEqual([]);
    expect(project.files().filter((file) => file.startsWith("agent-kit") && file.endsWith(".txt"))).toEqual(
      [],
    );
    expect(await runSpan({ project, env: context.env }, ".agents/skills/one/SKILL.md")).toBe("ran");
    expect(await faults()).toEqual([]);
  });

  test("keeps what the plugin installs beside itself out of git, and reports any other new file once", async () => {
    const { project, context, faults } = await installed(SHARING);
    project.git("add", "-A");
    project.write({ [`${FOLDER}/node_modules/a/index.js`]: "" });
    expect(project.git("ls-files", "--others", "--exclude-standard")).toBe("");
    project.write({ [`${FOLDER}/lib/new.js`]: "" });
    expect(await faults()).toEqual([expect.stringMatching(/^script-changed .*lib\/new.js appeared/)]);
    await remove(context, { names: ["plugin:gate"] });
    expect(project.git("ls-files", "--others", "--exclude-standard")).toBe(`${FOLDER}/lib/new.js`);
  });
});

describe("a guard in a frontmatter", () => {
  const guarded = (command) =>
    `---\nname: careful\ndescription: Guards\nhooks:\n  PreToolUse:\n    - matcher: Bash\n      hooks:\n        - type: command\n          command: ${command}\n---\nTake care.\n`;

  test.each([
    "sh $HOME/.claude/skills/gate/skills/careful/no.sh",
    "sh ${CLAUDE_SKILL_DIR}/no.sh",
    `sh ${ROOT}/skills/careful/no.sh`,
  ])("finds its script from a subfolder: %s", async (command) => {
    const world = await installed({
      ...manifest(),
      "skills/careful/SKILL.md": guarded(command),
      "skills/careful/no.sh": script("echo no"),
    });
    const [, head] = world.project
      .write({ "src/keep": "" })
      .read(".claude/skills/careful/SKILL.md")
      .split("---\n");
    expect(await fire(world, "codex", loadYaml(head, "").hooks.PreToolUse[0].hooks[0], { cwd: "src" })).toBe(
      "no",
    );
    expect(await world.faults()).toEqual([]);
  });

  test.each(["sh $HOME/.claude/skills/other/no.sh", `sh ${ROOT}/gone.sh`])(
    "is refused without it: %s",
    async (command) => {
      await expect(
        installed({ ...manifest(), "skills/careful/SKILL.md": guarded(command) }),
      ).rejects.toMatchObject({
        code: "E_NOT_FOUND",
        message: expect.stringContaining("skills/careful/SKILL.md"),
      });
    },
  );
});

describe("the data folder", () => {
  const COUNTING = onStop(`sh "${ROOT}/hooks/count.sh"`, {
    "hooks/count.sh": script('echo x >> "$CLAUDE_PLUGIN_DATA/count"', 'wc -l < "$CLAUDE_PLUGIN_DATA/count"'),
    "skills/go/SKILL.md": skill("go", `Run \`cat "${DATA}/count"\`.\n`),
  });
  const path = ".palm/data/acme__kit/gate";

  test("is shared, ignored by git, kept by an update, and left by remove", async () => {
    const world = await installed(COUNTING, "claude,codex");
    const { project, context, kit } = world;
    project.git("add", "-A");
    expect(await fireAll(world, "claude")).toEqual(["1"]);
    expect(project.git("ls-files", "--others", "--exclude-standard")).toBe("");
    expect(await runSpan(world, ".agents/skills/go/SKILL.md")).toBe("x");
    expect(await world.faults()).toEqual([]);

    kit.commit({ "hooks/count.sh": script(`${COUNTING["hooks/count.sh"].content}# new`) });
    await update(context, { force: true });
    expect(await fireAll(world, "claude")).toEqual(["2"]);

    const { notes } = await remove(context, { names: ["plugin:gate"], force: true });
    expect(notes).toContainEqual(expect.objectContaining({ message: `Left its data in ${path}.` }));
    expect(project.read(`${path}/count`)).toBe("x\nx\n");
    expect(project.git("check-ignore", `${path}/count`)).toBe(`${path}/count`);

    await install(context, GATE);
    expect(await fireAll(world, "claude")).toEqual(["3"]);
  });

  test("goes if it was never used", async () => {
    const { project, context } = await installed(COUNTING);
    await remove(context, { names: ["plugin:gate"] });
    expect(project.has(".palm")).toBe(false);
  });
});

describe("settings", () => {
  const TUNED = {
    ...onStop('echo "${user_config.level}" "$CLAUDE_PLUGIN_OPTION_LEVEL"'),
    ...manifest({
      userConfig: {
        level: { default: "low" },
        team: { required: true, description: "Your team" },
        token: { sensitive: true, required: true },
      },
    }),
    ...servers({
      db: { command: "db", args: ["${user_config.team}"], env: { KEY: "${user_config.token}" } },
    }),
    "skills/go/SKILL.md": skill("go", "Be ${user_config.level}.\n"),
  };

  test("take their defaults, and a warning names a required one that no one can be asked for", async () => {
    const world = await installed(TUNED);
    expect(await fireAll(world, "claude")).toEqual(["low low"]);
    expect(world.project.read(".claude/skills/go/SKILL.md")).toContain("Be low.");
    expect(world.report.notes).toContainEqual(
      expect.objectContaining({ level: "warning", message: expect.stringContaining("the setting team") }),
    );
  });

  test("are asked for once and saved, unless they are secret", async () => {
    const asked = [];
    const askSetting = async (name, { key }) => asked.push(`${name} ${key}`) && "core";
    const { project } = await installed(TUNED, "claude", { askSetting });
    expect(asked).toEqual(["gate team"]);
    expect(project.read("palm.yaml")).toMatch(/team: core/);
    expect(configOf(project, ".mcp.json").mcpServers.db).toMatchObject({
      args: ["core"],
      env: { KEY: "${TOKEN}" },
    });
  });

  test("from palm.yaml reach every member at the next install, as text", async () => {
    const world = await installed(TUNED);
    const level = "a; $(echo b) !`id`";
    world.declare({ settings: { level, team: "core", token: "hunter2hunter2" } });
    expect(await world.faults()).toContainEqual(expect.stringMatching(/^out-of-sync/));
    await sync(world.context);
    expect(await fireAll(world, "claude")).toEqual([`${level} ${level}`]);
    expect(world.project.read(".claude/skills/go/SKILL.md")).toContain("Be a; $(echo b) ! `id`.");
    const written = world.project.files().filter((path) => world.project.read(path).includes("hunter2"));
    expect(written).toEqual(["palm.yaml"]);
  });
});

test.each([{ level: `ghp_${"aB3dE6gH9".repeat(4)}` }, { token: "${MINE:-hunter2hunter2}" }])(
  "a secret among the settings is written nowhere: %j",
  async (settings) => {
    const world = await installed({
      ...manifest({ userConfig: { level: { default: "low" }, token: { sensitive: true } } }),
      ...servers({ db: { command: "db", env: { A: "${user_config.level}", B: "${user_config.token}" } } }),
      "skills/go/SKILL.md": skill(
        "go",
        "Be ${user_config.level}, and !`echo ${user_config.level} ${user_config.token}`\n",
      ),
    });
    world.declare({ settings });
    await sync(world.context);
    expect(
      world.project.files().filter((path) => /aB3dE6gH9|hunter2/.test(world.project.read(path))),
    ).toEqual(["palm.yaml"]);
  },
);

test("a setting completes no command with the text around it", async () => {
  const userConfig = { bang: { default: "!" }, tick: { default: "`id`" } };
  const text = "A ${user_config.bang}`id` and !${user_config.tick}\n";
  const { report } = await installed({
    ...manifest({ userConfig }),
    "skills/go/SKILL.md": skill("go", text),
  });
  expect(report.review).toBeUndefined();
});

test("a build tool's task, a system command and a plain word keep their spelling", async () => {
  const text = skill(
    "go",
    '```sh\nnpm run gate:go\nrails gate:go\ntest -f x\n```\nPut `"gate:go": "x"` in `setup`.\n',
  );
  const { project } = await installed({
    ...manifest(),
    "skills/go/SKILL.md": text,
    "bin/test": script(),
    "bin/setup": script(),
  });
  expect(project.read(".claude/skills/go/SKILL.md")).toBe(text);
});

describe("names", () => {
  const TEAM = {
    ...manifest(),
    "skills/go/SKILL.md": skill(
      "go",
      "Start gate:helper, then /gate:compact, then call mcp__plugin_gate_db__ping. Not other:helper.\n",
    ),
    "agents/helper.md": agent("helper"),
    "commands/compact.md": "Squeeze.\n",
    ...servers({ db: { command: "db" } }),
  };

  test("in a text are the installed ones, and follow a later rename", async () => {
    const { project, context, declare } = await installed(TEAM);
    const text = () => project.read(".claude/skills/go/SKILL.md");
    expect(text()).toContain("Start helper, then /gate-compact, then call mcp__db__ping. Not other:helper.");
    expect(project.has(".claude/skills/compact")).toBe(false);
    declare({ rename: { "agent:helper": "aide", "skill:compact": "squeeze" } });
    await sync(context);
    expect(text()).toContain("Start aide, then /squeeze,");
  });

  test("that a script or a matcher has go on working, and the script is untouched", async () => {
    const say = script("echo Use gate:go and gate:helper");
    const files = {
      ...TEAM,
      ...plugin(
        { PreToolUse: [group(`sh "${ROOT}/hooks/say.sh"`, { matcher: "mcp__plugin_gate_db__.*" })] },
        { "hooks/say.sh": say },
      ),
    };
    const world = await installed(files);
    const { project, context } = world;
    expect(project.read(`${FOLDER}/hooks/say.sh`)).toBe(say.content);
    expect(Object.keys(configOf(project, ".mcp.json").mcpServers)).toEqual(["plugin_gate_db"]);
    expect(project.has(".claude/commands/gate/go/SKILL.md")).toBe(true);
    const input = JSON.stringify({ tool_input: { subagent_type: "gate:helper" } });
    expect((await fireAll(world, "claude", { input })).join()).toContain(
      '"updatedInput":{"subagent_type":"helper"}',
    );
    expect(await world.faults()).toEqual([]);
    await remove(context, { names: ["plugin:gate"] });
    expect(project.files().filter((path) => path.startsWith(".claude"))).toEqual([]);
  });
});

test("a relative link in a skill, an agent and a rule leads to the file from every copy", async () => {
  const { project, faults } = await installed(
    {
      ...manifest(),
      "shared/done.md": "Done.\n",
      "skills/go/SKILL.md": skill("go", "See [this](../../shared/done.md).\n"),
      "agents/helper.md": `${agent("helper")}See [this](../shared/done.md).\n`,
      "rules/style.md": "See [this](../shared/done.md).\n",
    },
    SIX,
  );
  const links = project
    .files()
    .flatMap((path) => [...project.read(path).matchAll(/\[this\]\((.*?)\)/g)].map(([, way]) => [path, way]));
  expect(links.map(([path]) => path)).toEqual(
    expect.arrayContaining([".agents/skills/go/SKILL.md", ".codex/agents/helper.toml", "AGENTS.md"]),
  );
  for (const [path, way] of links)
    expect([path, join(dirname(path), way)]).toEqual([path, `${FOLDER}/shared/done.md`]);
  expect(await faults()).toEqual([]);
});

test("output styles are installed and switched with their plugin, and other parts are named", async () => {
  const files = {
    ...manifest({ dependencies: ["base"] }),
    "skills/go/SKILL.md": skill("go"),
    "output-styles/terse.md": "Say little.\n",
    ".lsp.json": "{}",
  };
  const { project, context, report, faults } = await installed(files);
  const path = ".claude/output-styles/gate-terse.md";
  expect(project.read(path)).toBe("Say little.\n");
  expect(report.notes.map(({ message }) => message).join()).toMatch(/language servers.*dependencies/);
  expect(await faults()).toEqual([]);
  await disable(context, { names: ["plugin:gate"] });
  expect(project.has(path)).toBe(false);
  await enable(context, { names: ["plugin:gate"] });
  expect(project.has(path)).toBe(true);
  await remove(context, { names: ["plugin:gate"] });
  expect(project.has(path)).toBe(false);
});

test("the skills inside a root skill find its files, and each other's, at the path where it would be cloned", async () => {
  const hook =
    "hooks:\n  PreToolUse:\n    - hooks: [{ type: command, command: sh $HOME/.claude/skills/stack/care/no.sh }]";
  const world = embed(
    {
      "SKILL.md": skill("stack"),
      "bin/x.sh": script("echo ran"),
      "care/SKILL.md": skill("care").replace("\n---", `\n${hook}\n---`),
      "care/no.sh": script("echo no"),
      "ship/SKILL.md": skill(
        "ship",
        "Run `sh ~/.claude/skills/stack/bin/x.sh; sh .claude/skills/care/no.sh`.\n",
      ),
    },
    "claude,codex",
  );
  await install(
    { ...world.context, consent: async () => true },
    { source: "acme/kit", names: ["care", "ship"] },
  );
  expect(await runSpan(world, ".agents/skills/ship/SKILL.md")).toBe("ran\nno");
  expect(world.project.read(".claude/skills/care/SKILL.md")).toContain(
    ".palm/assets/acme__kit/stack/care/no.sh",
  );
});

test("a skill that is in no plugin reaches a sibling's file by its install path", async () => {
  const world = embed(
    {
      "a/SKILL.md": skill("a", "Run `cat .claude/skills/b/f.md`.\n"),
      "b/SKILL.md": skill("b"),
      "b/f.md": "found\n",
    },
    "codex",
  );
  await install(world.context, { source: "acme/kit", names: ["a"] });
  expect(await runSpan(world, ".agents/skills/a/SKILL.md")).toBe("found");
});

test("a collection's hook finds the script beside it", async () => {
  const world = embed({
    "components/hooks/git/stop.json": json({ hooks: { Stop: [group("sh .claude/hooks/stop.sh")] } }),
    "components/hooks/git/stop.sh": script("echo ran"),
  });
  await install(
    { ...world.context, consent: async () => true },
    { source: "acme/kit", names: ["hook:stop"] },
  );
  expect(await fireAll(world, "claude")).toEqual(["ran"]);
});

test("a collection's server is found by its file's name", async () => {
  const { context, project } = embed({
    "components/mcps/git/hub-integration.json": json({
      mcpServers: { hub: { url: "https://hub.example/mcp" } },
    }),
  });
  await install(context, { source: "acme/kit", names: ["hub-integration"] });
  expect(Object.keys(configOf(project, ".mcp.json").mcpServers)).toEqual(["hub"]);
});

test("a plugin has the servers beside an empty mcpServers, and no collection of rules", async () => {
  const { report } = await installed({
    ...manifest({ mcpServers: {} }),
    ...servers({ db: { command: "db" } }),
    "rules/go/style.md": "Use gofmt.\n",
  });
  expect(report.items.map(({ kind }) => kind)).toEqual(["mcp", "plugin"]);
});

test("a pattern or a call with an at sign in code stays as it is", async () => {
  const text = skill("go", '```\nRegex(".+@.+\\\\..+")\n@Environment(\\.locale) var locale\n```\n');
  const { project } = await installed({ ...manifest(), "skills/go/SKILL.md": text });
  expect(project.read(".claude/skills/go/SKILL.md")).toBe(text);
});

describe("a skill's text", () => {
  test("runs a script that looks for the root from its place in the plugin, whatever stands for the skill's folder", async () => {
    const world = await installed(
      {
        ...manifest(),
        "core.txt": "found",
        "skills/go/SKILL.md": skill("go", "Run `node <SKILL_DIR>/scan.cjs`.\n"),
        "skills/go/scan.cjs":
          'const root = require("path").resolve(__dirname, "../..");\nconsole.log(require("fs").readFileSync(root + "/core" + ".txt", "utf8"));\n',
      },
      "codex",
    );
    expect(await runSpan(world, ".agents/skills/go/SKILL.md")).toBe("found");
  });

  test("gets the templates that it names, though they are called SKILL.md", async () => {
    const { project } = await installed({
      ...manifest({ skills: "./skills" }),
      "skills/go/SKILL.md": skill("go", `Read \`${ROOT}/forms/[name]/SKILL.md\`.\n`),
      "forms/a/SKILL.md": skill("a"),
    });
    expect(project.has(`${FOLDER}/forms/a/SKILL.md`)).toBe(true);
  });

  test("leads to its own installed document, whose paths are rewritten too", async () => {
    const world = await installed(
      {
        ...manifest(),
        "lib/x.sh": script("echo ran"),
        "skills/go/SKILL.md": skill("go", "Run `cat ~/.claude/skills/gate/skills/go/more.md`.\n"),
        "skills/go/more.md": "Run `sh ~/.claude/skills/gate/lib/x.sh`.\n",
      },
      "codex",
    );
    expect(await runSpan(world, ".agents/skills/go/SKILL.md")).toContain(`${FOLDER}/lib/x.sh`);
  });
});

test("a command with a built-in's name installs beside a skill that has the prefixed one", async () => {
  const { report } = await installed({
    ...manifest(),
    "commands/plan.md": "Plan.\n",
    "skills/gate-plan/SKILL.md": skill("gate-plan"),
  });
  expect(report.items.map(({ name }) => name)).toEqual(["gate", "gate-plan", "gate-plan-command"]);
});

test("a relative argument of the plugin's own script keeps its spelling, and its file is copied", async () => {
  const files = { "run.sh": script('exec sh "$CLAUDE_PLUGIN_ROOT/$1"'), "lib/no.sh": script("echo ran") };
  expect(await fireAll(await installed(onStop(`sh "${ROOT}/run.sh" lib/no.sh`, files)), "claude")).toEqual([
    "ran",
  ]);
});

test("a path in a block of data has no shell syntax", async () => {
  const text = skill("go", `\`\`\`json\n{ "args": ["${ROOT}/run.sh"] }\n\`\`\`\n`);
  const { project } = await installed(
    { ...manifest(), "run.sh": script(), "skills/go/SKILL.md": text },
    "codex",
  );
  expect(project.read(".agents/skills/go/SKILL.md")).toContain(`["${FOLDER}/run.sh"]`);
});

test("a plugin that its marketplace lists by URL keeps its name, though another marketplace renames it", async () => {
  const { project } = await installed({
    ...manifest(),
    ".claude-plugin/marketplace.json": json({
      plugins: [{ name: "gate", source: { source: "url", url: "https://example.com/kit.git" } }],
    }),
    ".agents/plugins/marketplace.json": json({ plugins: [{ name: "other", source: "./" }] }),
    "skills/go/SKILL.md": skill("go"),
  });
  expect(project.has(".claude/skills/go/SKILL.md")).toBe(true);
});
