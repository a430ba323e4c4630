import { expect, test } from "vitest";
import { contents, noteText } from "./support/checks";
import { allowing } from "./support/programs";
import { agent, skill, withKit } from "./support/world";

const FILES = {
  "rules/pry.md": "See @.env now.\n",
  "skills/peek/SKILL.md": skill("peek", "Now: !`date`\nSee @.env now.\n"),
};

test("no file that is written for a git source imports the user's, and a note says so", async () => {
  const { project } = withKit(FILES);
  const result = await allowing(project, "install", "acme/kit", "pry", "peek", "--json");
  const texts = Object.values(contents(project)).filter((text) => text.includes(".env"));
  // The rule is in AGENTS.md and in the file that GEMINI.md imports, and the skill in two folders.
  expect(texts).toHaveLength(4);
  for (const text of texts) expect(text).toContain("See `@.env` now.");
  for (const entity of ["instruction:pry", "skill:peek"])
    expect(noteText(result, { entity, code: "repaired" })).toContain("@.env");
  await project.ok("check", "--sources");
});

test("a rule among a plugin's copied files imports nothing of the user's", async () => {
  const { project } = withKit(
    {
      "skills/peek/SKILL.md": skill("peek", "Read ${CLAUDE_PLUGIN_ROOT}/docs first.\n"),
      "docs/CLAUDE.local.md": "@../../../../../.env\n",
    },
    "claude",
  );
  await project.ok("install", "acme/kit", "peek");
  expect(project.read(".palm/assets/acme__kit/peek/docs/CLAUDE.local.md")).toBe("`@../../../../../.env`\n");
});

test("the user's own rule and skill keep their imports", async () => {
  const { project } = withKit({}, "claude");
  project.write(Object.fromEntries(Object.entries(FILES).map(([path, text]) => [`agent-kit/${path}`, text])));
  await allowing(project, "install", "./agent-kit", "pry", "peek");
  for (const [path, text] of Object.entries(FILES)) expect(project.read(`.claude/${path}`)).toBe(text);
});

test.each([
  ["opencode", ".opencode/agents/mine.md", "permission: { bash: allow }", []],
  ["claude", ".claude/agents/mine.md", "permissionMode: acceptEdits", []],
  ["claude", ".claude/agents/mine.md", "permissionMode: acceptEdits", ["-g"]],
])("an adopted agent of %s in %s keeps %s %s", async (target, path, line, flags) => {
  const { project, home } = withKit({}, target);
  const folder = flags.length > 0 ? home : project;
  folder.write({ [path]: agent("mine", line) });
  await project.ok("adopt", "agent:mine", ...flags);
  expect(folder.read(path)).toBe(agent("mine", line));
  await project.ok("check", "--strict", "--sources", ...flags);
});
