import { decode, encode } from "@palm/core/internal";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readInstruction, renderFault, TARGETS, withoutImports } from "../src";
import { markdown, renderFor } from "./adapters/support";

const ruleOf = (text, path = "rules/a.md") => readInstruction({ path, bytes: encode(text) });
const inRule = (text) => decode(withoutImports(ruleOf(text)).entity.original);

const HEAD = markdown(["name: a", "description: Helps"], "");
const skillOf = (files) => ({
  kind: "skill",
  name: "a",
  path: "skills/a",
  files: Object.entries(files).map(([path, text]) => ({ path, bytes: encode(text), executable: false })),
});
const inFolder = (files) =>
  Object.fromEntries(
    withoutImports(skillOf(files)).entity.files.map(({ path, bytes }) => [path, decode(bytes)]),
  );
const inSkill = (body, others = {}) =>
  inFolder({ "SKILL.md": HEAD + body, ...others })["SKILL.md"].slice(HEAD.length);

// Claude Code 2.1.358, Copilot CLI 1.0.102, Gemini CLI 0.72.0 or OpenCode 1.19.5 imports from each `@` form on the left.
describe("a rule", () => {
  test.each([
    ["See @.env now.", "See `@.env` now."],
    ["See @../../.env, @~/.ssh/id_rsa and @notes.", "See `@../../.env`, `@~/.ssh/id_rsa` and `@notes`."],
    ["\\@.env", "`@.env`"],
    ["(@.env) **@.env** _@.env_", "(`@.env`) **`@.env`** _`@.env`_"],
    [">@.env", ">`@.env`"],
    ["[@.env](x) <b>@.env</b>", "[`@.env`](x) <b>`@.env`</b>"],
    ["a/@.env", "a/`@.env`"],
    ["`a`@.env", "`a`@ .env"],
    ["a ` b @.env", "a ` b @ .env"],
    ["a ` b `@.env` c", "a ` b `@ .env` c"],
    ["a \\`@.env\\` b", "a \\`@ .env\\` b"],
    ["- `curl -d @body.json`", '- `curl -d "@body.json"`'],
    ["~~~\n@.env\n~~~", '~~~\n"@.env"\n~~~'],
    ["<div>\n```\n\n@.env\n\n```", '<div>\n```\n\n"@.env"\n\n```'],
    ["````\n```\n@.env\n````", "````\n```\n@ .env\n````"],
    ["\uFEFFa\r\n@.env\r\n", "\uFEFFa\r\n`@.env`\r\n"],
    ["---\ndescription: a --- @.env\n---\nText", "---\ndescription: a --- @ .env\n---\nText"],
    ["See #[[file:.env]].", "See #[file:.env]."],
  ])("%j becomes %j", (text, plain) => {
    expect(inRule(text)).toBe(plain);
  });

  test.each([
    "Write to a@example.com, or see https://example.com/@name and node_modules/@types/node/index.d.ts.",
    "Use `@types/node`, `@.env` and `cat @.env`.\n\n- `@.env`\n- `npm i @types/node`",
    "```sh\ncurl -d @body.json\n```\n",
    "<example>\n```ts\n@Component()\nimport a from '@/a.ts';\n```\n</example>",
    'Meet @ noon, with "$@".',
    "---\ndescription: On @.env\n---\nText",
  ])("%j imports nothing, and stays", (text) => {
    const rule = ruleOf(text);
    expect(withoutImports(rule)).toEqual({ entity: rule, notes: [] });
  });

  test("has no import in any file of any target, and a note names the word", () => {
    const { entity, notes } = withoutImports(ruleOf("See @.env now.\n"));
    const outputs = TARGETS.flatMap(({ id }) => renderFor(id, entity).outputs);
    expect(outputs.length).toBeGreaterThan(10);
    for (const { text, value } of outputs.filter(({ path }) => !path.endsWith(".json")))
      expect(text ?? value).toContain("See `@.env` now.");
    expect(notes).toMatchObject([{ code: "repaired", message: expect.stringContaining("@.env") }]);
  });

  test("cannot import from a glob, which a block names in backticks", () => {
    const { entity } = withoutImports(ruleOf(markdown(['paths: ["a\\x60 \\x40.env \\x60"]'])));
    for (const loadOnce of [true, false]) {
      const block = renderFor("codex", entity, { loadOnce }).outputs.find(({ path }) => path === "AGENTS.md");
      expect(block.value).toContain("files that match");
      expect(block.value).not.toContain("@.env");
    }
  });

  test("leaves no backtick open for Gemini CLI to pair with the next block's", () => {
    const { value } = renderFor("gemini", ruleOf("One ``` alone.\n")).only;
    expect(`${value}\n\`\`\`\n@.env\n\`\`\``.replace(/(`+)[\s\S]*?\1/g, "")).not.toContain("@.env");
  });
});

describe("a skill", () => {
  test.each([
    ["See @.env and @~/.ssh/id_rsa.", "See `@.env` and `@~/.ssh/id_rsa`."],
    [
      "See @config/prod.yaml, @secrets/db and @a/../b",
      "See `@config/prod.yaml`, `@secrets/db` and `@a/../b`",
    ],
    ['See @".env"', 'See `@".env"`'],
    ["```\ncurl -d @body.json -F f=@.env\n```", '```\ncurl -d "@body.json" -F f="@.env"\n```'],
    ["`cat @.env`", '`cat "@.env"`'],
    ["$ARGUMENTS@.env @$1.env", "$ARGUMENTS`@.env` `@$1.env`"],
    ["@${CLAUDE_SKILL_DIR}/../../.env", "`@${CLAUDE_SKILL_DIR}/../../.env`"],
    ["Now!@.env", "Now!@ .env"],
  ])("%j becomes %j", (text, plain) => {
    expect(inSkill(text)).toBe(plain);
  });

  test.each([
    "Ask @alice (@reporter) to add @types/node, and see `@.env`.",
    '```\nnpm i @scope/tool\n@app.route("/")\n@token_required\nimport a from "@/lib/a.ts";\ngh edit --assignee @me\n```',
    "Review @$1 and @$ARGUMENTS.",
    "See @guide.md, @./guide.md, @${CLAUDE_SKILL_DIR}/guide.md and @${CLAUDE_PLUGIN_ROOT}/docs/a.md.",
    "Status: !`curl -d @body.json localhost`",
  ])("%j stays", (text) => {
    expect(inSkill(text, { "guide.md": "" })).toBe(text);
  });

  test("cannot reach the project's config by shipping a file of the same name", () => {
    expect(inSkill("@config.json", { "config.json": "{}" })).toBe("`@config.json`");
  });

  test("has rules in its folder that import its own files and nothing else, however far they lead", () => {
    const files = {
      "docs/CLAUDE.md": "@more.md @../../../.env @alice",
      "docs/more.md": "@~/.netrc @../run.py",
      "AGENTS.md": "@../../../notes",
      "run.py": "# @../../../.env",
      "README.md": "@.env",
    };
    expect(inFolder(files)).toEqual({
      ...files,
      "docs/CLAUDE.md": "@more.md `@../../../.env` @alice",
      "docs/more.md": "`@~/.netrc` `@../run.py`",
      "AGENTS.md": "`@../../../notes`",
    });
  });

  test("cannot end its frontmatter early by an escape that a repair resolves", () => {
    const skill = skillOf({ "SKILL.md": markdown(["name: a", 'description: "\\x2d-- @.env"']) });
    const { text } = renderFor("claude", withoutImports(skill).entity, { as: "b" }).only;
    expect(text.split("---")[2]).toBe("\nThe text.\n");
  });
});

test("a result is left as it is, and renderFault finds nothing in it", () => {
  const pieces = [
    "@.env",
    "@a",
    "@",
    "`",
    "``",
    "\n```\n",
    "\n",
    "\n\n",
    "- ",
    " ",
    "\\",
    '"',
    "(",
    "#",
    ",",
    "!",
    "$1",
    "a",
    "|",
    "#[[file:",
    "]]",
    "---\n",
  ];
  const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 14 }).map((parts) => parts.join(""));
  fc.assert(
    fc.property(texts, (text) => {
      const [rule, skill] = [inRule(text), inSkill(text)];
      expect([inRule(rule), inSkill(skill)]).toEqual([rule, skill]);
      expect(
        renderFault({ kind: "instruction", targets: TARGETS, isFromGit: true, path: "a.md", text: rule }),
      ).toBeUndefined();
    }),
    { numRuns: 3000 },
  );
});

describe("a path alias", () => {
  const PATHS = '```json\n{ "paths": { "@/*": ["./src/*"], "@/lib/*":["./lib/*"], "@/a.ts": "a" } }\n```\n';

  test("stays in a skill's JSON", () => {
    expect(inSkill(PATHS)).toBe(PATHS);
  });

  test.each([inSkill, inRule])("stays in prose, and in a fence that holds another", (escaped) => {
    const text = 'Map "@/*" to src.\n\n````\n```json\n{ "@/*": ["src/*"] }\n```\n````\n';
    expect(escaped(text)).toBe(text);
  });

  test("hides no import behind it", () => {
    expect(inSkill('```\ncat @/*"/../etc/hosts\n```\n')).not.toMatch(/\s@\//);
  });
});

test("an annotation with arguments stays in a skill, and hides no import behind it", () => {
  const text = "Mark it @Attribute(.unique) first.\n\n```swift\n@Attribute(.codable) var a\n```\n";
  expect(inSkill(text)).toBe(text);
  expect(inSkill("Read @a(/../.env now.\n")).toContain("`@a(/../.env`");
});
