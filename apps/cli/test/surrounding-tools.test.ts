import { chmodSync, mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { contents, followHint, refuses } from "./support/checks";
import { allowing, GATE, group, json, plugin, ROOT, SERVER, script } from "./support/programs";
import { agent, executable, run, skill, withKit } from "./support/world";

const TOOL = {
  "skills/tool/SKILL.md": skill("tool", "Run scripts/go.sh.\n"),
  "skills/tool/scripts/go.sh": script("echo go"),
  "skills/tool/scripts/go.cmd": executable("echo go\r\n"),
};
const below = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, file]) => [`${folder}/${path}`, file]));

/** A project with scripts of every kind: from git and from a folder, in place and copied. */
async function withScripts(files = {}) {
  const world = withKit({ ...GATE, ...TOOL }, "claude,codex");
  const { project } = world;
  const own = { "skills/own/SKILL.md": skill("own", "Run go.sh.\n"), "skills/own/go.sh": script("echo own") };
  project.write({ ...below("agent-kit", own), ...files });
  await allowing(project, "install", "acme/kit", "tool", "hook:gate");
  await project.ok("install", "./agent-kit", "own");
  await allowing(project, "create", "hook", "mine");
  await allowing(project, "create", "mcp", "server");
  return world;
}

test.each([
  ["core.autocrlf", {}, ["-c", "core.autocrlf=true"]],
  ["eol=lf", { ".gitattributes": "* text=auto eol=lf\n" }, []],
  ["eol=crlf", { ".gitattributes": "* text=auto eol=crlf" }, []],
])("a clone with %s has no drift and no question, and its scripts are exact", async (_, files, options) => {
  const { project, folder } = await withScripts(files);
  project.commit();
  const clone = folder("clone");
  clone.git("clone", "-q", ...options, project.path, ".");
  await clone.ok("check", "--strict", "--sources");
  await clone.ok("install");
  expect(clone.git("status", "--porcelain")).toBe("");
  for (const path of [
    "agent-kit/hooks/mine/run.sh",
    ".claude/skills/tool/scripts/go.sh",
    ".claude/skills/tool/scripts/go.cmd",
  ])
    expect(clone.read(path)).toBe(project.read(path));
});

describe("executable bits that a zip file has dropped", () => {
  const dropBits = (project) => {
    for (const path of project.files()) chmodSync(join(project.path, path), 0o644);
  };

  test("fail check, and install gives them back with no source and no --force", async () => {
    const { project, home } = await withScripts();
    const before = project.snapshot();
    dropBits(project);
    home.write({ ".palm/cache": null });
    const result = await refuses(project, "E_CHECK", "check");
    expect(result.output).toContain("has lost its executable bit");
    expect(result.hint).toBe("palm install");
    await project.ok("install", "--offline");
    expect(project.snapshot()).toEqual(before);
  });

  test("do not stop a removal", async () => {
    const { project } = await withScripts();
    dropBits(project);
    await project.ok("remove", "tool");
    expect(project.has(".claude/skills/tool")).toBe(false);
  });
});

test("a disk that shows every file as executable is no edit", async () => {
  const { project } = await withScripts();
  project.commit();
  project.git("config", "core.fileMode", "false");
  for (const path of project.files()) chmodSync(join(project.path, path), 0o777);
  await project.ok("check", "--strict");
  await project.ok("install");
  expect(project.git("status", "--porcelain")).toBe("");
});

describe("Prettier", () => {
  const PRETTIER = fileURLToPath(import.meta.resolve("prettier/bin/prettier.cjs"));
  const LIST = "* one\n* two\n";
  const UNTIDY = {
    ...plugin({ Stop: [group(`node "${ROOT}/hooks/a.js"`)] }, { "hooks/a.js": "console.log( 'a' )\n" }),
    "skills/tdd/SKILL.md": skill("tdd", LIST),
    "agents/helper.md": agent("helper") + LIST,
    "rules/style.md": LIST,
  };

  test("with its defaults changes nothing that palm checks, and palm nothing that it formats", async () => {
    const { project, env } = withKit(UNTIDY);
    project.write({ "package.json": json({ devDependencies: { prettier: "3" } }) });
    await allowing(project, "install", "acme/kit", "tdd", "helper", "style", "hook:gate");
    for (const kind of ["hook", "mcp"]) await allowing(project, "create", kind, `own-${kind}`);
    for (const kind of ["skill", "agent", "instruction"]) await project.ok("create", kind, `own-${kind}`);
    const formatted = await run(process.execPath, [PRETTIER, "--write", "."], { cwd: project.path, env });
    expect(formatted.code, formatted.output).toBe(0);
    const before = project.snapshot();
    await project.ok("check", "--strict", "--sources");
    await project.ok("install");
    expect(project.snapshot()).toEqual(before);
  });

  test("is told once it shows in the project, and its file is the user's again after remove", async () => {
    const { project } = withKit(UNTIDY, "claude");
    await project.ok("install", "acme/kit", "tdd");
    expect(project.has(".prettierignore")).toBe(false);
    project.write({ ".claude/skills/tdd/SKILL.md": skill("tdd", "- one\n- two\n") });
    await project.ok("install", "--force");
    expect(project.has(".prettierignore")).toBe(true);
    project.write({ ".prettierignore": "/dist" });
    await project.ok("install");
    expect(project.read(".prettierignore")).toContain("\n/.claude/skills/tdd/**\n");
    await project.ok("remove", "tdd");
    expect(contents(project)).toEqual({ ".prettierignore": "/dist" });
  });
});

describe("a project that moves", () => {
  test("within its repository fails check, and install points its commands at the new place", async () => {
    const { project, folder } = withKit({ ...GATE, ...SERVER }, "claude,codex");
    project.write({ "palm.yaml": null, "apps/one/palm.yaml": "targets: [claude, codex]\n" });
    await allowing(folder("my project/apps/one"), "install", "acme/kit", "hook:gate", "mcp:helper");
    renameSync(join(project.path, "apps/one"), join(project.path, "apps/two"));
    const moved = folder("my project/apps/two");
    const result = await refuses(moved, "E_CHECK", "check");
    expect(result.hint).toBe("palm install");
    await followHint(moved, result);
    await moved.ok("check", "--strict", "--sources");
    expect(Object.values(moved.snapshot()).filter((text) => text.includes("apps/one"))).toEqual([]);
    expect(moved.read(".codex/hooks.json")).toContain("apps/two/.palm/");
  });

  test("after disable is told why enable finds nothing, with a command that works", async () => {
    const { project, folder, root } = withKit({}, "claude");
    const config = json({ mcpServers: { notes: { command: "notes" } } });
    await project.write({ ".mcp.json": config }).ok("disable", "notes");
    mkdirSync(join(root, "elsewhere"));
    renameSync(project.path, join(root, "elsewhere/moved"));
    const moved = folder("elsewhere/moved");
    await followHint(moved, await refuses(moved, "E_NOT_FOUND", "enable", "notes"));
    expect(moved.read(".mcp.json")).toBe(config);
  });
});
