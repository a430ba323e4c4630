import { execFileSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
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
  ...["small-changes", "tests"].flatMap((name) => [
    `.claude/rules/${name}.md`,
    `.github/instructions/${name}.instructions.md`,
    `.cursor/rules/${name}.mdc`,
    `.opencode/instructions/${name}.md`,
  ]),
  "AGENTS.md",
  "GEMINI.md",
  "opencode.json",
  "palm.yaml",
  "palm.lock.yaml",
].sort();

test("the demo installs the kit for six harnesses, shows what it wrote, and leaves the user's home alone", () => {
  const { stdout, home } = runScript("demo.mjs");
  const [, project] = /^The project is in (.+)$/m.exec(stdout);

  expect(filesIn(project).filter((path) => !path.startsWith("team-kit/"))).toEqual(DEMO_FILES);
  expect(stdout).toContain("$ palm install ./team-kit --all\n+ ");
  expect(stdout).toContain(DEMO_FILES.map((path) => `  ${path}\n`).join(""));
  expect(readFileSync(join(project, ".cursor/agents/reviewer.md"), "utf8")).toContain("\nreadonly: true\n");
  expect(filesIn(home)).toEqual([]);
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
