import { describe, expect, test } from "vitest";
import { lockOf, noteText, refuses } from "./support/checks";
import { allowing, GATE, script, trustOf } from "./support/programs";
import { edit, LOCK, mergeInConflict } from "./support/team";
import { skill, TRIO, withKit } from "./support/world";

const page = (name, version) => ({ [`skills/${name}/SKILL.md`]: skill(name, `Version ${version}.\n`) });

/** The branch `old` has updated to the first of two upstream commits, and `main` to the second. */
async function diverged([first, second], { days = [1, 2] } = {}) {
  const world = withKit({ ...GATE, ...page("one", 0), ...page("two", 0) }, "claude,codex");
  const { project, kit, env } = world;
  await allowing(project, "install", "acme/kit", "one", "two", "hook:gate");
  project.commit();
  const commits = [];
  for (const [branch, files] of [
    ["old", first],
    ["main", second],
  ]) {
    env.GIT_COMMITTER_DATE = `2030-01-0${days[commits.length]}T00:00:00Z`;
    commits.push(kit.commit(files));
    project.git("checkout", "-q", "-B", branch, "main");
    const asked = await project.palm("update", "--yes");
    if (asked.code !== 0) await allowing(project, "update", "--yes");
    project.commit();
  }
  return { ...world, commits };
}

function merge(project, into, ...options) {
  project.git("checkout", "-q", into);
  return () => project.git("merge", ...options, into === "old" ? "main" : "old");
}

describe.each(["old", "main"])("after a merge into %s", (into) => {
  test.each([[[1, 2]], [[1, 1]], [[2, 1]]])(
    "the source is at the newer commit, with its files (committed on the days %j)",
    async (days) => {
      const { project, commits } = await diverged([page("one", 1), page("two", 2)], { days });
      expect(merge(project, into)).toThrow();
      const result = await project.ok("install", "--json");

      expect(lockOf(project).sources["acme/kit"].commit).toBe(commits[1]);
      expect(noteText(result)).toContain(`now from ${commits[1].slice(0, 7)}`);
      expect(project.read(".claude/skills/two/SKILL.md")).toContain("Version 2.");
      await project.ok("check", "--strict", "--sources");
    },
  );

  test("generated files with conflict markers are rendered again, and neither side's yes is lost", async () => {
    const changes = [1, 2].map((n) => ({ ...page("one", n), "hooks/gate.sh": script(`echo ${n}`) }));
    const { project } = await diverged(changes);
    expect(merge(project, into)).toThrow();
    await project.ok("install");
    expect(project.read(".claude/skills/one/SKILL.md")).toBe(skill("one", "Version 2.\n"));
    await project.ok("check", "--strict", "--sources");
  });
});

test("a merge that git settles by itself with lines of both sides fails check --strict, and install mends it", async () => {
  const { project, commits } = await diverged([page("one", 1), page("two", 2)]);
  merge(project, "old", "-X", "ours")();
  expect((await project.palm("check", "--strict")).code).toBe(1);
  await project.ok("install");
  expect(lockOf(project).sources["acme/kit"].commit).toBe(commits[0]);
  expect(project.read(".claude/skills/two/SKILL.md")).toContain("Version 0.");
  await project.ok("check", "--strict", "--sources");
});

test("a side whose commit upstream no longer has loses", async () => {
  const { project, home, kit, commits } = await diverged([page("one", 1), page("two", 2)]);
  kit.git("reset", "-q", "--hard", commits[0]);
  kit.git("reflog", "expire", "--expire=now", "--all");
  kit.git("gc", "-q", "--prune=now");
  home.write({ ".palm/cache": null });
  expect(merge(project, "main")).toThrow();
  await project.ok("install");
  expect(lockOf(project).sources["acme/kit"].commit).toBe(commits[0]);
});

describe("conflict markers in the lock", () => {
  async function merged(project, ours, theirs) {
    await mergeInConflict(project, ours, theirs);
    expect(project.read(LOCK)).toContain("<<<<<<<");
  }

  test.each(["merge", "diff3"])("install joins both sides (%s style) with their trust", async (style) => {
    const world = withKit({ ...GATE, ...TRIO }, "claude");
    const { project } = world;
    world.configureGit("merge.conflictStyle", style);
    await project.ok("install", "acme/kit", "tdd");
    await merged(
      project,
      () => allowing(project, "install", "acme/kit", "hook:gate"),
      () => project.ok("install", "acme/kit", "style"),
    );
    edit(project, "palm.yaml", /^[<=>|]{7}.*\n/gm, "");
    expect.soft((await refuses(project, /E_PARSE|E_CHECK/, "check")).hint).toBe("palm install");
    await project.ok("install");
    expect(lockOf(project).entries.map(({ name }) => name)).toEqual(["gate", "style", "tdd"]);
    expect(trustOf(project)).toHaveLength(1);
    await project.ok("check", "--strict", "--sources");
  });

  test("a program that neither side trusted is asked about", async () => {
    const { project } = withKit({}, "claude");
    const path = "kit/hooks/gate.sh";
    project.write(Object.fromEntries(Object.entries(GATE).map(([name, file]) => [`kit/${name}`, file])));
    project.write({ [path]: script("echo one", "", "", "", "echo two") });
    await allowing(project, "install", "./kit", "hook:gate");
    const change = (word) => () => {
      edit(project, path, word, "other");
      return allowing(project, "install");
    };
    await merged(project, change("one"), change("two"));
    await refuses(project, "E_UNTRUSTED_EXEC", "install");
  });
});
