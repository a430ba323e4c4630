import { renameSync } from "node:fs";
import { describe, expect, test } from "vitest";
import {
  filesIn,
  followHint,
  itemsOf,
  lockOf,
  manifestOf,
  outputs,
  refuses,
  savedState,
  written,
} from "./support/checks";
import { allowing, fireAll, GATE, json, script, trustOf } from "./support/programs";
import { screenOf } from "./support/screen";
import { edit, statusesOf } from "./support/team";
import { onTerminal } from "./support/terminal";
import { agent, skill, TRIO, withKit } from "./support/world";

const TDD = ".claude/skills/tdd/SKILL.md";
const NEWER = { "skills/tdd/SKILL.md": skill("tdd", "Do it better.\n") };

async function installed(files = TRIO, names = ["--all"]) {
  const world = withKit(files, "claude");
  world.kit.git("tag", "v1.0.0");
  await world.project.ok("install", "acme/kit", ...names);
  return world;
}

describe("update", () => {
  test("shows its plan, needs a yes, prunes, and adds nothing unasked", async () => {
    const { project, kit } = await installed();
    const old = kit.git("rev-parse", "HEAD");
    const next = kit.commit(
      { ...NEWER, "skills/tdd/notes": null, "skills/extra/SKILL.md": skill("extra") },
      { tag: "v1.1.0" },
    );
    const before = project.snapshot();
    const plan = await project.ok("update", "--dry-run", "--review");
    expect(screenOf(plan)).toMatchInlineSnapshot(`
      "exit 0
      --- stdout
      ~ source acme/kit  v1.0.0 ([COMMIT]) -> v1.1.0 ([COMMIT])
      ~ skill  tdd  acme/kit v1.1.0  .claude/skills/tdd/

      --- a/.claude/skills/tdd/SKILL.md
      +++ b/.claude/skills/tdd/SKILL.md
      @@ -2,4 +2,4 @@
       name: tdd
       description: About tdd
       ---
      -Do tdd.
      +Do it better.
      --- a/.claude/skills/tdd/notes/steps.md
      +++ /dev/null
      @@ -1,1 +0,0 @@
      -Red, then green.

      i skill:tdd: No longer part of it, so deleted: .claude/skills/tdd/notes/steps.md.
      1 changed, 2 unchanged. Dry run: 3 files would change, and none did.
      "
    `);
    expect(plan.stdout).toMatch(new RegExp(`${old.slice(0, 7)}.*${next.slice(0, 7)}`));
    expect(project.snapshot()).toEqual(before);

    await followHint(project, await refuses(project, "E_NON_INTERACTIVE", "update"));
    expect(filesIn(project, ".claude/skills")).toEqual(["tdd/SKILL.md"]);
    expect(project.has(".claude/skills/tdd/notes")).toBe(false);
    expect(lockOf(project).sources["acme/kit"].commit).toBe(next);
    expect(project.read("palm.yaml")).toBe(before["palm.yaml"]);
    // With nothing to move there is nothing to ask.
    await project.ok("update");
  });

  test("follows a plugin's members, and keeps an excluded one out", async () => {
    const skills = (...names) => Object.fromEntries(names.map((n) => [`skills/${n}/SKILL.md`, skill(n)]));
    const files = { ".claude-plugin/plugin.json": json({ name: "box" }), ...skills("kept", "old", "shy") };
    const { project, kit } = await installed(files, ["plugin:box", "--exclude", "skill:shy"]);
    kit.commit({ "skills/old": null, ...skills("fresh") }, { tag: "v1.1.0" });
    expect(statusesOf(await project.ok("update", "-y", "--json"))).toMatchObject({
      "skill:fresh": "added",
      "skill:old": "removed",
      "skill:kept": "unchanged",
    });
    expect(filesIn(project, ".claude/skills")).toEqual(["fresh/SKILL.md", "kept/SKILL.md"]);
  });

  test("lists what is gone upstream, follows what moved, and leaves a state that checks", async () => {
    const { project, kit } = await installed();
    kit.commit(
      { agents: null, skills: null, "skills/craft/tdd/SKILL.md": NEWER["skills/tdd/SKILL.md"] },
      { tag: "v1.1.0" },
    );
    expect(screenOf(await project.ok("update", "-y"))).toMatchInlineSnapshot(`
      "exit 0
      --- stdout
      ~ source acme/kit  v1.0.0 ([COMMIT]) -> v1.1.0 ([COMMIT])
      - agent  reviewer  acme/kit v1.0.0 (gone upstream)  .claude/agents/reviewer.md
      ~ skill  tdd       acme/kit v1.1.0                  .claude/skills/tdd/
      i skill:tdd: No longer part of it, so deleted: .claude/skills/tdd/notes/steps.md.
      1 changed, 1 removed, 1 unchanged. 6 files changed.
      "
    `);
    expect(project.has(".claude/agents/reviewer.md")).toBe(false);
    expect(project.read(TDD)).toContain("Do it better.");
    await project.ok("check", "--strict", "--sources");
  });

  test("stays in the range and with the named source, until --to says otherwise", async () => {
    const { project, kit, source } = await installed();
    const other = source("acme/other", { "skills/plan/SKILL.md": skill("plan") });
    await project.ok("install", "acme/other", "plan");
    other.commit({ "skills/plan/SKILL.md": skill("plan", "Plan more.\n") });
    kit.commit({}, { tag: "v1.10.0" });
    kit.commit(NEWER, { tag: "v2.0.0" });
    kit.commit({}, { tag: "v3.0.0-beta.1" });
    const before = project.snapshot();
    expect((await project.ok("outdated", "--json")).json().items).toMatchObject([
      { locked: { tag: "v1.0.0" }, wanted: { tag: "v1.10.0" }, latest: { tag: "v2.0.0" } },
      { name: "acme/other", wanted: { commit: other.git("rev-parse", "HEAD") } },
    ]);
    expect(project.snapshot()).toEqual(before);

    await project.ok("update", "acme/kit", "-y");
    expect(lockOf(project).sources["acme/kit"].tag).toBe("v1.10.0");
    await project.ok("update", "acme/kit", "--to", "^2", "-y");
    expect(manifestOf(project).sources["acme/kit"].ref).toBe("^2");
    expect(project.read(TDD)).toContain("Do it better.");
    expect(project.read(".claude/skills/plan/SKILL.md")).toBe(skill("plan"));

    await refuses(project, /E_NOT_FOUND|E_SOURCE/, "update", "acme/kit", "--to", "v9.9.9", "-y");
    await refuses(project, "E_USAGE", "update", "--to", "main", "-y");
    await refuses(project, "E_NOT_FOUND", "update", "acme/kti", "-y");
  });

  test("outdated offers a release outside the ref only when it is newer", async () => {
    const { project, kit } = await installed();
    kit.commit(NEWER, { tag: "v2.0.0" });
    kit.commit({}, { tag: "v3.0.0-beta.1" });
    expect(screenOf(await project.ok("outdated"))).toMatchInlineSnapshot(`
      "exit 0
      --- stdout
      source	ref	locked	wanted	latest
      acme/kit	^1.0	v1.0.0	v1.0.0	v2.0.0
      --- stderr
      Every source is at the newest commit that its ref allows.
      Past its ref: palm update acme/kit --to '^2.0'
      "
    `);
    expect((await project.ok("outdated", "--json")).json().items).toMatchObject([{ newerRef: "^2.0" }]);

    await project.ok("update", "acme/kit", "--to", "v1.0.0", "-y");
    expect(screenOf(await project.ok("outdated"))).toMatchInlineSnapshot(`
      "exit 0
      --- stdout
      source	ref	locked	wanted	latest
      acme/kit	v1.0.0	v1.0.0	v1.0.0	v2.0.0
      --- stderr
      Every source is at the newest commit that its ref allows.
      Past its ref: palm update acme/kit --to v2.0.0
      "
    `);

    await project.ok("update", "acme/kit", "--to", "v3.0.0-beta.1", "-y");
    expect((await project.ok("outdated")).stderr).not.toContain("--to");
    expect((await project.ok("outdated", "--json")).json().items[0]).not.toHaveProperty("newerRef");
  });

  test("outdated --exit-code fails for a source that is behind or has lost its ref, and keeps the items", async () => {
    const { project, kit } = await installed();
    kit.commit(NEWER, { tag: "v2.0.0" });
    await project.ok("outdated", "--exit-code");

    kit.commit({}, { tag: "v1.1.0" });
    const behind = await project.palm("outdated", "--exit-code", "--json");
    expect(behind.code).toBe(1);
    expect(behind.json()).toMatchObject({
      ok: false,
      error: { code: "E_CHECK", hint: "palm update" },
      items: [{ name: "acme/kit", outdated: true }],
    });

    kit.git("tag", "-d", "v1.0.0", "v1.1.0");
    const lost = await project.palm("outdated", "--exit-code");
    expect(lost).toMatchObject({ code: 1, hint: expect.stringContaining("palm update acme/kit --to") });
  });

  test("keeps your edit, and overwrites or deletes it only with --force", async () => {
    const { project, kit, home } = await installed();
    const notes = ".claude/skills/tdd/notes/steps.md";
    project.write({ [TDD]: skill("tdd", "My way.\n"), [notes]: "My notes.\n" });
    edit(project, ".claude/rules/style.md", "short", "tiny");
    kit.commit({ ...NEWER, "skills/tdd/notes": null }, { tag: "v1.1.0" });
    expect(screenOf(await refuses(project, "E_CONFLICT", "update", "-y"))).toMatchInlineSnapshot(`
      "exit 1
      --- stderr
      x E_CONFLICT: 2 conflicts with files of yours. Nothing was written.
        ! could not write .claude/skills/tdd/SKILL.md (skill:tdd): it was changed after palm wrote it
        ! could not remove .claude/skills/tdd/notes/steps.md (skill:tdd): it was changed after palm wrote it
        To keep your edit as a patch, which reaches every target and outlives updates:
          palm patch skill:tdd
        Or to keep your edit in a copy of your own, which no longer follows acme/kit:
          palm adopt skill:tdd
        Or to go ahead, with a backup:
          palm update --force --yes
      "
    `);

    project.write({ [notes]: TRIO["skills/tdd/notes/steps.md"], [TDD]: skill("tdd") });
    await project.palm("update", "-y");
    expect(project.read(TDD)).toContain("Do it better.");
    expect(project.read(".claude/rules/style.md")).toContain("tiny");

    kit.commit({ "rules/style.md": "Write less.\n" }, { tag: "v1.2.0" });
    await project.ok("update", "-y", "--force");
    expect(project.read(".claude/rules/style.md")).toBe("Write less.\n");
    expect(savedState(home)).toContain("Write tiny functions.\n");
  });

  test("--offline moves to what the cache has seen, and says when it has nothing", async () => {
    const { project, kit } = await installed();
    kit.commit(NEWER, { tag: "v1.1.0" });
    await project.ok("update", "--dry-run");
    renameSync(kit.path, `${kit.path}-away`);
    await project.ok("update", "--offline", "-y");
    expect(project.read(TDD)).toContain("Do it better.");
    await project.ok("cache", "clean");
    await refuses(project, "E_NETWORK", "update", "--offline", "-y");
  });

  test("names in its plan the skills and the files that are gone upstream", async () => {
    const { project, kit } = withKit(
      { ...GATE, ...TRIO, "hooks/old.txt": "Old.\n", "skills/lint/SKILL.md": skill("lint") },
      "claude",
    );
    await allowing(project, "install", "acme/kit", "tdd", "lint", "hook:gate");
    kit.commit({ "skills/lint": null, "skills/tdd/notes": null, "hooks/old.txt": null });
    expect(screenOf(await project.ok("update", "--dry-run"))).toMatchInlineSnapshot(`
      "exit 0
      --- stdout
      This update changes 1 program that will run on your machine.

        1. hook gate  from acme/kit  (commit [COMMIT], [DATE])
           changes from sha256:[HASH] to sha256:[HASH]
           PreToolUse Bash  CLAUDE_PLUGIN_ROOT="$CLAUDE_PROJECT_DIR"/.palm/assets/acme__kit/gate sh "$CLAUDE_PROJECT_DIR"/.palm/assets/acme__kit/gate/hooks/gate.sh
           targets: claude (.claude/settings.json)
           scripts: 2 files, 266 B  ->  .palm/assets/acme__kit/gate/  (a copy, pinned by the lock)
             hooks/gate.sh     755    24 B  sha256:[HASH]
             hooks/hooks.json  644   242 B  sha256:[HASH]
             (--review shows every script)

      palm itself runs none of this. A yes puts each hash in palm.lock.yaml, where it
      holds for teammates and CI too. Any change to a program asks again.

      ~ source acme/kit  [COMMIT] -> [COMMIT]
      ~ hook   gate  acme/kit [COMMIT]                  .claude/settings.json, .palm/assets/acme__kit/gate/
      - skill  lint  acme/kit [COMMIT] (gone upstream)  .claude/skills/lint/
      ~ skill  tdd   acme/kit [COMMIT]                  .claude/skills/tdd/
      i hook:gate: No longer part of it, so deleted: .palm/assets/acme__kit/gate/hooks/old.txt.
      i skill:tdd: No longer part of it, so deleted: .claude/skills/tdd/notes/steps.md.
      2 changed, 1 removed. Dry run: 6 files would change, and none did.
      "
    `);
    await allowing(project, "update", "-y");
    expect(written(project).filter((path) => /lint|steps|old/.test(path))).toEqual([]);
  });

  test("keeps an entry narrowed to its targets", async () => {
    const { project, kit } = withKit(TRIO);
    await project.ok("install", "acme/kit", "reviewer", "--target", "cursor");
    const manifest = project.read("palm.yaml");
    kit.commit({ "agents/reviewer.md": `${agent("reviewer")}And be kind.\n` });
    await project.ok("update", "-y");
    expect(outputs(project)).toEqual({
      ".cursor/agents/reviewer.md": expect.stringContaining("And be kind."),
    });
    expect(project.read("palm.yaml")).toBe(manifest);
  });
});

describe("update on a terminal", () => {
  test("asks about the plan and about a changed program, and a no to either writes nothing", async () => {
    const world = withKit(GATE, "claude");
    const { project, kit } = world;
    await allowing(project, "install", "acme/kit", "plugin:gate");
    kit.commit({ ...NEWER, "hooks/gate.sh": script("echo other") });
    await project.ok("cache", "clean");
    const before = project.snapshot();
    const [trusted] = trustOf(project);

    expect((await onTerminal(world, ["update"], [""])).code).toBe(130);
    const declined = await onTerminal(world, ["update"], ["y", "d", "n"]);
    expect(declined.code, declined.screen).toBe(130);
    expect(declined.screen).toMatch(/changes 1 program/);
    expect(declined.screen).toMatch(/^-echo gate ran\n\+echo other$/m);
    expect(declined.screen).toContain(trusted.slice(0, 15));
    expect(declined.screen).toContain("palm remove");
    expect(project.snapshot()).toEqual(before);

    expect((await onTerminal(world, ["update"], ["y", "y"])).code).toBe(0);
    expect(await fireAll(world, "claude")).toEqual(["other"]);
    expect(trustOf(project)).not.toContain(trusted);
  });
});

describe("diff", () => {
  test("shows edits to files, blocks and servers against the locked commit", async () => {
    const { project, kit } = withKit(TRIO, "claude,codex");
    await project.ok("install", "acme/kit", "--all");
    await project.ok("install", "mcp", "docs", "--url", "https://docs.example.com/mcp");
    expect(itemsOf(await project.ok("diff", "--json"))).toEqual([]);
    kit.commit(NEWER);
    edit(project, TDD, "Do tdd.", "My way.");
    edit(project, "AGENTS.md", "short", "tiny");
    edit(project, ".mcp.json", "docs.example", "mine.example");
    project.write({ ".claude/agents/reviewer.md": null });

    const { stdout } = await project.ok("diff");
    expect(stdout).toMatch(/^-Do tdd\.\n\+My way\.$/m);
    expect(stdout).toMatch(/^\+Write tiny functions/m);
    expect(stdout).toMatch(/^\+.*mine\.example/m);
    expect(stdout).toMatch(/^-Be reviewer/m);
    expect(itemsOf(await project.ok("diff", "tdd", "--json"))).toEqual(["skill:tdd"]);
    await refuses(project, "E_NOT_FOUND", "diff", "nothing");
  });
});
