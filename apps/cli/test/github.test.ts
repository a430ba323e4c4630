import { spawnSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { allowing, GATE, group, plugin, script } from "./support/programs";
import { ACTION, ACTION_TEXT, createRunner, documented, USES_PALM } from "./support/runner";
import { createWorld, run, skill, withKit } from "./support/world";

const has = (program) => spawnSync(program, ["--version"]).status === 0;
const stepsOf = (name) => Object.values(parse(documented(name)).jobs)[0].steps;

const TDD = ".claude/skills/tdd/SKILL.md";
const PLAN = ".claude/skills/plan/SKILL.md";
const tdd = (body) => ({ "skills/tdd/SKILL.md": skill("tdd", body) });
const plan = (body) => ({ "skills/plan/SKILL.md": skill("plan", body) });

test("actionlint passes the action and the manual's workflows", async ({ skip }) => {
  skip(!has("actionlint") || !has("shellcheck"), "actionlint or shellcheck is not installed");
  const { project, env } = createWorld();
  // Of an action, actionlint reads only the metadata, so its steps are also linted as a workflow's.
  const inputs = Object.fromEntries(Object.keys(ACTION.inputs).map((name) => [name, { type: "string" }]));
  const jobs = { action: { "runs-on": "ubuntu-latest", steps: ACTION.runs.steps } };
  project.write({
    "action.yml": ACTION_TEXT,
    ".github/workflows/action.yml": stringify({ on: { workflow_call: { inputs } }, jobs }),
    ".github/workflows/check.yml": documented("palm check").replace(USES_PALM, "./"),
    ".github/workflows/update.yml": documented("palm update").replace(USES_PALM, "./"),
  });
  expect(await run("actionlint", [], { cwd: project.path, env })).toMatchObject({ code: 0, output: "" });
});

describe("the action", () => {
  test("passes a clean project, annotates an edit, and takes no program or command from the project", async () => {
    const world = withKit(tdd(), "claude");
    const { project } = world;
    await project.ok("install", "acme/kit", "tdd");
    const trap = script(`touch '${world.root}/ran'`);
    project.write({ "node_modules/.bin/palm": trap, "scripts/action-check.mjs": "", "package.json": "{" });
    const { runJob } = createRunner(world);
    expect(await runJob(stepsOf("palm check"), project)).toMatchObject({
      code: 0,
      log: "palm check --strict --sources passed.\n",
    });

    const hooks = { Stop: [group("echo ##[add-mask]x\n::add-mask::y")] };
    project.write({ [TDD]: "Edited.\n", ".claude/settings.json": JSON.stringify({ hooks }) });
    const { code, log } = await runJob(stepsOf("palm check"), project);
    expect(code).toBe(1);
    expect(log.trim().split("\n")).toEqual([
      expect.stringContaining(`::error file=${TDD},title=palm check%3A changed::`),
      expect.stringMatching(/^::error file=\.claude\/settings\.json,.*foreign-program::.*add-mask/),
      expect.stringMatching(/^::error title=palm check::E_CHECK: /),
    ]);
    expect(world.folder("").has("ran")).toBe(false);
  });

  test.each([
    [{ "working-directory": "app", strict: false }, 0, "palm check --sources passed."],
    [{ "working-directory": "app/$(exit)" }, 1, "::There is no palm.yaml in app/$(exit)."],
    [
      { "working-directory": "app", sources: "yes" },
      1,
      '::The input sources must be true or false, not "yes".',
    ],
    [{}, 1, "::E_PARSE: "],
  ])("with %j exits with %i", async (inputs, code, said) => {
    const world = createWorld();
    world.project.write({ "palm.yaml": "[", "app/palm.yaml": "targets: [claude]\n", "app/$(exit)/keep": "" });
    const result = await createRunner(world).runJob([{ uses: USES_PALM, with: inputs }], world.project);
    expect(result).toMatchObject({ code, log: expect.stringContaining(said) });
  });

  test("runs no command from files that make the project's folder look like a git repository", async () => {
    const world = withKit(tdd(), "claude");
    const app = world.folder("my project/app").write({ "palm.yaml": "targets: [claude]\n" });
    await app.ok("install", "acme/kit", "tdd");
    world.project.commit();
    app.write({
      ".gitignore": ".claude\n",
      HEAD: "ref: refs/heads/main\n",
      "objects/keep": "",
      "refs/keep": "",
      index: world.project.bytes(".git/index"),
      config: `[core]\nrepositoryformatversion = 0\nbare = false\nworktree = .\nfsmonitor = touch ${world.root}/ran\n`,
    });
    const step = { uses: USES_PALM, with: { "working-directory": "app" } };
    const { log } = await createRunner(world).runJob([step], world.project);
    expect(log).toContain("palm check");
    expect(world.folder("").has("ran")).toBe(false);
  });

  test("builds palm in its own checkout, and gives later steps that one", async () => {
    const world = createWorld();
    const checkout = world
      .folder("action")
      .write({ "apps/cli/dist/keep": "", "scripts/action-check.mjs": "" });
    const { runJob, tools } = createRunner(world);
    tools.write({
      npm: script('echo "$3 in $PWD"', `[ "$3" = setup ] || echo 'console.log("built")' > dist/palm.js`),
    });
    const { log } = await runJob([{ uses: USES_PALM }, { run: "palm" }], world.project, checkout.path);
    expect(log).toBe(`setup in ${checkout.path}\nbuild in ${checkout.path}/apps/cli\nbuilt\n`);
  });
});

describe.skipIf(!has("jq"))("the update workflow, where jq is installed", () => {
  /** The world's project is the repository on GitHub, and each run has a new shallow clone of it. */
  function hosted(world, pulls) {
    const runner = createRunner(world, pulls);
    world.project.commit();
    let runs = 0;
    return {
      ...runner,
      onBranch: (path) => `${world.project.git("show", `palm/update:${path}`)}\n`,
      tip: () => world.project.git("rev-parse", "palm/update"),
      update() {
        const clone = world.folder(`run ${++runs}`);
        clone.git("clone", "-q", "--depth=1", world.project.url, ".");
        return runner.runJob(stepsOf("palm update"), clone);
      },
    };
  }

  test("keeps one pull request, leaves a person's commits, and closes it when nothing is behind", async () => {
    const world = withKit(tdd(), "claude");
    const { project, kit } = world;
    await project.ok("install", "acme/kit", "tdd");
    const fork = { number: 1, state: "open", head: "palm/update", isCrossRepository: true };
    const { update, pulls, onBranch, tip } = hosted(world, [fork]);

    kit.commit(tdd("Second.\n"));
    expect(await update()).toMatchObject({ code: 0, commands: [] });
    expect(onBranch(TDD)).toBe(skill("tdd", "Second.\n"));

    const third = kit.commit(tdd("Third.\n")).slice(0, 7);
    expect(await update()).toMatchObject({ code: 0 });
    expect(onBranch(TDD)).toBe(skill("tdd", "Third.\n"));
    expect(pulls()).toEqual([fork, expect.objectContaining({ state: "open", head: "palm/update" })]);
    expect(pulls()[1].body).toMatch(
      new RegExp(`^ {4}~ source acme/kit .* -> ${third}\n {4}~ skill +tdd`, "m"),
    );

    const bots = tip();
    project.git("checkout", "-q", "palm/update");
    const persons = project.commit({ "notes.md": "Mine.\n" });
    project.git("checkout", "-q", "main");
    expect(await update()).toMatchObject({ code: 0, commands: [expect.stringMatching(/^::warning::/)] });
    expect(tip()).toBe(persons);

    project.git("branch", "-f", "palm/update", bots);
    project.git("merge", "-q", "palm/update");
    expect(await update()).toMatchObject({ code: 0 });
    expect(pulls().map(({ state }) => state)).toEqual(["open", "closed"]);
  });

  test("holds back a changed program and a lost ref, moves the rest, and keeps a source's text as text", async () => {
    const world = withKit(GATE, "claude");
    const { project, kit } = world;
    const [other, gone] = [world.source("acme/other", plan()), world.source("acme/gone", tdd())];
    other.git("tag", "v1.0.0");
    await allowing(project, "install", "acme/kit", "hook:gate");
    await project.ok("install", "acme/other", "plan");
    await project.ok("install", "acme/gone", "tdd");
    const { update, pulls, onBranch } = hosted(world);

    const ran = `${world.root}/ran`;
    const lines = ["```", "</pre><img src=x>", "@acme/all", "::add-mask::a", "##[error]b", `$(touch ${ran})`];
    const flood = Array.from({ length: 400 }, (_, index) => group(`echo ${index} ${"é".repeat(200)}`));
    kit.commit(plugin({ PreToolUse: [group(`echo '\n${lines.join("\n")}\r# Title'`), ...flood] }));
    other.commit(plan("Plan more.\n"), { tag: "v1.1.0" });
    gone.git("branch", "-m", "<b>@acme`touch${IFS}ran`");

    const { code, commands, log, summary } = await update();
    expect({ code, commands }).toEqual({
      code: 1,
      commands: [expect.stringMatching(/^::error::An update needs/)],
    });
    expect(project.git("diff", "--name-only", "main", "palm/update").split("\n")).toEqual([
      PLAN,
      "palm.lock.yaml",
    ]);
    expect(onBranch(PLAN)).toBe(skill("plan", "Plan more.\n"));
    const programsIn = (lock) => parse(lock).entries.filter(({ kind }) => kind === "hook");
    expect(programsIn(onBranch("palm.lock.yaml"))).toEqual(programsIn(project.read("palm.lock.yaml")));

    const [{ body }] = pulls();
    const [held, moved] = body.split("\n## Updated\n");
    for (const text of [...lines, "<b>@acme`touch", "E_UNTRUSTED_EXEC", "--allow-exec hook:gate@acme/kit="]) {
      expect.soft(held).toContain(text);
      expect.soft(log).toContain(text);
    }
    expect(moved).toMatch(/v1\.0\.0 .* -> v1\.1\.0/);
    expect(body.split(/[\r\n]/).filter((line) => line && !line.startsWith("    "))).toEqual([
      "## Held back",
      expect.stringMatching(/^These stay as they are locked/),
      "## Updated",
      "No new or changed program was accepted.",
    ]);
    expect(summary).toBe(body);
    expect(
      world
        .folder("")
        .files()
        .filter((path) => /(^|\/)ran$/.test(path)),
    ).toEqual([]);
  });

  test("brings the rest of a baseline's update when a patch overlaps, and says so", async () => {
    const world = withKit({ ...tdd(), ...plan() }, "claude");
    const { project, kit } = world;
    const listing = (names) => ({ "palm.yaml": `sources:\n  acme/kit:\n    skills: [${names}]\n` });
    const base = world.source("acme/base", listing("tdd"));
    await project.ok("init", "--extends", "acme/base");
    await project.write({ [TDD]: skill("tdd", "Mine.\n") }).ok("patch", "tdd");
    const { update, pulls, onBranch } = hosted(world);
    kit.commit(tdd("Theirs.\n"));
    base.commit(listing("plan, tdd"));
    expect(await update()).toMatchObject({ code: 1 });
    expect([onBranch(TDD), onBranch(PLAN)]).toEqual([
      skill("tdd", "Mine.\n"),
      plan()["skills/plan/SKILL.md"],
    ]);
    expect(pulls()[0].body).toMatch(/## Updated in part.*Mine\..*Theirs\./s);
  });

  test("opens a pull request though nothing can move, and leaves it when a source is out of reach", async () => {
    const world = withKit(tdd(), "claude");
    await world.project.ok("install", "acme/kit", "tdd");
    const { update, pulls } = hosted(world);
    world.kit.git("branch", "-m", "trunk");
    expect(await update()).toMatchObject({ code: 1 });
    const opened = pulls();
    expect(opened).toMatchObject([{ state: "open", body: expect.stringContaining("--to trunk") }]);
    expect(world.project.git("diff", "main", "palm/update")).toBe("");

    world.kit.write({ ".git": null });
    expect(await update()).toMatchObject({ code: 1, log: expect.stringContaining('"ok": false') });
    expect(pulls()).toEqual(opened);
  });
});
