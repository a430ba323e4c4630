import { expect, test } from "vitest";
import { contents } from "./support/checks";
import { executable, link, skill, TRIO, withKit } from "./support/world";

/** The files that git takes for generated. */
function folded(project) {
  const fields = project.git("check-attr", "-z", "linguist-generated", "--", ...project.files()).split("\0");
  return fields.filter((_, index) => index % 3 === 0 && fields[index + 2] === "set");
}

test("whole files and folders are folded, and the marks go with them", async () => {
  const { project } = withKit(TRIO, "claude");
  project.write({ ".gitattributes": "* text=auto", ".claude/skills/ours/SKILL.md": skill("ours") });
  const before = contents(project);
  await project.ok("install", "acme/kit", "--all");
  expect(folded(project)).toEqual([
    ".claude/agents/reviewer.md",
    ".claude/rules/style.md",
    ".claude/skills/tdd/SKILL.md",
    ".claude/skills/tdd/notes/steps.md",
  ]);
  await project.ok("remove", "acme/kit", "--all");
  expect(contents(project)).toEqual(before);
});

test("programs, shared files, adopted files and the team's sources stay in view", async () => {
  const command = '"${CLAUDE_PLUGIN_ROOT}/hooks/guard.sh"';
  const { project } = withKit({
    "skills/tdd/SKILL.md": skill("tdd"),
    "skills/status/SKILL.md": skill("status", "Now: !`git status`\n"),
    "hooks/hooks.json": JSON.stringify({ hooks: { Stop: [{ hooks: [{ type: "command", command }] }] } }),
    "hooks/guard.sh": executable("#!/bin/sh\n"),
  });
  project.write({ ".claude/skills/tdd/SKILL.md": skill("tdd"), "team/skills/own/SKILL.md": skill("own") });
  const typed = ["install", "acme/kit", "tdd", "status", "hook:kit"];
  const { programs } = (await project.ok(...typed, "--dry-run", "--json")).json();
  const pins = programs.map(({ kind, name, source, hash }) => `${kind}:${name}@${source}=${hash}`);
  await project.ok(...typed, "--allow-exec", pins.join());
  await project.ok("install", "./team", "own");
  await project.ok("install", "mcp", "docs", "--url", "https://docs.example.com/mcp");
  expect(folded(project)).toEqual([
    ".agents/skills/own/SKILL.md",
    ".agents/skills/tdd/SKILL.md",
    ".claude/skills/own/SKILL.md",
  ]);
});

test("a line of the user's overrides a mark", async () => {
  const { project } = withKit(TRIO, "claude");
  project.write({ ".gitattributes": ".claude/agents/* -linguist-generated\n" });
  await project.ok("install", "acme/kit", "reviewer", "style");
  expect(folded(project)).toEqual([".claude/rules/style.md"]);
});

test("a file with a space or a bracket in its name is marked, and no other", async () => {
  const { project } = withKit(
    { "skills/tdd/SKILL.md": skill("tdd"), "skills/tdd/a [b].md": "A.\n" },
    "claude",
  );
  project.write({ ".claude/skills/tdd/SKILL.md": skill("tdd"), ".claude/skills/tdd/a b.md": "Ours.\n" });
  await project.ok("install", "acme/kit", "tdd");
  expect(folded(project)).toEqual([".claude/skills/tdd/a [b].md"]);
});

test.each([
  ["has", ["base"]],
  ["lacks", []],
])("two branches from one that %s the file merge it without a conflict", async (_, installed) => {
  const names = ["base", "one", "two"];
  const { project } = withKit(
    Object.fromEntries(names.map((name) => [`skills/${name}/SKILL.md`, skill(name)])),
    "claude",
  );
  for (const name of installed) await project.ok("install", "acme/kit", name);
  const start = project.commit();
  for (const name of ["one", "two"]) {
    project.git("checkout", "-q", "-b", name, start);
    await project.ok("install", "acme/kit", name);
    project.commit();
  }
  await project.paste("git merge one");
  expect(project.git("ls-files", "--unmerged", ".gitattributes")).toBe("");
  expect(folded(project)).toEqual(
    [...installed, "one", "two"].map((name) => `.claude/skills/${name}/SKILL.md`),
  );
});

test("a .gitattributes that is a link, or is not UTF-8, is left as it is", async () => {
  for (const file of [link("../elsewhere"), Buffer.from("# caf\xe9\n", "latin1")]) {
    const { project } = withKit(TRIO, "claude");
    const before = project.write({ ".gitattributes": file }).snapshot()[".gitattributes"];
    await project.ok("install", "acme/kit", "tdd");
    expect(project.snapshot()[".gitattributes"]).toBe(before);
  }
});

test("the home folder gets no marks", async () => {
  const { home } = withKit(TRIO);
  await home.ok("install", "-g", "acme/kit", "tdd", "--target", "claude");
  expect(home.files().filter((path) => path.endsWith(".gitattributes"))).toEqual([]);
});

test("a project without the marks gets them with its next change, and not from an idle install", async () => {
  const { project } = withKit(TRIO, "claude");
  await project.ok("install", "acme/kit", "reviewer");
  await project.write({ ".gitattributes": null }).ok("install");
  expect(project.has(".gitattributes")).toBe(false);
  await project.write({ ".claude": null }).ok("install");
  expect(folded(project)).toEqual([".claude/agents/reviewer.md"]);
});
