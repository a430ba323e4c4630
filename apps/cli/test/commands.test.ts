import { describe, expect, test } from "vitest";
import { itemsOf, manifestOf, refuses, written } from "./support/checks";
import { script } from "./support/programs";
import { screenOf } from "./support/screen";
import { createWorld, SIX, skill, TRIO, withKit } from "./support/world";

const ALL = ["agent:reviewer", "instruction:style", "skill:tdd"];

describe("init", () => {
  test("in a repository inside another project, leaves the outer one alone", async () => {
    const { project, folder } = createWorld();
    await project.ok("init", "--target", "claude");
    const inner = folder("my project/vendor/inner").write({ "src/keep": "" });
    inner.git("init", "-q");
    await inner.ok("init", "--target", "codex", { cwd: "src" });
    expect(manifestOf(inner).targets).toEqual(["codex"]);
    expect(manifestOf(project).targets).toEqual(["claude"]);
  });

  test("writes the given targets at the git root, and a second run loses nothing", async () => {
    const { project } = createWorld();
    await project.write({ "src/a.ts": "" }).ok("init", "--target", SIX, "--dry-run");
    expect(project.files()).toEqual(["src/a.ts"]);
    await project.ok("init", "--target", SIX, { cwd: "src" });
    expect(manifestOf(project)).toEqual({ targets: SIX.split(",") });
    await project
      .write({ "palm.yaml": `# Ours\n${project.read("palm.yaml")}` })
      .palm("init", "--target", "claude");
    expect(project.read("palm.yaml")).toMatch(/^# Ours\n/);
  });

  test("detects targets from harness files, and a workflow is not Copilot's", async () => {
    const { project } = createWorld();
    project.write({
      ".claude/settings.json": "{}",
      ".cursor/rules/a.mdc": "A\n",
      ".github/workflows/ci.yml": "",
    });
    await project.ok("init");
    expect(manifestOf(project).targets).toEqual(["claude", "cursor"]);
  });
});

describe("install", () => {
  test("with only a source lists what it offers, and writes nothing", async () => {
    const { project, source } = createWorld();
    source("acme/kit", { ...TRIO, "README.md": "Kit\n", "agents/README.md": "# Agents\n" });
    const listing = await project.ok("install", "acme/kit", "--json");
    expect(itemsOf(listing)).toEqual(ALL);
    expect(listing.json().items).toContainEqual(
      expect.objectContaining({
        name: "reviewer",
        source: "acme/kit",
        path: "agents/reviewer.md",
        program: false,
      }),
    );
    expect(screenOf(await project.ok("install", "acme/kit", "--grep", "REVIEW"))).toMatchInlineSnapshot(`
      "exit 0
      --- stdout
      agent	reviewer	About reviewer
      --- stderr
      1 offered by acme/kit [COMMIT]. Add names, a glob or --all to install.
      "
    `);
    expect(project.files()).toEqual([]);
  });

  test("records a glob's names one by one, prints a line for each, and changes nothing when repeated", async () => {
    const { project } = withKit({ ...TRIO, "skills/lint/SKILL.md": skill("lint") }, "claude");
    const { stdout } = await project.ok("install", "acme/kit", "skill:*");
    expect(stdout.match(/^\+ .*/gm)).toEqual([
      expect.stringContaining("lint"),
      expect.stringContaining("tdd"),
    ]);
    expect(manifestOf(project).sources).toEqual({ "acme/kit": { ref: "main", skills: ["lint", "tdd"] } });
    const before = project.snapshot();
    expect((await project.ok("add", "acme/kit", "tdd", "skill:tdd")).stdout).not.toMatch(/^\+/m);
    expect(project.snapshot()).toEqual(before);
    expect(screenOf(await project.ok("rm", "lint"))).toMatchInlineSnapshot(`
      "exit 0
      --- stdout
      - skill  lint  acme/kit [COMMIT]  .claude/skills/lint/
      1 removed, 1 unchanged. 4 files changed.
      "
    `);
  });

  test("--target narrows these entries, and a later plain install keeps that", async () => {
    const { project } = withKit(TRIO);
    await project.ok("i", "acme/kit", "reviewer", "--target", "codex");
    await project.ok("install", "acme/kit", "reviewer");
    expect(written(project)).toEqual([".codex/agents/reviewer.toml"]);
    expect(manifestOf(project)).toMatchObject({
      targets: SIX.split(","),
      sources: { "acme/kit": { agents: [{ name: "reviewer", targets: ["codex"] }] } },
    });
  });

  test("works on the nearest palm.yaml", async () => {
    const { project } = withKit(TRIO, "codex");
    project.write({ "web/palm.yaml": "targets: [claude]\n", "web/src/a.ts": "" });
    await project.ok("install", "acme/kit", "reviewer", { cwd: "web/src" });
    expect(written(project)).toEqual([
      "web/.claude/agents/reviewer.md",
      "web/.gitattributes",
      "web/palm.lock.yaml",
      "web/palm.yaml",
      "web/src/a.ts",
    ]);
  });

  test("writes the same files and lock in whatever order the names came", async () => {
    const { folder } = withKit({ "rules/a.md": "A.\n", "rules/b.md": "B.\n" });
    const [together, apart] = ["together", "apart"].map(folder);
    await together.ok("install", "acme/kit", "a", "b", "--target", "claude");
    await apart.ok("install", "acme/kit", "b", "--target", "claude");
    await apart.ok("install", "acme/kit", "a");
    expect({ ...apart.snapshot(), "palm.yaml": "" }).toEqual({ ...together.snapshot(), "palm.yaml": "" });
    expect(apart.read("palm.lock.yaml")).toMatch(/^lockfileVersion: 1$/m);
  });
});

test("--dry-run reports an install or a removal and writes nothing", async () => {
  const { project } = withKit(TRIO);
  expect(itemsOf(await project.ok("install", "acme/kit", "--all", "--dry-run", "--json"))).toEqual(ALL);
  expect(project.files()).toEqual(["palm.yaml"]);
  await project.ok("install", "acme/kit", "--all");
  const before = project.snapshot();
  expect(screenOf(await project.ok("uninstall", "acme/kit", "tdd", "--dry-run"))).toMatchInlineSnapshot(`
    "exit 0
    --- stdout
    - skill  tdd  acme/kit [COMMIT]  .agents/skills/tdd/, .claude/skills/tdd/
    1 removed, 2 unchanged. Dry run: 7 files would change, and none did.
    "
  `);
  expect(project.snapshot()).toEqual(before);
});

test("--json prints one document on failure too", async () => {
  const { project } = withKit(TRIO);
  for (const [args, code, exit] of [
    [["install", "acme/kit", "tdx", "--json"], "E_NOT_FOUND", 1],
    [["install", "--nonsense", "--json"], "E_USAGE", 2],
    [["nonsense", "--json"], "E_USAGE", 2],
  ]) {
    const result = await project.palm(...args);
    expect(result.code).toBe(exit);
    expect(result.json()).toMatchObject({
      ok: false,
      error: { code, message: expect.any(String), hint: expect.stringContaining("palm") },
      warnings: [],
    });
  }
});

test("palm.yaml keeps its comments, order and style through an install and a removal", async () => {
  const manifest = [
    "# Our set-up",
    "sources:",
    "    'acme/kit':   # shared",
    "        skills:",
    "            # the first",
    '            - "tdd"   # keep',
    "        ref: main",
    "",
    "targets: [ claude ]  # one",
    "",
  ].join("\n");
  const { project } = withKit({ ...TRIO, "skills/lint/SKILL.md": skill("lint") });
  await project.write({ "palm.yaml": manifest }).ok("install", "acme/kit", "lint", "reviewer");
  const lines = project.read("palm.yaml").split("\n");
  expect(lines).toContain("            - lint");
  expect(lines.filter((line) => !/lint|agents|reviewer/.test(line)).join("\n")).toBe(manifest);
  await project.ok("remove", "lint", "reviewer");
  expect(project.read("palm.yaml")).toBe(manifest);
});

describe("list and describe", () => {
  test("list shows what is installed, by kind, and the sources and targets", async () => {
    const { project } = withKit(TRIO, "claude");
    expect(itemsOf(await project.ok("list", "--json"))).toEqual([]);
    await project.ok("install", "acme/kit", "--all");
    expect(itemsOf(await project.ok("ls", "--json"))).toEqual(ALL);
    expect((await project.ok("get", "skill", "--json")).json()).toMatchObject({
      ok: true,
      items: [{ kind: "skill", name: "tdd", source: "acme/kit" }],
    });
    expect(screenOf(await project.ok("list", "sources"))).toMatchInlineSnapshot(`
      "exit 0
      --- stdout
      acme/kit	main	[COMMIT]	3 entities
      "
    `);
    const { stdout } = await project.ok("list", "targets");
    for (const target of SIX.split(",")) expect(stdout).toContain(target);
  });

  test("describe shows an entity, a path's writer and a source", async () => {
    const { project, kit } = withKit(TRIO, "claude,codex");
    await project.ok("install", "acme/kit", "--all");
    const described = await project.ok("info", "reviewer");
    expect(screenOf(described)).toMatchInlineSnapshot(`
      "exit 0
      --- stdout
      agent:reviewer
        description  About reviewer
        source       acme/kit [COMMIT]
        path         agents/reviewer.md
        targets      claude, codex
        outputs
          intact  .claude/agents/reviewer.md
          intact  .codex/agents/reviewer.toml
      i codex: Loads once you trust the project in the harness.
      "
    `);
    const commit = kit.git("rev-parse", "--short", "HEAD");
    expect(described.stdout).toContain(commit);
    expect(itemsOf(await project.ok("describe", "AGENTS.md", "--json"))).toEqual(["instruction:style"]);
    const inSkills = { cwd: ".claude/skills" };
    expect(itemsOf(await project.ok("describe", "tdd/notes/steps.md", "--json", inSkills))).toEqual([
      "skill:tdd",
    ]);
    expect((await project.ok("describe", "source", "acme/kit")).stdout).toContain(commit);
    await refuses(
      project.write({ ".claude/agents/mine.md": "Mine.\n" }),
      "E_NOT_FOUND",
      "describe",
      ".claude/agents/mine.md",
    );
  });

  test("describe target prints the paths with this machine's overrides, and needs no project", async () => {
    const { folder, root } = createWorld();
    const env = { GEMINI_CLI_HOME: `${root}/elsewhere` };
    expect(
      screenOf(await folder("empty").ok("describe", "target", "gemini", { env })),
    ).toMatchInlineSnapshot(`
      "exit 0
      --- stdout
      gemini: Gemini CLI (checked against 0.72.0)
      project
        skill        .agents/skills/<n>
        agent        .gemini/agents/<n>.md
        instruction  GEMINI.md
        hook         .gemini/settings.json
        mcp          .gemini/settings.json
      global
        skill        [ROOT]/elsewhere/.gemini/skills/<n>
        agent        [ROOT]/elsewhere/.gemini/agents/<n>.md
        instruction  [ROOT]/elsewhere/.gemini/GEMINI.md
        hook         [ROOT]/elsewhere/.gemini/settings.json
        mcp          [ROOT]/elsewhere/.gemini/settings.json
      "
    `);
  });

  test("describe lists cited scripts, and list --tokens counts what every prompt gets", async () => {
    const long = "word ".repeat(800);
    const { project } = withKit(
      {
        "skills/one/SKILL.md": skill("one", `Run scripts/find.sh.\n${long}`),
        "skills/one/scripts/find.sh": script("echo found"),
        "rules/always.md": long,
      },
      "claude",
    );
    await project.ok("install", "acme/kit", "--all");
    expect((await project.ok("describe", "one", "--json")).json().items[0].scripts).toEqual([
      expect.stringContaining("scripts/find.sh"),
    ]);
    const { items } = (await project.ok("list", "--tokens", "--json")).json();
    const tokens = Object.fromEntries(items.map((item) => [item.name, item.tokens]));
    // A skill's body is loaded only when it is used.
    expect(tokens.one).toBeLessThan(50);
    expect(tokens.always).toBeGreaterThan(600);
    expect(tokens.always).toBeLessThan(1400);
  });
});

test("--help names the commands, and --version prints a version", async () => {
  const { project } = createWorld();
  const { stdout } = await project.ok("--help");
  for (const command of ["init", "install", "remove", "list", "describe"]) expect(stdout).toContain(command);
  expect((await project.ok("--version")).stdout).toMatch(/\d+\.\d+\.\d+/);
});

test("schema names the keys and targets of palm.yaml, with no project", async () => {
  const { stdout, json } = await createWorld().project.ok("schema");
  expect(Object.keys(json().properties)).toEqual(expect.arrayContaining(["targets", "sources", "mcp"]));
  expect(json().additionalProperties).toBe(false);
  for (const word of ["opencode", "layout", "exclude", "as", "at", "headers"])
    expect(stdout).toContain(`"${word}"`);
});
