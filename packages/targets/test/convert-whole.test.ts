import { encode } from "@palm/core/internal";
import { putFragments } from "@palm/merge";
import { convert, read, TARGETS } from "@palm/targets";
import { describe, expect, test } from "vitest";
import { pathsOnBlankMachine } from "../src/loading";

describe("a file that a harness loads by its name", () => {
  const named = TARGETS.flatMap((from) =>
    from.loads
      .filter(({ kind }) => kind === "instruction")
      .flatMap((load) => pathsOnBlankMachine(load.project))
      .filter((path) => !/[*<]/.test(path))
      .map((path) => ({ from, path })),
  );

  test("is an always-on rule, whichever harness it comes from", () => {
    expect(named.map(({ path }) => path)).toEqual(expect.arrayContaining([".cursorrules", "GEMINI.md"]));
    const waiting = named.filter(({ from, path }) =>
      [{ from }, {}].some(
        (options) => read({ path, bytes: encode("Be kind.\n") }, options)[0].entity.activation !== "always",
      ),
    );
    expect(waiting.map(({ from, path }) => `${from.id} ${path}`)).toEqual([]);
  });

  test.each([
    [".cursorrules", "cursor", /^alwaysApply: true$/m],
    [".github/copilot-instructions.md", "copilot", /^applyTo: .\*\*.$/m],
    ["copilot-instructions.md", "cursor", /^alwaysApply: true$/m],
    [".cursorrules", "windsurf", /^trigger: always_on$/m],
  ])("%s stays on as a rule file of %s", (path, to, key) => {
    const { files, notes } = convert({ path, content: "Be kind.\n" }, { to });
    expect(files[0].content).toMatch(key);
    expect(notes.filter(({ level }) => level === "warning")).toEqual([]);
  });
});

describe("convert names what it drops of a config", () => {
  const run = { type: "command", command: "lint" };
  const hooks = { Stop: [{ hooks: [run] }] };
  const docs = { url: "https://docs.example.com" };
  const dropped = (path, config) =>
    convert({ path, content: typeof config === "string" ? config : JSON.stringify(config) }, { to: "claude" })
      .notes.filter(({ code }) => code === "dropped-field")
      .flatMap(({ level, fields }) => fields.map((key) => (level === "info" ? `(${key})` : key)));

  test.each([
    [
      ".claude/settings.json",
      { permissions: { deny: ["Bash(rm:*)"] }, model: "opus", hooks },
      ["permissions.deny", "(model)"],
    ],
    [".claude/settings.json", { permissions: { allow: [], deny: ["Read(.env)"] } }, ["permissions.deny"]],
    [".claude/settings.json", { hooks: { ...hooks, SessionEnd: "lint" } }, ["hooks.SessionEnd"]],
    [
      ".codex/config.toml",
      'sandbox_mode = "read-only"\n[mcp_servers.docs]\ncommand = "docs"\n',
      ["sandbox_mode"],
    ],
    ["opencode.json", { agent: { scout: { prompt: "Look." } }, mcp: { docs } }, ["agent.scout"]],
    [".openclaw/openclaw.json", { mcp: { servers: { docs }, idleMs: 5 } }, ["mcp.idleMs"]],
    [
      ".vscode/mcp.json",
      { inputs: [{ id: "key" }], servers: { docs, odd: "docs" } },
      ["inputs", "servers.odd"],
    ],
    ["plugin/mcp.json", { mcpServers: { docs }, servers: { other: docs } }, ["servers.other"]],
    [
      ".mcp.json",
      { mcpServers: { docs: { ...docs, env: { A: "b" }, description: "Docs" } } },
      ["(description)", "env"],
    ],
    [
      "hooks/hooks.json",
      { hooks: { Stop: [{ sequential: true, hooks: [{ ...run, timeout: "soon" }] }] } },
      ["sequential", "timeout"],
    ],
    [".agents/hooks.json", { on: hooks, off: { enabled: false, ...hooks } }, ["off.enabled", "off.Stop"]],
    [
      ".kiro/hooks/a.json",
      {
        hooks: [
          { trigger: "Stop", action: run },
          { trigger: "Stop", action: run, enabled: false },
        ],
      },
      ["hooks.1"],
    ],
  ])("in %s: %j", (path, config, keys) => {
    expect(dropped(path, config)).toEqual(keys);
  });

  test("and nothing of what palm itself writes for any harness", () => {
    const sources = [
      {
        path: "hooks/hooks.json",
        content: JSON.stringify({ hooks: { PreToolUse: [{ matcher: "Bash", hooks: [run] }] } }),
      },
      {
        path: ".mcp.json",
        content: JSON.stringify({ mcpServers: { docs, local: { command: "docs", args: ["-q"] } } }),
      },
    ];
    const written = TARGETS.flatMap((to) =>
      sources.flatMap((source) => {
        const { fragments } = convert(source, { to, bridgeHooks: false });
        const own = fragments.filter(({ path }) => path === fragments[0].path);
        return own.length > 0 ? { from: to, path: own[0].path, content: putFragments("", own) } : [];
      }),
    );
    expect(written.length).toBeGreaterThan(20);
    const notes = written.flatMap(({ from, ...file }) =>
      convert(file, { from, to: from }).notes.filter(({ code }) => code === "dropped-field"),
    );
    expect(notes).toEqual([]);
  });
});
