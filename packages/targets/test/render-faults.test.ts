import { expect, test } from "vitest";
import { renderFault, TARGETS } from "../src/internal";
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
  ["command", "skill", "claude", "SKILL.md", skill("Branch:!`touch m`")],
  ["command", "skill", "opencode", "SKILL.md", skill("`a!` and `b`")],
  ["server", "skill", "codex", "agents/openai.yaml", "dependencies: {tools: [{type: mcp, command: run}]}"],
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
  ["skill", "claude", "SKILL.md", skill("`a!` and `b`")],
  ["skill", "opencode", "SKILL.md", skill("Branch: !`git branch`")],
  ["skill", "claude", "guide.md", "See @.env"],
])("an old render is right: %s for %s in %s, %j", (...file) => {
  expect(faultOf(...file)).toBeUndefined();
});
