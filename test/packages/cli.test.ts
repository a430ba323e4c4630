import { readFileSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { filesIn } from "../../scripts/lib/scratch.mjs";
import { CLI, copyExample, copyWorkingTree, manifestIn, PACKAGES, toolPath } from "./support/checkout";
import { createMachine } from "./support/machine";

const { run, git, newFolder } = createMachine();

const install = (prefix, spec, ...flags) =>
  run(newFolder(), ["npm", "install", "--global", "--allow-git=all", "--prefix", prefix, spec, ...flags]);

/** As the README says, npm 10 cannot install from git over a copy. It fails before it runs any of our code. */
async function replaceFromGit(prefix, url) {
  const { stdout: version } = await run(prefix, ["npm", "--version"]);
  if (version.startsWith("10."))
    await run(prefix, ["npm", "uninstall", "--global", "--prefix", prefix, CLI.name]);
  await install(prefix, url);
}

async function commitAll(folder) {
  await git(folder, "add", "--all");
  await git(folder, "commit", "--quiet", "--message", "Change");
}

async function createRepository() {
  const folder = newFolder();
  copyWorkingTree(folder);
  await git(folder, "init", "--quiet", "--initial-branch=main");
  await commitAll(folder);
  return { folder, url: `git+${pathToFileURL(folder)}` };
}

async function expectWorkingPalm(prefix, version) {
  const project = newFolder();
  const palm = (args, options) => run(project, [join(prefix, "bin/palm"), ...args], options);
  const read = (path) => readFileSync(join(project, path), "utf8");
  await git(project, "init", "--quiet");
  copyExample("team-kit", project);
  expect((await palm(["--version"])).stdout.trim()).toBe(version);

  const request = ["install", "./team-kit", "skill:root-cause", "hook:no-force-push", "--target", "claude"];
  const refusal = await palm(request, { mayFail: true });
  const [, pin] = /--allow-exec '?([^\s']+)/.exec(refusal.stdout + refusal.stderr) ?? [];
  expect(pin, refusal.stderr).toContain("hook:no-force-push");
  await palm([...request, "--allow-exec", pin]);
  expect(read(".claude/skills/root-cause/SKILL.md")).toBe(read("team-kit/skills/root-cause/SKILL.md"));

  const { command } = JSON.parse(read(".claude/settings.json")).hooks.PreToolUse[0].hooks[0];
  const variables = {
    CLAUDE_PROJECT_DIR: project,
    CALL: JSON.stringify({ tool_name: "Bash", tool_input: { command: "git push --force" } }),
  };
  const hook = await run(project, ["sh", "-c", `echo "$CALL" | (${command})`], { variables, mayFail: true });
  expect(hook).toMatchObject({ code: 2, stderr: expect.stringContaining("force-push") });

  const installed = join(prefix, "lib/node_modules", CLI.name);
  const bytes = filesIn(installed).reduce((sum, path) => sum + statSync(join(installed, path)).size, 0);
  expect(realpathSync(join(prefix, "bin/palm"))).toContain(`${installed}/`);
  expect(bytes).toBeLessThan(2_000_000);
}

test("the tarball installs without a registry, also over itself", async () => {
  const prefix = newFolder();
  await install(prefix, CLI.tarball, "--offline");
  await expectWorkingPalm(prefix, CLI.version);

  await install(prefix, CLI.tarball, "--offline");
  await expectWorkingPalm(prefix, CLI.version);
});

test("a git URL installs, and a release that Changesets versioned then replaces it", async () => {
  const [prefix, { folder, url }] = [newFolder(), await createRepository()];
  await install(prefix, url);
  await expectWorkingPalm(prefix, CLI.version);

  // A major change gives the same version whatever other changesets are waiting.
  const next = `${Number.parseInt(CLI.version, 10) + 1}.0.0`;
  writeFileSync(join(folder, ".changeset/sample.md"), '---\n"@palm/testkit": major\n---\n\nA sample.\n');
  await run(folder, ["npm", "run", "release"], {
    variables: { PATH: `${dirname(toolPath("changeset"))}:${process.env.PATH}` },
  });
  expect(manifestIn(folder).version).toBe(next);
  for (const each of PACKAGES) expect(manifestIn(join(folder, each.folder)).version, each.name).toBe(next);

  await commitAll(folder);
  await replaceFromGit(prefix, url);
  await expectWorkingPalm(prefix, next);
});

test("a copy from git and one from the tarball replace each other", async () => {
  const [prefix, { url }] = [newFolder(), await createRepository()];
  const binary = () => realpathSync(join(prefix, "bin/palm"));
  await install(prefix, CLI.tarball);

  await replaceFromGit(prefix, url);
  expect(binary()).toMatch(/@palm\/cli\/apps\/cli\/dist\/palm\.js$/);
  await expectWorkingPalm(prefix, CLI.version);

  await install(prefix, CLI.tarball);
  expect(binary()).toMatch(/@palm\/cli\/dist\/palm\.js$/);
  await expectWorkingPalm(prefix, CLI.version);
});
