import { rmSync } from "node:fs";
import {
  check,
  disable,
  enable,
  init,
  install,
  listInstalled,
  outdated,
  patch,
  remove,
  sync,
  update,
} from "@palm/engine";
import { describe, expect, test } from "vitest";
import { lockOf, manifestOf } from "../../../../apps/cli/test/support/checks";
import { GATE, script } from "../../../../apps/cli/test/support/programs";
import { edit, layered, problems, skill, thrown } from "./support";

const KIT = { "skills/tdd/SKILL.md": skill("tdd"), "skills/plan/SKILL.md": skill("plan") };
const BASE = {
  "palm.yaml":
    "targets: [cursor]\nsources:\n  acme/kit:\n    skills: [tdd]\n  ./agent-kit:\n    skills: [deploy]\n",
  "agent-kit/skills/deploy/SKILL.md": skill("deploy"),
};
const EXTENDING = "targets: [claude]\nextends: [acme/base]\n";
const skillsIn = (project) =>
  project.files().flatMap((path) => /^\.claude\/skills\/(.*)\/SKILL\.md/.exec(path)?.[1] ?? []);

async function started(manifest = EXTENDING, more = {}) {
  const world = layered(manifest, { "acme/kit": KIT, "acme/base": BASE, ...more });
  await sync(world.context);
  return world;
}

test("a project inherits a baseline's sources and folders, for its own targets, and palm.yaml stays as it is", async () => {
  const { project, context } = await started();
  expect(skillsIn(project)).toEqual(["deploy", "tdd"]);
  expect(project.has(".agents")).toBe(false);
  expect(project.read("palm.yaml")).toBe(EXTENDING);
  expect(await listInstalled(context)).toMatchObject([
    { name: "deploy", source: "acme/base/agent-kit", layer: "baseline", baseline: "acme/base" },
    { name: "tdd", source: "acme/kit", layer: "baseline" },
  ]);
  expect(await problems(check(context, { strict: true, sources: true }))).toEqual([]);
});

test("check and an install with nothing to do need neither the baseline nor the cache", async () => {
  const { context, mirror, home } = await started();
  for (const folder of [mirror, `${home.path}/.palm/cache`]) rmSync(folder, { recursive: true });
  expect(await problems(check(context, { strict: true }))).toEqual([]);
  expect((await sync(context)).changes).toEqual([]);
});

test("init starts a project from a baseline", async () => {
  const { project, context } = layered(undefined, { "acme/kit": KIT, "acme/base": BASE });
  await init(context, { targets: ["claude"], extends: ["acme/base#main"] });
  expect(manifestOf(project)).toEqual({ targets: ["claude"], extends: ["acme/base#main"] });
  expect(skillsIn(project)).toEqual(["deploy", "tdd"]);
});

test("only update brings what a baseline has added and dropped", async () => {
  const { project, context, repos } = await started();
  repos["acme/kit"].commit({ "skills/new/SKILL.md": skill("new") });
  repos["acme/base"].commit({ "palm.yaml": BASE["palm.yaml"].replace("[tdd]", "[new]") });
  expect((await sync(context)).changes).toEqual([]);
  expect((await outdated(context)).map((one) => [one.name, one.outdated])).toEqual([
    ["acme/base", true],
    ["acme/kit", true],
  ]);
  const { items, moves } = await update(context, { sources: ["acme/base"], yes: true });
  expect(items.map(({ name, status }) => `${name} ${status}`)).toEqual([
    "deploy unchanged",
    "new added",
    "tdd removed",
  ]);
  expect(moves.map(({ source }) => source)).toEqual(["acme/base", "acme/kit"]);
  expect(skillsIn(project)).toEqual(["deploy", "new"]);
  expect(await problems(check(context, { strict: true, sources: true }))).toEqual([]);
});

test("update --to follows another ref of a baseline, and keeps its exclusions", async () => {
  const { project, context, repos } = await started(
    "targets: [claude]\nextends:\n  - { source: acme/base, exclude: [skill:deploy] }\n",
  );
  repos["acme/base"].commit({ "palm.yaml": BASE["palm.yaml"].replace("[tdd]", "[plan]") }, { tag: "v2.0.0" });
  await update(context, { sources: ["acme/base"], to: "^2", yes: true });
  expect(manifestOf(project).extends).toEqual([{ source: "acme/base#^2", exclude: ["skill:deploy"] }]);
  expect(skillsIn(project)).toEqual(["plan"]);
});

test("removing what is inherited excludes it, and taking extends out leaves no trace in the lock", async () => {
  const { project, context } = await started();
  await remove(context, { names: ["tdd"] });
  expect(manifestOf(project).extends).toEqual([{ source: "acme/base", exclude: ["skill:tdd"] }]);
  expect((await sync(context)).changes).toEqual([]);
  project.write({ "palm.yaml": "targets: [claude]\n" });
  await sync(context);
  expect(lockOf(project)).toEqual({ lockfileVersion: 1 });
});

test("what is inherited can be switched off, and switching it on gives palm.yaml back", async () => {
  const { project, context } = await started();
  await disable(context, { names: ["deploy", "tdd"] });
  expect(skillsIn(project)).toEqual([]);
  expect(await problems(check(context, { strict: true }))).toEqual([]);
  await enable(context, { names: ["deploy", "tdd"] });
  expect([skillsIn(project), project.read("palm.yaml")]).toEqual([["deploy", "tdd"], EXTENDING]);
});

test("an entry beside the baseline's keeps following the baseline's ref", async () => {
  const base = { "palm.yaml": "sources:\n  acme/kit:\n    ref: main\n    skills: [tdd]\n" };
  const { project, context } = await started(EXTENDING, { "acme/base": base });
  await install(context, { source: "acme/kit", names: ["plan"] });
  expect(manifestOf(project).sources).toEqual({ "acme/kit": { skills: ["plan"] } });
});

test("the project's own entity of the same name wins, with a warning", async () => {
  const { project, context } = await started(EXTENDING, {
    "other/kit": { "skills/tdd/SKILL.md": skill("tdd", "Ours.\n") },
  });
  const { notes } = await install(context, { source: "other/kit", names: ["tdd"] });
  expect(project.read(".claude/skills/tdd/SKILL.md")).toContain("Ours.");
  expect(notes).toContainEqual(expect.objectContaining({ code: "overridden", entity: "skill:tdd" }));
});

test("two layers can give one name to two repositories", async () => {
  const named = (repo, name) =>
    `sources:\n  kit:\n    url: https://github.com/${repo}\n    skills: [${name}]\n`;
  const more = {
    "acme/base": { "palm.yaml": named("acme/kit", "tdd") },
    "other/kit": { "skills/own/SKILL.md": skill("own") },
  };
  const { project } = await started(EXTENDING + named("other/kit", "own"), more);
  expect(skillsIn(project)).toEqual(["own", "tdd"]);
});

test("exclude reaches a plugin's members, and a baseline further down", async () => {
  const more = {
    "acme/gate": GATE,
    "acme/root": {
      "palm.yaml": "sources:\n  acme/gate:\n    plugins: [gate]\n  acme/kit:\n    skills: [plan]\n",
    },
    "acme/base": { "palm.yaml": "extends:\n  - { source: acme/root, exclude: [plan] }\n" },
  };
  const { context } = await started(
    "targets: [claude]\nextends:\n  - { source: acme/base, exclude: ['hook:*'] }\n",
    more,
  );
  expect((await listInstalled(context)).map(({ kind, name }) => `${kind}:${name}`)).toEqual([
    "plugin:gate",
    "skill:tdd",
  ]);
});

test("a folder of the repository is a baseline too, and check sees it change", async () => {
  const { project, context } = layered(undefined, { "acme/kit": KIT });
  project.write({
    "shared/palm.yaml": BASE["palm.yaml"],
    "shared/agent-kit/skills/deploy/SKILL.md": skill("deploy"),
  });
  project.write({ "app/palm.yaml": "targets: [claude]\nextends: ../shared\n" });
  const app = { ...context, cwd: `${project.path}/app` };
  await sync(app);
  expect(project.has("app/.claude/skills/deploy/SKILL.md")).toBe(true);
  expect(await problems(check(app, { strict: true }))).toEqual([]);
  edit(project, "shared/palm.yaml", "[tdd]", "[plan]");
  expect(await problems(check(app))).toEqual([
    "out-of-sync: The baseline ../shared is not as the lock has it.",
  ]);
  await sync(app);
  expect(project.has("app/.claude/skills/plan/SKILL.md")).toBe(true);
});

test("a baseline's own servers need a yes as a source's do, and their scripts come from its commit", async () => {
  const base = {
    "palm.yaml":
      "mcp:\n  notes: { command: sh, args: [./tools/notes.sh] }\n  docs:\n    url: https://docs.example/mcp\n    headers: { X-Key: '${KEY}' }\n",
    "tools/notes.sh": script("echo notes"),
  };
  const { project, context } = layered(EXTENDING, { "acme/base": base });
  const { code, review } = await thrown(sync({ ...context, consent: undefined }));
  expect([code, review.programs.map(({ name }) => name).sort()]).toEqual([
    "E_UNTRUSTED_EXEC",
    ["docs", "notes"],
  ]);
  await sync(context);
  expect(project.files()).toContainEqual(expect.stringMatching(/^\.palm\/assets\/.*\/tools\/notes\.sh$/));
  await disable(context, { names: ["notes"] });
  await enable(context, { names: ["notes"] });
  expect([
    project.read("palm.yaml"),
    await problems(check(context, { strict: true, sources: true })),
  ]).toEqual([EXTENDING, []]);
});

describe("fails closed, and writes nothing", () => {
  const extending = (name) => ({ "palm.yaml": `extends: [${name}]\n` });
  const deep = Object.fromEntries(
    [1, 2, 3, 4, 5].map((n) => [`acme/b${n}`, n < 5 ? extending(`acme/b${n + 1}`) : { "palm.yaml": "" }]),
  );
  test.each([
    [
      "a cycle",
      { "acme/base": extending("acme/b"), "acme/b": extending("https://github.com/acme/base/") },
      /cycle: palm.yaml -> acme\/base -> acme\/b -> base/,
    ],
    [
      "a depth past five",
      { "acme/base": extending("acme/b1"), ...deep },
      /5 deep: palm.yaml -> acme\/base -> acme\/b1 .* -> acme\/b5/,
    ],
    ["a baseline that is not there", {}, /^palm.yaml:2: Cannot use the baseline acme\/base/],
    ["one without a manifest", { "acme/base": KIT }, /has no file|no file acme\/base#\w+\/palm.yaml/],
    [
      "a malformed one",
      { "acme/base": { "palm.yaml": "sources:\n  acme/kit:\n    skils: [tdd]\n" } },
      /acme\/base#\w+\/palm.yaml:3: unknown key "skils"/,
    ],
    [
      "a folder outside its repository",
      { "acme/base": { "palm.yaml": "sources:\n  ~/private:\n    skills: [x]\n" } },
      /outside the baseline's repository/,
    ],
    [
      "a patch that it lacks",
      {
        "acme/base": { "palm.yaml": "sources:\n  acme/kit:\n    skills: [{ name: tdd, patch: x.patch }]\n" },
      },
      /x\.patch/,
    ],
  ])("%s", async (_, sources, message) => {
    const { project, context } = layered(EXTENDING, sources);
    expect((await thrown(sync(context, { force: true }))).message).toMatch(message);
    expect(project.files()).toEqual(["palm.yaml"]);
  });

  test("but five deep is allowed", async () => {
    const { project } = await started("targets: [claude]\nextends: [acme/b1]\n", deep);
    expect(lockOf(project).baselines).toHaveLength(5);
  });
});

test("without a ref, update keeps a baseline and its source within the major version that they started at", async () => {
  const { context, repos } = layered(EXTENDING, { "acme/kit": KIT, "acme/base": BASE });
  const release = (tag) => Object.values(repos).map((repo) => repo.commit({}, { tag }));
  release("v1.0.0");
  await sync(context);
  release("v1.1.0");
  release("v2.0.0");
  const { moves } = await update(context, { yes: true });
  expect(moves.map(({ source, to }) => `${source} ${to.tag}`).sort()).toEqual([
    "acme/base v1.1.0",
    "acme/kit v1.1.0",
  ]);
});

test("after a patch of an inherited skill, the baseline still sets the source's ref, and update says that it dropped the skill", async () => {
  const { project, context, repos } = await started();
  edit(project, ".claude/skills/tdd/SKILL.md", "Do tdd.", "Do it.");
  await patch(context, { names: ["tdd"] });
  const good = repos["acme/kit"].commit({}, { tag: "v1.0.0" });
  repos["acme/kit"].commit({}, { tag: "v1.1.0" });
  repos["acme/base"].commit({ "palm.yaml": "sources:\n  acme/kit:\n    ref: v1.0.0\n    skills: [plan]\n" });
  const { notes } = await update(context, { yes: true });
  expect(lockOf(project).sources["acme/kit"].commit).toBe(good);
  expect(notes).toContainEqual(
    expect.objectContaining({ code: "baseline", level: "warning", entity: "skill:tdd" }),
  );
});

test("an update's plan says that a baseline has dropped its policy", async () => {
  const { context, repos } = await started(EXTENDING, {
    "acme/base": { "palm.yaml": "policy:\n  sources: [github.com/acme/*]\n" },
  });
  repos["acme/base"].commit({ "palm.yaml": "sources: {}\n" });
  const { notes } = await update(context, { dryRun: true });
  expect(notes.map(({ message }) => message).join()).toContain("allows all, and allowed github.com/acme/*");
});

test("a baseline in a folder does not vouch for the rest of its repository", async () => {
  const mono = {
    "web/palm.yaml": "policy:\n  sources: [github.com/acme/kit]\n",
    "other/skills/odd/SKILL.md": skill("odd"),
  };
  const { context } = await started("targets: [claude]\nextends: [acme/mono/web]\n", { "acme/mono": mono });
  expect((await thrown(install(context, { source: "acme/mono/other", names: ["odd"] }))).code).toBe(
    "E_POLICY",
  );
});

test("removing all of a baseline ends the inheritance", async () => {
  const { project, context } = await started();
  await remove(context, { names: ["acme/base"], all: true });
  expect([skillsIn(project), manifestOf(project).extends, lockOf(project).baselines]).toEqual([
    [],
    undefined,
    undefined,
  ]);
});
