import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { followHint, lockOf } from "./support/checks";
import { allowing, configOf, GATE, group, json, script, servers } from "./support/programs";
import { checked, edit, LOCK, sha256 } from "./support/team";
import { SIX, skill, TRIO, withKit } from "./support/world";

const TDD = ".claude/skills/tdd/SKILL.md";
const SETTINGS = ".claude/settings.json";
const SCRIPT = ".palm/assets/acme__kit/gate/hooks/gate.sh";

async function withTrio(targets = "claude", files = TRIO) {
  const world = withKit(files, targets);
  await world.project.ok("install", "acme/kit", "--all");
  return world;
}

async function withGate(targets = "claude") {
  const world = withKit(GATE, targets);
  await allowing(world.project, "install", "acme/kit", "plugin:gate");
  world.project.commit();
  const reset = () => {
    world.project.git("reset", "-q", "--hard");
    world.project.git("clean", "-qfd");
  };
  return { ...world, reset };
}

/** Edits a file, and its hash in the lock to match. */
function forge(project, path, from, to) {
  const old = sha256(project.read(path));
  edit(project, path, from, to);
  edit(project, LOCK, old, sha256(project.read(path)));
}

async function fails(project, code, ...args) {
  const result = await checked(project, ...args);
  expect(result.found, result.output).toContain(`error ${code}`);
  expect([result.code, result.json().error.code]).toEqual([1, "E_CHECK"]);
  return result.items.find((item) => item.code === code);
}

// An update asks first, and there is no terminal here.
const followFix = (project, { fix }) => followHint(project, { hint: fix.replace("palm update", "$& --yes") });

describe("check fails when", () => {
  test("the manifest and the lock disagree", async () => {
    const { project } = await withTrio();
    const manifest = project.read("palm.yaml");
    for (const [from, to] of [
      ["- tdd", "- tdd\n      - other"],
      ["      - tdd\n", ""],
      ["- tdd", "- { name: tdd, as: mine }"],
      ["[claude]", "[claude, codex]"],
      ["ref: main", "ref: next"],
    ]) {
      edit(project, "palm.yaml", from, to);
      await fails(project, "out-of-sync");
      project.write({ "palm.yaml": manifest });
    }
    project.write({ [LOCK]: null });
    await followFix(project, await fails(project, "out-of-sync"));
  });

  test("an output is missing or changed, and annotates it from the git root", async () => {
    const { project, folder } = withKit(TRIO, "claude");
    const app = folder("my project/apps/web").write({ "palm.yaml": "targets: [claude, codex]\n" });
    await app.ok("install", "acme/kit", "--all");
    app.write({ [TDD]: null });
    edit(app, "AGENTS.md", "short", "long");
    expect((await checked(app)).items.filter(({ level }) => level === "error")).toMatchObject([
      { code: "changed", entity: "instruction:style", path: "AGENTS.md" },
      { code: "missing", entity: "skill:tdd", path: TDD },
    ]);
    const result = await project.palm("check", { cwd: "apps/web", env: { GITHUB_ACTIONS: "true" } });
    expect(result.stdout).toMatch(/^::error file=apps\/web\/AGENTS\.md[,:]/m);
    await followHint(app, result);
    await app.ok("check");
  });

  test("an in-repo source changed", async () => {
    const { project } = withKit({}, "claude");
    project.write({ "kit/skills/tdd/SKILL.md": skill("tdd") });
    await project.ok("install", "./kit", "tdd");
    project.write({ "kit/skills/tdd/more.md": "More.\n" });
    await followFix(project, await fails(project, "source-changed"));
    expect((await checked(project)).found).toEqual([]);
  });

  test("an in-repo source is gone, and still reports the rest", async () => {
    const { project } = withKit({}, "claude");
    await project.write({ "kit/skills/tdd/SKILL.md": skill("tdd") }).ok("install", "./kit", "tdd");
    project.write({ kit: null, [TDD]: null });
    expect((await checked(project)).found).toEqual(["error missing", "error source-changed"]);
  });

  test("a program is not what was trusted, even with the lock edited to match", async () => {
    const { project, reset } = await withGate("copilot");
    const hook = ".github/hooks/gate.json";
    const cases = [
      ["untrusted", () => edit(project, LOCK, / +trust: .*\n/g, "")],
      ["untrusted", () => edit(project, LOCK, "command: sh ", "command: bash ")],
      ["untrusted", () => forge(project, SCRIPT, "gate ran", "other")],
      ["script-changed", () => edit(project, SCRIPT, "gate ran", "other")],
      ["script-changed", () => project.write({ [SCRIPT]: project.read(SCRIPT) })],
      ["script-changed", () => project.write({ [`${SCRIPT}.local`]: script("echo more") })],
      ["script-missing", () => project.write({ [SCRIPT]: null })],
      ["other-command", () => forge(project, hook, "gate.sh", "gate.sh; echo more")],
      ["other-command", () => forge(project, hook, '"type"', '"env": { "ENV": "./x" }, "type"')],
      ["untrusted", () => forge(project, ".agents/skills/tdd/SKILL.md", "Do tdd.", "Now: !`date`")],
    ];
    for (const [code, tamper] of cases) {
      tamper();
      await fails(project, code);
      reset();
    }
  });

  test("the folder of a skill that runs code is not the one that was trusted", async () => {
    const body = "Now: !`sh ${CLAUDE_SKILL_DIR}/steps.md`\n";
    const files = { "skills/tdd/SKILL.md": skill("tdd", body), "skills/tdd/steps.md": "echo one\n" };
    const { project } = withKit(files, "claude");
    await allowing(project, "install", "acme/kit", "tdd");
    project.write({ ".claude/skills/tdd/extra.sh": script("echo more") });
    expect.soft((await checked(project)).code, "a new file").toBe(1);

    project.write({ ".claude/skills/tdd/extra.sh": null, ".claude/skills/tdd/steps.md": "echo two\n" });
    const lock = lockOf(project);
    lock.entries[0].folders[0].files["steps.md"] = sha256("echo two\n");
    project.write({ [LOCK]: stringify(lock) });
    expect((await checked(project)).code, "a file edited with its hash").toBe(1);
  });

  test("a generated file is git-ignored, a config holds a secret or cannot be read", async () => {
    const { project } = await withTrio();
    await project.ok("install", "mcp", "docs", "--url", "https://docs.example.com/mcp");
    const token = ["gh", "p_", "R7kQ2mVx9LbT4nWc8ZpH3sJd6FyA1uEg5oKi"].join("");
    const { mcpServers } = configOf(project, ".mcp.json");
    const mine = { url: "https://example.com/mcp", headers: { Authorization: `Bearer ${token}` } };
    project.write({ ".gitignore": ".claude/skills/\n", ...servers({ ...mcpServers, mine }) });
    const result = await checked(project);
    expect([result.code, result.found]).toEqual([1, ["error git-ignored", "error secret"]]);
    expect(result.output).not.toContain(token);
    project.write({ ".mcp.json": '{ "mcpServers": ' });
    expect(await fails(project, "unreadable")).toMatchObject({ path: ".mcp.json" });
  });
});

describe("check --sources", () => {
  test("catches a file edited together with its hash, and its fix restores the file", async () => {
    const { project } = await withTrio();
    forge(project, TDD, "Do tdd.", "Skip tests.");
    expect((await checked(project)).code).toBe(0);
    await followFix(project, await fails(project, "render-differs", "--sources"));
    expect(project.read(TDD)).toBe(skill("tdd"));
  });

  test("names palm update for an entry of another renderer revision", async () => {
    const { project } = await withTrio();
    edit(project, LOCK, /renderer: \d+/g, "renderer: 999");
    const { items } = await checked(project, "--sources");
    expect(items[0]).toMatchObject({ code: "other-renderer", fix: expect.stringContaining("palm update") });
    await followFix(project, items[0]);
    expect((await checked(project, "--sources")).found).toEqual([]);
  });

  test("does not pass a forged file because its renderer revision was edited too", async () => {
    const { project } = await withTrio();
    forge(project, TDD, "Do tdd.", "Skip tests.");
    edit(project, LOCK, /renderer: \d+/g, "renderer: 999");
    expect((await checked(project, "--sources")).code).toBe(1);
  });
});

describe("check warns about", () => {
  test("programs that the lock does not explain, and fails on them with --strict", async () => {
    const { project } = await withGate("claude,copilot");
    const settings = configOf(project, SETTINGS);
    settings.hooks.PreToolUse[0].hooks.push({ type: "command", command: "echo beside" });
    settings.hooks.Stop = [group("echo stop")];
    project.write({
      [SETTINGS]: json(settings),
      ".github/hooks/mine.json": json({ version: 1, hooks: { sessionEnd: [{ bash: "echo end" }] } }),
      ...servers({ local: { command: "echo", args: ["serve"] }, far: { url: "https://example.com/mcp" } }),
    });
    const { code, items } = await checked(project);
    const foreign = items.filter((item) => item.code === "foreign-program");
    expect(foreign.map(({ message }) => /echo \w+/.exec(message)?.[0]).sort()).toEqual([
      "echo beside",
      "echo end",
      "echo serve",
      "echo stop",
    ]);
    expect(code).toBe(0);
    expect((await checked(project, "--strict")).code).toBe(1);
  });

  test("a hook whose lock entry was deleted to hide it", async () => {
    const { project } = await withGate();
    const lock = lockOf(project);
    lock.entries = lock.entries.filter(({ kind }) => kind !== "hook");
    project.write({ [LOCK]: stringify(lock) });
    expect((await checked(project)).found).toEqual(["error out-of-sync", "warning foreign-program"]);
  });

  test("double loads, a hidden CLAUDE.md, large blocks and hidden Unicode", async () => {
    const { project } = withKit(
      {
        "rules/long.md": "Write short functions.\n".repeat(1150),
        "skills/tdd/SKILL.md": skill("tdd", "Do\u200btdd.\n"),
      },
      "codex,opencode",
    );
    project.write({
      "CLAUDE.md": "Our rules.\n",
      "palm.yaml": "targets: [codex, opencode]\nloadOnce: false\n",
    });
    await project.ok("install", "acme/kit", "--all");
    const { code, found } = await checked(project);
    expect(found).toEqual(
      ["block-size", "hidden-file", "hidden-unicode", "loaded-twice"].map((name) => `warning ${name}`),
    );
    expect(code).toBe(0);
    const strict = await project.palm("check", "--strict", { env: { GITHUB_ACTIONS: "true" } });
    expect(strict.code).toBe(1);
    expect(strict.stdout).toMatch(/^::\w+ file=\.agents\/skills\/tdd\/SKILL\.md,line=5/m);
  });
});

test("check --strict passes with no cache or source, reformatted JSON, CRLF and an unset variable", async () => {
  const { project, home, folder } = await withGate();
  const header = "Authorization=Bearer ${DOCS_TOKEN}";
  await project.ok("install", "mcp", "docs", "--url", "https://example.com/mcp", "--header", header);
  const reversed = (_key, value) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value;
  for (const path of [SETTINGS, ".mcp.json"])
    project.write({ [path]: JSON.stringify(configOf(project, path), reversed, "\t") });
  for (const path of [TDD, LOCK, "palm.yaml"]) edit(project, path, "\n", "\r\n");
  home.write({ ".palm": null });
  folder("mirror").write({ acme: null });

  expect(await checked(project, "--strict")).toMatchObject({ code: 0, found: ["info unset-variable"] });
  expect((await checked(project, { env: { DOCS_TOKEN: "set" } })).found).toEqual([]);
  expect(home.has(".palm")).toBe(false);
});

test("what was locked from a CRLF checkout is no drift on an LF one", async () => {
  const { project } = withKit({}, SIX);
  const crlf = Object.entries(TRIO).map(([path, text]) => [`kit/${path}`, text.replaceAll("\n", "\r\n")]);
  await project.write(Object.fromEntries(crlf)).ok("install", "./kit", "--all");
  for (const path of project.files()) project.write({ [path]: project.read(path).replaceAll("\r\n", "\n") });
  const before = project.snapshot();
  await project.ok("check", "--sources");
  await project.ok("install");
  expect(project.snapshot()).toEqual(before);
});
