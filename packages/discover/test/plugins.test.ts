import { expect, test } from "vitest";
import { CLAUDE, catalogOf, json, market, named, skills, TEXT } from "./support";

const SERVER = { url: "https://example.com/mcp" };

// A source's files, and the members of each plugin that it offers.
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
      "a/agents/one.md": named("one"),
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
      "agents/one.agent.md": named("one"),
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
      ".apm/agents/three.agent.md": named("three"),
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

test.each(Object.entries(PLUGINS))("a source offers the plugins of %s", async (_, [files, plugins]) => {
  expect((await catalogOf(files)).plugins).toEqual(plugins);
});

test("a listed plugin whose folder is missing is passed over by name, and hides nothing else", async () => {
  const { entities, passedOver } = await catalogOf({
    [CLAUDE]: market([{ name: "lost", source: "./lost" }]),
    ...skills("skills/a"),
  });
  expect(entities).toEqual(["skill:a"]);
  expect(passedOver.map(({ path, reason }) => `${path} ${reason}`)).toEqual([
    expect.stringContaining("lost"),
  ]);
});

test("a plugin that is hosted elsewhere is offered with its address, and without members", async () => {
  const url = "https://git.example.com/acme/far.git";
  const { offers, entities, plugins } = await catalogOf({
    [CLAUDE]: market([{ name: "far", source: { source: "git-subdir", url, path: "p", ref: "main" } }]),
    ...skills("skills/near"),
  });
  expect({ entities, plugins }).toEqual({ entities: ["skill:near"], plugins: { far: [] } });
  expect(JSON.stringify(offers.find(({ name }) => name === "far").hostedAt)).toContain(url);
});

test("a plain plugin.json beside Claude Code's manifest adds no server", async () => {
  const { plugins } = await catalogOf({
    ".claude-plugin/plugin.json": json({ name: "kit" }),
    "plugin.json": json({ name: "kit", mcpServers: { extra: { command: "extra" } } }),
    ...skills("skills/go"),
  });
  expect(plugins).toEqual({ kit: ["skill:go"] });
});

test("another harness's list of agents hides none from a plugin in Claude Code's marketplace", async () => {
  const { plugins } = await catalogOf({
    [CLAUDE]: market([{ name: "kit", source: "./kit" }]),
    "kit/plugin.json": json({ name: "kit", agents: ["./agents/one.md"] }),
    "kit/agents/one.md": named("one"),
    "kit/agents/two.md": named("two"),
  });
  expect(plugins).toEqual({ kit: ["agent:one", "agent:two"] });
});

test("an entry that is not strict still has the kinds that it does not list, as in Claude Code", async () => {
  const { plugins } = await catalogOf({
    [CLAUDE]: market([{ name: "kit", source: "./", strict: false, skills: ["./skills/one"] }]),
    ...skills("skills/one", "skills/two"),
    "agents/helper.md": named("helper"),
  });
  expect(plugins).toEqual({ kit: ["agent:helper", "skill:one"] });
});

test("each entry of a marketplace has only the servers that are written in it", async () => {
  const entry = (name, source) => ({ name, source, mcpServers: { [`${name}-server`]: { command: name } } });
  const { plugins } = await catalogOf({
    [CLAUDE]: market([entry("a", "./a"), entry("b", "./shared"), entry("c", "./shared")]),
    "a/README.md": "A.\n",
    "shared/README.md": "Shared.\n",
  });
  expect(plugins).toEqual({ a: ["mcp:a-server"], b: ["mcp:b-server"], c: ["mcp:c-server"] });
});
