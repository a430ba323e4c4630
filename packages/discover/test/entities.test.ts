import { expect, test } from "vitest";
import { CLAUDE, catalogOf, json, market, named, skills, TEXT } from "./support";

// A source's files, and the entities that it lists.
const ENTITIES = {
  "category and dot folders": [
    skills("skills/craft/a", "skills/.curated/b", "skills/docs/c", "skills/templates", "packages/e"),
    ["skill:a", "skill:b", "skill:c", "skill:e", "skill:templates"],
  ],
  "a root SKILL.md": [{ "SKILL.md": named("solo"), "README.md": "Hello.\n" }, ["skill:solo"]],
  "agents in plain folders": [
    { "design/artist.md": named("artist"), "design/README.md": TEXT, "notes/idea.md": "An idea.\n" },
    ["agent:artist"],
  ],
  "what no manifest declares": [
    {
      ".claude-plugin/plugin.json": json({ name: "box", skills: ["./skills/a"], agents: ["./team/c.md"] }),
      ...skills("skills/a", "skills/b"),
      "team/c.md": named("c"),
      "team/d.md": named("d"),
    },
    ["agent:c", "agent:d", "skill:a", "skill:b"],
  ],
  "only a harness's folder": [
    {
      ...skills(".claude/skills/a", ".cursor/skills/a"),
      ".claude/agents/team/b.md": named("b"),
      ".claude/commands/c.md": TEXT,
    },
    ["agent:b", "skill:a", "skill:c"],
  ],
  "mirrors, translations, fixtures and templates": [
    {
      ...skills("skills/a", ".kiro/skills/a", "docs/ja-JP/skills/a", "template", "tests/fixtures/p/skills/b"),
      "tests/fixtures/p/.claude-plugin/plugin.json": json({ name: "p" }),
      ".agents/skills": { content: "../skills", mode: "symlink" },
    },
    ["skill:a"],
  ],
  "translations outside docs": [
    skills("skills/a", "i18n/ja/skills/a", "translations/de/skills/a", "zh-CN/skills/a"),
    ["skill:a"],
  ],
  "look-alikes": [
    {
      ...skills("skills/a", "skills/a/parts/inner"),
      "skills/a/agents/openai.yaml": "interface: {}\n",
      "skills/a/agents/grader.md": named("grader"),
      "skills/a/rules/one.md": TEXT,
      "skills/loose/notes.md": TEXT,
      "commands/_conventions.md": TEXT,
      "agents/references/guide.md": TEXT,
      "hooks/hooks.json": json({ events: [{ hooks: [{ type: "command", command: "echo no" }] }] }),
    },
    ["skill:a"],
  ],
};

test.each(Object.entries(ENTITIES))(
  "a source offers each entity once, given %s",
  async (_, [files, entities]) => {
    expect((await catalogOf(files)).entities).toEqual(entities);
  },
);

test("the catalog says which rule applied, and what was passed over and why", async () => {
  const { rules, passedOver } = await catalogOf({
    [CLAUDE]: market([{ name: "a", source: "./" }]),
    ...skills("skills/a", "template"),
  });
  expect(rules.join()).toContain(CLAUDE);
  expect(passedOver).toEqual([{ path: "template/SKILL.md", reason: expect.stringContaining("template") }]);
});

test("a layout replaces detection", async () => {
  const files = { ...skills("skills/a", "tests/b"), "people/c.md": named("c") };
  const layout = { agents: ["people/*.md"], skills: ["tests/*"] };
  expect((await catalogOf(files)).entities).toEqual(["skill:a"]);
  expect((await catalogOf(files, { layout })).entities).toEqual(["agent:c", "skill:b"]);
});

test("identical copies of one name count once, and different ones are told apart by their folders", async () => {
  const { offers } = await catalogOf({
    ...skills("web/skills/start", "api/skills/start"),
    "web/agents/same.md": named("same"),
    "api/agents/same.md": named("same"),
  });
  expect(offers.map(({ kind, reference }) => `${kind}:${reference}`).sort()).toEqual([
    "agent:same",
    "skill:api/start",
    "skill:web/start",
  ]);
});
