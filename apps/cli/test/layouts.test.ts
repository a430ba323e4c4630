import { describe, expect, test } from "vitest";
import { filesIn, followHint, refuses } from "./support/checks";
import { group, json } from "./support/programs";
import { offered } from "./support/team";
import { agent, link, skill, withKit } from "./support/world";

/** Skills at these folders, each named for its folder and different from the others. */
const skills = (...folders) =>
  Object.fromEntries(folders.map((at) => [`${at}/SKILL.md`, skill(at.split("/").at(-1), `From ${at}.\n`)]));
const market = (plugins, more) => json({ name: "kit", plugins, ...more });
const CLAUDE = ".claude-plugin/marketplace.json";
const TEXT = "---\ndescription: Some text\n---\nDo it.\n";
const SERVER = { url: "https://example.com/mcp" };

const PLUGINS = {
  "a Claude marketplace, with each way to name a local folder": [
    {
      [CLAUDE]: market(
        [
          { name: "a", source: "./plugins/a" },
          { name: "b", source: "plugins/b" },
          { name: "c", source: "c" },
        ],
        { metadata: { pluginRoot: "./plugins" } },
      ),
      "plugins/d/.claude-plugin/plugin.json": '// unlisted\n{ "name": "d", }',
      ...skills("plugins/a/skills/one", "plugins/b/skills/two", "plugins/c/skills/three"),
      "plugins/d/commands/four.md": TEXT,
    },
    { a: ["skill:one"], b: ["skill:two"], c: ["skill:three"], d: ["skill:four"] },
  ],
  "plugins that share the root": [
    {
      [CLAUDE]: market([
        { name: "a", source: "./", strict: false, skills: ["./skills/one"] },
        { name: "b", source: ".", strict: false, skills: ["./skills/two"] },
      ]),
      ...skills("skills/one", "skills/two"),
    },
    { a: ["skill:one"], b: ["skill:two"] },
  ],
  "a Codex marketplace whose manifest names a missing folder and omits its agents": [
    {
      ".agents/plugins/marketplace.json": market([{ name: "a", source: { source: "local", path: "./a" } }]),
      "a/.codex-plugin/plugin.json": json({ name: "a", skills: "./skills/", apps: "./.app.json" }),
      "a/.app.json": json({ apps: { x: { id: "connector" } } }),
      "a/agents/one.md": agent("one"),
      "a/.mcp.json": json({ docs: SERVER }),
    },
    { a: ["agent:one", "mcp:docs"] },
  ],
  "a Cursor marketplace": [
    {
      ".cursor-plugin/marketplace.json": market([{ name: "a", source: "a" }]),
      "a/.cursor-plugin/plugin.json": json({ name: "a", rules: "./guides/", mcpServers: "./mcp.json" }),
      "a/guides/one.mdc": TEXT,
      "a/mcp.json": json({ mcpServers: { docs: SERVER } }),
    },
    { a: ["instruction:one", "mcp:docs"] },
  ],
  "a Copilot marketplace whose members lie at the repository's root": [
    {
      ".github/plugin/marketplace.json": market([{ name: "a", source: "plugins/a" }]),
      "plugins/a/plugin.json": json({
        $schema: "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json",
        name: "a",
        extensions: { "com.example.kit": { agents: ["./agents/one.md"], skills: ["./skills/two/"] } },
      }),
      "agents/one.agent.md": agent("one"),
      ...skills("skills/two", "skills/other"),
    },
    { a: ["agent:one", "skill:two"] },
  ],
  "a Gemini extension": [
    {
      "gemini-extension.json": json({ name: "a", mcpServers: { docs: { httpUrl: SERVER.url } } }),
      "commands/ship.toml": 'description = "Ship"\nprompt = "Ship {{args}}"\n',
    },
    { a: ["mcp:docs", "skill:ship"] },
  ],
  "an APM package": [
    {
      "apm.yml": "name: a\nversion: 1.0.0\n",
      ".apm/instructions/one.instructions.md": TEXT,
      ".apm/prompts/two.prompt.md": TEXT,
      ".apm/agents/three.agent.md": agent("three"),
    },
    { a: ["agent:three", "instruction:one", "skill:two"] },
  ],
  "a marketplace that lists its own repository, beside a broken one": [
    {
      [CLAUDE]: market([{ name: "a", source: { source: "github", repo: "acme/kit" } }]),
      ".cursor-plugin/marketplace.json": "{ broken",
      ".claude-plugin/plugin.json": json({ name: "a", commands: "./cmds" }),
      "cmds/one.md": TEXT,
    },
    { a: ["skill:one"] },
  ],
};

const ENTITIES = {
  "category and dot folders": [
    skills("skills/craft/a", "skills/.curated/b", "skills/docs/c", "skills/templates", "packages/e"),
    ["skill:a", "skill:b", "skill:c", "skill:e", "skill:templates"],
  ],
  "a root SKILL.md": [{ "SKILL.md": skill("solo"), "README.md": "Hello.\n" }, ["skill:solo"]],
  "agents in plain folders": [
    { "design/artist.md": agent("artist"), "design/README.md": TEXT, "notes/idea.md": "An idea.\n" },
    ["agent:artist"],
  ],
  "what no manifest declares": [
    {
      ".claude-plugin/plugin.json": json({ name: "box", skills: ["./skills/a"], agents: ["./team/c.md"] }),
      ...skills("skills/a", "skills/b"),
      "team/c.md": agent("c"),
      "team/d.md": agent("d"),
    },
    ["agent:c", "agent:d", "skill:a", "skill:b"],
  ],
  "only a harness's folder": [
    {
      ...skills(".claude/skills/a", ".cursor/skills/a"),
      ".claude/agents/team/b.md": agent("b"),
      ".claude/commands/c.md": TEXT,
    },
    ["agent:b", "skill:a", "skill:c"],
  ],
  "mirrors, translations, fixtures and templates": [
    {
      ...skills("skills/a", ".kiro/skills/a", "docs/ja-JP/skills/a", "template", "tests/fixtures/p/skills/b"),
      "tests/fixtures/p/.claude-plugin/plugin.json": json({ name: "p" }),
      ".agents/skills": link("../skills"),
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
      "skills/a/agents/grader.md": agent("grader"),
      "skills/a/rules/one.md": TEXT,
      "skills/loose/notes.md": TEXT,
      "commands/_conventions.md": TEXT,
      "agents/references/guide.md": TEXT,
      "hooks/hooks.json": json({ events: [group("echo no")] }),
    },
    ["skill:a"],
  ],
};

describe("a source offers", () => {
  test.each(Object.entries(PLUGINS))("the plugins of %s", async (_name, [files, plugins]) => {
    expect((await offered(withKit(files).project)).plugins).toEqual(plugins);
  });

  test.each(Object.entries(ENTITIES))("each entity once, given %s", async (_name, [files, entities]) => {
    expect((await offered(withKit(files).project)).entities).toEqual(entities);
  });
});

describe("a plugin hosted elsewhere", () => {
  const far = (source) => ({ [CLAUDE]: market([{ name: "far", source }]), ...skills("skills/near") });

  test.each([
    ["GitHub", "https://github.com/acme/far.git"],
    ["another host", "https://git.example.com/acme/far.git"],
  ])("on %s comes with a command that lists just its folder", async (_host, url) => {
    const world = withKit(far({ source: "git-subdir", url, path: "p", ref: "main" }), "claude");
    const { project } = world;
    world.configureGit(`url.file://${world.mirror}/acme/far.insteadOf`, url);
    await project.ok("install", "acme/kit", "--all");
    expect(filesIn(project, ".claude/skills")).toEqual(["near/SKILL.md"]);
    const refusal = await refuses(project, "E_SOURCE", "install", "acme/kit", "plugin:far");
    world.source("acme/far", skills("p/skills/inside", "q/skills/outside"));
    const { stdout } = await followHint(project, refusal);
    expect(stdout).toContain("inside");
    expect(stdout).not.toContain("outside");
  });
});

describe("describe source", () => {
  const described = async (files) =>
    (await withKit(files).project.ok("describe", "source", "acme/kit")).stdout;

  test("says which rule applied, and what was passed over and why", async () => {
    const text = await described({
      [CLAUDE]: market([{ name: "a", source: "./" }]),
      ...skills("skills/a", "template", "docs/fr/skills/a"),
    });
    expect(text).toContain(CLAUDE);
    expect(text).toMatch(/template.*template\/SKILL\.md/);
    expect(text).toMatch(/translation.*docs\/fr/);
  });

  test("names the mirrors and harness folders that it passed over", async () => {
    const text = await described(skills("skills/a", ".cursor/skills/a", ".claude/skills/release"));
    expect(text).toContain(".cursor/skills");
    expect(text).toContain(".claude/skills");
  });

  test("names a listed plugin whose folder is missing", async () => {
    const files = { [CLAUDE]: market([{ name: "lost", source: "./lost" }]), ...skills("skills/a") };
    expect(await described(files)).toContain("lost");
  });
});

test("layout: replaces detection", async () => {
  const { project } = withKit({ ...skills("skills/a", "tests/b"), "people/c.md": agent("c") });
  const layout = "{ agents: [people/*.md], skills: [tests/*] }";
  project.write({ "palm.yaml": `targets: [claude]\nsources:\n  acme/kit:\n    layout: ${layout}\n` });
  await project.ok("install", "acme/kit", "--all");
  expect(filesIn(project, ".claude")).toEqual(["agents/c.md", "skills/b/SKILL.md"]);
  expect((await project.ok("describe", "source", "acme/kit")).stdout).toContain("layout");
});
