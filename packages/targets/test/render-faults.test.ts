import { expect, test } from "vitest";
import { renderFault, TARGETS, wasGated } from "../src";
import { skillInvocations } from "../src/programs/embedded";
import { markdown } from "./adapters/support";

const faultOf = (kind, ids, path, text, more = {}) => {
  const targets = TARGETS.filter(({ id }) => ids.split(",").includes(id));
  return renderFault({ kind, targets, path, text, isFromGit: true, ...more });
};

const CONVERTED = markdown(["description: a", "permission:", '  "*": deny', "  read: allow"]);
const NATIVE = markdown(["description: a", "permission: { bash: allow }"]);
const skill = (body) => markdown(["name: a"], body);
const OWN = { isFromGit: false, isUsersOwn: true };

test.each([
  ["permission", "agent", "opencode", "a.md", CONVERTED],
  ["permission", "agent", "opencode", "a.md", CONVERTED, OWN],
  ["permission", "agent", "opencode", "a.md", NATIVE, { isFromGit: false }],
  ["@.env", "instruction", "codex", "AGENTS.md", "See @.env now."],
  ["@.env", "instruction", "gemini", "GEMINI.md", "See \\@.env now."],
  ["#[[file:.env]]", "instruction", "kiro", "a.md", markdown(["inclusion: always"], "#[[file:.env]]")],
  ["@.env", "skill", "claude", "SKILL.md", skill("See @.env")],
  ["@../../.env", "skill", "claude", "CLAUDE.md", "@../../.env"],
  ["Bash", "skill", "claude", "SKILL.md", markdown(["allowed-tools: Read, Bash"])],
])("an old render is wrong for its %s: %s for %s in %s", (word, ...file) => {
  expect(faultOf(...file)).toContain(word);
});

test.each([
  ["agent", "opencode", "a.md", NATIVE, OWN],
  ["agent", "opencode", "a.md", markdown(["permission: { edit: deny }"])],
  ["agent", "claude", "a.md", markdown(["tools: Read"], "See @.env")],
  ["instruction", "claude", "a.md", "See @.env now.", { isFromGit: false }],
  ["instruction", "claude", "a.md", "See `@.env` now."],
  ["skill", "claude", "SKILL.md", skill("See @guide.md"), { files: ["SKILL.md", "guide.md"] }],
  ["skill", "claude", "SKILL.md", skill("See @.palm/assets/kit/a/docs/a.md")],
  ["skill", "claude", "SKILL.md", markdown(["allowed-tools: Bash"]), { isProgram: true }],
  ["skill", "claude", "guide.md", "See @.env"],
])("an old render is right: %s for %s in %s, %j", (...file) => {
  expect(faultOf(...file)).toBeUndefined();
});

test.each([
  ["SKILL.md", skill("Branch:!`touch m`"), [false]],
  ["SKILL.md", skill("`a!` and `b`"), [false]],
  ["agents/openai.yaml", "dependencies: {tools: [{type: mcp, command: run}]}", [false]],
  ["SKILL.md", skill("Branch: !`git branch`, head:!`git log`"), [true, false]],
  ["SKILL.md", skill("```!\ngit branch\n```"), [true]],
])("of what %s runs with %j, an old review showed %j", (path, text, shown) => {
  const found = skillInvocations({ path, text }, { runsStrays: true });
  expect(found.map((invocation) => wasGated(invocation, text))).toEqual(shown);
});
