import { putFragments } from "@palm/merge";
import { convert, defineTarget, PalmError } from "@palm/targets";
import { describe, expect, test } from "vitest";

const valuesOf = ({ fragments }) => Object.fromEntries(fragments.map(({ key, value }) => [key, value]));
const codeOf = (work) => {
  try {
    work();
  } catch (error) {
    return error instanceof PalmError ? error.code : error;
  }
};
const DOCS = { docs: { type: "http", url: "https://docs.example.com" } };

describe("convert", () => {
  test.each([
    [".codex/config.toml", '[mcp_servers.docs]\nurl = "https://docs.example.com"\n'],
    ["/srv/me/.hermes/config.yaml", "mcp_servers:\n  docs: { url: https://docs.example.com }\n"],
    ["~/.openclaw/openclaw.json", "{ mcp: { servers: { docs: { url: 'https://docs.example.com' } } } }"],
    [
      "opencode.jsonc",
      '// Ours\n{ "mcp": { "docs": { "type": "remote", "url": "https://docs.example.com" } } }',
    ],
    [
      ".dsh/cordis.patch.yml",
      '- insert:\n    - { id: a, name: "@deepseek-ai/dsh-mcp-client", config: { serverName: docs, url: "https://docs.example.com" } }\n',
    ],
    ["plugin/mcp.json", '{ "docs": { "url": "https://docs.example.com" } }'],
  ])("knows the servers in %s by its path", (path, content) => {
    expect(valuesOf(convert({ path, content }, { to: "claude" }))).toEqual(DOCS);
  });

  test("takes both hooks and servers from one config, or the kind that is asked for", () => {
    const hooks = {
      BeforeTool: [
        { matcher: "run_shell_command", hooks: [{ type: "command", command: "lint", timeout: 5000 }] },
      ],
    };
    const file = { path: ".gemini/settings.json", content: JSON.stringify({ hooks, mcpServers: DOCS }) };
    expect(convert(file, { to: "claude" }).fragments.map(({ path }) => path)).toEqual([
      ".claude/settings.json",
      ".mcp.json",
    ]);
    const { fragments } = convert(file, { to: "claude", kind: "hook", bridgeHooks: false });
    expect(JSON.parse(putFragments("", fragments))).toEqual({
      hooks: { PreToolUse: [{ matcher: "Bash", hooks: [{ type: "command", command: "lint", timeout: 5 }] }] },
    });
  });

  test("reads a file of any name in the format that it is told", () => {
    const file = { path: "x.md", content: "---\nname: x\ndescription: X\ntools: [shell]\n---\nGo.\n" };
    expect(convert(file, { to: "claude", from: "kiro", kind: "agent" }).files[0].content).toContain(
      "tools: Bash\n",
    );
  });

  test("gives global paths from the home folder, and a rule's activation in each target's words", () => {
    const file = { path: ".cursor/rules/sql.mdc", content: "---\nglobs: db/**\n---\nMigrate.\n" };
    const { files, fragments, notes } = convert(file, { to: ["claude", "codex"], scope: "global" });
    expect(files).toEqual([
      {
        path: "~/.claude/rules/sql.md",
        content: "---\npaths:\n  - db/**\n---\n\nMigrate.\n",
        executable: false,
      },
      { path: "~/.palm/rules/sql.md", content: "Migrate.\n", executable: false },
    ]);
    const value = expect.stringMatching(/`~\/\.palm\/rules\/sql\.md`.*`db\/\*\*`/);
    expect(fragments).toMatchObject([{ path: "~/.codex/AGENTS.md", key: "instruction:sql", value }]);
    expect(notes).toMatchObject([{ code: "activation", target: "codex" }]);
  });

  test("puts a reference in place of a secret", () => {
    const content = JSON.stringify({
      mcpServers: { db: { command: "db", env: { DB_PASSWORD: "hunter2" } } },
    });
    const result = convert({ path: ".mcp.json", content }, { to: "cursor" });
    expect(valuesOf(result).db.env).toEqual({ DB_PASSWORD: "${env:DB_PASSWORD}" });
    expect(JSON.stringify(result)).not.toContain("hunter2");
  });

  const RULE = { path: "rules/a.md", content: "A.\n" };
  test.each([
    ["E_USAGE", RULE, { to: "nobody" }],
    ["E_USAGE", RULE, { to: {} }],
    ["E_USAGE", RULE, undefined],
    ["E_USAGE", RULE, { to: "codex", scope: "team" }],
    ["E_USAGE", RULE, { to: "codex", as: "../a" }],
    ["E_USAGE", undefined, { to: "codex" }],
    ["E_USAGE", { path: "notes.txt", content: "" }, { to: "codex" }],
    ["E_PARSE", { path: ".mcp.json", content: "{" }, { to: "codex" }],
    ["E_PARSE", { path: ".codex/agents/a.toml", content: "name =" }, { to: "claude" }],
    ["E_UNSAFE", { path: "agents/a.md", content: "---\nname: ../a\n---\n" }, { to: "codex" }],
  ])("throws %s for %j with %j", (code, file, options) => {
    expect(codeOf(() => convert(file, options))).toBe(code);
  });
});

describe("defineTarget", () => {
  const acme = (more) => defineTarget({ id: "acme", name: "Acme", ...more });

  test("makes a harness to convert to and from", () => {
    const target = acme({
      servers: {
        places: { project: "acme.yaml" },
        at: ["tools"],
      },
    });
    const there = convert(
      { path: ".mcp.json", content: JSON.stringify({ mcpServers: DOCS }) },
      { to: target },
    );
    const content = putFragments("# Ours\n", there.fragments);
    expect(content).toBe("# Ours\ntools:\n  docs:\n    type: http\n    url: https://docs.example.com\n");
    expect(valuesOf(convert({ path: "acme.yaml", content }, { from: target, to: "claude" }))).toEqual(DOCS);
  });

  test("gives hooks the harness's own names for events and tools", () => {
    const target = acme({
      hooks: {
        places: { project: "acme.json" },
        at: ["on"],
        events: { PreToolUse: "before" },
        tools: { shell: "run" },
      },
    });
    const handlers = [{ type: "command", command: "npm test" }];
    const hooks = { PreToolUse: [{ matcher: "Bash", hooks: handlers }], Stop: [{ hooks: handlers }] };
    const { fragments, notes } = convert(
      { path: "hooks/hooks.json", content: JSON.stringify({ hooks }) },
      { to: target },
    );
    expect(JSON.parse(putFragments("", fragments))).toMatchObject({ on: { before: [{ matcher: "run" }] } });
    expect(notes).toContainEqual(expect.objectContaining({ code: "skipped-target", fields: ["Stop"] }));
  });

  test.each([{ to: [] }, { to: { loads: [] } }, { to: "claude", scop: "global" }])(
    "convert refuses %j",
    (options) => {
      expect(codeOf(() => convert({ path: "rules/a.md", content: "A.\n" }, options))).toBe("E_USAGE");
    },
  );

  test.each([
    { id: "Not An Id" },
    { skills: {} },
    { skills: { places: { project: "../skills/<n>" } } },
    { skills: { places: { project: "skills" } } },
    { skills: { places: { global: "<other>/skills/<n>" } } },
    { homes: { palm: { default: ".palm" } } },
    { homes: { acme: { default: "../../etc" } } },
    { homes: null },
    { agents: { places: { project: 3 } } },
    { agents: { places: { project: "agents/<n>.md" }, tools: { reed: "open" } } },
    { agents: { places: { project: ".acme/agents/<n>.toml" } } },
    { mcp: { places: { project: "acme.json" } } },
    { servers: { places: { project: "acme.json", global: "<home>/acme.toml" } } },
  ])("refuses %j", (fault) => {
    expect(codeOf(() => acme(fault))).toBe("E_USAGE");
  });
});
