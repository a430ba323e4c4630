import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { createScratch, filesIn, temporaryFolder } from "../scripts/lib/scratch.mjs";

const inRepository = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

function throwawayFolder() {
  const folder = temporaryFolder("palm-test-");
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

function runScript(name, args = []) {
  const [home, temporary] = [throwawayFolder(), throwawayFolder()];
  const stdout = execFileSync(process.execPath, [inRepository(`scripts/${name}`), ...args], {
    cwd: home,
    env: { PATH: process.env.PATH, HOME: home, TMPDIR: temporary },
    encoding: "utf8",
    stdio: "pipe",
  });
  return { stdout, home, temporary };
}

const SKILL_FILES = [
  "pr-summary/SKILL.md",
  "release-notes/SKILL.md",
  "release-notes/scripts/unreleased.sh",
  "root-cause/SKILL.md",
  "root-cause/references/experiments.md",
];

const DEMO_FILES = [
  ...SKILL_FILES.flatMap((path) => [`.claude/skills/${path}`, `.agents/skills/${path}`]),
  ".claude/agents/reviewer.md",
  ".codex/agents/reviewer.toml",
  ".github/agents/reviewer.agent.md",
  ".cursor/agents/reviewer.md",
  ".gemini/agents/reviewer.md",
  ".opencode/agents/reviewer.md",
  ".claude/rules/tests.md",
  ".cursor/rules/tests.mdc",
  ".claude/rules/palm-imports.md",
  ".palm/rules/small-changes.md",
  ".claude/settings.json",
  ".codex/hooks.json",
  ".github/hooks/no-force-push.json",
  ".cursor/hooks.json",
  ".gemini/settings.json",
  ".mcp.json",
  ".codex/config.toml",
  ".vscode/mcp.json",
  ".cursor/mcp.json",
  "AGENTS.md",
  "GEMINI.md",
  "opencode.json",
  ".gitattributes",
  "palm.yaml",
  "palm.lock.yaml",
  ".opencode/palm-hooks/no-force-push.json",
  ".opencode/plugins/palm-bridge.js",
  ...[".gitattributes", "claude-hook.cjs", "claude-hook.sh"].map((name) => `.palm/bridge/${name}`),
].sort();

test("the demo installs the kit for six harnesses, shows what it wrote, and leaves the user's home alone", () => {
  const { stdout, home } = runScript("demo.mjs");
  const [, project] = /^The project is in (.+)$/m.exec(stdout);

  expect(filesIn(project).filter((path) => !path.startsWith("team-kit/"))).toEqual(DEMO_FILES);
  expect(stdout).toContain("$ palm install ./team-kit --all\n+ ");
  expect(stdout).toContain(DEMO_FILES.map((path) => `  ${path}\n`).join(""));
  expect(readFileSync(join(project, ".cursor/agents/reviewer.md"), "utf8")).toContain("\nreadonly: true\n");
  expect(stdout).toMatch(
    /adds 2 programs.*hook no-force-push.*mcp todos.*\n\$ palm install [^\n]*--allow-exec /s,
  );
  expect(filesIn(home)).toEqual([]);
});

test.each([
  ["git push --force", 2],
  ["npm test && git -C app push -uf origin main", 2],
  ["git push origin +main", 2],
  ["git push --force-with-lease", 0],
  ["git push origin fix && rm -f log", 0],
])("the kit's hook answers `%s` with exit code %i", (command, status) => {
  const hook = inRepository("examples/team-kit/hooks/no-force-push/check.mjs");
  const input = JSON.stringify({ tool_name: "Bash", tool_input: { command } });
  const result = spawnSync(process.execPath, [hook], { input, env: {}, encoding: "utf8" });
  expect(result).toMatchObject({ status, stderr: status ? expect.stringContaining("force-push") : "" });
});

test("the kit's server lists the whole repository's open comments, also from a subfolder", () => {
  const { home, project, git } = createScratch(throwawayFolder());
  mkdirSync(join(project, "docs"));
  writeFileSync(join(project, "app.js"), "start();\n// FIXME: stop\n");
  git("add", ".");
  const requests = [
    { id: 0, method: "initialize", params: { protocolVersion: "2025-06-18" } },
    { method: "notifications/initialized" },
    { id: 1, method: "tools/list" },
    { id: 2, method: "tools/call", params: { name: "list_todos" } },
    { id: 3, method: "resources/list" },
  ];
  const stdout = execFileSync(process.execPath, [inRepository("examples/team-kit/mcp/todos.mjs")], {
    cwd: join(project, "docs"),
    env: { PATH: process.env.PATH, HOME: home },
    input: requests.map((request) => `${JSON.stringify({ jsonrpc: "2.0", ...request })}\n`).join(""),
    encoding: "utf8",
  });

  expect(
    stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { id: 0, result: { capabilities: { tools: {} } } },
    { id: 1, result: { tools: [{ name: "list_todos" }] } },
    { id: 2, result: { content: [{ text: "app.js:2:// FIXME: stop\n" }], isError: false } },
    { id: 3, error: { code: -32601 } },
  ]);
});

test("the kit's release script lists the commits after the newest tag, or all when there is none", () => {
  const { home, project, git } = createScratch(throwawayFolder());
  const script = inRepository("examples/team-kit/skills/release-notes/scripts/unreleased.sh");
  const subjects = () => {
    const env = { PATH: process.env.PATH, HOME: home };
    return execFileSync(script, { cwd: project, env, encoding: "utf8" }).match(/Add \w+/g);
  };
  for (const subject of ["Add search", "Add export"]) git("commit", "--allow-empty", "-m", subject);
  expect(subjects()).toEqual(["Add search", "Add export"]);

  git("tag", "v1.0.0", "HEAD~1");
  expect(subjects()).toEqual(["Add export"]);
});

test("the benchmark reports a scenario and cleans up", () => {
  const { stdout, temporary } = runScript("bench.mjs", ["--runs", "1", "install-41-skills"]);

  expect(stdout).toMatch(/install-41-skills( +│ [1-9]\d*){4}/);
  expect(filesIn(temporary)).toEqual([]);
});
