import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { filesIn, followHint, itemsOf, lockOf, refuses, written } from "./support/checks";
import { allowing, fireAll, GATE, script, trustOf } from "./support/programs";
import { checked, edit, LOCK } from "./support/team";
import { BINARY, createWorld, skill, TRIO, withKit } from "./support/world";

describe("create", () => {
  test("writes and installs a template of each kind, and overwrites nothing", async () => {
    const { project } = withKit({}, "claude");
    for (const kind of ["skill", "agent", "instruction", "plugin"])
      await project.ok("create", kind, `my-${kind}`);
    await refuses(project, "E_UNTRUSTED_EXEC", "create", "hook", "my-hook");
    for (const kind of ["hook", "mcp"]) await allowing(project, "create", kind, `my-${kind}`);
    expect(itemsOf(await project.ok("list", "--json"))).toEqual(
      expect.arrayContaining(
        ["skill", "agent", "instruction", "plugin", "hook", "mcp"].map((kind) => `${kind}:my-${kind}`),
      ),
    );
    await project.ok("check", "--strict");

    project.write({ "agent-kit/skills/my-skill/SKILL.md": skill("my-skill") });
    await refuses(project, "E_CONFLICT", "create", "skill", "my-skill");
    await refuses(project, "E_USAGE", "create", "skill", "../up");
    await refuses(project, "E_USAGE", "create", "gadget", "x");
    await project.ok("install");
    expect(project.read(".claude/skills/my-skill/SKILL.md")).toBe(skill("my-skill"));
  });

  test("a name that a source has taken is refused with a command that works", async () => {
    const { project } = withKit(TRIO, "claude");
    await project.ok("install", "acme/kit", "tdd");
    await followHint(project, await refuses(project, "E_CONFLICT", "create", "skill", "tdd"));
  });
});

describe("editing palm.yaml", () => {
  test("other targets move the files and ask for no consent", async () => {
    const world = withKit({ ...TRIO, ...GATE }, "claude,cursor");
    const { project } = world;
    await allowing(project, "install", "acme/kit", "plugin:gate");
    const before = project.snapshot();
    edit(project, "palm.yaml", "claude, cursor", "gemini, cursor");
    await project.ok("install");
    expect(filesIn(project, ".claude")).toEqual([]);
    expect(project.has(".agents/skills/tdd/SKILL.md")).toBe(true);
    expect(await fireAll(world, "gemini")).toEqual(["gate ran"]);
    edit(project, "palm.yaml", "gemini, cursor", "claude, cursor");
    await project.ok("install");
    expect(project.snapshot()).toEqual(before);
  });

  test("an entry's targets, as and at apply, and moving them leaves nothing behind", async () => {
    const { project } = withKit(TRIO);
    const manifest = [
      "\ufefftargets: [claude, codex]",
      "sources:",
      "  acme/kit:  # ours",
      "    ref: main",
      "    agents: [{ name: reviewer, as: critic, targets: [codex] }]",
      "    instructions: [{ name: style, targets: [codex], at: packages/db }]",
      "",
    ].join("\r\n");
    await project.write({ "palm.yaml": manifest }).ok("install");
    expect(written(project)).toEqual([".codex/agents/critic.toml", "packages/db/AGENTS.md"]);
    expect(project.read(".codex/agents/critic.toml")).toContain('name = "critic"');
    edit(project, "palm.yaml", "critic", "judge");
    edit(project, "palm.yaml", "packages/db", "api");
    await project.ok("install", "acme/kit", "tdd", "--target", "claude");
    expect(written(project).filter((path) => !path.includes("tdd"))).toEqual([
      ".codex/agents/judge.toml",
      "api/AGENTS.md",
    ]);
    expect(project.read("palm.yaml")).toContain("# ours\r\n");
    expect(project.read("palm.yaml")).not.toMatch(/[^\r]\n/);
    edit(project, "palm.yaml", "at: api", "at: ../out");
    await refuses(project, /E_PARSE|E_UNSAFE/, "install");
  });
});

describe("where palm runs", () => {
  test("a subfolder, a worktree and a nested project each find their own root", async () => {
    const { project, folder, root } = withKit(TRIO, "claude");
    project.write({ "src/keep": "", "apps/web/palm.yaml": "targets: [codex]\n" });
    await project.ok("install", "acme/kit", "reviewer", { cwd: "src" });
    await project.ok("install", "acme/kit", "style", { cwd: "apps/web" });
    expect(written(project).filter((path) => path.endsWith(".md"))).toEqual([
      ".claude/agents/reviewer.md",
      "apps/web/AGENTS.md",
    ]);
    project.commit();
    project.git("worktree", "add", "-q", join(root, "tree"));
    const tree = folder("tree");
    await tree.ok("install", "acme/kit", "tdd", { cwd: "src" });
    expect(tree.has(".claude/skills/tdd/SKILL.md")).toBe(true);
    expect(project.git("status", "--porcelain")).toBe("");
    expect((await checked(tree.write({ ".gitignore": "skills/\n" }))).found).toEqual(["error git-ignored"]);
  });

  test("a git hook's variables do not lead palm's git into the project's repository", async () => {
    const { project, folder, root, kit, home } = withKit(TRIO, "claude");
    await project.ok("install", "acme/kit", "reviewer");
    project.commit();
    project.git("worktree", "add", "-q", join(root, "tree"));
    const palm = `"${process.execPath}" "${BINARY}"`;
    project.write({ ".git/hooks/pre-commit": script(`${palm} install && ${palm} check --sources`) });
    home.write({ ".palm": null });
    const tree = folder("tree").write({ ".claude": null });
    tree.git("commit", "--allow-empty", "-m", "change");
    expect(tree.has(".claude/agents/reviewer.md")).toBe(true);
    expect(tree.git("status", "--porcelain")).toBe("");
    expect(() => tree.git("cat-file", "-e", kit.git("rev-parse", "HEAD"))).toThrow();
  });
});

describe("conflict markers in the lock", () => {
  async function merged(project, ours, theirs) {
    project.commit();
    project.git("switch", "-qc", "theirs");
    await theirs();
    project.commit();
    project.git("switch", "-q", "main");
    await ours();
    project.commit();
    expect(() => project.git("merge", "theirs")).toThrow();
    expect(project.read(LOCK)).toContain("<<<<<<<");
  }

  test.each(["merge", "diff3"])("install joins both sides (%s style) with their trust", async (style) => {
    const world = withKit({ ...GATE, ...TRIO }, "claude");
    const { project } = world;
    world.configureGit("merge.conflictStyle", style);
    await project.ok("install", "acme/kit", "tdd");
    await merged(
      project,
      () => allowing(project, "install", "acme/kit", "hook:gate"),
      () => project.ok("install", "acme/kit", "style"),
    );
    edit(project, "palm.yaml", /^[<=>|]{7}.*\n/gm, "");
    expect.soft((await refuses(project, /E_PARSE|E_CHECK/, "check")).hint).toBe("palm install");
    await project.ok("install");
    expect(lockOf(project).entries.map(({ name }) => name)).toEqual(["gate", "style", "tdd"]);
    expect(trustOf(project)).toHaveLength(1);
    await project.ok("check", "--strict", "--sources");
  });

  test("a program that neither side trusted is asked about", async () => {
    const { project } = withKit({}, "claude");
    const path = "kit/hooks/gate.sh";
    project.write(Object.fromEntries(Object.entries(GATE).map(([name, file]) => [`kit/${name}`, file])));
    project.write({ [path]: script("echo one", "", "", "", "echo two") });
    await allowing(project, "install", "./kit", "hook:gate");
    const change = (word) => () => {
      edit(project, path, word, "other");
      return allowing(project, "install");
    };
    await merged(project, change("one"), change("two"));
    await refuses(project, "E_UNTRUSTED_EXEC", "install");
  });
});

test("bash completes commands, flags, targets and installed names", async () => {
  const { project, home } = withKit(TRIO, "claude");
  await project.ok("install", "acme/kit", "--all");
  home.write({
    "bin/palm": script(`exec "${process.execPath}" "${BINARY}" "$@"`),
    "try.bash": `PATH=~/bin:$PATH; source <(palm completion bash)
      function=$(complete -p palm | sed 's/.*-F \\([^ ]*\\).*/\\1/')
      for line in "outd" "check --str" "init --target cod" "rm rev" "update ac"; do
        COMP_WORDS=(palm $line); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); $function; echo "\${COMPREPLY[*]}"
      done`,
  });
  const { output } = await project.paste('bash "$HOME/try.bash"');
  expect(output.trim().split("\n")).toEqual(["outdated", "--strict", "codex", "reviewer", "acme/kit"]);
  for (const shell of ["zsh", "fish"])
    expect((await project.ok("completion", shell)).stdout).toContain("outdated");
  await refuses(project, "E_USAGE", "completion", "csh");
});

test("schema names the keys and targets of palm.yaml, with no project", async () => {
  const { stdout, json } = await createWorld().project.ok("schema");
  expect(Object.keys(json().properties)).toEqual(expect.arrayContaining(["targets", "sources", "mcp"]));
  expect(json().additionalProperties).toBe(false);
  for (const word of ["opencode", "layout", "exclude", "as", "at", "headers"])
    expect(stdout).toContain(`"${word}"`);
});

test("cache clean empties the cache and nothing else", async () => {
  const { project, home } = withKit(GATE, "claude");
  await allowing(project, "install", "-g", "acme/kit", "plugin:gate", "--target", "claude");
  const before = home.files();
  await project.ok("cache", "clean", "--dry-run");
  expect(home.files()).toEqual(before);
  await project.ok("cache", "clean");
  expect(home.files()).toEqual(before.filter((path) => !path.startsWith(".palm/cache/")));
  await refuses(project, "E_NETWORK", "install", "acme/kit", "--offline");
});
