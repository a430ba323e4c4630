import { describe, expect, test } from "vitest";
import { notesOf } from "./support/checks";
import { screenOf } from "./support/screen";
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
    const result = await (await installAllowed(project, "acme/kit", "plugin:crafts", "--target", SIX))();
    expect(linesOf(result.output).length, result.output).toBeLessThanOrEqual(20);
    expect(screenOf(result)).toMatchInlineSnapshot(`
      "exit 0
      --- stdout
      This install adds 1 program that will run on your machine.
        1. hook crafts  from acme/kit  (commit [COMMIT], [DATE])
           SessionStart  CLAUDE_PLUGIN_ROOT="$CLAUDE_PROJECT_DIR"/.palm/assets/acme__kit/crafts "$CLAUDE_PROJECT_DIR"/.palm/assets/acme__kit/crafts/hooks/greet.sh
           scripts: 2 files, 133 B  ->  .palm/assets/acme__kit/crafts/  (a copy, pinned by the lock)
      + plugin  crafts  acme/kit [COMMIT]  1 hook, 14 skills
      i hook:crafts: Now trusted at sha256:[HASH], as allowed by --allow-exec.
      i Saved ref: main for acme/kit, since it has no release tag. Edit palm.yaml to follow another.
      16 added. 45 files changed.
      i claude, gemini: A project's hooks run only when the harness is started in the project's root.
      i codex, copilot, gemini: Loads once you trust the project in the harness.
      i codex: Each new or changed hook stays off until you trust it in /hooks.
      "
    `);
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
    expect(screenOf(await project.ok(...typed, "--dry-run", "--verbose"))).toMatchInlineSnapshot(`
      "exit 0
      --- stdout
      + agent  helper  acme/kit [COMMIT]  .codex/agents/helper.toml
      i Saved ref: main for acme/kit, since it has no release tag. Edit palm.yaml to follow another.
      i agent:helper (codex): Dropped: color.
      1 added. Dry run: 4 files would change, and none did.
      i codex: Loads once you trust the project in the harness.
      "
    `);
    expect(
      notesOf(await project.ok(...typed, "--dry-run", "--json"), { code: "dropped-field" }),
    ).toMatchObject([{ level: "info", fields: ["color"] }]);
    expect((await project.ok(...typed)).output).not.toContain("color");
    expect(screenOf(await project.ok("describe", "helper"))).toMatchInlineSnapshot(`
      "exit 0
      --- stdout
      agent:helper
        description  About helper
        source       acme/kit [COMMIT]
        path         agents/helper.md
        targets      codex
        outputs
          intact  .codex/agents/helper.toml
      i agent:helper (codex): Dropped: color.
      i codex: Loads once you trust the project in the harness.
      "
    `);
  });

  test("that sets a limit is a warning", async () => {
    const { project } = withKit(KIT, "codex");
    expect(screenOf(await project.ok("install", "acme/kit", "brief"))).toMatchInlineSnapshot(`
      "exit 0
      --- stdout
      + agent  brief  acme/kit [COMMIT]  .codex/agents/brief.toml
      i Saved ref: main for acme/kit, since it has no release tag. Edit palm.yaml to follow another.
      1 added. 4 files changed.
      i codex: Loads once you trust the project in the harness.
      --- stderr
      ! agent:brief (codex): Dropped: maxTurns.
      "
    `);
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
    expect(screenOf(await project.ok(...server("docs")))).toMatchInlineSnapshot(`
      "exit 0
      --- stdout
      + mcp  docs  palm.yaml  .codex/config.toml
      1 added. 3 files changed.
      i codex: Loads once you trust the project in the harness.
      "
    `);
    expect((await project.ok(...server("notes"))).output).not.toContain("trust");
  });

  test("is not repeated by an update that writes only the lock", async () => {
    const { project, kit } = withKit({ "hooks/hooks.json": hooks("echo hello") }, "codex");
    expect(screenOf(await (await installAllowed(project, "acme/kit", "hook:kit"))())).toMatchInlineSnapshot(`
      "exit 0
      --- stdout
      This install adds 1 program that will run on your machine.
        1. hook kit  from acme/kit  (commit [COMMIT], [DATE])
           SessionStart  echo hello
      + hook  kit  acme/kit [COMMIT]  .codex/hooks.json
      i hook:kit: Now trusted at sha256:[HASH], as allowed by --allow-exec.
      i Saved ref: main for acme/kit, since it has no release tag. Edit palm.yaml to follow another.
      1 added. 3 files changed.
      i codex: Loads once you trust the project in the harness.
      i codex: Each new or changed hook stays off until you trust it in /hooks.
      "
    `);
    kit.commit({ "README.md": "About.\n" });
    expect((await project.ok("update", "--yes")).output).not.toMatch(/trust/);
  });
});
