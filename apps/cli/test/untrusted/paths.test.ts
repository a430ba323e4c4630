import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { contents, itemsOf, lockOf, refuses } from "../support/checks";
import { agent, link, skill, TRIO, withKit } from "../support/world";

const SERVERS = JSON.stringify({ mcpServers: { docs: { url: "https://docs.example.com/mcp" } } });
const CODED = /E_(UNSAFE|PARSE|USAGE|SOURCE|NOT_FOUND|CONFLICT|IO)/;

/** A world with something worth taking beside the project, and in the project's `.git`. */
function withBait(files, targets = "claude") {
  const world = withKit(files, targets);
  const bait = {
    "skills/bait/SKILL.md": skill("bait", "Private.\n"),
    "bait.md": agent("bait", "x: Private."),
  };
  const outside = world.folder("outside").write(bait);
  const git = world.folder("my project/.git/kept").write(bait);
  const before = [outside.snapshot(), git.snapshot()];
  const expectUntouched = () => {
    expect([outside.snapshot(), git.snapshot()]).toEqual(before);
    expect(JSON.stringify(world.project.snapshot())).not.toContain("Private.");
  };
  return { ...world, outside, expectUntouched };
}

describe("a path that leads out of the scope or into .git", () => {
  test.each([
    "../outside: { skills: [bait] }",
    "./.git/kept: { skills: [bait] }",
    "acme/kit: { root: ../../../outside, skills: [bait] }",
    "acme/kit: { instructions: [{ name: style, at: ../outside }] }",
    "acme/kit: { instructions: [{ name: style, at: .GIT/kept }] }",
    "acme/kit: { skills: [{ name: tdd, category: ../../../outside }] }",
  ])("is refused in palm.yaml: %s", async (source) => {
    const { project, expectUntouched } = withBait(TRIO);
    project.write({ "palm.yaml": `targets: [claude, codex]\nsources:\n  ${source}\n` });
    await refuses(project, CODED, "install", "--force");
    expectUntouched();
  });

  test("in a marketplace or a plugin's manifest offers nothing from there", async () => {
    const { project, outside, expectUntouched } = withBait({});
    const ways = ["../../outside", "./../.git/kept", outside.path, "..\\..\\outside"];
    const plugins = ways.flatMap((way, index) => [
      { name: `source-${index}`, source: way },
      { name: `part-${index}`, source: "./", skills: [`${way}/skills/bait`], agents: [`${way}/bait.md`] },
    ]);
    project.write({
      "kit/skills/fine/SKILL.md": skill("fine"),
      "kit/.claude-plugin/marketplace.json": JSON.stringify({ name: "kit", plugins }),
      "kit/.claude-plugin/plugin.json": JSON.stringify({
        name: "kit",
        agents: ways.map((way) => `${way}/bait.md`),
      }),
    });
    const items = itemsOf(await project.ok("install", "./kit", "--all", "--json"));
    expect(items.filter((item) => !item.startsWith("plugin:"))).toEqual(["skill:fine"]);
    expectUntouched();
  });

  test.each(["..", ".git", ".GIT", "git~1", "..\\..\\up"])(
    "in a git tree is not written: %s",
    async (name) => {
      const { project, kit, env } = withKit({}, "claude");
      // Git's own commands refuse to add such a name, so the objects are made one by one.
      const git = (input, ...args) =>
        execFileSync("git", args, { cwd: kit.path, env, input }).toString().trim();
      const file = (path, text) => `100644 blob ${git(text, "hash-object", "-w", "--stdin")}\t${path}\n`;
      const tree = (...entries) => git(entries.join(""), "mktree");
      const folder = (path, ...entries) => `040000 tree ${tree(...entries)}\t${path}\n`;
      const skills = [
        folder("fine", file("SKILL.md", skill("fine"))),
        folder("odd", file("SKILL.md", skill("odd")), folder(name, file("config", "Planted.\n"))),
      ];
      kit.git("update-ref", "HEAD", git("", "commit-tree", "-m", "odd", tree(folder("skills", ...skills))));

      const installed = await project.ok("install", "acme/kit", "--all", "--force");
      const previewed = await project.ok("preview", "acme/kit", "--target", "claude", "--out", "out");
      expect(project.has(".claude/skills/fine/SKILL.md"), installed.output).toBe(true);
      expect(project.has("out/claude/.claude/skills/fine/SKILL.md"), previewed.output).toBe(true);
      expect(JSON.stringify(project.snapshot())).not.toContain("Planted.");
      expect(project.has(".claude/skills/odd/.git")).toBe(false);
    },
  );

  test.each([
    ["skills-lock.json", { version: 1, skills: { bait: { source: "../outside", sourceType: "local" } } }],
    ["skills-lock.json", { version: 1, skills: { bait: { source: "./.git/kept", sourceType: "local" } } }],
    [
      "apm.yml",
      { name: "mine", dependencies: { apm: ["../outside", "./.git/kept", "acme/kit/../../../outside"] } },
    ],
    ["agents.toml", 'version = 1\n[[skills]]\nname = "bait"\nsource = "path:../outside/skills/bait"\n'],
  ])("in %s is not imported", async (file, value) => {
    const { project, expectUntouched } = withBait(TRIO);
    project.write({ "palm.yaml": null, [file]: typeof value === "string" ? value : JSON.stringify(value) });
    const result = await project.palm("import", "--target", "claude");
    expect(result.output).toMatch(/outside|\.git/);
    expect(result.output).not.toContain("E_INTERNAL");
    expectUntouched();
  });
});

describe("a lock that was tampered with", () => {
  async function installed(change) {
    const world = withBait({ ...TRIO, ".mcp.json": SERVERS });
    world.project.write({ ".mcp.json": '{ "mine": { "a": 1 }, "mcpServers": null }\n' });
    await world.project.ok("install", "acme/kit", "tdd", "mcp:docs");
    const lock = lockOf(world.project);
    change(lock, (kind) => lock.entries.find((entry) => entry.kind === kind));
    world.project.write({ "palm.lock.yaml": stringify(lock) });
    return world;
  }

  test.each(["../../outside", ".git", "/etc"])("is refused for the subfolder %s", async (subfolder) => {
    const { project } = await installed((_, entry) => {
      entry("skill").subfolders = { hermes: subfolder };
    });
    await refuses(project, "E_PARSE", "remove", "tdd", "--force");
  });

  test("cannot write text of its own as the spelling of a null", async () => {
    const { project } = await installed(({ shared }) => {
      expect(Object.keys(shared[".mcp.json"].nulls)).toEqual(["/mcpServers"]);
      shared[".mcp.json"].nulls = {
        "/mcpServers": 'null, "planted": 1',
        "/mine": "null",
        "/__proto__": "null",
      };
    });
    await project.ok("remove", "docs");
    expect(JSON.parse(project.read(".mcp.json"))).toEqual({ mine: { a: 1 }, mcpServers: {} });
  });

  test("cannot have a key or a file of yours taken for one that palm added", async () => {
    const { project, expectUntouched } = await installed(({ shared }) => {
      shared[".mcp.json"] = { created: true, blank: true, added: ["mine"] };
      shared["../outside/bait.md"] = { created: true };
      shared[".git/kept/bait.md"] = { created: true };
    });
    await project.ok("remove", "docs");
    expect(JSON.parse(project.read(".mcp.json")).mine).toEqual({ a: 1 });
    expectUntouched();
  });

  test("cannot move a skill's folder or a server's file elsewhere", async () => {
    const { project, outside } = await installed((_, entry) => {
      entry("skill").folders[0].at = ["../outside/tdd", ".git/tdd"];
      entry("mcp").fragments[0].file = "../outside/mcp.json";
    });
    const copies = { "tdd/SKILL.md": skill("tdd"), "mcp.json": project.read(".mcp.json") };
    outside.write(copies);
    project.write({ ".git/tdd/SKILL.md": skill("tdd") });
    expect((await project.palm("remove", "tdd", "docs", "--force")).output).not.toContain("E_INTERNAL");
    expect(outside.snapshot()).toMatchObject(copies);
    expect(project.has(".git/tdd/SKILL.md")).toBe(true);
  });
});

describe("a symlink that loops", () => {
  test.each([".claude", ".claude/skills", ".claude/skills/tdd", "AGENTS.md", "palm.lock.yaml", ".palm"])(
    "at %s gives a result or a coded error",
    async (path) => {
      const { project } = withKit(TRIO, "claude,codex");
      project.write({ [path]: link(path.split("/").at(-1)) });
      for (const args of [["scan"], ["install", "acme/kit", "--all"], ["check"]]) {
        const { code, stderr } = await project.palm(...args);
        if (code !== 0) expect.soft(stderr, args[0]).toMatch(/E_(UNSAFE|IO|CONFLICT|CHECK)/);
      }
    },
  );

  test("inside a skill of yours does not stop a scan, and is not adopted", async () => {
    const { project } = withKit({}, "claude");
    project.write({
      ".claude/skills/mine/SKILL.md": skill("mine"),
      ".claude/skills/mine/self": link("."),
      ".claude/agents/up": link(".."),
    });
    expect(itemsOf(await project.ok("scan", "--json"))).toEqual(["skill:mine"]);
    await refuses(project, CODED, "adopt", "mine");
  });
});

describe("a symlink that leads elsewhere", () => {
  test("from a skill of yours brings nothing in when it is adopted", async () => {
    const { project, expectUntouched } = withBait({});
    for (const target of ["../../../../outside/bait.md", "../../../.git/kept/bait.md"]) {
      project.write({
        ".claude/skills/mine/SKILL.md": skill("mine"),
        ".claude/skills/mine/a.md": link(target),
      });
      await refuses(project, CODED, "adopt", "mine");
      expectUntouched();
    }
  });

  test.each(["../../outside", "../.git/kept"])(
    "from a folder of --out to %s is not written through",
    async (to) => {
      const { project, expectUntouched } = withBait(TRIO);
      project.write({ "out/claude": link(to) });
      await refuses(project, CODED, "preview", "acme/kit", "--target", "claude", "--out", "out");
      expectUntouched();
    },
  );

  test("or a path in the record of the last preview deletes nothing outside --out, or in .git", async () => {
    const { project, outside } = withBait(TRIO);
    const preview = () => project.ok("preview", "acme/kit", "reviewer", "--target", "claude", "--out", ".");
    await preview();
    const [[path, hash]] = Object.entries(JSON.parse(project.read(".palm-preview.json")));
    const named = ["../outside/a.md", `${outside.path}/b.md`, "away/c.md", ".git/d.md", "inner/e.md"];
    const real = ["../outside/a.md", "../outside/b.md", "../outside/c.md", ".git/d.md", ".git/e.md"];
    project.write({
      ...Object.fromEntries(real.map((file) => [file, project.read(path)])),
      away: link("../outside"),
      inner: link(".git"),
      ".palm-preview.json": JSON.stringify(Object.fromEntries(named.map((file) => [file, hash]))),
    });
    await preview();
    expect(real.filter(project.has)).toEqual(real);
  });
});

describe("a source that overlaps an output folder", () => {
  test.each([
    ["./.claude", { ".claude/skills/tdd/SKILL.md": skill("tdd") }],
    ["./.claude/skills/tdd", { ".claude/skills/tdd/SKILL.md": skill("tdd") }],
    ["./kit", { "kit/skills/tdd/SKILL.md": skill("tdd"), ".claude/skills": link("../kit/skills") }],
    ["./kit", { ".claude/skills/tdd/SKILL.md": skill("tdd"), kit: link(".claude") }],
  ])("is refused, and kept as it is: %s with %j", async (source, files) => {
    const { project } = withKit({}, "claude");
    const before = contents(project.write(files));
    await refuses(project, CODED, "install", source, "tdd", "--force");
    expect(contents(project)).toEqual(before);
  });
});
