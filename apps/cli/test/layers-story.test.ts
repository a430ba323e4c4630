import { expect, test } from "vitest";
import { refuses } from "./support/checks";
import { configOf } from "./support/programs";
import { createWorld, skill } from "./support/world";

const TDD = ".claude/skills/tdd/SKILL.md";
const tdd = (first, last) => skill("tdd", `${first}\n\nMake it pass.\n\n${last}\n`);
const commit = (repo) => [repo.git("add", "-A"), repo.git("commit", "-qm", "change")];

test("a company baseline, three repositories, one teammate's extras and a patch all follow an upstream update", async () => {
  const world = createWorld();
  const upstream = world.source("third/skills", { "skills/tdd/SKILL.md": tdd("Write a test.", "Run it.") });
  world.source("acme/extras", { "skills/notes/SKILL.md": skill("notes") });
  world.source("stranger/skills", { "skills/odd/SKILL.md": skill("odd") });

  // The platform lead sets the baseline up as a project, and tweaks the third party's skill there.
  const baseline = world.source("acme/baseline", {
    "palm.yaml":
      "targets: [claude]\npolicy:\n  sources: [github.com/acme/*, github.com/third/skills]\nsources:\n  third/skills:\n    skills: [tdd]\n  ./agent-kit:\n    skills: [deploy]\n",
    "agent-kit/skills/deploy/SKILL.md": skill("deploy"),
  });
  await baseline.ok("install");
  await baseline.write({ [TDD]: tdd("Write a test.", "Run make test.") }).ok("patch", "tdd");
  commit(baseline);

  const repos = ["claude", "claude,codex", "claude,opencode"].map((targets, index) => ({
    targets,
    repo: world.source(`acme/app-${index}`, {}),
  }));
  for (const { repo, targets } of repos) {
    await repo.ok("init", "--target", targets, "--extends", "acme/baseline");
    commit(repo);
  }

  const mate = world.folder("teammate");
  mate.git("clone", "-q", repos[1].repo.path, ".");
  await mate.ok("install", "--local", "acme/extras", "notes");
  await mate.ok("disable", "--local", "deploy");
  await refuses(mate, "E_POLICY", "install", "--local", "--force", "stranger/skills", "odd");
  expect(mate.git("status", "--porcelain")).toBe("");

  upstream.commit({ "skills/tdd/SKILL.md": tdd("Write a failing test.", "Run it.") });
  expect((await repos[0].repo.palm("outdated", "--exit-code")).code).toBe(1);
  const updated = tdd("Write a failing test.", "Run make test.");
  for (const { repo } of repos) {
    await repo.ok("update", "--yes");
    await repo.ok("check", "--strict", "--sources");
    expect(repo.read(TDD)).toBe(updated);
    commit(repo);
  }

  mate.git("pull", "-q");
  await mate.ok("install");
  await mate.ok("check", "--strict");
  expect([mate.read(".agents/skills/tdd/SKILL.md"), mate.git("status", "--porcelain")]).toEqual([
    updated,
    "",
  ]);
  expect(configOf(mate, ".claude/settings.local.json")).toEqual({ skillOverrides: { deploy: "off" } });
  const rows = (await mate.ok("list")).stdout
    .trim()
    .split("\n")
    .map((line) => line.split("\t").toSpliced(3, 1));
  expect(rows).toEqual([
    [
      "skill",
      "deploy",
      "acme/baseline/agent-kit",
      "baseline acme/baseline",
      "claude,codex",
      "off for you in claude,codex",
    ],
    ["skill", "tdd", "third/skills", "baseline acme/baseline", "claude,codex", "patched"],
    ["skill", "notes", "acme/extras", "local", "claude,codex"],
  ]);
});
