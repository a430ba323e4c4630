import { describe, expect, test } from "vitest";
import {
  contents,
  followHint,
  itemsOf,
  lockOf,
  manifestOf,
  notesOf,
  noteText,
  outputs,
  refuses,
  savedState,
} from "./support/checks";
import { screenOf } from "./support/screen";
import { agent, createWorld, link, skill } from "./support/world";

const KIT = {
  "skills/tdd/SKILL.md": skill("tdd"),
  "skills/triage/SKILL.md": skill("triage"),
  "agents/reviewer.md": agent("reviewer"),
  "commands/ship.md": "---\ndescription: Ship\n---\nShip it.\n",
};
const NEWER = skill("tdd", "Newer.\n");
const HOOKS = JSON.stringify({ hooks: { Stop: [{ hooks: [{ type: "command", command: "echo done" }] }] } });

/** `acme/kit` has the release v1.0.0, and `main` is one commit past it. */
function setUp(files = {}) {
  const world = createWorld();
  const kit = world.source("acme/kit", KIT, { tag: "v1.0.0" });
  const released = kit.git("rev-parse", "HEAD");
  const head = kit.commit({ "skills/tdd/SKILL.md": NEWER });
  world.project.write(files);
  return { ...world, kit, released, head };
}

const locked = (name, fields = {}) => ({
  source: "acme/kit",
  sourceType: "github",
  skillPath: `skills/${name}/SKILL.md`,
  computedHash: "0",
  ...fields,
});
const skillsLock = (skills, fields = {}) => JSON.stringify({ version: 1, skills, ...fields });
const table = (name, fields) =>
  [`[${name}]`, ...Object.entries(fields).map(([key, value]) => `${key} = ${JSON.stringify(value)}`)].join(
    "\n",
  );
const item = (list, fields) => table(`[${list}]`, fields);
const agentsToml = (...parts) => `${["version = 1", 'agents = ["claude"]', ...parts].join("\n")}\n`;
const apmYml = (packages, rest = "") =>
  `name: app\nversion: 1.0.0\ntarget: claude\ndependencies:\n  apm:\n${packages.map((line) => `    - ${line}\n`).join("")}${rest}`;
const apmLock = (...dependencies) => JSON.stringify({ lockfile_version: "1", dependencies });
const TDD = item("skills", { name: "tdd", source: "acme/kit" });

const leftOut = (result) =>
  notesOf(result, { code: "left-out", level: "warning" }).map(({ message }) => message);
const matching = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

describe("skills-lock.json", () => {
  test("stays on the default branch although there is a release, and leaves the original", async () => {
    const original = skillsLock({ tdd: locked("tdd") });
    const { project } = setUp({ "skills-lock.json": original });
    const result = await project.ok("import", "--target", "claude", "--json");
    expect(manifestOf(project)).toEqual({
      targets: ["claude"],
      sources: { "acme/kit": { ref: "main", skills: ["tdd"] } },
    });
    expect(project.read(".claude/skills/tdd/SKILL.md")).toBe(NEWER);
    expect(project.read("skills-lock.json")).toBe(original);
    expect(result.json()).toMatchObject({ file: "skills-lock.json", warnings: [] });
    await project.ok("check", "--sources");
    expect(screenOf(await project.ok("import"))).toMatchInlineSnapshot(`
      "exit 0
      --- stdout
      1 unchanged. Nothing to write.
      "
    `);
  });

  test("reads refs, URLs and folders, and finds a skill by its path or, once moved, by its name", async () => {
    const { project, source } = setUp({ "mine/own/SKILL.md": skill("own") });
    const other = source("team/tools", {
      "a/skills/lint/SKILL.md": skill("lint", "A.\n"),
      "b/skills/lint/SKILL.md": skill("lint", "B.\n"),
      "docs/guide/SKILL.md": skill("guide"),
    });
    const git = { source: other.url, sourceUrl: other.url, sourceType: "git" };
    project.write({
      "skills-lock.json": skillsLock({
        guide: { ...git, skillPath: "docs/guide/SKILL.md" },
        lint: { ...git, skillPath: "b/skills/lint/SKILL.md" },
        own: { source: "./mine", sourceType: "local" },
        tdd: locked("tdd", { ref: "v1.0.0", skillPath: "old/tdd/SKILL.md" }),
      }),
    });
    const result = await project.ok("import", "--target", "claude", "--json");
    expect(itemsOf(result)).toEqual(["skill:guide", "skill:lint", "skill:own", "skill:tdd"]);
    expect(project.read(".claude/skills/lint/SKILL.md")).toBe(skill("lint", "B.\n"));
    expect(project.read(".claude/skills/tdd/SKILL.md")).toBe(skill("tdd"));
    expect(manifestOf(project).sources["./mine"]).toEqual({ skills: ["own"] });
    await project.ok("check", "--sources");
  });

  test("says why each thing is left out, and imports the rest", async () => {
    const { project } = setUp({
      "skills-lock.json": skillsLock({
        tdd: locked("tdd", { colour: "red" }),
        triage: locked("triage", { ref: "v1.0.0" }),
        gone: locked("gone"),
        lost: locked("lost", { source: "acme/nowhere" }),
        site: { source: "example.com", sourceType: "well-known" },
        hostless: { source: "acme/kit", sourceType: "gitlab" },
        outside: { source: "../elsewhere", sourceType: "local" },
      }),
    });
    const result = await project.ok("import", "--target", "claude", "--json");
    expect(itemsOf(result)).toEqual(["skill:tdd"]);
    expect(leftOut(result)).toEqual(
      matching(
        /skill:triage from acme\/kit at v1\.0\.0: a source has one ref/,
        /skill:gone: acme\/kit at \w+ does not have it/,
        /the source acme\/nowhere: .*not found/,
        /elsewhere is outside the project/,
        /the key colour of skill:tdd/,
        /skill:site: .*well-known/,
        /skill:hostless: .*sourceUrl/,
      ),
    );
    await followHint(project, notesOf(result, { code: "left-out" })[0]);
    expect(project.read(".claude/skills/triage/SKILL.md")).toBe(skill("triage"));
  });
});

describe("agents.toml", () => {
  const agentsLock = (fields) => `version = 1\n${table("skills.tdd", { source: "acme/kit", ...fields })}\n`;

  test("installs the commit in agents.lock, and still follows the branch", async () => {
    const { project, released } = setUp();
    project.write({
      "agents.toml": agentsToml(TDD),
      "agents.lock": agentsLock({ resolved_commit: released }),
    });
    await project.ok("import");
    expect(lockOf(project).sources["acme/kit"]).toMatchObject({ ref: "main", commit: released });
    expect(project.read(".claude/skills/tdd/SKILL.md")).toBe(skill("tdd"));
    await project.ok("update", "--yes");
    expect(project.read(".claude/skills/tdd/SKILL.md")).toBe(NEWER);
  });

  test.each([
    ["is for another ref", (commit) => agentsLock({ resolved_ref: "v1.0.0", resolved_commit: commit }), []],
    [
      "names a commit that is gone",
      () => agentsLock({ resolved_commit: "ab".repeat(20) }),
      [/commit abababa/],
    ],
    ["is damaged", () => "<<<<<<< HEAD\n", [/the commits in agents\.lock/]],
  ])("takes the newest commit when the lock %s", async (_, lock, warnings) => {
    const { project, released, head } = setUp();
    project.write({ "agents.toml": agentsToml(TDD), "agents.lock": lock(released) });
    expect(leftOut(await project.ok("import", "--json"))).toEqual(matching(...warnings));
    expect(lockOf(project).sources["acme/kit"].commit).toBe(head);
  });

  test("expands a wildcard to skills alone, less those excluded or named elsewhere", async () => {
    const { project, source } = setUp();
    source("acme/more", { ...KIT, "skills/lint/SKILL.md": skill("lint") });
    project.write({
      "agents.toml": agentsToml(
        item("skills", { name: "*", source: "acme/more", exclude: ["triage"] }),
        item("skills", { name: "my-tdd", source: "acme/kit@v1.0.0", path: "skills/tdd" }),
        item("skills", { name: "tdd", source: "path:tools/red" }),
      ),
      "tools/red/SKILL.md": skill("tdd", "Ours.\n"),
    });
    expect(leftOut(await project.ok("import", "--json"))).toEqual([]);
    expect(manifestOf(project).sources).toEqual({
      "acme/more": { ref: "main", skills: ["lint"] },
      "acme/kit": { ref: "v1.0.0", skills: [{ name: "tdd", as: "my-tdd" }] },
      "./tools/red": { skills: ["tdd"] },
    });
  });

  test("maps harness names, and leaves out hooks, websites and settings", async () => {
    const { project } = setUp({
      "agents.toml": [
        'version = 1\nagents = ["claude", "vscode", "abacus"]',
        item("subagents", { name: "reviewer", source: "acme/kit", targets: ["claude"] }),
        item("skills", { name: "site", source: "https://skills.example.com" }),
        item("hooks", { event: "Stop", command: "echo done" }),
        table("trust", { github_orgs: ["acme"] }),
      ].join("\n"),
    });
    const result = await project.ok("import", "--json");
    expect(manifestOf(project)).toEqual({
      targets: ["claude", "copilot"],
      sources: { "acme/kit": { ref: "main", agents: [{ name: "reviewer", targets: ["claude"] }] } },
    });
    expect(leftOut(result)).toEqual(
      matching(/harness abacus/, /skill:site: .*website/, /hook 1 \(Stop\)/, /the key trust/),
    );
  });

  test("asks before a stdio server goes in, and writes nothing until then", async () => {
    const server = item("mcp", { name: "db", command: "npx", args: ["db-server"], env: ["DB_KEY"] });
    const { project } = setUp({ "agents.toml": agentsToml(TDD, server) });
    const { hint } = await refuses(project, "E_UNTRUSTED_EXEC", "import");
    await followHint(project, { hint: hint.replace(/^then: +/, "") });
    expect(manifestOf(project).mcp).toEqual({
      db: { command: "npx", args: ["db-server"], env: { DB_KEY: "${DB_KEY}" } },
    });
    expect(project.has(".claude/skills/tdd/SKILL.md")).toBe(true);
  });
});

describe("apm.yml", () => {
  const PACK = {
    "apm.yml": "name: pack\nversion: 1.0.0\ndependencies:\n  apm: [acme/kit/skills/tdd]\n",
    ".apm/skills/lint/SKILL.md": skill("lint"),
    ".apm/skills/fmt/SKILL.md": skill("fmt"),
    ".apm/agents/planner.agent.md": agent("planner"),
    ".apm/instructions/sql.instructions.md": "---\napplyTo: '**/*.sql'\n---\nQuote names.\n",
    "examples/demo/SKILL.md": skill("demo"),
  };

  test("expands a package, and brings what it depends on at the locked commit", async () => {
    const { project, source, released } = setUp({ ".apm/agents/own.agent.md": agent("own") });
    const pack = source("acme/pack", PACK, { tag: "v1.10.0" });
    const first = pack.git("rev-parse", "HEAD");
    pack.commit({}, { tag: "v1.10.1" });
    project.write({
      "apm.yml": apmYml(["{ git: acme/pack, ref: 1.10, skills: [lint] }"]),
      "apm.lock.yaml": apmLock(
        { repo_url: "acme/pack", host: "github.com", constraint: "1.10", resolved_commit: first },
        { repo_url: "acme/kit", virtual_path: "skills/tdd", depth: 2, resolved_commit: released },
      ),
    });
    expect(leftOut(await project.ok("import", "--json"))).toEqual([]);
    expect(manifestOf(project).sources).toEqual({
      "./.apm": { agents: ["own"] },
      "acme/pack": { ref: "1.10", skills: ["lint"], agents: ["planner"], instructions: ["sql"] },
      "acme/kit/skills/tdd": { ref: "main", skills: ["tdd"] },
    });
    expect(lockOf(project).sources["acme/pack"]).toMatchObject({ tag: "v1.10.0", commit: first });
    expect(project.read(".claude/skills/tdd/SKILL.md")).toBe(skill("tdd"));
  });

  test("keeps a skill's name when its package has a prompt of the same name", async () => {
    const { project, source } = setUp({ "apm.yml": apmYml(["acme/pack"]) });
    source("acme/pack", {
      ".apm/prompts/lint.prompt.md": "---\ndescription: Lint\n---\nRun it.\n",
      ".apm/skills/lint/SKILL.md": skill("lint"),
    });
    expect(itemsOf(await project.ok("import", "--json"))).toEqual(["skill:lint", "skill:prompts-lint"]);
    expect(project.read(".claude/skills/lint/SKILL.md")).toBe(skill("lint"));
  });

  test("without a lock, names what a package depends on", async () => {
    const { project, source } = setUp({ "apm.yml": apmYml(["acme/pack"]) });
    source("acme/pack", PACK);
    expect(leftOut(await project.ok("import", "--json"))).toEqual(
      matching(/acme\/kit\/skills\/tdd: only acme\/pack/),
    );
  });

  test("takes a single file, and only the skills of a repository that is no package", async () => {
    const { project, source } = setUp({
      "apm.yml": apmYml(["acme/kit#v1.0.0", "github.com/acme/pack/.apm/agents/planner.agent.md"]),
    });
    source("acme/pack", PACK);
    expect(itemsOf(await project.ok("import", "--json"))).toEqual([
      "agent:planner",
      "skill:tdd",
      "skill:triage",
    ]);
  });

  test("reads other hosts' shorthands, and keeps two repositories of one name apart", async () => {
    const { project, source, configureGit, mirror } = setUp({
      "apm.yml": apmYml(["git.example.com/group/sub/kit", "dev.azure.com/org/app/kit/skills/b"]),
    });
    source("group/sub/kit", { "skills/a/SKILL.md": skill("a") });
    source("org/app/_git/kit", { "skills/b/SKILL.md": skill("b") });
    for (const host of ["git.example.com", "dev.azure.com"])
      configureGit(`url.file://${mirror}/.insteadOf`, `https://${host}/`);
    await project.ok("import");
    expect(Object.values(manifestOf(project).sources)).toEqual([
      { url: "https://git.example.com/group/sub/kit", ref: "main", skills: ["a"] },
      { url: "https://dev.azure.com/org/app/_git/kit", ref: "main", root: "skills/b", skills: ["b"] },
    ]);
  });

  test("leaves a package's hook out with a command that installs it, and asks when it has nothing else", async () => {
    const { project, source } = setUp({ "apm.yml": apmYml(["acme/mixed"]) });
    source("acme/mixed", { ".apm/hooks/done.json": HOOKS, ".apm/skills/lint/SKILL.md": skill("lint") });
    source("acme/hooks", { ".apm/hooks/other.json": HOOKS });
    const result = await project.ok("import", "--json");
    expect(itemsOf(result)).toEqual(["skill:lint"]);
    const [{ pin }] = notesOf(result, { code: "left-out" });
    await project.ok("import", "--allow-exec", pin);
    expect(project.read(".claude/settings.json")).toContain("echo done");
    await refuses(project.write({ "apm.yml": apmYml(["acme/hooks"]) }), "E_UNTRUSTED_EXEC", "import");
  });

  test("carries self-defined servers, and leaves out registries, marketplaces and scripts", async () => {
    const rest = `  mcp:
    - io.example/search
    - name: docs
      registry: false
      transport: sse
      url: https://docs.example.com/mcp
      headers: { X-Team: "\${env:TEAM}", X-Zone: <ZONE> }
      oauth: { clientId: app }
  lsp: [gopls]
scripts: { start: make }
`;
    const { project } = setUp({
      "apm.yml": apmYml(["{ id: acme/kit, version: 1.0.0 }", "{ name: sec, marketplace: acme }"], rest),
    });
    const result = await project.ok("import", "--json");
    expect(manifestOf(project)).toEqual({
      targets: ["claude"],
      mcp: {
        docs: {
          url: "https://docs.example.com/mcp",
          type: "sse",
          headers: { "X-Team": "${TEAM}", "X-Zone": "${ZONE}" },
          oauth: { clientId: "app" },
        },
      },
    });
    expect(leftOut(result)).toEqual(
      matching(
        /acme\/kit: .*registry/,
        /sec: .*marketplace/,
        /io\.example\/search: .*registry/,
        /lsp/,
        /script start/,
      ),
    );
  });

  test("does not take a name in the default registry for a repository on GitHub", async () => {
    const registries = "registries: { main: { url: 'https://registry.example.com' }, default: main }\n";
    const { project } = setUp({ "apm.yml": apmYml(["acme/kit#v1.0.0"], registries) });
    const result = await project.ok("import", "--json");
    expect(itemsOf(result)).toEqual([]);
    expect(leftOut(result)[0]).toMatch(/acme\/kit#v1\.0\.0: .*registry/);
  });
});

describe("taking over", () => {
  const COPY = ".agents/skills/tdd/SKILL.md";

  test.each([
    ["a link for each skill", { ".claude/skills/tdd": link("../../.agents/skills/tdd") }],
    ["a link for the whole folder", { ".claude/skills": link("../.agents/skills") }],
    ["a copy for each harness", { ".claude/skills/tdd/SKILL.md": NEWER }],
  ])("owns what was installed with %s, so that remove deletes it", async (_, layout) => {
    const { project } = setUp({ "agents.toml": agentsToml(TDD), [COPY]: NEWER, ...layout });
    const before = contents(project);
    const result = await project.ok("import", "--target", "claude,codex", "--json");
    expect(outputs(project)).toEqual(before);
    expect(notesOf(result, { code: "adopted" })).toEqual([]);
    await project.ok("check");
    await project.ok("remove", "tdd");
    expect(project.files().filter((path) => path.endsWith("SKILL.md"))).toEqual([]);
  });

  test("stops at a file that differs, and the hint replaces it after a backup", async () => {
    const { project, home } = setUp({
      "agents.toml": agentsToml(TDD),
      [COPY]: skill("tdd", "My edit.\n"),
      ".claude/skills": link("../.agents/skills"),
    });
    await followHint(project, await refuses(project, "E_CONFLICT", "import"));
    expect(project.read(COPY)).toBe(NEWER);
    expect(savedState(home)).toContain(skill("tdd", "My edit.\n"));
  });

  test("says what git ignores, and which of the other tool's files stay", async () => {
    const { project } = setUp({
      "apm.yml": apmYml(["acme/kit/skills/tdd"]),
      "apm.lock.yaml": apmLock({
        repo_url: "acme/kit",
        virtual_path: "skills/tdd",
        deployed_files: [".agents/skills/tdd", COPY, ".claude/commands/old.md", "../outside"],
      }),
      [COPY]: NEWER,
      ".claude/commands/old.md": "Old.\n",
      ".agents/.gitignore": "/skills/tdd/\n",
    });
    const result = await project.ok("import", "--target", "codex", "--json");
    expect(noteText(result, { code: "manual-step" })).toMatch(
      /Git ignores \.agents\/skills\/tdd.*\.agents\/\.gitignore/,
    );
    expect(notesOf(result, { code: "kept" })[0].message).toMatch(/write: \.claude\/commands\/old\.md\.$/);
  });
});

describe("with a palm.yaml", () => {
  test("adds to it, and overrides no ref, entry, server or target", async () => {
    const { project, source } = setUp({
      "palm.yaml": `# Ours
targets: [codex]
sources:
  acme/kit: { ref: v1.0.0, skills: [{ name: tdd, as: red }] }
mcp:
  docs: { url: "https://ours.example.com/mcp" }
`,
    });
    source("acme/more", { "skills/red/SKILL.md": skill("red"), "skills/lint/SKILL.md": skill("lint") });
    await project.ok("install");
    const before = manifestOf(project);
    project.write({
      "agents.toml": agentsToml(
        TDD,
        item("skills", { name: "triage", source: "acme/kit" }),
        item("skills", { name: "*", source: "acme/more" }),
        item("mcp", { name: "docs", url: "https://theirs.example.com/mcp" }),
      ),
    });
    const result = await project.ok("import", "--json");
    expect(manifestOf(project)).toEqual({
      ...before,
      sources: { ...before.sources, "acme/more": { ref: "main", skills: ["lint"] } },
    });
    expect(project.read("palm.yaml")).toMatch(/^# Ours\n/);
    expect(leftOut(result)).toEqual(
      matching(
        /harness claude/,
        /mcp:docs/,
        /skill:triage .*one ref/,
        /skill:red from acme\/more: the name is taken/,
      ),
    );
  });
});

describe("finding the file", () => {
  test("asks which of several, with a hint that works from a subfolder", async () => {
    const { project, folder } = setUp({
      "skills-lock.json": skillsLock({ triage: locked("triage") }),
      "agents.toml": agentsToml(TDD),
    });
    const inside = folder("my project/src");
    await followHint(inside, await refuses(inside, "E_AMBIGUOUS", "import", "--target", "claude"));
    await inside.ok("import", "../agents.toml");
    expect(manifestOf(project).sources["acme/kit"].skills).toEqual(["tdd", "triage"]);
  });

  test.each([
    [
      ".agents/.skill-lock.json",
      skillsLock({ tdd: locked("tdd") }, { lastSelectedAgents: ["claude-code", "codex"] }),
    ],
    [".agents/agents.toml", agentsToml(TDD)],
    [".apm/apm.yml", apmYml(["acme/kit/skills/tdd"])],
  ])("-g reads ~/%s", async (path, text) => {
    const { project, home } = setUp();
    home.write({ [path]: text, ".claude/skills/tdd/SKILL.md": NEWER });
    await project.ok("import", "-g");
    expect(home.read(".palm/palm.yaml")).toMatch(/^targets: \[claude\]$/m);
    await project.ok("remove", "tdd", "-g");
    expect(home.has(".claude/skills/tdd")).toBe(false);
    expect(project.files()).toEqual([]);
  });

  test.each([
    ["E_NOT_FOUND", {}, []],
    ["E_NOT_FOUND", {}, ["apm.yml"]],
    ["E_USAGE", { "notes.txt": "" }, ["notes.txt"]],
    ["E_PARSE", { "package.json": "{}" }, ["package.json"]],
    ["E_PARSE", { "agents.toml": "version = 2\n" }, []],
    ["E_PARSE", { "apm.yml": "name: [\n" }, []],
    ["E_UNSAFE", { "apm.yml": link("../gitconfig") }, []],
  ])("refuses with %s: %j %j", async (code, files, args) => {
    await refuses(setUp(files).project, code, "import", ...args, "--target", "claude");
  });

  test("a dry run writes nothing, and so does a run that can reach no source", async () => {
    const { project } = setUp({ "agents.toml": agentsToml(TDD) });
    await refuses(project, "E_NETWORK", "import", "--offline");
    expect(itemsOf(await project.ok("import", "--dry-run", "--json"))).toEqual(["skill:tdd"]);
    expect(project.files()).toEqual(["agents.toml"]);
  });
});

test("no login or secret is saved or printed", async () => {
  const { project, home, configureGit, mirror } = setUp();
  const login = "https://me:hunter2@git.example.com";
  configureGit(`url.file://${mirror}/.insteadOf`, `${login}/`);
  project.write({
    "agents.toml": agentsToml(
      item("skills", { name: "tdd", source: `git:${login}/acme/kit` }),
      item("skills", { name: "lost", source: `git:${login}/acme/nowhere` }),
      item("skills", { name: "site", source: login }),
      item("skills", { name: "query", source: "git:https://git.example.com/acme/kit?t=hunter2" }),
      item("mcp", { name: "docs", url: `${login}/mcp` }),
      'headers = { Authorization = "Bearer hunter2" }',
    ),
  });
  const result = await project.ok("import", "--json");
  expect(itemsOf(result)).toEqual(["mcp:docs", "skill:tdd"]);
  expect(leftOut(result)).toHaveLength(3);
  expect(manifestOf(project).mcp.docs.headers).toEqual({ Authorization: "Bearer ${DOCS_TOKEN}" });
  const { "agents.toml": _original, ...saved } = project.snapshot();
  expect(JSON.stringify([result.output, saved, home.snapshot()])).not.toContain("hunter2");

  project.write({ "agents.toml": `version = 1\nsource = "${login}/acme/kit\n` });
  expect((await refuses(project, "E_PARSE", "import")).output).not.toContain("hunter2");
});

test("a skill from the autoskills registry comes from the repository that it names", async () => {
  const skills = { tdd: locked("tdd", { sourceType: "autoskills-registry", skillPath: undefined }) };
  const { project } = setUp({ "skills-lock.json": JSON.stringify({ version: 1, skills }) });
  await project.ok("import", "--target", "claude");
  expect(manifestOf(project).sources["acme/kit"].skills).toEqual(["tdd"]);
});

test("APM's target agent-skills alone gives the skills in .agents/skills", async () => {
  const { project } = setUp({
    "apm.yml": "name: a\ntarget: agent-skills\ndependencies:\n  apm: [acme/kit/skills/tdd]\n",
  });
  await project.ok("import");
  expect(project.has(".agents/skills/tdd/SKILL.md")).toBe(true);
});
