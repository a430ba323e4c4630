import { expect, test } from "vitest";
import { examineHook, onStop, ROOT, script } from "./support";

const inPlugin = (files) => examineHook(files, "", { isPlugin: true });
const SKILL = { "skills/go/SKILL.md": "Go.\n" };
const LOCATED = {
  ...onStop(`node "${ROOT}/hooks/start.js"`),
  "hooks/start.js": 'read(__dirname, harness, "CLAUDE.md");\n',
};

test("an instruction file that a script reads as data is copied, and one about the plugin's code or members is not", async () => {
  const { copied } = await inPlugin({
    ...LOCATED,
    ...SKILL,
    "configs/one/CLAUDE.md": "Route.\n",
    "configs/two/GEMINI.md": "No script names this.\n",
    "templates/app/AGENTS.md": "Template.\n",
    "CLAUDE.md": "For its developers.\n",
    "hooks/CLAUDE.md": "About the hooks.\n",
  });
  expect(copied).toEqual(["configs/one/CLAUDE.md", "hooks/start.js", "templates/app/AGENTS.md"]);
});

test("a hook prints the root's instruction file, unless the model would load it with a member's files", async () => {
  const files = { ...onStop(`cat "${ROOT}/CLAUDE.md"`), "CLAUDE.md": "Be brief.\n" };
  expect((await inPlugin(files)).copied).toEqual(["CLAUDE.md"]);
  await expect(inPlugin({ ...files, ...SKILL })).rejects.toMatchObject({ code: "E_NOT_FOUND" });
});

test.each([
  ["# Local state\n.cache/\nnotes/*.tmp\n", true],
  ["*.md\n!notes/first.md\n", true],
  ["notes/\n", false],
  ["*.M[Dd]\r\n", false],
  ["/notes/f?rst.md\n", false],
  [".*\n", false],
])("a template's .gitignore with %j is copied: %s", async (rules, isCopied) => {
  const template = { "templates/vault/.gitignore": rules, "templates/vault/notes/first.md": "First.\n" };
  const whole = await inPlugin({ ...LOCATED, ...template, ".gitignore": "tmp\n" });
  expect(whole.copied.filter((path) => path.endsWith(".gitignore"))).toEqual(
    isCopied ? ["templates/vault/.gitignore"] : [],
  );

  const named = await inPlugin({
    ...onStop(`sh "${ROOT}/hooks/new.sh"`),
    "hooks/new.sh": script('cp "$CLAUDE_PLUGIN_ROOT/templates/vault/.gitignore" .'),
    ...template,
  });
  expect(named.copied.includes("templates/vault/.gitignore")).toBe(isCopied);
  expect(named.notes.map(({ code }) => code)).toEqual(isCopied ? [] : ["unresolved"]);
});
