import { defineTarget, read, render, SOURCE_FORMATS, TARGETS } from "@palm/targets";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";

const fileOf = (path, text) => ({ path, bytes: new TextEncoder().encode(text) });
const targetsOf = (...ids) => ids.map((id) => TARGETS.find((target) => target.id === id));
const headOf = ({ bytes }) => parse(new TextDecoder().decode(bytes).split("---\n")[1]);

const AGENT = "---\nname: scout\ndescription: Looks around\ntools: Read, Bash\n---\nLook.\n";
const CONFIG = JSON.stringify({
  hooks: { BeforeTool: [{ hooks: [{ type: "command", command: "true" }] }] },
  mcpServers: { docs: { httpUrl: "https://docs.example/mcp" } },
});
const labelsOf = (...args) => read(...args).map(({ entity }) => `${entity.kind}:${entity.name}`);

describe("read", () => {
  test.each([
    [".claude/agents/scout.md", AGENT, "agent:scout"],
    [".cursor/rules/style.mdc", "---\nalwaysApply: true\n---\nBe brief.\n", "instruction:style"],
    ["skills/tdd/SKILL.md", "---\nname: tdd\ndescription: Tests first\n---\nTest.\n", "skill:tdd"],
    [".claude/commands/ship.md", "Ship it.\n", "skill:ship"],
    [".mcp.json", '{ "mcpServers": { "docs": { "command": "docs" } } }', "mcp:docs"],
  ])("knows %s by its path", (path, text, label) => {
    expect(labelsOf(fileOf(path, text))).toEqual([label]);
  });

  test("gives both kinds of a config, or the one that is asked for", () => {
    const file = fileOf(".gemini/settings.json", CONFIG);
    expect(
      read(file)
        .map(({ entity }) => entity.kind)
        .sort(),
    ).toEqual(["hook", "mcp"]);
    expect(labelsOf(file, { kind: "mcp" })).toEqual(["mcp:docs"]);
  });

  test("needs the kind of a file whose path does not show it", () => {
    const file = fileOf("notes/scout.txt", AGENT);
    expect(() => read(file)).toThrow(expect.objectContaining({ code: "E_USAGE" }));
    expect(labelsOf(file, { kind: "agent" })).toEqual(["agent:scout"]);
  });

  test("turns a server's secret into a reference, and says so", () => {
    const docs = { command: "docs", env: { API_TOKEN: "hunter2hunter2" } };
    const readings = read(fileOf(".mcp.json", JSON.stringify({ mcpServers: { docs } })));
    expect(readings[0].entity.env).toEqual({ API_TOKEN: "${API_TOKEN}" });
    expect(readings[0].notes).toMatchObject([{ message: expect.stringContaining("API_TOKEN") }]);
    expect(JSON.stringify(readings)).not.toContain("hunter2");
  });

  test.each([
    ["a character that can hide text", AGENT.replace("Look.", "\u202eLook.")],
    ["a name that leaves its folder", AGENT.replace("scout", "../scout")],
  ])("refuses %s", (_, text) => {
    expect(() => read(fileOf("agents/scout.md", text))).toThrow(
      expect.objectContaining({ code: "E_UNSAFE" }),
    );
  });
});

describe("render", () => {
  const [{ entity: agent }] = read(fileOf(".claude/agents/scout.md", AGENT));

  test("gives each target a file in its own format", () => {
    const { outputs } = render(agent, { targets: targetsOf("claude", "gemini") });
    expect(outputs).toMatchObject([
      { type: "file", path: ".claude/agents/scout.md" },
      { type: "file", path: ".gemini/agents/scout.md" },
    ]);
    expect(new TextDecoder().decode(outputs[0].bytes)).toBe(AGENT);
    expect(headOf(outputs[1]).tools).toEqual(["read_file", "run_shell_command"]);
  });

  test("takes another name and the global scope", () => {
    const { outputs } = render(agent, { targets: targetsOf("claude"), as: "critic", scope: "global" });
    expect(outputs).toMatchObject([{ path: "<claude>/agents/critic.md" }]);
    expect(headOf(outputs[0]).name).toBe("critic");
  });

  test("gives a server as a fragment of each target's config", () => {
    const [{ entity }] = read(fileOf(".gemini/settings.json", CONFIG), { kind: "mcp" });
    const url = "https://docs.example/mcp";
    expect(render(entity, { targets: targetsOf("claude", "codex") }).outputs).toMatchObject([
      { path: ".mcp.json", container: { at: ["mcpServers"] }, key: "docs", value: { type: "http", url } },
      { path: ".codex/config.toml", container: { at: ["mcp_servers"] }, key: "docs", value: { url } },
    ]);
  });

  test("gives a note and no output for a target that lacks the kind", () => {
    expect(render(agent, { targets: targetsOf("pi") })).toMatchObject({
      outputs: [],
      notes: [{ code: "skipped-target", target: "pi", entity: "agent:scout" }],
    });
  });
});

// Names and trust hashes follow from the guess among these, in this order. A new adapter must not join them.
test("the formats that are guessed are fixed", () => {
  expect(SOURCE_FORMATS.map(({ id }) => id)).toEqual([
    "claude",
    "codex",
    "copilot",
    "cursor",
    "gemini",
    "opencode",
    "antigravity",
    "windsurf",
    "devin",
    "hermes",
    "kiro",
    "omp",
    "dsh",
    "grok",
    "qoder",
    "openclaw",
    "penguin",
    "pi",
  ]);
});

describe("a caller in JavaScript", () => {
  const file = {
    path: ".claude\\agents\\rev.md",
    bytes: new TextEncoder().encode("---\nname: rev\ndescription: R\n---\nGo.\n"),
  };
  const [{ entity }] = read(file, { from: "claude" });

  test("may name a harness by its id, and a file with backslashes", () => {
    expect(render(entity, { targets: ["codex"] }).outputs).toMatchObject([
      { path: ".codex/agents/rev.toml" },
    ]);
  });

  test.each([
    ["a name that climbs", () => render(entity, { targets: TARGETS, as: "../../x" })],
    ["an entity whose name climbs", () => render({ ...entity, name: "../x" }, { targets: TARGETS })],
    ["an unknown scope", () => render(entity, { targets: TARGETS, scope: "user" })],
    ["no targets", () => render(entity, {})],
    ["text in place of bytes", () => read({ path: "agents/a.md", content: "Go." })],
    [
      "a whole target without its agents' format",
      () =>
        defineTarget({
          ...TARGETS[1],
          id: "cx",
          hooks: undefined,
          agents: { places: TARGETS[1].agents.places },
        }),
    ],
  ])("gets E_USAGE for %s", (_, call) => {
    expect(call).toThrow(expect.objectContaining({ code: "E_USAGE" }));
  });
});
