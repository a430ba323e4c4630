import { describe, expect, test } from "vitest";
import { notesOf } from "./support/checks";
import { agent, createWorld, executable, SIX, skill, withKit } from "./support/world";

const NAMES = Array.from({ length: 14 }, (_, index) => `craft-${index + 1}`);
const hooks = (command) =>
  JSON.stringify({ hooks: { SessionStart: [{ hooks: [{ type: "command", command }] }] } });
const PLUGIN = {
  ".claude-plugin/plugin.json": '{ "name": "crafts" }',
  ...Object.fromEntries(NAMES.map((name) => [`skills/${name}/SKILL.md`, skill(name)])),
  "hooks/hooks.json": hooks('"${CLAUDE_PLUGIN_ROOT}/hooks/greet.sh"'),
  "hooks/greet.sh": executable("#!/bin/sh\necho hello\n"),
};

const linesOf = (text) => text.trimEnd().split("\n");

/** Installs with the hash that a dry run shows. */
async function installAllowed(project, ...args) {
  const { programs } = (await project.ok("install", ...args, "--dry-run", "--json")).json();
  const pins = programs.map(({ kind, name, source, hash }) => `${kind}:${name}@${source}=${hash}`);
  return (...more) => project.ok("install", ...args, "--allow-exec", pins.join(), ...more);
}

describe("a plugin of fourteen skills and a hook, for six targets", () => {
  test("takes at most 20 lines, which still say what will run", async () => {
    const { project, source } = createWorld();
    source("acme/kit", PLUGIN);
    const { output } = await (await installAllowed(project, "acme/kit", "plugin:crafts", "--target", SIX))();
    expect(linesOf(output).length, output).toBeLessThanOrEqual(20);
    expect(output).toMatch(/^\+ plugin +crafts .* 1 hook, 14 skills$/m);
    expect(output).toMatch(/SessionStart .*hooks\/greet\.sh/);
  });

  test("--verbose has each member, and the whole review", async () => {
    const { project } = withKit(PLUGIN);
    const { stdout } = await (await installAllowed(project, "acme/kit", "plugin:crafts"))("--verbose");
    for (const name of NAMES) expect(stdout).toMatch(new RegExp(`^\\+ skill +${name} `, "m"));
    expect(stdout).toMatch(/hooks\/greet\.sh +755 /);
  });

  test("--all names every skill on one line", async () => {
    const { project } = withKit(PLUGIN);
    const { output } = await project.ok("install", "acme/kit", "--all");
    expect(linesOf(output).length, output).toBeLessThanOrEqual(20);
    const line = linesOf(output).find((text) => text.startsWith("+ 14 skills"));
    expect(line.match(/craft-\d+/g).sort()).toEqual(NAMES.toSorted());
  });
});

describe("a dropped key", () => {
  const KIT = {
    "agents/helper.md": agent("helper", "color: blue"),
    "agents/brief.md": agent("brief", "maxTurns: 3"),
  };

  test("that only labels the entity shows in --verbose, describe and JSON alone", async () => {
    const { project } = withKit(KIT, "codex");
    const typed = ["install", "acme/kit", "helper"];
    expect((await project.ok(...typed, "--dry-run", "--verbose")).stdout).toContain("Dropped: color.");
    expect(
      notesOf(await project.ok(...typed, "--dry-run", "--json"), { code: "dropped-field" }),
    ).toMatchObject([{ level: "info", fields: ["color"] }]);
    expect((await project.ok(...typed)).output).not.toContain("color");
    expect((await project.ok("describe", "helper")).stdout).toContain("Dropped: color.");
  });

  test("that sets a limit is a warning", async () => {
    const { project } = withKit(KIT, "codex");
    expect((await project.ok("install", "acme/kit", "brief")).stderr).toMatch(/^! agent:brief .*maxTurns/m);
  });

  test("fails preview --strict only if it matters", async () => {
    const { project } = withKit(KIT, "codex");
    const preview = (name) => project.palm("preview", "acme/kit", name, "--target", "codex", "--strict");
    expect([(await preview("helper")).code, (await preview("brief")).code]).toEqual([0, 1]);
  });
});

describe("a step in a harness", () => {
  const server = (name) => ["install", "mcp", name, "--url", `https://${name}.example.com/mcp`];

  test("comes last, and a project's trust is asked for once", async () => {
    const { project } = withKit({}, "codex");
    expect(linesOf((await project.ok(...server("docs"))).stdout).at(-1)).toMatch(
      /^i codex: .*trust the project/,
    );
    expect((await project.ok(...server("notes"))).output).not.toContain("trust");
  });

  test("is not repeated by an update that writes only the lock", async () => {
    const { project, kit } = withKit({ "hooks/hooks.json": hooks("echo hello") }, "codex");
    expect((await (await installAllowed(project, "acme/kit", "hook:kit"))()).stdout).toContain("/hooks");
    kit.commit({ "README.md": "About.\n" });
    expect((await project.ok("update", "--yes")).output).not.toMatch(/trust/);
  });
});
