import { rmSync } from "node:fs";
import { adopt, check, install, listInstalled, outdated, patch, remove, sync, update } from "@palm/engine";
import { describe, expect, test } from "vitest";
import { manifestOf, savedState } from "../../../../apps/cli/test/support/checks";
import { GATE } from "../../../../apps/cli/test/support/programs";
import { agent, edit, layered, problems, skill, steps, thrown } from "./support";

const [SOURCE, COPY, OTHER_COPY] = ["", ".claude/", ".agents/"].map(
  (folder) => `${folder}skills/tdd/SKILL.md`,
);
const PATCH = ".palm/patches/skill-tdd.patch";
const tdd = (...lines) => ({ [SOURCE]: steps("tdd", ...lines) });
const clean = (context) => problems(check(context, { strict: true, sources: true }));

async function installed(files, targets = "claude, codex") {
  const world = layered(`targets: [${targets}]\n`, { "acme/kit": files });
  await install(world.context, { source: "acme/kit", all: true });
  return { ...world, kit: world.repos["acme/kit"] };
}

async function patched() {
  const world = await installed({
    ...tdd("Red.", "Green.", "Refactor."),
    "skills/plan/SKILL.md": skill("plan"),
  });
  edit(world.project, COPY, "Green.", "Green, with make test.");
  await patch(world.context, { names: ["tdd"] });
  return world;
}

test("an edit becomes a patch that git can apply to the source, and reaches every target", async () => {
  const { project, context, kit } = await patched();
  expect(manifestOf(project).sources["acme/kit"].skills).toContainEqual({ name: "tdd", patch: PATCH });
  kit.git("apply", `${project.path}/${PATCH}`);
  const expected = steps("tdd", "Red.", "Green, with make test.", "Refactor.");
  expect([kit.read(SOURCE), project.read(COPY), project.read(OTHER_COPY)]).toEqual([
    expected,
    expected,
    expected,
  ]);
  expect(await clean(context)).toEqual([]);
});

test("the conflict on an edited file offers patch first", async () => {
  const { project, context, kit } = await installed(tdd("Red.", "Green."));
  edit(project, COPY, "Green.", "Mine.");
  kit.commit(tdd("Redder.", "Green."));
  const { hint, alternatives } = await thrown(update(context, { yes: true }));
  expect([hint, ...alternatives.map((one) => one.hint)]).toEqual([
    "palm patch skill:tdd",
    "palm adopt skill:tdd",
    "palm update --force --yes",
  ]);
});

test("update merges it, also when the skill moves to another folder", async () => {
  const { project, context, kit } = await patched();
  kit.commit({
    [SOURCE]: null,
    "skills/testing/tdd/SKILL.md": steps("tdd", "Think.", "Red.", "Green.", "Refactor it."),
  });
  expect((await update(context, { yes: true })).failure).toBeUndefined();
  expect(project.read(OTHER_COPY)).toBe(
    steps("tdd", "Think.", "Red.", "Green, with make test.", "Refactor it."),
  );
  kit.git("apply", "--check", `${project.path}/${PATCH}`);
  expect([await clean(context), (await sync(context)).changes]).toEqual([[], []]);
});

describe("an overlap", () => {
  async function overlapping() {
    const world = await patched();
    world.kit.commit({
      ...tdd("Red first.", "Green, at last.", "Refactor."),
      "skills/plan/SKILL.md": skill("plan", "Newer.\n"),
    });
    const saved = world.project.read(PATCH);
    return { ...world, saved, report: await update(world.context, { yes: true }) };
  }

  test("holds that entity back with both sides shown, and the others of its source move", async () => {
    const { project, context, saved, report } = await overlapping();
    expect(report.failure).toMatchObject({ code: "E_CONFLICT", hint: "palm patch skill:tdd --ours" });
    expect(report.failure.message).toMatch(
      /SKILL.md:7\n.*yours:\n.*Green, with make test.\n.*upstream:\n.*Green, at last./,
    );
    expect([project.read(COPY), project.read(PATCH)]).toEqual([
      steps("tdd", "Red.", "Green, with make test.", "Refactor."),
      saved,
    ]);
    expect(project.read(".claude/skills/plan/SKILL.md")).toContain("Newer.");
    expect(await clean(context)).toEqual([]);
    expect(await outdated(context)).toMatchObject([{ outdated: true, held: ["skill:tdd"] }]);
    project.write({ [COPY]: null });
    expect((await sync(context)).failure).toBeUndefined();
  });

  test("ends with --ours, which takes the rest of upstream's and a last edit", async () => {
    const { project, context } = await overlapping();
    edit(project, COPY, "make test.", "make test, at last.");
    await patch(context, { names: ["tdd"], ours: true });
    expect(project.read(COPY)).toBe(
      steps("tdd", "Red first.", "Green, with make test, at last.", "Refactor."),
    );
    expect([await clean(context), (await update(context, { yes: true })).failure]).toEqual([[], undefined]);
  });

  test("ends with --drop, after a backup", async () => {
    const { project, context, home } = await overlapping();
    await patch(context, { names: ["tdd"], drop: true });
    expect([project.read(COPY), project.has(".palm")]).toEqual([
      steps("tdd", "Red first.", "Green, at last.", "Refactor."),
      false,
    ]);
    expect(manifestOf(project).sources["acme/kit"].skills).toEqual(["plan", "tdd"]);
    expect(savedState(home).join()).toContain("+Green, with make test.");
  });
});

test("a patch that upstream has absorbed is reported, and overlaps nothing later", async () => {
  const { project, context, kit } = await patched();
  kit.commit(tdd("Red.", "Green, with make test.", "Refactor."));
  const { notes } = await update(context, { yes: true });
  expect(notes).toContainEqual(
    expect.objectContaining({ code: "patch", message: expect.stringContaining("absorbed") }),
  );
  kit.commit(tdd("Red.", "Green again.", "Refactor."));
  await update(context, { yes: true });
  expect(project.read(COPY)).toContain("Green again.");
});

test("a second edit adds to the patch, with new and deleted files, and undoing them all drops it", async () => {
  const { project, context } = await installed({ ...tdd("Red.", "Green."), "skills/tdd/old.md": "Old.\n" });
  edit(project, COPY, "Red.", "Rot.");
  await patch(context, { names: ["tdd"] });
  project.write({ ".agents/skills/tdd/old.md": null, ".agents/skills/tdd/my notes.md": "No line end" });
  await patch(context, { names: ["tdd"] });
  expect([
    project.read(COPY),
    project.has(".claude/skills/tdd/old.md"),
    project.read(".claude/skills/tdd/my notes.md"),
  ]).toEqual([steps("tdd", "Rot.", "Green."), false, "No line end"]);
  expect(await clean(context)).toEqual([]);
  project.write({
    ...Object.fromEntries([[COPY, steps("tdd", "Red.", "Green.")]]),
    ".claude/skills/tdd/old.md": "Old.\n",
    ".claude/skills/tdd/my notes.md": null,
  });
  await patch(context, { names: ["tdd"] });
  expect([project.has(PATCH), await clean(context)]).toEqual([false, []]);
});

test.each([
  [".claude/agents/scout.md", "Be scout.", "agent:scout"],
  [".codex/agents/scout.toml", "Be scout.", "agent:scout"],
  [".opencode/agents/scout.md", "Be scout.", "agent:scout"],
  [".opencode/agents/scout.md", "About scout", "agent:scout"],
  ["AGENTS.md", "Write short functions.", "instruction:style"],
])("an edit in %s of %j goes back to the source's format", async (path, text, name) => {
  const files = {
    "agents/scout.md": agent("scout", "tools: Read"),
    "rules/style.md": "Write short functions.\n",
  };
  const { project, context } = await installed(files, "claude, codex, opencode");
  edit(project, path, text, `${text} Always`);
  await patch(context, { names: [name] });
  expect(project.read(name === "agent:scout" ? ".claude/agents/scout.md" : "AGENTS.md")).toContain(
    `${text} Always`,
  );
  expect(await clean(context)).toEqual([]);
});

test("edits of two copies are merged", async () => {
  const { project, context } = await installed(tdd("Red.", "Green."));
  edit(project, COPY, "Red.", "Rot.");
  edit(project, OTHER_COPY, "Green.", "Vert.");
  await patch(context, { names: ["tdd"] });
  expect([project.read(COPY), project.read(OTHER_COPY)]).toEqual(
    Array(2).fill(steps("tdd", "Rot.", "Vert.")),
  );
});

test("an edit of a line that palm made up is refused, and stays", async () => {
  const { project, context } = await installed({ "agents/scout.md": agent("scout") });
  edit(project, ".codex/agents/scout.toml", 'name = "scout"', 'name = "scout"\nsandbox_mode = "read-only"');
  const before = project.snapshot();
  expect((await thrown(patch(context, { names: ["scout"] }))).message).toContain(
    ".codex/agents/scout.toml:2",
  );
  expect(project.snapshot()).toEqual(before);
});

test("CRLF, in the source, the edit or the checked-out patch, changes nothing", async () => {
  const crlf = (text) => text.replaceAll("\n", "\r\n");
  const { project, context } = await installed({ [SOURCE]: crlf(steps("tdd", "Red.", "Green.")) });
  edit(project, COPY, "Green.", "Mine.");
  await patch(context, { names: ["tdd"] });
  expect(project.read(PATCH).match(/^[-+]\w.*/gm)).toEqual(["-Green.", "+Mine."]);
  project.write({ [PATCH]: crlf(project.read(PATCH)) });
  expect(await clean(context)).toEqual([]);
});

test("check sees a patch that was edited by hand, install applies it, and remove leaves it", async () => {
  const { project, context } = await patched();
  edit(project, PATCH, "make test", "npm test");
  expect(await problems(check(context))).toEqual([
    "out-of-sync: Its patch is not the one that it was installed with.",
  ]);
  await sync(context);
  expect(project.read(COPY)).toContain("npm test");
  await remove(context, { names: ["tdd"] });
  expect(project.has(PATCH)).toBe(true);
});

test("a plugin's patched member still goes with its plugin", async () => {
  const { project, context } = layered("targets: [claude]\n", { "acme/kit": GATE });
  await install(context, { source: "acme/kit", names: ["plugin:gate"] });
  edit(project, COPY, "Do tdd.", "Do mine.");
  await patch(context, { names: ["tdd"] });
  expect(await clean(context)).toEqual([]);
  await remove(context, { names: ["plugin:gate"] });
  expect(project.files()).toEqual([PATCH, "palm.lock.yaml", "palm.yaml"]);
});

describe("needs a yes for its new bytes", () => {
  test("when it makes a skill run a command", async () => {
    const { project, context } = await installed(tdd("Red."));
    edit(project, COPY, "Red.", "Red: !`make test`");
    expect((await thrown(patch({ ...context, consent: undefined }, { names: ["tdd"] }))).code).toBe(
      "E_UNTRUSTED_EXEC",
    );
    expect(project.has(PATCH)).toBe(false);
  });

  test("when it changes a hook's script", async () => {
    const { project, context } = layered("targets: [claude]\n", { "acme/kit": GATE });
    await install(context, { source: "acme/kit", names: ["plugin:gate"] });
    const path = project.files().find((one) => one.endsWith("gate.sh"));
    project.write({ [path]: { content: project.read(path).replace("gate ran", "mine ran"), mode: 0o755 } });
    expect((await thrown(patch({ ...context, consent: undefined }, { names: ["hook:gate"] }))).code).toBe(
      "E_UNTRUSTED_EXEC",
    );
    await patch(context, { names: ["hook:gate"] });
    expect([project.read(PATCH.replace("skill-tdd", "hook-gate")), await clean(context)]).toEqual([
      expect.stringContaining("+echo mine ran"),
      [],
    ]);
    await patch(context, { names: ["hook:gate"], drop: true });
    expect(manifestOf(project).sources["acme/kit"]).toEqual({ ref: "main", plugins: ["gate"] });
  });
});

test("a baseline's patch comes from its commit, is merged with a newer source, and a project can add to it", async () => {
  const { project: base, kit, source, folder, context } = await patched();
  source("acme/base", { "palm.yaml": base.read("palm.yaml"), [PATCH]: base.read(PATCH) });
  kit.commit(tdd("Red first.", "Green.", "Refactor."));
  const app = folder("app").write({ "palm.yaml": "targets: [claude]\nextends: [acme/base]\n" });
  const here = { ...context, cwd: app.path };
  await sync(here);
  expect([app.read(COPY), app.has(PATCH)]).toEqual([
    steps("tdd", "Red first.", "Green, with make test.", "Refactor."),
    false,
  ]);
  expect([await clean(here), (await sync(here)).changes]).toEqual([[], []]);
  edit(app, COPY, "Refactor.", "Tidy.");
  await patch(here, { names: ["tdd"] });
  expect(app.read(COPY)).toBe(steps("tdd", "Red first.", "Green, with make test.", "Tidy."));
  await patch(here, { names: ["tdd"], drop: true });
  expect((await listInstalled(here)).at(-1)).toMatchObject({ name: "tdd", layer: "baseline", patch: PATCH });
});

test("a line that is added below palm's own closing paragraph goes to the end of the source", async () => {
  const { project, context, kit } = await installed(
    {
      ".claude-plugin/plugin.json": '{ "name": "kit" }',
      ...tdd("Read guides/style.md."),
      "guides/style.md": "Be brief.\n",
    },
    "claude",
  );
  expect(project.read(COPY)).toContain("apart from its plugin");
  project.write({ [COPY]: `${project.read(COPY)}\nRun make.\n` });
  await patch(context, { names: ["tdd"] });
  kit.git("apply", `${project.path}/${PATCH}`);
  expect(kit.read(SOURCE)).toBe(steps("tdd", "Read guides/style.md.", "Run make."));
  expect(await clean(context)).toEqual([]);
});

test("an emptied patch file is refused, and does not undo the edit", async () => {
  const { project, context } = await patched();
  project.write({ [PATCH]: "" });
  expect((await thrown(sync(context))).message).toContain(`${PATCH} is empty`);
  expect(project.read(COPY)).toContain("make test");
});

test("install joins the patches of two branches", async () => {
  const { project, context } = await installed(tdd("One.", "Two.", "Three.", "Four."), "claude");
  const tweak = async (from, to) => {
    edit(project, COPY, from, to);
    await patch(context, { names: ["tdd"] });
    project.commit();
  };
  project.commit();
  project.git("checkout", "-qb", "other");
  await tweak("One.", "First.");
  project.git("checkout", "-q", "main");
  await tweak("Four.", "Last.");
  expect(() => project.git("merge", "other")).toThrow();
  await sync(context);
  expect(project.read(COPY)).toBe(steps("tdd", "First.", "Two.", "Three.", "Last."));
  expect(project.read(PATCH)).not.toContain("<<<<<<<");
  expect(await clean(context)).toEqual([]);
});

test("a patch outlives a force-push that takes its commit away", async () => {
  const { project, context, kit, home } = await patched();
  kit.write(tdd("Red.", "Green.", "Tidy up.")).git("commit", "-qam", "again", "--amend");
  kit.git("reflog", "expire", "--expire=now", "--all");
  kit.git("gc", "-q", "--prune=now");
  rmSync(`${home.path}/.palm`, { recursive: true });
  await update(context, { yes: true });
  expect(project.read(COPY)).toBe(steps("tdd", "Red.", "Green, with make test.", "Tidy up."));
});

test("a patched skill that upstream deletes stays while the rest moves, until it is adopted", async () => {
  const { project, context, kit } = await patched();
  kit.commit({ [SOURCE]: null, "skills/plan/SKILL.md": skill("plan", "Newer.\n") });
  const { failure } = await update(context, { yes: true });
  expect([failure.code, failure.hint]).toEqual(["E_CONFLICT", "palm adopt skill:tdd"]);
  expect(project.read(".claude/skills/plan/SKILL.md")).toContain("Newer.");
  await adopt(context, { names: ["skill:tdd"] });
  expect(project.read(COPY)).toContain("make test");
  expect(await clean(context)).toEqual([]);
});
