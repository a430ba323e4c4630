import { browse, install, update } from "@palm/engine";
import { describe, expect, test } from "vitest";
import { embed } from "./support";

const source = "acme/kit";
const skill = (name, body = "Do it.\n") => `---\nname: ${name}\ndescription: About it\n---\n${body}`;
const MANIFEST = ".claude-plugin/plugin.json";
const BOX = { [MANIFEST]: '{ "name": "box" }', "skills/a/SKILL.md": skill("a") };
const warnings = ({ notes }) => notes.filter(({ level }) => level === "warning");

// What Claude Code 2.1.358 does with each under --plugin-dir.
describe("a plugin with a malformed part", () => {
  test.each(["[]", "{}", "", " \n", '{"hooks":{}}'])("has no hooks if its hooks file is %j", async (text) => {
    const { context, project } = embed({ ...BOX, "hooks/hooks.json": text });
    expect(warnings(await install(context, { source, names: ["plugin:box"] }))).toEqual([]);
    expect(project.files()).toEqual([
      ".claude/skills/a/SKILL.md",
      ".gitattributes",
      "palm.lock.yaml",
      "palm.yaml",
    ]);
  });

  test.each([
    ["hooks/hooks.json", '{\n"hooks": {\n oops', 3],
    ["hooks/hooks.json", "[1]", 1],
    ["hooks/hooks.json", '{"hooks": {\n"Stop": "x" } }', 2],
    [".mcp.json", "{\n oops", 2],
    [".codex-plugin/plugin.json", "{\n oops", 2],
  ])("installs without %s if that is %j", async (path, text, line) => {
    const { context, project } = embed({ ...BOX, [path]: text });
    const result = await install(context, { source, names: ["plugin:box"] });
    expect(warnings(result).map(({ message }) => message)).toEqual([
      expect.stringContaining(`${path}:${line}:`),
    ]);
    expect(project.has(".claude/skills/a/SKILL.md")).toBe(true);
  });

  test.each([
    [MANIFEST, '{ "name": "box",\n oops', 2],
    [MANIFEST, '{ "name": "box",\n"skills": 5 }', 2],
    ["hooks/hooks.json", '{\n"hooks": "x" }', 2],
    ["hooks/hooks.json", '{"hooks": {\n\n"PreToolUse": [{ "hooks": [{ "type": "command" }] }] } }', 3],
    ["hooks/hooks.json", '{"hooks": {\n"PermissionRequest": [5] } }', 2],
  ])("is refused if %s is %j", async (path, text, line) => {
    const { context, project } = embed({ ...BOX, [path]: text });
    await expect(install(context, { source, names: ["plugin:box"] })).rejects.toThrow(`${path}:${line}:`);
    expect(project.files()).toEqual(["palm.yaml"]);
  });

  test("keeps an installed hook when an update finds its file broken", async () => {
    const hooks = { Stop: [{ hooks: [{ type: "prompt", prompt: "Done?" }] }] };
    const { context, project, kit } = embed({ ...BOX, "hooks/hooks.json": JSON.stringify({ hooks }) });
    await install(context, { source, names: ["plugin:box"] });
    kit.commit({ "hooks/hooks.json": "{ oops" });
    await expect(update(context, { yes: true })).rejects.toThrow("hooks/hooks.json:1:");
    expect(project.read(".claude/settings.json")).toContain("Done?");
  });
});

describe("submodules", () => {
  function withSubmodules(files, paths) {
    const world = embed(files);
    const commit = world.source("acme/far", { "SKILL.md": skill("far") }).git("rev-parse", "HEAD");
    const sections = paths.map((path) => `[submodule "${path}"]\n\tpath = ${path}\n\turl = ../far.git\n`);
    world.kit.write({ ".gitmodules": sections.join("") }).git("add", "-A");
    for (const path of paths)
      world.kit.git("update-index", "--add", "--cacheinfo", `160000,${commit},${path}`);
    world.kit.git("commit", "-qm", "link");
    return {
      ...world,
      line: expect.stringMatching(new RegExp(`^palm install '?acme/far#${commit}'? --all$`)),
    };
  }

  test("one that is all a source has is listed with a line that installs it", async () => {
    const { context, project, line } = withSubmodules({ "README.md": "Hello\n" }, ["far"]);
    const { items } = await browse(context, { source });
    expect(items).toMatchObject([{ selector: "skill:far", install: line }]);
    expect((await project.paste(items[0].install)).code).toBe(0);
    expect(project.has(".claude/skills/far/SKILL.md")).toBe(true);
  });

  test.each([{ all: true }, { names: ["plugin:box"] }])(
    "%j installs the rest, and names them",
    async (request) => {
      const { context, project, line } = withSubmodules(BOX, ["skills/far", "vendor/library"]);
      const result = await install(context, { source, ...request });
      expect(warnings(result)).toMatchObject([
        { message: expect.stringContaining("skills/far is a git submodule"), hint: line },
      ]);
      expect(project.has(".claude/skills/a/SKILL.md")).toBe(true);
    },
  );

  test("one in a skill's folder is named as missing from it", async () => {
    const { context } = withSubmodules(BOX, ["skills/a/lib"]);
    const result = await install(context, { source, all: true });
    expect(warnings(result)).toMatchObject([{ entity: "skill:a", path: "skills/a/lib" }]);
  });
});
