import { execFileSync, spawnSync } from "node:child_process";
import { chownSync, linkSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { allowing, GATE, json } from "./support/programs";
import { screenOf } from "./support/screen";
import { BINARY, run, skill, TRIO, withKit } from "./support/world";

const SERVER = ["install", "mcp", "notes", "--url", "https://notes.example/mcp"];
const canMount = spawnSync("unshare", ["-rm", "true"]).status === 0;

/** A committed project with entries from git, from a folder and from `palm.yaml`. */
async function installed() {
  const world = withKit({ ...GATE, ...TRIO }, "claude,codex");
  const { project } = world;
  project.write({ "agent-kit/skills/own/SKILL.md": skill("own"), "CLAUDE.md": "Ours.\n" });
  await allowing(project, "install", "acme/kit", "tdd", "style", "hook:gate");
  await project.ok("install", "./agent-kit", "own");
  await project.ok(...SERVER);
  project.commit();
  return world;
}

test("check, list and an install with nothing to do need no home, no writable home and no git", async () => {
  const { project, folder } = await installed();
  const machines = {
    "an empty HOME": { HOME: "" },
    "a home that cannot be made": { HOME: "/proc/none" },
    "HOME at the checkout": { HOME: project.path },
    "no git": { PATH: folder("empty").path },
    "a checkout of another user's": { GIT_TEST_ASSUME_DIFFERENT_OWNER: "1" },
    "neither git nor a home": { PATH: folder("empty").path, HOME: "" },
  };
  for (const [name, env] of Object.entries(machines)) {
    for (const command of [["check", "--strict"], ["install"], ["list"]]) {
      const result = await project.palm(...command, { env });
      expect.soft(result.code, `${command} with ${name}\n${result.output}`).toBe(0);
    }
    expect(project.git("status", "--porcelain")).toBe("");
  }
});

test.each(["", "/proc/none"])(
  "with HOME=%j a run that must write names PALM_HOME, and its hint works",
  async (HOME) => {
    const { project, env, folder } = withKit(TRIO, "claude");
    const result = await project.palm("install", "acme/kit", "tdd", { env: { HOME } });
    expect(result.stderr).toMatch(/E_IO[\s\S]*PALM_HOME/);
    Object.assign(env, { HOME, TMPDIR: folder("tmp").path });
    expect((await project.paste(result.hint)).code).toBe(0);
    expect(project.has(".claude/skills/tdd/SKILL.md")).toBe(true);
  },
);

test("a listing names PALM_HOME too, when the cache cannot be made", async () => {
  const { project } = withKit(TRIO, "claude");
  const result = await project.palm("install", "acme/kit", { env: { PALM_HOME: "/proc/none" } });
  expect(result.stderr).toMatch(/E_IO[\s\S]*PALM_HOME/);
});

test("without git, a changed folder source is not copied, since git may ignore a part of it", async () => {
  const { project, folder } = withKit({}, "claude");
  await project.write({ "kit/skills/own/SKILL.md": skill("own") }).ok("install", "./kit", "own");
  project.write({ ".gitignore": "token.json\n", "kit/skills/own/token.json": "{}" });
  const result = await project.palm("install", { env: { PATH: folder("empty").path } });
  expect(screenOf(result)).toMatchInlineSnapshot(`
    "exit 1
    --- stderr
    x E_SOURCE: palm needs git, and found none on the PATH. Install git.
      Then try again:
        palm install
    "
  `);
  expect(project.has(".claude/skills/own/token.json")).toBe(false);
});

test("a working folder that was deleted is named, with no stack trace", async () => {
  const { folder } = withKit({});
  const result = await folder("gone").paste('rmdir "$PWD" && palm check');
  expect(result.stderr).toContain("E_IO: The working folder has been deleted.");
});

describe("a config that palm writes to", () => {
  const withConfig = () => {
    const world = withKit({}, "claude");
    world.project.write({ ".mcp.json": json({ mcpServers: {} }) });
    return { ...world, config: join(world.project.path, ".mcp.json") };
  };

  test.runIf(canMount)("may be a mounted file", async () => {
    const { project, home, env, config } = withConfig();
    home.write({ "outside.json": json({ mcpServers: {} }) });
    const line = 'mount --bind "$1" "$2" && shift 2 && exec "$@"';
    const args = [
      "-rm",
      "sh",
      "-c",
      line,
      "sh",
      join(home.path, "outside.json"),
      config,
      process.execPath,
      BINARY,
    ];
    const result = await run("unshare", [...args, ...SERVER], { cwd: project.path, env });
    expect(result.code, result.output).toBe(0);
    expect(home.read("outside.json")).toContain("notes.example");
    expect(project.files().filter((path) => path.endsWith(".tmp"))).toEqual([]);
  });

  test.runIf(process.getuid() === 0)("keeps its owner and mode under root", async () => {
    const { project, config } = withConfig();
    chownSync(config, 1234, 4321);
    execFileSync("chmod", ["640", config]);
    await project.ok(...SERVER);
    expect(statSync(config)).toMatchObject({ uid: 1234, gid: 4321, mode: 0o100640 });
  });

  test("keeps its hard links", async () => {
    const { project, home, config } = withConfig();
    linkSync(config, join(home.path, "twin.json"));
    await project.ok(...SERVER);
    expect(home.read("twin.json")).toContain("notes.example");
  });
});

test("a hard-linked snapshot of the project keeps its copies and its lock through an update", async () => {
  const { project, kit, folder } = withKit(TRIO, "claude");
  await project.ok("install", "acme/kit", "tdd");
  const snapshot = folder("snapshot");
  execFileSync("cp", ["-al", `${project.path}/.`, snapshot.path]);
  const before = snapshot.snapshot();
  kit.commit({ "skills/tdd/SKILL.md": skill("tdd", "Newer.\n") });
  await project.ok("update", "--yes");
  expect(snapshot.snapshot()).toEqual(before);
});

test("a command that only needs the cache names PALM_HOME too", async () => {
  const { project } = withKit(TRIO, "claude");
  await project.ok("install", "acme/kit", "tdd");
  const { hint } = await project.palm("check", "--sources", { env: { HOME: "" } });
  expect(hint).toMatch(/^export PALM_HOME=.* && palm check --sources$/);
});
