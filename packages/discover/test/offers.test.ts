import { findNamesakes, findOffers } from "@palm/discover/internal";
import { describe, expect, test } from "vitest";
import { CLAUDE, catalogOf, json, market, named, skills, TEXT } from "./support";

const hooks = (command) => json({ hooks: { Stop: [{ hooks: [{ type: "command", command }] }] } });
const servers = (name, url = `https://${name}.example/mcp`) => json({ mcpServers: { [name]: { url } } });
const MANIFEST = ".claude-plugin/plugin.json";

/** What a name picks, each as `kind path`. */
const picked = ({ offers }, name, kind) =>
  findOffers(offers, kind, name).map(({ kind, path }) => `${kind} ${path}`);

describe("a marketplace's entry", () => {
  const twice = {
    [CLAUDE]: market([{ name: "mem", source: "./plugin" }]),
    [MANIFEST]: json({ name: "mem" }),
    [`plugin/${MANIFEST}`]: json({ name: "mem" }),
    "plugin/hooks/hooks.json": hooks("echo hi"),
    ...skills("plugin/skills/recall", "skills/recall", "skills/develop"),
  };

  test("wins its name against another manifest, and against its own hook set", async () => {
    const catalog = await catalogOf(twice);
    expect(catalog.plugins).toEqual({ mem: ["hook:mem", "skill:recall"] });
    expect(catalog.entities).toEqual(["hook:mem", "skill:develop", "skill:recall"]);
    expect(picked(catalog, "mem")).toEqual(["plugin plugin"]);
    expect(picked(catalog, "mem", "hook")).toEqual(["hook plugin/hooks/hooks.json"]);
    expect(picked(catalog, "recall")).toEqual(["skill plugin/skills/recall"]);
  });

  test("wins its name against a rule outside it, which its kind still picks", async () => {
    const catalog = await catalogOf({ ...twice, "assets/rules/mem.mdc": TEXT });
    expect(picked(catalog, "mem")).toEqual(["plugin plugin"]);
    expect(picked(catalog, "mem", "instruction")).toEqual(["instruction assets/rules/mem.mdc"]);
  });

  test("leaves both plugins to be named by their paths", async () => {
    const catalog = await catalogOf(twice);
    expect(picked(catalog, "./plugin", "plugin")).toEqual(["plugin plugin"]);
    expect(picked(catalog, "./", "plugin")).toEqual(["plugin "]);
  });

  test.each(["skills/look", ".claude/skills/look", "docs/skills/look", "look"])(
    "can be the skill folder %s",
    async (folder) => {
      const catalog = await catalogOf({
        [CLAUDE]: market([{ name: "ui", source: `./${folder}`, strict: false }]),
        ...skills(folder, ".codex/skills/look"),
        ".qoder/rules/colours.md": TEXT,
        ".kiro/steering/look.md": TEXT,
      });
      expect(catalog).toMatchObject({ plugins: { ui: ["skill:look"] }, entities: ["skill:look"] });
    },
  );

  test("can be a skill of another plugin, or lie in a dot folder", async () => {
    const { plugins } = await catalogOf({
      [CLAUDE]: market([
        { name: "all", source: "./" },
        { name: "one", source: "./skills/a" },
        { name: "own", source: "./.claude" },
      ]),
      ...skills("skills/a", "skills/b", ".claude/skills/c"),
    });
    expect(plugins).toEqual({ all: ["skill:a", "skill:b"], one: ["skill:a"], own: ["skill:c"] });
  });
});

describe("a collection", () => {
  test("offers each hook file and server in its categories, and no other JSON", async () => {
    const { offers } = await catalogOf({
      "parts/hooks/git/one.json": hooks("echo one"),
      "parts/hooks/git/notify.json": hooks("echo git"),
      "parts/hooks/chat/notify.json": hooks("echo chat"),
      "parts/hooks/lint/hook.json": hooks("echo lint"),
      "parts/hooks/git/words.json": json({ words: ["a"] }),
      "parts/hooks/git/broken.json": "{",
      "parts/hooks/fixtures/sample.json": hooks("echo test"),
      "parts/mcps/db/two.json": servers("two"),
      "parts/mcp-servers/three.json": servers("three"),
      "parts/mcps/db/server.json": json({ repository: { url: "https://git.example/db" } }),
      "src/mcp/defaults.json": servers("inner"),
      "commands/mcp/add.md": TEXT,
    });
    expect(offers.map(({ kind, reference }) => `${kind}:${reference}`)).toEqual([
      "skill:add",
      "hook:lint",
      "hook:chat/notify",
      "hook:git/notify",
      "hook:one",
      "mcp:three",
      "mcp:two",
    ]);
  });

  test("joins a plugin only where that declares it, and takes no name from a member", async () => {
    const catalog = await catalogOf({
      [MANIFEST]: json({ name: "box", hooks: "./hooks/on/first.json" }),
      "hooks/on/first.json": hooks("echo on"),
      "hooks/profiles/strict.json": hooks("echo strict"),
      ".mcp.json": servers("db"),
      "mcp/other.json": servers("db", "https://other.example/mcp"),
    });
    expect(catalog.plugins).toEqual({ box: ["hook:box", "mcp:db"] });
    expect(catalog.entities).toEqual(["hook:box", "hook:strict", "mcp:db"]);
    expect(picked(catalog, "db")).toEqual(["mcp .mcp.json"]);
  });
});

describe("what is not put forward", () => {
  const examples = {
    "examples/bot/agent/instructions.md": TEXT,
    [`examples/starter/${MANIFEST}`]: json({ name: "starter" }),
    ...skills("examples/starter/skills/hello"),
  };

  test("an example is not listed, and installs by name", async () => {
    const catalog = await catalogOf({ ...examples, ...skills("skills/a", "skills/examples/b") });
    expect([catalog.entities, catalog.plugins]).toEqual([["skill:a", "skill:b"], {}]);
    expect(picked(catalog, "hello")).toEqual(["skill examples/starter/skills/hello"]);
  });

  test("examples are listed where a marketplace names them, or there is nothing else", async () => {
    expect((await catalogOf(examples)).entities).toEqual(["agent:instructions", "skill:hello"]);
    const listing = { [CLAUDE]: market([{ name: "starter", source: "./examples/starter" }]) };
    expect((await catalogOf({ ...examples, ...listing })).entities).toEqual(["skill:hello"]);
  });

  test("a skill that another harness's folder retells as a rule is listed once", async () => {
    const { entities } = await catalogOf({
      ...skills(".claude/skills/look"),
      ".kiro/steering/look.md": TEXT,
      ".qoder/rules/look.md": TEXT,
      ".qoder/rules/colours.md": TEXT,
      ".cursor/rules/style.mdc": TEXT,
    });
    expect(entities).toEqual(["instruction:style", "skill:look"]);
  });
});

describe("a skill and a command of one name", () => {
  const both = { "skills/go/SKILL.md": named("go"), "commands/go.md": TEXT };

  test("the name picks the skill, and the command has another", async () => {
    const catalog = await catalogOf(both);
    expect(picked(catalog, "go", "skill")).toEqual(["skill skills/go"]);
    expect(catalog.offers.map(({ reference, distinctName }) => [reference, distinctName])).toEqual([
      ["commands/go", "commands-go"],
      ["go", undefined],
    ]);
  });

  test("each is still found by its folder, and an installed command by the bare name", async () => {
    const catalog = await catalogOf(both);
    expect(picked(catalog, "skills/go")).toEqual(["skill skills/go"]);
    expect(picked(catalog, "commands/go")).toEqual(["skill commands/go.md"]);
    expect(findNamesakes(catalog.offers, "skill", "go")).toHaveLength(2);
  });

  test("two skills of that name stay ambiguous", async () => {
    const catalog = await catalogOf({ ...both, ...skills("web/skills/go") });
    expect(picked(catalog, "go")).toEqual(["skill skills/go", "skill web/skills/go"]);
  });
});
