import { expect, test } from "vitest";
import { manifestOf, notesOf, noteText, refuses } from "./support/checks";
import { allowing, group, json, plugin } from "./support/programs";
import { skill, TRIO, withKit } from "./support/world";

test.each([
  [
    "palm.yaml",
    "targets: [codex]\nsources:\n  acme/kit:\u00A0\n    skills: [tdd]\n",
    /palm.yaml:3: a no-break space/,
  ],
  ["palm.yaml", "targets: [codex]\rsources:\r", /palm.yaml has lines that end in CR alone/],
  [".codex/config.toml", "a = 1\rb = 2\r", /config.toml has lines that end in CR alone/],
  [".codex/config.toml", 'a = 1\nmodel\u00A0= "x"\n', /config.toml:2: a no-break space/],
  [
    ".codex/config.toml",
    "a = 1\n<<<<<<< HEAD\nb = 1\n=======\nb = 2\n>>>>>>> other\n",
    /config.toml:2: git left a merge conflict/,
  ],
  [
    ".mcp.json",
    '{\n<<<<<<< HEAD\n"b": 1\n=======\n"b": 2\n>>>>>>> other\n}\n',
    /mcp.json:2: git left a merge conflict/,
  ],
])("%s that cannot be read has its cause named: %j", async (path, text, cause) => {
  const { project } = withKit({}, "claude,codex");
  project.write({ [path]: text });
  expect(
    (await refuses(project, "E_PARSE", "install", "mcp", "a", "--url", "https://a.example")).stderr,
  ).toMatch(cause);
});

test("an empty SKILL.md and a timeout that is no number are warned of", async () => {
  const hooks = { Stop: [group("echo a", { timeout: "30s" }), group("echo b", { timeout: "20" })] };
  const { project } = withKit(plugin(hooks, { "skills/blank/SKILL.md": "" }), "claude");
  const result = await allowing(project, "install", "acme/kit", "plugin:gate", "--json");
  expect(noteText(result, { level: "warning", entity: "skill:blank" })).toContain("SKILL.md is empty");
  expect(notesOf(result, { level: "warning", entity: "hook:gate" })).toMatchObject([
    { message: expect.stringContaining('the timeout "30s" is no number') },
  ]);
});

test("the first write to a file that git ignores is warned of", async () => {
  const { project } = withKit({}, "claude");
  project.write({ ".gitignore": ".mcp.json\n" });
  const install = (name) => project.ok("install", "mcp", name, "--url", "https://a.example", "--json");
  expect(notesOf(await install("a"), { code: "git-ignored" })).toMatchObject([
    { level: "warning", hint: "git add --force .mcp.json" },
  ]);
  expect(notesOf(await install("b"), { code: "git-ignored" })).toEqual([]);
});

test("a half-written file that came with a copy of a project is cleared", async () => {
  const { project } = withKit(TRIO, "claude");
  project.write({ ".claude/.palm-0123456789abcdef.tmp": "half", ".claude/.palm-notes.tmp": "mine" });
  await project.ok("install", "acme/kit", "tdd");
  expect(project.files().filter((path) => path.endsWith(".tmp"))).toEqual([".claude/.palm-notes.tmp"]);
});

test("an edited member of a plugin is adopted although it is off for one target", async () => {
  const { project } = withKit(
    { ...TRIO, ".claude-plugin/plugin.json": json({ name: "kit" }) },
    "claude,codex",
  );
  await project.ok("install", "acme/kit", "plugin:kit");
  await project.ok("disable", "tdd", "--target", "codex");
  await project.write({ ".claude/skills/tdd/SKILL.md": skill("tdd", "Mine.\n") }).ok("adopt", "tdd");
  expect(manifestOf(project).sources["./agent-kit"].skills).toEqual([
    { name: "tdd", disabledFor: ["codex"] },
  ]);
  await project.ok("check", "--strict");
});
