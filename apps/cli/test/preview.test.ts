import { describe, expect, test } from "vitest";
import { followHint, outputs, refuses } from "./support/checks";
import { allowing, GATE, group, json, onStop, ROOT } from "./support/programs";
import { screenOf } from "./support/screen";
import { agent, createWorld, skill, TRIO, withKit } from "./support/world";

const outcomes = (result) =>
  Object.fromEntries(result.json().items.map(({ name, targets }) => [name, targets]));
const places = (result, type) =>
  result
    .json()
    .findings.filter((finding) => finding.type === type)
    .map(({ path, line, targets }) => `${path}:${line} ${targets}`.trim());

/** The commands stand on lines 8, 12 and so on. */
const stops = (...commands) =>
  json({ hooks: { Stop: [{ hooks: commands.map((command) => ({ type: "command", command })) }] } });

test("it tells what each target makes of each entity, and writes nothing", async () => {
  const { folder, home } = createWorld();
  const plugin = folder("plugin").write({ ...TRIO, "agents/scout.md": agent("scout", "tools: Read") });
  const before = plugin.snapshot();
  const result = await plugin.ok("preview", ".", "--target", "claude,codex,pi", "--json");
  expect(outcomes(result)).toEqual({
    tdd: { claude: "unchanged", codex: "unchanged", pi: "unchanged" },
    reviewer: { claude: "unchanged", codex: "converted", pi: "skipped" },
    scout: { claude: "unchanged", codex: "lossy", pi: "skipped" },
    style: { claude: "unchanged", codex: "converted", pi: "converted" },
  });
  expect(plugin.snapshot()).toEqual(before);
  expect(home.files()).toEqual([]);
  expect(screenOf(await plugin.ok("preview", ".", "scout", "--target", "codex,pi"))).toMatchInlineSnapshot(`
    "exit 0
    --- stdout
    entity	codex	pi
    agent:scout	loses something	skipped

    agents/scout.md:4 (codex)
      Tool restriction widened. The agent may use WebSearch.
      fix: Allow as much in the source, if that is safe, or else leave that harness out of --target.

    agents/scout.md:1 (pi)
      Skipped: the harness has no agent files.
      fix: If that harness does not matter, leave it out of --target.
    --- stderr
    1 entity for 2 targets: 2 findings.
    "
  `);
});

describe("with no option", () => {
  const FIVE = {
    ...onStop(["echo done"]),
    "skills/tdd/SKILL.md": skill("tdd"),
    "commands/fix.md": "Fix $ARGUMENTS.\n",
    "agents/scout.md": agent("scout", "color: blue", "tools: Read, Grep, Glob"),
    ".mcp.json": json({ mcpServers: { docs: { command: "docs", env: { TOKEN: "${TOKEN}" } } } }),
  };
  const heightOf = ({ output }) =>
    output
      .trimEnd()
      .split("\n")
      .reduce((sum, { length }) => sum + (Math.ceil(length / 80) || 1), 0);

  test("it is one screen, and --verbose has the rest", async () => {
    const plugin = createWorld().folder("plugin").write(FIVE);
    const [short, long] = await Promise.all([
      plugin.ok("preview", "."),
      plugin.ok("preview", ".", "--verbose"),
    ]);
    expect(heightOf(short)).toBeLessThanOrEqual(40);
    expect(short.stdout).toMatch(/^entity +claude +codex +copilot +cursor +gemini +opencode +\d+ more$/m);
    expect(short.stdout).toMatch(/^agent:scout += +! +~ +! +~ +~ +~!-$/m);
    expect(short.stdout).toMatch(/^commands\/fix.md:1 \(codex, .*\n {2}\$ARGUMENTS .*\n {2}fix: /m);
    for (const detail of ["Dropped: color", "has no agent files", "echo done"]) {
      expect(short.output).not.toContain(detail);
      expect(long.stdout).toContain(detail);
    }
  });

  test("a large source is one screen too, which counts what it leaves out", async () => {
    const agents = Array.from({ length: 30 }, (_, n) => [`agents/a${n}.md`, agent(`a${n}`, `limit${n}: 1`)]);
    const plugin = createWorld()
      .folder("plugin")
      .write({ ...FIVE, ...Object.fromEntries(agents) });
    const result = await plugin.ok("preview", ".");
    expect(heightOf(result)).toBeLessThanOrEqual(40);
    expect(result.stdout).toMatch(/^agent \(30\) += +! /m);
    expect(result.stdout).toMatch(/^--verbose shows \d+ more findings/m);
  });
});

test("each loss has the line of its cause, and a fix", async () => {
  const { project } = withKit({
    "agents/scout.md": agent("scout", "color: red", "tools: Bash(git:*)"),
    "rules/sql.md": "---\n# For the database\npaths: [db/**]\nowner: db\n---\nMigrate.\n",
    "hooks/hooks.json": json({ hooks: { SessionEnd: [group("echo a")], PreCompact: [group("echo b")] } }),
    ".mcp.json": json({
      mcpServers: {
        a: { url: "https://a.example.com", note: 1 },
        b: { url: "https://b.example.com", note: 2 },
      },
    }),
  });
  const result = await project.ok("preview", "acme/kit", "--target", "gemini", "--json");
  expect(places(result, "loss")).toEqual(
    [
      ".mcp.json:5",
      ".mcp.json:9",
      "agents/scout.md:4",
      "agents/scout.md:5",
      "hooks/hooks.json:13",
      "rules/sql.md:4",
    ].map((place) => `${place} gemini`),
  );
  for (const { fix } of result.json().findings) expect(fix).not.toBe("");
});

test("it reports what would be rejected as written, and scripts that cannot be resolved", async () => {
  const { project } = withKit(
    onStop([`sh "${ROOT}/hooks/gone.sh"`], {
      "skills/tdd/SKILL.md": "---\ndescription: Test first\nname: other\n---\n".replace(
        "other",
        "Test Driven",
      ),
      "skills/leaky/SKILL.md": skill("leaky"),
      "skills/leaky/notes.md": `\n\nghp_${"k9Qz7Lm2Xw4R".repeat(3)}\n`,
      "tools/.mcp.json": '{\n  "mcpServers": oops\n}',
    }),
  );
  const result = await project.ok("preview", "acme/kit", "--target", "claude,codex", "--json");
  expect(places(result, "rejected")).toEqual([
    "skills/leaky/notes.md:3",
    "skills/tdd/SKILL.md:3 codex",
    "tools/.mcp.json:2",
  ]);
  expect(places(result, "unresolved")).toEqual(["hooks/hooks.json:8"]);
  expect(outcomes(result).gate).toEqual({ claude: "skipped", codex: "skipped" });
});

test("a refusal points at its file and line, however that file is named", async () => {
  const secret = `ghp_${"k9Qz7Lm2Xw4R".repeat(3)}`;
  const { project } = withKit({
    "skills/spaced/SKILL.md": skill("spaced"),
    "skills/spaced/my notes.md": `\n\n${secret}\n`,
    "skills/bare/SKILL.md": skill("bare"),
    "skills/bare/Makefile": `\n${secret}\n`,
    "skills/odd/SKILL.md": skill("odd"),
    "skills/odd/read me.md": "\n\n\nA\u200Bb\n",
    "my tools/.mcp.json": '{\n  "mcpServers": oops\n}',
    "hooks/hooks.json": json({ hooks: { Stop: [group("echo a")] } }),
    "hooks/hooks-cursor.json": json({ version: 1, hooks: { stop: [{ command: `sh ${ROOT}/gone.sh` }] } }),
  });
  const result = await project.ok("preview", "acme/kit", "--target", "claude", "--json");
  expect(places(result, "rejected")).toEqual([
    "my tools/.mcp.json:2",
    "skills/bare/Makefile:2",
    "skills/odd/read me.md:4",
    "skills/spaced/my notes.md:3",
  ]);
  expect(places(result, "unresolved")).toEqual(["hooks/hooks-cursor.json:6"]);
});

test.each([
  [
    "a script of another harness's file",
    {
      "hooks/hooks.json": stops("echo a"),
      "hooks/hooks-cursor.json": json({ version: 1, hooks: { stop: [{ command: "sh ./gone.sh" }] } }),
    },
    "hooks/hooks-cursor.json:6",
  ],
  [
    "a script whose name begins another's",
    { "a.sh.d/b.sh": "", "hooks/hooks.json": stops(`sh ${ROOT}/a.sh.d/b.sh`, `sh ${ROOT}/a.sh`) },
    "hooks/hooks.json:12",
  ],
  [
    "a script that the description mentions",
    { "hooks/hooks.json": stops("sh ./bin/lint.sh").replace("{", '{\n"description": "Runs lint.sh",') },
    "hooks/hooks.json:9",
  ],
  [
    "a hidden character in a command",
    { "hooks/hooks.json": stops("echo a", "echo \u202E") },
    "hooks/hooks.json:12",
  ],
  [
    "a server with a misspelt key",
    { ".mcp.json": json({ mcpServers: { a: { url: "https://a.example.com" }, b: { comand: "npx" } } }) },
    ".mcp.json:6",
  ],
  ["a list in place of servers", { ".mcp.json": "[1]" }, ".mcp.json:1"],
  ["a list in place of hooks", { "hooks/hooks.json": "[1]" }, "hooks/hooks.json:1"],
  ["servers that are not JSON", { ".mcp.json": "{\n  oops\n}" }, ".mcp.json:2"],
  [
    "a file that the manifest names in vain",
    { ".claude-plugin/plugin.json": json({ name: "box", hooks: "./gone.json" }) },
    ".claude-plugin/plugin.json:3",
  ],
])("a plugin's finding points at %s", async (_, files, place) => {
  const { project } = withKit({
    ".claude-plugin/plugin.json": json({ name: "box" }),
    "skills/tdd/SKILL.md": skill("tdd"),
    ...files,
  });
  for (const names of [[], ["plugin:box"]]) {
    const result = await project.ok("preview", "acme/kit", ...names, "--target", "claude", "--json");
    expect([...places(result, "rejected"), ...places(result, "unresolved")]).toEqual([place]);
  }
});

test("what a broken plugin lacks is said when it is listed and installed, too", async () => {
  const { project } = withKit({
    ".claude-plugin/plugin.json": json({ name: "box", agents: ["./gone.md"] }),
    "skills/tdd/SKILL.md": skill("tdd"),
    ".mcp.json": "{ oops",
  });
  expect(screenOf(await project.ok("install", "acme/kit"))).toMatchInlineSnapshot(`
    "exit 0
    --- stdout
    skill	tdd	About tdd
    mcp	mcp-json	[cannot be installed] .mcp.json:1: invalid symbol.
    plugin	box	[2 members]
    --- stderr
    3 offered by acme/kit [COMMIT]. Add names, a glob or --all to install.
    "
  `);
  expect(screenOf(await project.ok("describe", "source", "acme/kit"))).toMatchInlineSnapshot(`
    "exit 0
    --- stdout
    acme/kit
      url       https://github.com/acme/kit
      ref       main
      version   [COMMIT]
      found by  .claude-plugin/plugin.json, conventions
      offers    1 skill, 1 MCP server, 1 plugin
      passed over: .claude-plugin/plugin.json names ./gone.md, which is not in the source.
    "
  `);
  expect(screenOf(await project.ok("install", "acme/kit", "plugin:box"))).toMatchInlineSnapshot(`
    "exit 0
    --- stdout
    + plugin  box  acme/kit [COMMIT]  1 skill
    i Saved ref: main for acme/kit, since it has no release tag. Edit palm.yaml to follow another.
    2 added. 5 files changed.
    i gemini: Loads once you trust the project in the harness.
    --- stderr
    ! mcp:mcp-json: Left out. .mcp.json:1: invalid symbol.
    ! plugin:box: .claude-plugin/plugin.json names ./gone.md, which is not in the source.
    "
  `);
  expect(project.has(".claude/skills/tdd/SKILL.md")).toBe(true);
});

test("a manifest may name the usual folder of a kind that the plugin does not have", async () => {
  const { project } = withKit({
    ".claude-plugin/plugin.json": json({ name: "box", skills: "./skills/" }),
    "agents/scout.md": agent("scout"),
  });
  const preview = await project.ok("preview", "acme/kit", "--target", "claude", "--json");
  expect(preview.json().findings).toEqual([]);
  expect((await project.ok("install", "acme/kit", "plugin:box")).stderr).not.toContain("./skills/");
  expect(project.has(".claude/agents/scout.md")).toBe(true);
});

test("a finding names a missing script whole, and says when a hidden character is in a file's name", async () => {
  const { project } = withKit({
    "hooks/hooks.json": stops(`sh "${ROOT}/my lint.sh"`),
    "skills/tdd/SKILL.md": skill("tdd"),
    "skills/tdd/a\u200Bb.md": "One.\nTwo.\n",
  });
  expect(
    (await project.ok("preview", "acme/kit", "--target", "claude", "--json")).json().findings,
  ).toMatchObject([
    { line: 8, message: expect.stringContaining("my lint.sh") },
    { line: 1, message: expect.stringMatching(/^The name of .* holds U\+200B/) },
  ]);
});

test("it reports files that a skill or an agent names and the source lacks, and a server's literal secret", async () => {
  const { project } = withKit({
    "skills/tdd/SKILL.md":
      "---\nname: tdd\ndescription: Test first\n---\nSee [a](here.md), [b](https://example.com/b.md), `[c](code.md)`.\nSee [d](gone.md#top).\nRun ${CLAUDE_SKILL_DIR}/gone.sh.\n```\n[e](sample.md)\n```\n",
    "skills/tdd/here.md": "Here.\n",
    "agents/scout.md": `---\nname: scout\ndescription: Looks\n---\nRun ${ROOT}/scripts/gone.sh\n`,
    ".mcp.json": json({
      mcpServers: {
        a: { command: "npx", env: { TOKEN: "your-token-here" } },
        b: { command: "npx", env: { TOKEN: `ghp_${"k9Qz7Lm2Xw4R".repeat(3)}` } },
      },
    }),
  });
  const result = await project.ok("preview", "acme/kit", "--target", "claude", "--json");
  expect(places(result, "unresolved")).toEqual([
    "agents/scout.md:5",
    "skills/tdd/SKILL.md:6",
    "skills/tdd/SKILL.md:7",
  ]);
  expect(places(result, "rejected")).toEqual([".mcp.json:12"]);
  expect(result.stdout).not.toContain("k9Qz7Lm2Xw4R");
});

test("a fix suits its cause, and a plain command passes --strict", async () => {
  const { project } = withKit({
    "commands/ship.md": "Ship it.\n",
    "skills/tdd/SKILL.md": "---\nname: tdd\ndescription: Test first\nwhen: a: b: [c\n---\n",
    "hooks/hooks.json": json({ hooks: { PreTooluse: [group("echo a")], Stop: [group("echo b")] } }),
  });
  await project.ok("preview", "acme/kit", "ship", "--target", "claude,codex", "--strict");
  const fixes = async (name, target) => {
    const { findings } = (await project.ok("preview", "acme/kit", name, "--target", target, "--json")).json();
    return findings.map(({ line, fix }) => `${line} ${fix}`);
  };
  expect(await fixes("tdd", "codex")).toEqual(["4 Put the value in double quotes."]);
  expect(await fixes("hook:*", "claude")).toEqual(["3 Did you mean PreToolUse?"]);
  expect(await fixes("hook:*", "pi")).toEqual([expect.stringMatching(/^1 If that harness does not matter/)]);
  expect(await fixes("hook:*", "opencode")).toEqual([
    "3 Did you mean PreToolUse?",
    expect.stringContaining("leave it out of --target"),
  ]);
});

test("it shows the review that an install shows, with the same hash", async () => {
  const { project } = withKit(GATE, "claude,codex");
  const previewed = await project.ok("preview", "acme/kit", "--target", "claude,codex", "--json");
  const planned = await project.ok("install", "acme/kit", "plugin:gate", "--dry-run", "--json");
  expect(previewed.json().programs).toHaveLength(1);
  expect(previewed.json().programs).toEqual(planned.json().programs);
});

test("--strict fails on a finding, for the targets that are named", async () => {
  const { project } = withKit(GATE);
  const strict = ["preview", "acme/kit", "--target", "claude,gemini,pi", "--strict"];
  const refused = await refuses(project, "E_CHECK", ...strict);
  expect(screenOf(refused)).toMatchInlineSnapshot(`
    "exit 1
    --- stdout
    entity	claude	gemini	pi
    skill:tdd	unchanged	unchanged	unchanged
    hook:gate	converted	converted	skipped

    hooks/hooks.json:1 (pi)
      Skipped: the harness's hooks are code extensions, not commands.
      fix: If that harness does not matter, leave it out of --target.
    --- stderr
    2 entities for 3 targets: 1 finding. Users will be asked about 1 program; see --review.
    x E_CHECK: The preview has 1 finding. To check only the targets that have none:
        palm preview acme/kit --target claude,gemini --strict
    "
  `);
  await followHint(project, refused);
  await project.ok("preview", "acme/kit", "--target", "gemini", "--strict", "--bridge");
});

test("--out writes what an install would, and a kind with no project scope under home/", async () => {
  const { project, folder } = withKit({ ...GATE, ...TRIO }, "codex");
  const out = folder("out");
  await project.ok("preview", "acme/kit", "--target", "codex,hermes", "--out", out.path);
  await allowing(project, "install", "acme/kit", "plugin:gate");
  expect(folder("out/codex").snapshot()).toEqual(outputs(project));
  expect(out.read("hermes/home/.hermes/config.yaml")).toContain("pre_tool_call");
});

test("--out replaces the last preview's files, and none of yours", async () => {
  const { project, folder } = withKit(TRIO);
  const out = folder("out");
  const preview = ["preview", "acme/kit", "--target", "claude", "--out", out.path];
  await project.ok(...preview);
  out.write({ "claude/mine.md": "Mine.\n", "claude/.claude/rules/style.md": "Edited.\n" });
  await project.ok(...preview, "tdd");
  expect(out.files().filter((path) => !path.includes("tdd"))).toEqual([
    ".palm-preview.json",
    "claude/.claude/rules/style.md",
    "claude/mine.md",
  ]);
  await refuses(out, "E_CONFLICT", ...preview);
});

test("a wrong name or target gets a hint that works", async () => {
  const { project } = withKit(TRIO);
  await followHint(project, await refuses(project, "E_NOT_FOUND", "preview", "acme/kit", "tdx"));
  await followHint(project, await refuses(project, "E_USAGE", "preview", "acme/kit", "--target", "codx"));
});
