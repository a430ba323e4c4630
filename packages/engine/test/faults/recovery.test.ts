import { renameSync, rmSync } from "node:fs";
import { realFileSystem } from "@palm/disk";
import { check, remove, sync } from "@palm/engine";
import { expect, test } from "vitest";
import { link } from "../../../../apps/cli/test/support/world";
import { recordRun } from "./scenarios";
import { brokenFiles, crashingAt, faulty, missingScripts } from "./support";

const SETTINGS = ".claude/settings.json";
const KEY = `my project/${SETTINGS}`;

/** What a harness does on saving a setting: it lays the whole file out anew. */
const withTheme = (text) => JSON.stringify({ ...JSON.parse(text), theme: "dark" });
const saveTheme = (project, path = SETTINGS) => project.write({ [path]: withTheme(project.read(path)) });
const themed = (tree) => ({ ...tree, [KEY]: tree[KEY].slice(0, 4) + withTheme(tree[KEY].slice(4)) });
/** Leaves out the home, where the backup of an edited file rightly stays. */
const inProject = (tree) =>
  Object.fromEntries(Object.entries(tree).filter(([name]) => !name.startsWith("home/")));
const writeOf = (calls, file) => calls.findLastIndex(({ path }) => path.endsWith(file));

/** Crashes the recovery of the tree as it stands at each operation, and gives how many there were. */
async function crashEachRecovery({ tree, restore, next, now }, expected, isWhole) {
  const crashed = tree();
  for (let first = 0; ; first++) {
    restore(crashed);
    const files = crashingAt(first, { isTorn: true });
    await next(files);
    expect(isWhole(now()), `operation ${first}`).toEqual([]);
    expect(missingScripts(now()), `operation ${first}`).toEqual([]);
    await next();
    expect(now(), `operation ${first}`).toEqual(expected);
    if (files.calls.length <= first) return first;
  }
}

test.each([
  ["update", 16],
  ["disable", 29],
  ["adopt", 33],
])("undoing a crashed %s can itself crash at each of its %i operations", async (name, points) => {
  const stage = await recordRun(name);
  const { attempt, last, before, after } = stage;
  await attempt(crashingAt(last));
  expect(await crashEachRecovery(stage, before, (left) => brokenFiles(left, before, after))).toBe(points);
});

test("finishing a crashed update can itself crash at each of its operations", async () => {
  const stage = await recordRun("update");
  const { attempt, calls, before, after, project } = stage;
  await attempt(crashingAt(writeOf(calls, SETTINGS) + 1));
  saveTheme(project);
  const isWhole = (left) => brokenFiles(left, before, themed(after));
  expect(await crashEachRecovery(stage, themed(after), isWhole)).toBe(13);
});

test.each(["install", "update", "remove", "adopt"])(
  "a config saved after a crash at any point of %s is kept, and the rest agrees with it",
  async (name) => {
    const { attempt, calls, before, after, now, next, project } = await recordRun(name);
    for (const number of calls.keys()) {
      await attempt(crashingAt(number));
      saveTheme(project);
      await next();
      expect(inProject(now()), `operation ${number}`).toEqual(
        inProject(themed(number > writeOf(calls, SETTINGS) ? after : before)),
      );
    }
  },
);

test("text added after a crash to a file that has palm's block outlives the block", async () => {
  const { attempt, calls, project, context } = await recordRun("install");
  await attempt(crashingAt(writeOf(calls, "AGENTS.md") + 1));
  project.write({ "AGENTS.md": `More.\n${project.read("AGENTS.md")}` });

  const { notes } = await sync(context);
  expect(notes[0].message).toMatch(/^Finished a run/);
  expect((await check(context)).failure).toBeUndefined();
  await remove(context, { names: ["style"] });
  expect(project.read("AGENTS.md")).toBe("More.\nMy text.\n");
});

test("with one config edited after its change and one before, both keep their scripts", async () => {
  const { attempt, calls, project, next, now } = await recordRun("update");
  const configs = [SETTINGS, ".codex/hooks.json"];
  await attempt(crashingAt(Math.min(...configs.map((path) => writeOf(calls, path))) + 1));
  const saved = configs.map((path) => saveTheme(project, path).read(path));

  await next();
  expect(configs.map(project.read)).toEqual(saved);
  expect(missingScripts(now())).toEqual([]);
});

test("a config that a harness saves before any operation of an install loses nothing", async () => {
  const { attempt, calls, project, after, now } = await recordRun("install");
  // Between palm's last look and its rename lies an instant that no file system lets it close.
  for (const number of [...calls.keys()].filter((other) => other !== writeOf(calls, SETTINGS))) {
    let count = 0;
    const operations = Object.entries(realFileSystem).map(([name, real]) => [
      name,
      (...args) => {
        if (count++ === number) saveTheme(project);
        real(...args);
      },
    ]);
    expect(await attempt(Object.fromEntries(operations))).toBeUndefined();
    expect(JSON.parse(project.read(SETTINGS)), `operation ${number}`).toMatchObject({ theme: "dark" });
    expect(now()[KEY]).toContain("gate.sh");
    expect(project.read("palm.lock.yaml")).toBe(after["my project/palm.lock.yaml"].slice(4));
  }
});

test("the backup of a file outlives the undoing of a run that can no longer put it back", async () => {
  const { attempt, last, project, next, now } = await recordRun("install --force");
  await attempt(crashingAt(last));
  project.write({ ".claude/rules/style.md": null });

  await next();
  expect(now()["home/.palm/state/backups/*/.claude/rules/style.md"]).toContain("In the way.");
});

test("a run that fails after a harness has saved a config it wrote keeps that config's script", async () => {
  const { attempt, closing, project, after, next, now } = await recordRun("install");
  const files = faulty((number) => number === closing && saveTheme(project));
  expect((await attempt(files)).message).toContain("could not be undone");
  expect(missingScripts(now())).toEqual([]);

  await next();
  expect(now()).toEqual(themed(after));
});

test.each([
  ["disable", { ".claude/agents/helper.md": "Another.\n" }, "Do helper."],
  ["adopt", { ".claude/skills/notes": null }, "Do notes."],
])(
  "after a crash at any point of %s, replacing the original loses no copy that palm made",
  async (name, edit, text) => {
    const { attempt, calls, project, tree, next } = await recordRun(name);
    const plain = (content) =>
      content.replace(/"base64": "(.*?)"/, (_, data) => Buffer.from(data, "base64").toString());
    const hasCopy = () =>
      Object.entries(tree()).some(
        ([path, content]) => !/journal|\.tmp$/.test(path) && plain(content).includes(text),
      );
    let copies = 0;
    for (const number of calls.keys()) {
      await attempt(crashingAt(number));
      project.write(edit);
      if (!hasCopy()) continue;
      copies++;
      await next();
      expect(hasCopy(), `operation ${number}`).toBe(true);
    }
    expect(copies).toBeGreaterThan(3);
  },
);

test("a crashed removal writes no hook into another project at the same path", async () => {
  const { attempt, last, project, next } = await recordRun("remove");
  await attempt(crashingAt(last));
  rmSync(project.path, { recursive: true });
  project.write({ "palm.yaml": "targets: [claude]\n" });

  await next();
  expect(project.files()).toEqual(["palm.yaml"]);
});

test("recovery follows no link that has appeared since", async () => {
  const { attempt, last, project, folder, next } = await recordRun("install");
  await attempt(crashingAt(last));
  const outside = folder("outside");
  renameSync(`${project.path}/.claude/rules`, outside.path);
  project.write({ ".claude/rules": link(outside.path) });

  await next();
  expect(outside.files()).toEqual(["style.md"]);
});

test("a config that a harness saves during a recovery keeps the save", async () => {
  const { attempt, last, project, next } = await recordRun("install");
  await attempt(crashingAt(last));
  await next(faulty((number) => number === 0 && !saveTheme(project)));
  expect(JSON.parse(project.read(SETTINGS))).toMatchObject({ theme: "dark" });
});

test("a crashed run whose result has since come from git is not undone", async () => {
  const { attempt, calls, last, tree, restore, next, now, after } = await recordRun("install");
  await attempt(faulty(() => false));
  const merged = inProject(tree());
  await attempt(crashingAt(Math.min(last, writeOf(calls, "gate.sh") + 1)));
  restore({
    ...Object.fromEntries(Object.entries(tree()).filter(([name]) => name.startsWith("home/"))),
    ...merged,
  });

  await next();
  expect(now()).toEqual(after);
});
