import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readdirSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { contents, filesIn, listOf, manifestOf, markdown, refuses, written } from "./support/checks";
import { allowing, fireAll, GATE, handlersOf, onStop, ROOT, script, servers } from "./support/programs";
import { agent, BINARY, executable, SIX, skill, TRIO, withKit } from "./support/world";

const DOCS = servers({ docs: { type: "http", url: "https://docs.example/mcp" } });
const PLUGIN = ["install", "acme/kit", "plugin:gate"];
const HOOKED = ["claude", "codex", "copilot", "cursor", "gemini"];

describe("what is the user's", () => {
  test("skills and AGENTS.md text stay through an install, an update and a removal", async () => {
    const { project, kit } = withKit(TRIO);
    const own = { ".claude/skills/own/SKILL.md": skill("own"), ".agents/skills/own/SKILL.md": skill("own") };
    const before = contents(project.write({ ...own, "AGENTS.md": "# Ours\n\nBe kind." }));
    await project.ok("install", "acme/kit", "--all");
    kit.commit({ "rules/style.md": "Write less.\n" });
    await project.ok("update", "-y");
    expect(project.snapshot()).toMatchObject(own);
    expect(project.read("AGENTS.md")).toMatch(/^# Ours\n\nBe kind\.\n.*Write less/s);
    await project.ok("remove", "acme/kit", "--all");
    expect(contents(project)).toEqual(before);
  });

  test("a file added inside a skill outlives an update that prunes its folder, and a removal", async () => {
    const { project, kit } = withKit(TRIO, "claude");
    const own = { ".claude/skills/tdd/notes/own.md": "Our notes.\n" };
    await project.ok("install", "acme/kit", "tdd");
    kit.commit({ "skills/tdd/notes": null });
    await project.write(own).ok("update", "-y");
    expect(filesIn(project, ".claude/skills/tdd")).toEqual(["SKILL.md", "notes/own.md"]);
    await project.ok("remove", "tdd");
    expect(contents(project)).toEqual(own);
  });

  test("a malformed settings.json is named with its line, and the plugin's skill is not written either", async () => {
    const { project } = withKit(GATE);
    project.write({ ".claude/settings.json": '{\n  "model": "ours"\n  "hooks": {}\n}\n' });
    expect((await refuses(project, "E_PARSE", ...PLUGIN)).stderr).toMatch(
      /\.claude\/settings\.json(:|.*line )3\b/,
    );
  });

  test("the broken config of a harness that is no target is never opened", async () => {
    const { project, kit } = withKit({ ...GATE, ...DOCS }, "claude");
    // Whoever opens a pipe that no one writes to waits forever, so this test could not end.
    project.write({ ".codex/config.toml": "= = =\n", ".cursor/keep": "", ".gemini/keep": "" });
    const pipes = [".cursor/mcp.json", ".cursor/hooks.json", ".gemini/settings.json", "opencode.json"];
    execFileSync("mkfifo", pipes, { cwd: project.path });
    const results = [await allowing(project, ...PLUGIN), await project.ok("check", "--strict")];
    kit.commit({ "skills/tdd/SKILL.md": skill("tdd", "Newer.\n") });
    results.push(await project.ok("update", "-y"), await project.ok("remove", "plugin:gate"));
    for (const { output } of results) expect(output).not.toMatch(/\.codex|\.cursor|\.gemini|opencode/);
    expect(project.read(".codex/config.toml")).toBe("= = =\n");
  });
});

describe("hooks", () => {
  test("one that reads a SKILL.md and runs a sibling works in every harness", async () => {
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
    for (const target of HOOKED) expect(await fireAll(world, target), target).toEqual(["sibling\nDo tdd."]);
  });

  test("installing twice, or from a renamed checkout, leaves one entry and no absolute path", async () => {
    const { project, folder, root } = withKit(GATE);
    await allowing(project, ...PLUGIN);
    const before = project.snapshot();
    await project.ok(...PLUGIN);
    renameSync(project.path, join(root, "renamed"));
    const renamed = folder("renamed");
    await renamed.ok(...PLUGIN);
    await renamed.ok("install", "--force");
    expect(renamed.snapshot()).toEqual(before);
    for (const target of HOOKED) expect(handlersOf(renamed, target), target).toHaveLength(1);
    expect(JSON.stringify(before)).not.toContain(root);
  });
});

/** Runs the binary, which gets SIGKILL just before its `count`th rename or delete of a file in the project. */
async function killedAt({ project, env, folder }, count, args) {
  const preload = folder("preload").write({
    "kill.mjs": `import fs from "node:fs";
      import { syncBuiltinESMExports } from "node:module";
      let left = ${count};
      for (const name of ["renameSync", "unlinkSync", "rmSync"]) {
        const real = fs[name];
        fs[name] = (...args) => {
          const isInProject = args.some((arg) => String(arg).startsWith(${JSON.stringify(project.path)}));
          if (isInProject && --left === 0) process.kill(process.pid, "SIGKILL");
          return real(...args);
        };
      }
      syncBuiltinESMExports();`,
  });
  const words = ["--import", pathToFileURL(join(preload.path, "kill.mjs")).href, BINARY, ...args];
  const [, signal] = await once(
    spawn(process.execPath, words, { cwd: project.path, env, stdio: "ignore" }),
    "exit",
  );
  return signal === "SIGKILL";
}

describe("kill -9", () => {
  test("in the middle of an install is made good by the same command, with no orphan", async () => {
    const [world, calm] = [withKit(TRIO), withKit(TRIO)];
    const install = ["install", "acme/kit", "--all"];
    expect(await killedAt(world, 5, install)).toBe(true);
    expect(written(world.project).length).toBeGreaterThan(0);
    await Promise.all([world.project.ok(...install), calm.project.ok(...install)]);
    expect(contents(world.project)).toEqual(contents(calm.project));
    await world.project.ok("remove", "acme/kit", "--all");
    expect(written(world.project)).toEqual([]);
  });

  test("at any point of a reinstall leaves the registered hook its script", async () => {
    const version = (name) =>
      onStop([`sh "${ROOT}/hooks/${name}.sh"`], { [`hooks/${name}.sh`]: script(`echo ${name}`) });
    const world = withKit(version("old"), "claude");
    const { project, kit } = world;
    await allowing(project, ...PLUGIN);
    kit.commit({ "hooks/old.sh": null, ...version("new") });
    const pins = /--allow-exec '?([^\s']+)/.exec((await project.palm("update", "-y")).stderr)[1];
    const seen = new Set();
    // Each run first undoes the one before, so the kills also land in the recovery.
    for (let count = 1; await killedAt(world, count, ["update", "-y", "--allow-exec", pins]); count++) {
      seen.add((await fireAll(world, "claude")).join());
    }
    expect([...seen]).toEqual(["old", "new"]);
    await project.ok("check", "--strict");
  });
});

describe("conversion", () => {
  test("a secret that is set while installing is written as a reference", async () => {
    const headers = { Authorization: "Bearer ${DOCS_TOKEN}" };
    const { project, home } = withKit(
      servers({ docs: { type: "http", url: "https://docs.example/mcp", headers } }),
    );
    const { output } = await allowing(project, "install", "acme/kit", "mcp:docs", {
      env: { DOCS_TOKEN: "swordfish" },
    });
    expect(written(project)).toHaveLength(SIX.split(",").length);
    for (const path of written(project)) expect(project.read(path), path).toContain("DOCS_TOKEN");
    expect(JSON.stringify([project.snapshot(), home.snapshot(), output])).not.toContain("swordfish");
  });

  test("applyTo splits at the comma between globs, and not at one in braces", async () => {
    const rule = '---\napplyTo: "a/**, b/*.{ts,tsx}"\n---\nBe typed.\n';
    const { project } = withKit({ "instructions/typed.instructions.md": rule }, "claude");
    await project.ok("install", "acme/kit", "typed");
    expect(listOf(markdown(project.read(".claude/rules/typed.md")).head.paths)).toEqual([
      "a/**",
      "b/*.{ts,tsx}",
    ]);
  });

  test("OpenCode gets neither a Claude agent's list of tools nor its colour's name, which stop it from starting", async () => {
    const { project } = withKit(
      { "agents/scout.md": agent("scout", "tools: Read, Grep", "color: cyan") },
      "opencode",
    );
    await project.ok("install", "acme/kit", "scout");
    const { head } = markdown(project.read(".opencode/agents/scout.md"));
    expect(head.tools).toBeUndefined();
    expect(head.color ?? "#000000").toMatch(/^#[\da-f]{6}$/i);
    expect(["*", "read", "grep"].filter((key) => key in head.permission)).toEqual([]);
    expect(head.permission.edit ?? head.permission["*"]).toBe("deny");
  });
});

test("the plan of an update names the skills and the files that are gone upstream", async () => {
  const { project, kit } = withKit(
    { ...GATE, ...TRIO, "hooks/old.txt": "Old.\n", "skills/lint/SKILL.md": skill("lint") },
    "claude",
  );
  await allowing(project, "install", "acme/kit", "tdd", "lint", "hook:gate");
  kit.commit({ "skills/lint": null, "skills/tdd/notes": null, "hooks/old.txt": null });
  const { output } = await project.ok("update", "--dry-run");
  expect(output).toMatch(/lint.*gone upstream/);
  expect(output).toMatch(/skill:tdd.*deleted: \.claude\/skills\/tdd\/notes\/steps\.md/);
  expect(output).toMatch(/hook:gate.*deleted: .*hooks\/old\.txt/);
  await allowing(project, "update", "-y");
  expect(written(project).filter((path) => /lint|steps|old/.test(path))).toEqual([]);
});

test("two installs at once from two sources both end up in the manifest", async () => {
  const { project, source } = withKit(TRIO, "claude");
  source("acme/more", { "skills/lint/SKILL.md": skill("lint") });
  await Promise.all([project.ok("install", "acme/kit", "tdd"), project.ok("install", "acme/more", "lint")]);
  expect(manifestOf(project).sources).toMatchObject({
    "acme/kit": { skills: ["tdd"] },
    "acme/more": { skills: ["lint"] },
  });
  await project.ok("check", "--strict");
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

test("an entry that is narrowed to some targets stays so through an update", async () => {
  const { project, kit } = withKit(TRIO);
  await project.ok("install", "acme/kit", "reviewer", "--target", "cursor");
  const manifest = project.read("palm.yaml");
  kit.commit({ "agents/reviewer.md": `${agent("reviewer")}And be kind.\n` });
  await project.ok("update", "-y");
  expect(contents(project)).toEqual({
    ".cursor/agents/reviewer.md": expect.stringContaining("And be kind."),
  });
  expect(project.read("palm.yaml")).toBe(manifest);
});

describe("one skill in a large repository", () => {
  const notes = Array.from({ length: 37 }, (_, index) => [
    `skills/tdd/notes/${index}.md`,
    `Note ${index}.\n`,
  ]);
  const SKILL = { "skills/tdd/SKILL.md": skill("tdd"), ...Object.fromEntries(notes) };

  test("is fetched without the rest", async () => {
    const { project, kit, home } = withKit({ ...SKILL, "media/film.bin": randomBytes(4_000_000) }, "claude");
    kit.git("config", "uploadpack.allowFilter", "true");
    await project.ok("install", "acme/kit", "tdd");
    expect(written(project)).toHaveLength(38);
    const sizes = readdirSync(home.path, { recursive: true }).map(
      (path) => statSync(join(home.path, path)).size,
    );
    expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(1_000_000);
  });

  test("is not blamed on a login when its fetch is slow", async () => {
    const { project, configureGit, folder } = withKit(SKILL, "claude");
    // The refs arrive at once, and then the pack takes too long.
    const slow = folder("tools").write({ "slow-pack": executable('#!/bin/sh\nsleep 4\nexec "$@"\n') });
    configureGit("uploadpack.packObjectsHook", join(slow.path, "slow-pack"));
    const { stderr } = await refuses(project, "E_NETWORK", "install", "acme/kit", "tdd", {
      env: { PALM_GIT_TIMEOUT: "1" },
    });
    expect(stderr).toMatch(/answer|timed out/i);
    expect(stderr).not.toMatch(/login|credential|authenticat/i);
  });
});
