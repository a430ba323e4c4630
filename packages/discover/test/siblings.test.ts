import { encode } from "@palm/core/internal";
import { siblingsOf } from "@palm/discover/internal";
import { expect, test } from "vitest";
import { catalogOf, json, named, skills } from "./support";

async function needsOf(body) {
  const text = named("go", body);
  const catalog = await catalogOf({
    ".claude-plugin/plugin.json": json({ name: "kit" }),
    "skills/go/SKILL.md": text,
    ...skills("skills/plan"),
    "agents/test-runner.md": named("test-runner"),
    "agents/new.md": named("new"),
  });
  const offer = catalog.offers.find(({ name }) => name === "go");
  const entity = { kind: "skill", files: [{ path: "SKILL.md", bytes: encode(text) }] };
  return siblingsOf(entity, offer, catalog).map(({ kind, name }) => `${kind}:${name}`);
}

test.each([
  ["Dispatch kit:test-runner.", ["agent:test-runner"]],
  ['Call it with subagent_type: "new".', ["agent:new"]],
  ["Task(test-runner) comes next.", ["agent:test-runner"]],
  ["Launch the test-runner subagent.", ["agent:test-runner"]],
  ["Ask the agent `new`.", ["agent:new"]],
  ["Use the **plan** skill first.", ["skill:plan"]],
  ["Invoke test-runner, and wait.", ["agent:test-runner"]],
  ["It goes to `test-runner` next.", ["agent:test-runner"]],
  ["Do it.\n\n## Related skills\n\n- `test-runner`\n- /plan\n", []],
  ["For more, see the `plan` skill.", []],
  ["Start a new agent, and plan with other:test-runner.", []],
])("a skill that says %j needs %j", async (body, needs) => {
  expect(await needsOf(body)).toEqual(needs);
});
