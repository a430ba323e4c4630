import { TARGETS } from "@palm/targets";
import { expect, test } from "vitest";

const switchOf = (id, kind) =>
  TARGETS.find((target) => target.id === id).personal.switches.find((one) => one.kind === kind);

test.for([
  ["its folder", { name: "declared", file: "/work/.pi/skills/tidy/SKILL.md" }, "!tidy"],
  ["its file, where it has no folder", { name: "tidy", file: "/work/.pi/skills/tidy.md" }, "!tidy.md"],
  ["its name, where Pi reads another harness's copy", { name: "tidy" }, "!tidy"],
])("Pi's personal filter names a skill by %s", ([, skill, value]) => {
  expect(switchOf("pi", "skill").write(skill)).toEqual({ value });
});

test("Claude Code's personal switch for a rule has no glob syntax from the project's path", () => {
  const rule = { name: "style", file: '/[1] "my" (a|b) {c}/.claude/rules/style.md' };
  expect(switchOf("claude", "instruction").write(rule)).toEqual({
    value: "/?1? ?my? ?a?b? ?c?/.claude/rules/style.md",
  });
});
