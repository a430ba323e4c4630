import { join } from "node:path";
import { expect, test } from "vitest";
import { written } from "./support/checks";
import { script } from "./support/programs";
import { checked } from "./support/team";
import { BINARY, TRIO, withKit } from "./support/world";

test("a subfolder, a worktree and a nested project each find their own root", async () => {
  const { project, folder, root } = withKit(TRIO, "claude");
  project.write({ "src/keep": "", "apps/web/palm.yaml": "targets: [codex]\n" });
  await project.ok("install", "acme/kit", "reviewer", { cwd: "src" });
  await project.ok("install", "acme/kit", "style", { cwd: "apps/web" });
  expect(written(project).filter((path) => path.endsWith(".md"))).toEqual([
    ".claude/agents/reviewer.md",
    "apps/web/AGENTS.md",
  ]);
  project.commit();
  project.git("worktree", "add", "-q", join(root, "tree"));
  const tree = folder("tree");
  await tree.ok("install", "acme/kit", "tdd", { cwd: "src" });
  expect(tree.has(".claude/skills/tdd/SKILL.md")).toBe(true);
  expect(project.git("status", "--porcelain")).toBe("");
  expect((await checked(tree.write({ ".gitignore": "skills/\n" }))).found).toEqual(["error git-ignored"]);
});

test("a git hook's variables do not lead palm's git into the project's repository", async () => {
  const { project, folder, root, kit, home } = withKit(TRIO, "claude");
  await project.ok("install", "acme/kit", "reviewer");
  project.commit();
  project.git("worktree", "add", "-q", join(root, "tree"));
  const palm = `"${process.execPath}" "${BINARY}"`;
  project.write({ ".git/hooks/pre-commit": script(`${palm} install && ${palm} check --sources`) });
  home.write({ ".palm": null });
  const tree = folder("tree").write({ ".claude": null });
  tree.git("commit", "--allow-empty", "-m", "change");
  expect(tree.has(".claude/agents/reviewer.md")).toBe(true);
  expect(tree.git("status", "--porcelain")).toBe("");
  expect(() => tree.git("cat-file", "-e", kit.git("rev-parse", "HEAD"))).toThrow();
});
