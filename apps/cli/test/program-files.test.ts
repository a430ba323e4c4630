import { describe, expect, test } from "vitest";
import { filesIn, noteText, refuses } from "./support/checks";
import {
  allowing,
  fireAll,
  GATE,
  group,
  HOOK_FILES,
  handlersOf,
  json,
  onStop,
  ROOT,
  script,
  withAwkwardPath,
} from "./support/programs";
import { executable, link, skill, withKit } from "./support/world";

const ASSETS = ".palm/assets/acme__kit/gate";
const HOOK = ["install", "acme/kit", "hook:gate"];
const SAY = script('echo "said $1"');

async function expectEverywhere(world, printed) {
  for (const target of Object.keys(HOOK_FILES))
    for (const cwd of ["", "src/deep"])
      expect.soft(await fireAll(world, target, { cwd }), `${target} in ./${cwd}`).toEqual(printed);
}

describe("how a command names its script", () => {
  test("every spelling of the plugin's root runs, under an awkward path and from a subfolder", async () => {
    const spellings = [
      `sh "${ROOT}/hooks/say.sh"`,
      `sh ${ROOT}/hooks/say.sh`,
      `${ROOT}/hooks/say.sh`,
      `"${ROOT}"/hooks/say.sh`,
      `sh '${ROOT}/hooks/say.sh'`,
      "sh $CLAUDE_PLUGIN_ROOT/hooks/say.sh",
      '"${CLAUDE_PLUGIN_ROOT:-.}/hooks/say.sh"',
      "sh ${CURSOR_PLUGIN_ROOT}/hooks/say.sh",
      "sh ${PLUGIN_ROOT}/hooks/say.sh",
      "./hooks/say.sh",
      "sh ./scripts/say.sh",
      `sh "${ROOT}/scripts/two words.sh"`,
      `sh "${ROOT}/hooks/launch.sh" "${ROOT}/scripts/say.sh"`,
      `"${ROOT}/hooks/run.cmd" sibling`,
      `test -f "${ROOT}/hooks/say.sh" && sh "${ROOT}/hooks/say.sh"`,
      `sh -c 'sh "${ROOT}/hooks/say.sh" "$0"'`,
    ];
    const files = {
      "hooks/say.sh": SAY,
      "hooks/sibling": SAY,
      "scripts/say.sh": SAY,
      "scripts/two words.sh": SAY,
      "hooks/launch.sh": script('exec sh "$@"'),
      "hooks/run.cmd": script('exec sh "$(dirname "$0")/$1" "$2"'),
    };
    const world = withAwkwardPath(
      onStop(
        spellings.map((line, index) => `${line} ${index}`),
        files,
      ),
    );
    await allowing(world.project, ...HOOK);

    await expectEverywhere(
      world,
      spellings.map((_, index) => `said ${index}`),
    );
    // Gemini CLI pastes a quoted path over the form without braces.
    expect(world.project.read(HOOK_FILES.gemini)).not.toMatch(/\$(GEMINI|CLAUDE)_PROJECT_DIR/);
  });

  test("inline code that finds the root gets the whole plugin, and the review says so", async () => {
    const line = `node -e "require(require('path').join(process.env.CLAUDE_PLUGIN_ROOT, process.argv[1]))" lib/say.js`;
    const world = withAwkwardPath(onStop([line], { "lib/say.js": "console.log('said it');\n" }));
    expect((await allowing(world.project, ...HOOK)).output).toMatch(/whole/);
    await expectEverywhere(world, ["said it"]);
  });

  test.each([
    [
      "the path after installation, without an executable bit",
      {
        "hooks/gate/say.sh": SAY.content,
        "hooks/gate/hooks.json": json({
          version: 1,
          hooks: { sessionEnd: [{ type: "command", bash: ".github/hooks/gate/say.sh it" }] },
        }),
      },
    ],
    [
      "a Gemini extension's path",
      {
        "gemini-extension.json": json({ name: "gate" }),
        "bin/say.sh": SAY,
        "hooks/hooks.json": json({
          hooks: { AfterAgent: [group("sh ${extensionPath}${/}bin${/}say.sh it")] },
        }),
      },
    ],
  ])("%s leads to the copy", async (_, files) => {
    const world = withAwkwardPath(files);
    await allowing(world.project, ...HOOK);
    await expectEverywhere(world, ["said it"]);
  });

  test("commands run in a project that is a subfolder of its git repository", async () => {
    const world = withKit(GATE);
    const project = world
      .folder("my project/apps/web")
      .write({ "palm.yaml": world.project.read("palm.yaml"), "src/deep/keep": "" });
    await allowing(project, ...HOOK);
    await expectEverywhere({ ...world, project }, ["gate ran"]);
  });

  test("a file of the user's project stays theirs", async () => {
    const world = withAwkwardPath(onStop(['cat "$CLAUDE_PROJECT_DIR/ours.txt"']));
    await allowing(world.project.write({ "ours.txt": "ours\n" }), ...HOOK);
    await expectEverywhere(world, ["ours"]);
  });

  test("a script that the source lacks is refused, and nothing is written", async () => {
    const { project } = withKit(onStop([`sh "${ROOT}/hooks/gone.sh"`]), "claude");
    expect((await refuses(project, "E_NOT_FOUND", ...HOOK)).stderr).toContain("gone.sh");
  });
});

describe("the copy", () => {
  const UNWANTED = {
    "hooks/AGENTS.md": "No.\n",
    "hooks/CLAUDE.md": "No.\n",
    "hooks/GEMINI.md": "No.\n",
    "hooks/node_modules/a/index.js": "",
  };
  const copied = (project) =>
    filesIn(project, ASSETS).filter((path) => !/hooks\.json$|\.gitattributes$/.test(path));

  test("is the hook's folder and what it reads, with modes kept and links resolved", async () => {
    const files = {
      "hooks/gate.sh": script('cat "$CLAUDE_PLUGIN_ROOT/data/read.txt" "$CLAUDE_PLUGIN_ROOT/data/gone.txt"'),
      "hooks/linked.txt": link("../data/far.txt"),
      "data/read.txt": "Read.\n",
      "data/far.txt": "Far.\n",
    };
    const { project } = withKit({ ...GATE, ...UNWANTED, ...files }, "claude");
    const result = await allowing(project, ...HOOK, "--json");

    expect(copied(project)).toEqual(["data/read.txt", "hooks/gate.sh", "hooks/linked.txt"]);
    expect(project.snapshot()[`${ASSETS}/hooks/linked.txt`]).toBe("Far.\n");
    expect(project.mode(`${ASSETS}/hooks/gate.sh`) & 0o100).toBe(0o100);
    expect(noteText(result, { level: "warning" })).toContain("gone.txt");
  });

  test("keeps its bytes through a clone that converts line ends", async () => {
    const world = withKit({ ...GATE, "hooks/win.cmd": "@echo off\r\nexit\r\n" }, "claude");
    await allowing(
      world.project.write({ ".gitattributes": "* text=auto\n" }),
      "install",
      "acme/kit",
      "plugin:gate",
    );
    world.configureGit("core.autocrlf", "true");
    world.project.commit();
    const clone = world.folder("clone");
    clone.git("clone", "-q", world.project.url, ".");

    expect(clone.read(".claude/skills/tdd/SKILL.md")).toContain("\r\n");
    expect(clone.read(`${ASSETS}/hooks/win.cmd`)).toBe("@echo off\r\nexit\r\n");
    expect(await fireAll({ ...world, project: clone }, "claude")).toEqual(["gate ran"]);
    await clone.ok("install");
    expect(clone.git("status", "--porcelain")).toBe("");
  });

  test("survives a clone whatever git files the source keeps beside its scripts", async () => {
    const files = {
      "hooks/.gitattributes": "*.sh text eol=crlf\n",
      "hooks/.gitignore": "*.txt\n",
      "hooks/word.txt": "reached\n",
    };
    const world = withKit(
      onStop([`cat "${ROOT}/hooks/word.txt"`, `sh "${ROOT}/hooks/say.sh" it`], {
        ...files,
        "hooks/say.sh": SAY,
      }),
      "claude",
    );
    await allowing(world.project, ...HOOK);
    world.project.git("add", "-A");
    world.project.git("commit", "-qm", "Install");
    const clone = world.folder("clone");
    clone.git("clone", "-q", world.project.url, ".");

    for (const path of ["hooks/word.txt", "hooks/say.sh"])
      expect
        .soft(clone.snapshot()[`${ASSETS}/${path}`], path)
        .toBe(world.project.snapshot()[`${ASSETS}/${path}`]);
  });

  test("has one owner, also when a hook and a server share a name", async () => {
    const server = { gate: { command: "sh", args: [`${ROOT}/hooks/gate.sh`] } };
    const world = withKit({ ...GATE, ".mcp.json": json({ mcpServers: server }) }, "claude");
    await allowing(world.project, "install", "acme/kit", "mcp:gate");
    await allowing(world.project, ...HOOK);
    await world.project.ok("remove", "mcp:gate");
    expect(await fireAll(world, "claude")).toEqual(["gate ran"]);
    await world.project.ok("install");
  });

  test("has changed when its line ends have, or when a file other than a cache appears in it", async () => {
    const { project } = withKit(GATE, "claude");
    await allowing(project, ...HOOK);
    await project.write({ [`${ASSETS}/hooks/__pycache__/a.pyc`]: "" }).ok("install");

    const path = `${ASSETS}/hooks/gate.sh`;
    project.write({ [path]: executable(project.read(path).replaceAll("\n", "\r\n")) });
    expect(await project.palm("install")).toMatchObject({
      code: 1,
      output: expect.stringContaining("gate.sh"),
    });
    await project.ok("install", "--force");
    expect(project.read(path)).toBe(GATE["hooks/gate.sh"].content);

    project.write({ [`${ASSETS}/hooks/json.py`]: "" });
    expect(await project.palm("install")).toMatchObject({
      code: 1,
      output: expect.stringContaining("json.py"),
    });
  });
});

test("an in-repo script runs in place, and an edit is live and asks again", async () => {
  const world = withAwkwardPath({});
  const { project } = world;
  const kit = world.folder("it's my project/agent-kit").write(GATE);
  await allowing(project, "install", "./agent-kit", "hook:gate");
  expect(filesIn(project, ".palm/assets")).toEqual([]);
  expect(handlersOf(project, "claude")[0].command).toContain('"$CLAUDE_PROJECT_DIR"/agent-kit/hooks/gate.sh');
  await project.ok("install");

  kit.write({ "hooks/gate.sh": script("echo edited") });
  await expectEverywhere(world, ["edited"]);
  await allowing(project, "install");
  await project.ok("remove", "hook:gate");
  expect(kit.read("hooks/gate.sh")).toContain("edited");
});

test("a hook that reads a SKILL.md and runs a sibling works in every harness", async () => {
  const files = {
    "hooks/start.sh": script(
      'sh "$(dirname "$0")/more.sh"',
      'tail -n 1 "$(dirname "$0")/../skills/tdd/SKILL.md"',
    ),
    "hooks/more.sh": script("echo sibling"),
    "skills/tdd/SKILL.md": skill("tdd"),
  };
  const world = withKit(onStop(['sh "${CLAUDE_PLUGIN_ROOT:-.}/hooks/start.sh"'], files));
  await allowing(world.project, "install", "acme/kit", "hook:gate");
  for (const target of Object.keys(HOOK_FILES))
    expect(await fireAll(world, target), target).toEqual(["sibling\nDo tdd."]);
});
