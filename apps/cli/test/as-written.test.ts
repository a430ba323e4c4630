import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { filesIn, followHint, listOf, markdown, notesOf } from "./support/checks";
import { json, ROOT, script } from "./support/programs";
import { agent, skill, withKit } from "./support/world";

const page = (...head) => ["---", ...head, "---", "Do it.", ""].join("\n");

/** Installs one file per spelling, and gives the parsed outputs by spelling. */
async function converted(target, spellings, from, to) {
  const names = Object.keys(spellings);
  const files = names.map((name) => [from(name), spellings[name].replaceAll("NAME", name)]);
  const { project } = withKit(Object.fromEntries(files), target);
  await project.ok("install", "acme/kit", "--all");
  return names.map((name) => ({ spelling: name, ...markdown(project.read(to(name))) }));
}

describe("files as people write them", () => {
  test("agents give the same result as the clean form", async () => {
    const about = 'description: "Use when: tests fail"';
    const clean = page("name: NAME", about, "tools: Read, Bash");
    const spellings = {
      clean,
      colon: clean.replaceAll('"', ""),
      folded: page("name: NAME", "description: Use when:", "tests fail", "tools: [Read, Bash]"),
      bom: `\ufeff${clean}`,
      crlf: clean.replaceAll("\n", "\r\n"),
      comment: `<!-- ours -->\n${clean}`,
      fence: clean.replaceAll("---", "---  "),
      spaces: page("name: NAME", about, "tools: Read Bash"),
      block: page("name: NAME", about, "tools:", "  - Read", "  - Bash"),
    };
    const results = await converted(
      "gemini",
      spellings,
      (name) => `agents/${name}.md`,
      (name) => `.gemini/agents/${name}.md`,
    );
    for (const result of results)
      expect.soft(result).toMatchObject({
        spelling: result.spelling,
        head: { description: "Use when: tests fail", tools: ["read_file", "run_shell_command"] },
        body: "Do it.",
      });
  });

  test("glob lists keep their braces, quoted or not", async () => {
    const spellings = {
      bare: page("globs: **/*.{ts,tsx}, docs/**"),
      quoted: page('globs: "**/*.{ts,tsx},docs/**"'),
      flow: page('globs: ["**/*.{ts,tsx}", "docs/**"]'),
      loose: page("globs: [**/*.{ts,tsx}, docs/**]"),
    };
    const results = await converted(
      "claude",
      spellings,
      (name) => `rules/${name}.mdc`,
      (name) => `.claude/rules/${name}.md`,
    );
    for (const { spelling, head } of results)
      expect(listOf(head.paths), spelling).toEqual(["**/*.{ts,tsx}", "docs/**"]);
  });

  test("an argument hint stays text, and unreadable entities hide nothing else", async () => {
    const { project } = withKit(
      {
        "commands/ship.md": page("description: Ship", "argument-hint: [a] [b]"),
        "agents/broken.toml": "name = ",
        "skills/noise/SKILL.md": Buffer.from([0, 255, 254, 0]),
        "hooks/hooks.json": "{ nope",
        ".mcp.json": '{ // ours\n "mcpServers": { "docs": { "url": "https://example.com/mcp" }, "x": 1, } }',
      },
      "claude",
    );
    const { output } = await project.ok("install", "acme/kit", "--all");
    expect(markdown(project.read(".claude/skills/ship/SKILL.md")).head["argument-hint"]).toBe("[a] [b]");
    expect(project.read(".mcp.json")).toContain("docs");
    expect(output).toMatch(/broken/);
    expect(output).toMatch(/noise/);
  });
});

describe("installed means working", () => {
  const manifest = { ".claude-plugin/plugin.json": json({ name: "box" }) };

  test("a plugin file that a skill, a command or an agent names arrives where the text says", async () => {
    const cite = `Read ${ROOT}/shared/guide.md first.\n`;
    const { project } = withKit(
      {
        ...manifest,
        "shared/guide.md": "The guide.\n",
        "skills/one/SKILL.md": skill("one", cite),
        "skills/one/more.md": cite,
        "commands/two.md": cite,
        "agents/three.md": agent("three") + cite,
      },
      "claude,codex",
    );
    await project.ok("install", "acme/kit", "plugin:box");
    const citing = project.files().filter((path) => / first\./.test(project.read(path)));
    expect(citing).toHaveLength(8);
    for (const path of citing) {
      const cited = /Read (\S+) first/.exec(project.read(path))[1];
      const places = [cited, join(dirname(path), cited)].filter(project.has);
      expect(places.map(project.read), `${path} cites ${cited}`).toEqual(["The guide.\n"]);
    }
    await project.ok("check", "--strict", "--sources");
    await project.ok("remove", "plugin:box");
    expect(filesIn(project, ".palm")).toEqual([]);
  });

  test("a sibling that is linked, called or preloaded is named, with the command that adds it", async () => {
    const { project } = withKit(
      {
        "skills/main/SKILL.md": skill("main", "See [it](../linked/SKILL.md), run /called, not /usr/bin.\n"),
        "agents/boss.md": agent("boss", "skills: [preloaded]"),
        ...Object.fromEntries(
          ["linked", "called", "preloaded", "usr"].map((name) => [`skills/${name}/SKILL.md`, skill(name)]),
        ),
      },
      "claude",
    );
    const notes = notesOf(await project.ok("install", "acme/kit", "main", "boss", "--json"));
    for (const note of notes.filter(({ hint }) => hint)) await followHint(project, note);
    expect(filesIn(project, ".claude/skills").map(dirname)).toEqual([
      "called",
      "linked",
      "main",
      "preloaded",
    ]);
  });

  test("a link to a shared file outside the skill resolves, or a note says that it does not", async () => {
    const { project } = withKit(
      { "skills/one/SKILL.md": skill("one", "See [it](../../shared/guide.md).\n"), "shared/guide.md": "G\n" },
      "claude",
    );
    const { output } = await project.ok("install", "acme/kit", "one");
    const cited = /\]\((.*)\)/.exec(project.read(".claude/skills/one/SKILL.md"))[1];
    expect(project.has(join(".claude/skills/one", cited)) || output.includes("guide.md")).toBe(true);
  });

  test("describe lists cited scripts, and list --tokens counts what every prompt gets", async () => {
    const long = "word ".repeat(800);
    const { project } = withKit(
      {
        "skills/one/SKILL.md": skill("one", `Run scripts/find.sh.\n${long}`),
        "skills/one/scripts/find.sh": script("echo found"),
        "rules/always.md": long,
      },
      "claude",
    );
    await project.ok("install", "acme/kit", "--all");
    expect((await project.ok("describe", "one", "--json")).json().items[0].scripts).toEqual([
      expect.stringContaining("scripts/find.sh"),
    ]);
    const { items } = (await project.ok("list", "--tokens", "--json")).json();
    const tokens = Object.fromEntries(items.map((item) => [item.name, item.tokens]));
    // A skill's body is loaded only when it is used.
    expect(tokens.one).toBeLessThan(50);
    expect(tokens.always).toBeGreaterThan(600);
    expect(tokens.always).toBeLessThan(1400);
  });
});
