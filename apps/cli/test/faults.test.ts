import { spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { contents, followHint, lockOf, manifestOf, noteText, refuses, written } from "./support/checks";
import { serveMirror } from "./support/git-server";
import { allowing, fireAll, onStop, ROOT, script } from "./support/programs";
import { CTRL_C, onTerminal } from "./support/terminal";
import { BINARY, run, skill, TRIO, withKit } from "./support/world";

const ALL = ["install", "acme/kit", "--all"];
const COPY = ".claude/skills/tdd/SKILL.md";

function setUp(files = TRIO) {
  const world = withKit(files, "claude,codex");
  const before = world.project.write({ "AGENTS.md": "My text.\n" }).snapshot();
  const options = { cwd: world.project.path, env: world.env };
  return {
    ...world,
    before,
    start: (...args) => spawn(process.execPath, [BINARY, ...args], options),
    /** Runs palm through a program that sets something up first. */
    under: ([program, ...rest], ...args) =>
      run(program, [...rest, process.execPath, BINARY, ...args], options),
  };
}

const stumble = (what) => ({
  env: {
    NODE_OPTIONS: `--import=${new URL("./support/stumble.mjs", import.meta.url)}`,
    STUMBLE: JSON.stringify(what),
  },
});

const below = (folder, pattern) =>
  fs
    .readdirSync(folder.path, { recursive: true })
    .filter((path) => pattern.test(path))
    .map((path) => join(folder.path, path));

describe("after kill -9 in mid-write", () => {
  async function killed() {
    const world = setUp();
    const { code } = await world.project.palm(...ALL, stumble({ after: "AGENTS.md", signal: "SIGKILL" }));
    expect(code).toBe(null);
    expect([COPY, "palm.lock.yaml"].map(world.project.has)).toEqual([true, false]);
    return world;
  }

  test("the next command takes over the dead run's turn without waiting, and undoes it", async () => {
    const { project, home, before } = await killed();
    expect(below(home, /turns\/./)).toHaveLength(1);
    const { output } = await project.ok("install");
    expect(output).toContain("Undid a run that was cut short");
    expect(project.snapshot()).toEqual(before);
    expect(fs.readdirSync(project.path).sort()).toEqual([".git", "AGENTS.md", "palm.yaml"]);
    expect(below(home, /(turns|journal)\/./)).toEqual([]);
  });

  test.each([
    ["Ctrl-C", CTRL_C],
    ["a no", "n"],
  ])("%s after the recovery does not claim that nothing was written", async (_, answer) => {
    const world = await killed();
    const { code, screen } = await onTerminal(
      world,
      ["install", "mcp", "quiet", "--command", "true"],
      [answer],
    );
    expect(code, screen).toBe(130);
    expect(screen).toMatch(/Undid a run.*nothing else was written/is);
  });

  test("check and a dry run say so, list shows what was there before, and none of them writes", async () => {
    const { project, home } = await killed();
    const left = [project.snapshot(), home.snapshot()];
    const error = await refuses(project, "E_CHECK", "check");
    expect(error.output).toContain("cut short");
    expect((await project.ok("install", "--dry-run")).output).toContain("cut short");
    expect((await refuses(project, "E_NOT_FOUND", "remove", "tdd", "--dry-run")).stderr).toContain(
      "cut short",
    );
    expect((await project.ok("list", "--json")).json().items).toEqual([]);
    expect([project.snapshot(), home.snapshot()]).toEqual(left);
    await followHint(project, error);
    await project.ok("check");
  });

  test.each([
    ["its list of steps", /journal\/journal$/],
    ["its copies of the files", /journal\/0$/],
  ])("a journal with damage to %s is set aside, and nothing is restored from it", async (_, pattern) => {
    const { project, home } = await killed();
    const left = project.snapshot();
    fs.truncateSync(below(home, pattern)[0], 5);
    const result = await project.ok("install", "--json");
    expect(noteText(result, { code: "recovered" })).toMatch(/damaged.*backups/);
    expect(project.snapshot()).toEqual(left);
    expect(below(home, /backups\/.*\/journal$/)).toHaveLength(1);
    await project.ok(...ALL);
    await project.ok("check");
  });
});

test.each(["SIGINT", "SIGTERM"])("%s in mid-write lets the run finish", async (signal) => {
  const { project, home } = setUp();
  await project.ok(...ALL, stumble({ after: COPY, signal }));
  expect(lockOf(project).entries).toHaveLength(3);
  expect(below(home, /(turns|journal)\/./)).toEqual([]);
  await project.ok("check");
});

test("a shared file that another program saves in mid-write is read again", async () => {
  const { project } = setUp();
  await project.ok(...ALL, stumble({ after: COPY, file: "AGENTS.md", text: "Newer text.\n" }));
  expect(project.read("AGENTS.md")).toMatch(/^Newer text\.\n.*short functions/s);
  await project.ok("remove", "style");
  expect(project.read("AGENTS.md")).toBe("Newer text.\n");
});

test("a closed pipe on stdout and stderr does not stop a run", async () => {
  const { project, start } = setUp();
  const child = start(...ALL);
  for (const stream of [child.stdout, child.stderr]) stream.destroy();
  expect(await once(child, "exit")).toEqual([0, null]);
  expect(lockOf(project).entries).toHaveLength(3);
});

test("eight installs at once all end up in the manifest", async () => {
  const names = [..."abcdefgh"].map((letter) => `skill-${letter}`);
  const { project } = setUp(
    Object.fromEntries(names.map((name) => [`skills/${name}/SKILL.md`, skill(name)])),
  );
  await Promise.all(names.map((name) => project.ok("install", "acme/kit", name)));
  expect(manifestOf(project).sources["acme/kit"].skills.toSorted()).toEqual(names);
  expect(lockOf(project).entries).toHaveLength(8);
  await project.ok("check");
});

describe("a disk that refuses", () => {
  const BIG = { ...TRIO, "skills/tdd/big.md": "Word. ".repeat(50_000) };
  const canMount = spawnSync("unshare", ["-rm", "mount", "-t", "tmpfs", "none", "/mnt"]).status === 0;
  /** The mount exists for palm alone. What is left in it is listed on stdout. */
  const mounted = (options, folder) => [
    ...["unshare", "-rm", "sh", "-c"],
    `mount -t tmpfs -o ${options} none "$0" && "$@"; code=$?; find "$0" -mindepth 1; exit $code`,
    folder,
  ];

  test.skipIf(!canMount).each([
    ["full", "size=64k", "the disk is full"],
    ["read-only", "ro", "read-only"],
  ])("because it is %s leaves the project as it was", async (_, options, reason) => {
    const { project, before, under } = setUp(BIG);
    const folder = join(project.path, ".claude");
    fs.mkdirSync(folder);
    const { code, stdout, stderr } = await under(mounted(options, folder), ...ALL);
    expect([code, stdout]).toEqual([1, ""]);
    expect(stderr).toContain("E_IO");
    expect(stderr).toContain(reason);
    expect(stderr).not.toContain("could not be undone");
    expect(project.snapshot()).toEqual(before);
  });

  test.skipIf(!canMount)("more in the cache is not blamed on the source", async () => {
    const noise = Array.from({ length: 5000 }, (_, index) =>
      createHash("sha256").update(String(index)).digest("hex"),
    ).join("\n");
    const { project, before, under, folder } = setUp({ ...TRIO, "skills/tdd/noise.md": noise });
    const cache = folder("home/.palm/cache");
    const { stderr } = await under(mounted("size=96k", cache.path), ...ALL);
    expect(stderr).toMatch(/E_IO.*cache/);
    expect(project.snapshot()).toEqual(before);
  });

  test("the journal for its size leaves the project as it was", async () => {
    const { project, before, under } = setUp(BIG);
    await project.ok(...ALL, "--dry-run");
    const { stderr } = await under(["sh", "-c", 'ulimit -f 1; exec "$@"', "sh"], ...ALL);
    expect(stderr).toMatch(/E_IO.*journal: the file is larger/);
    expect(project.snapshot()).toEqual(before);
    await project.ok(...ALL);
  });

  // Root may write anywhere, but not from a user namespace of its own.
  const isRoot = process.getuid() === 0;
  test.skipIf(isRoot && !canMount)(
    "a write for lack of permission leaves the project as it was",
    async () => {
      const { project, before, under } = setUp();
      fs.mkdirSync(join(project.path, ".codex"), { mode: 0o555 });
      const { stderr } = await under(isRoot ? ["unshare", "-U"] : ["env"], ...ALL);
      expect(stderr).toMatch(/\.codex.*permission was denied/);
      expect(project.snapshot()).toEqual(before);
    },
  );
});

describe("the cache", () => {
  const overwrite = (change) => (path) => {
    const bytes = change(fs.readFileSync(path));
    fs.rmSync(path);
    fs.writeFileSync(path, bytes);
  };
  const erase = (path) => fs.rmSync(path, { recursive: true });
  const garble = overwrite((bytes) => bytes.fill(7, bytes.length >> 1, (bytes.length >> 1) + 12));

  test.each([
    ["packs cut short", /\.pack$/, overwrite((bytes) => bytes.subarray(0, 40))],
    ["garbled packs", /\.pack$/, garble],
    ["no packs", /objects\/pack$/, erase],
    ["every file emptied", /(HEAD|config|shallow|\.txt|\.idx|\.pack)$/, overwrite(() => "")],
    ["garbled settings", /\/config$/, overwrite(() => "[[")],
    ["a garbled list of commits", /\/shallow$/, overwrite(() => "[[")],
    ["files for folders", /git\/\w+\/(empty|\w{40})$/, (path) => erase(path) ?? fs.writeFileSync(path, "")],
  ])("with %s is filled again", async (_, pattern, damage) => {
    const { project, home } = setUp();
    await project.ok("install", "acme/kit", "style");
    const paths = below(home, pattern).filter((path) => path.includes("/cache/"));
    expect(paths).not.toEqual([]);
    for (const path of paths) damage(path);
    await project.ok("install", "acme/kit", "tdd");
    for (const name of ["SKILL.md", "notes/steps.md"])
      expect(project.read(`.claude/skills/tdd/${name}`)).toBe(TRIO[`skills/tdd/${name}`]);
    await project.ok("outdated");
  });

  test.each(["pack", "idx"])("with an empty .%s for the contents alone is filled again", async (ending) => {
    const world = setUp();
    const { project, home, kit } = world;
    kit.git("config", "uploadpack.allowFilter", "true");
    kit.git("config", "uploadpack.allowAnySHA1InWant", "true");
    // Small files would all come with the first install.
    kit.commit({ "skills/tdd/notes/long.md": "Test first.\n".repeat(4000) });
    const url = `http://${await serveMirror(world)}/acme/kit`;
    await project.ok("install", url, "style");
    const earlier = below(home, /\.(pack|idx)$/);
    await project.ok("install", url, "tdd");
    const added = below(home, new RegExp(`\\.${ending}$`)).filter((path) => !earlier.includes(path));
    expect(added).not.toEqual([]);
    added.forEach(overwrite(() => ""));
    await project.write({ ".claude": null }).ok("install");
    for (const path of ["skills/tdd/notes/steps.md", "skills/tdd/notes/long.md"])
      expect(project.read(`.claude/${path}`)).toBe(kit.read(path));
  });

  test("loses what a killed fetch left, once no run can still be filling it", async () => {
    const { project, home } = setUp();
    await project.ok(...ALL);
    const [old, fresh] = ["tmp-old", "tmp-fresh"].map((name) =>
      join(dirname(below(home, /refs\.txt$/)[0]), name),
    );
    for (const path of [old, fresh]) fs.mkdirSync(path);
    fs.utimesSync(old, 0, 0);
    await project.ok("outdated");
    expect(below(home, /tmp-/)).toEqual([fresh]);
  });
});

describe("a server that sends half a pack", () => {
  async function serve(world, then) {
    const server = { isBroken: true };
    const host = await serveMirror(world, undefined, (response, body) => {
      const start = body.indexOf("PACK");
      if (!server.isBroken || start === -1) return response.end(body);
      response.write(body.subarray(0, (start + body.length) >> 1), () => then(response));
    });
    return Object.assign(server, { install: ["install", `http://${host}/acme/kit`, "tdd"] });
  }

  test.each([
    ["drops", (response) => response.destroy(), {}],
    ["hangs", () => {}, { PALM_GIT_TIMEOUT: "2" }],
  ])("and %s is a network error, and the next try works", async (_, then, env) => {
    const world = setUp();
    const server = await serve(world, then);
    await refuses(world.project, "E_NETWORK", ...server.install, { env });
    expect(below(world.home, /tmp-/)).toEqual([]);
    server.isBroken = false;
    await world.project.ok(...server.install);
  });

  test.each([
    ["SIGINT", [130, null]],
    ["SIGKILL", [null, "SIGKILL"]],
  ])("until palm gets %s changes nothing, and the next try works", async (signal, exit) => {
    const world = setUp();
    const server = await serve(world, () => child.kill(signal));
    const child = world.start(...server.install);
    expect(await once(child, "exit")).toEqual(exit);
    expect(world.project.snapshot()).toEqual(world.before);
    server.isBroken = false;
    await world.project.ok(...server.install);
    expect(world.project.read(COPY)).toBe(skill("tdd"));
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
    await allowing(project, "install", "acme/kit", "plugin:gate");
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
