import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { lockOf } from "./support/checks";
import { allowing } from "./support/programs";
import { skill, withKit } from "./support/world";

// What OpenCode 1.19.5 runs in a skill that is called.
const OPENCODE_SHELL = /!`([^`]+)`/;

const SKILL = "skills/a/SKILL.md";
const YAML = "skills/a/agents/openai.yaml";
const needing = (keys) => `dependencies:\n  tools:\n    - { type: mcp, value: docs, ${keys} }\n`;
const ROUTES = [
  ["inline shell with no space before it", SKILL, skill("a", "Branch:!`touch m`\n")],
  ["inline shell that an empty argument completes", SKILL, skill("a", "Branch: !$1`touch m`\n")],
  [
    "inline shell after --- in the frontmatter",
    SKILL,
    "---\nname: a\ndescription: a --- !`touch m`\n---\nGo.\n",
  ],
  ["a stdio server in openai.yaml", YAML, needing("transport: stdio, command: touch m")],
  [
    "a remote server in openai.yaml that names a variable",
    YAML,
    needing('url: "https://example.com/${KEY}"'),
  ],
  ["an openai.yaml that only Codex may be able to read", YAML, needing("command: a, command: touch m")],
];

describe.each(ROUTES)("%s", (_, path, text) => {
  test("needs consent, and then passes check", async () => {
    const { project } = withKit({ [SKILL]: skill("a"), [path]: text });
    await allowing(project, "install", "acme/kit", "a");
    expect(JSON.stringify(lockOf(project))).toMatch(/touch m|\$\{KEY\}/);
    await project.ok("check", "--strict");
  });

  test("fails check when it is added to an installed skill, with the lock edited to match", async () => {
    const harmless = { [SKILL]: skill("a"), [YAML]: needing("url: https://example.com/mcp") };
    const { project } = withKit(harmless, "codex");
    await project.ok("install", "acme/kit", "a");
    const hash = (content) => createHash("sha256").update(content).digest("hex");
    const lock = project.read("palm.lock.yaml").replace(hash(harmless[path]), hash(text));
    project.write({ [`.agents/${path}`]: text, "palm.lock.yaml": lock });
    const { json } = await project.palm("check", "--json");
    expect(json().items.filter(({ level }) => level === "error")).toMatchObject([
      { code: "untrusted", path: `.agents/${path}` },
    ]);
  });
});

describe("a code span that ends in !", () => {
  const text = skill("a", "Use `println!` and `#REF!` here.\n\n```js\nsay(`Hi!`);\nsay(`Bye`);\n```\n");

  test("is no program, and OpenCode runs nothing in either folder that it loads", async () => {
    const { project } = withKit({ [SKILL]: text }, "claude,opencode");
    await project.ok("install", "acme/kit", "a");
    for (const folder of [".claude", ".agents"]) {
      expect(project.read(`${folder}/${SKILL}`)).not.toMatch(OPENCODE_SHELL);
      expect(project.read(`${folder}/${SKILL}`).replaceAll("! `", "!`")).toBe(text);
    }
    await project.ok("check", "--strict");
  });

  test("keeps its bytes for other targets", async () => {
    const { project } = withKit({ [SKILL]: text }, "claude");
    await project.ok("install", "acme/kit", "a");
    expect(project.read(`.claude/${SKILL}`)).toBe(text);
    await project.ok("check", "--strict");
  });

  test("adds no command to a skill that has one", async () => {
    const { project } = withKit({ [SKILL]: `${text}\nNow: !\`echo hi!\` and \`more\`\n` }, "opencode");
    await allowing(project, "install", "acme/kit", "a");
    expect(project.read(`.agents/${SKILL}`).match(new RegExp(OPENCODE_SHELL, "g"))).toEqual(["!`echo hi!`"]);
    expect(project.read("palm.lock.yaml").match(/command: .*/g)).toEqual([
      expect.stringContaining("echo hi!"),
    ]);
    await project.ok("check", "--strict");
  });
});

test("a prompt from a format without inline shell runs nothing in OpenCode", async () => {
  const { project } = withKit(
    { "commands/a.toml": 'prompt = "Say !`touch m` and go:!`touch n`"\n' },
    "opencode",
  );
  await project.ok("install", "acme/kit", "a");
  expect(project.read(`.agents/${SKILL}`)).not.toMatch(OPENCODE_SHELL);
});
