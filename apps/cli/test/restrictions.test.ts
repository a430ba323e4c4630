import { expect, test } from "vitest";
import { contents, manifestOf, noteText } from "./support/checks";
import { configOf, json, servers } from "./support/programs";
import { agent, withKit } from "./support/world";

const codesOf = (result) => result.json().items.map(({ code }) => code);

const SCOUT = { "agents/scout.md": agent("scout", "tools: Read, Grep") };
const OWN_HOOKS = json({ hooks: { PreToolUse: [{ hooks: [{ type: "command", command: "true" }] }] } });

test("a read-only agent's hook in Codex needs no consent, is part of the agent, and goes with it", async () => {
  const { project } = withKit(SCOUT, "codex");
  await project.ok("install", "acme/kit", "scout");
  expect(project.read(".codex/hooks.json")).toContain("agent_type");
  await project.ok("check", "--strict", "--sources");
  expect((await project.ok("scan", "--json")).json().items.map(({ kind }) => kind)).toEqual(["agent"]);
  await project.ok("disable", "scout");
  expect(project.has(".codex/hooks.json")).toBe(false);

  project.write({ ".codex/hooks.json": OWN_HOOKS });
  await project.ok("enable", "scout");
  expect(JSON.parse(project.read(".codex/hooks.json")).hooks.PreToolUse).toHaveLength(2);
  await project.ok("remove", "scout");
  expect(project.read(".codex/hooks.json")).toBe(OWN_HOOKS);
});

test("check fails when that hook is switched off, or runs something else", async () => {
  const { project } = withKit(SCOUT, "codex");
  await project.ok("install", "acme/kit", "scout");
  project.write({ ".codex/config.toml": "[features]\nhooks = false\n" });
  expect(codesOf(await project.palm("check", "--json"))).toEqual(["hook-off"]);
  project.write({
    ".codex/config.toml": "",
    ".codex/hooks.json": project.read(".codex/hooks.json").replace("sh -c", "id; sh -c"),
  });
  expect(codesOf(await project.palm("check", "--json"))).toEqual(
    expect.arrayContaining(["missing", "foreign-program"]),
  );
});

const URL = "https://docs.example/mcp";
const FILTERED = servers({
  docs: { type: "http", url: URL, includeTools: ["find"] },
  db: { type: "http", url: URL, disabled_tools: ["drop", "wipe"] },
});

test("tool filters reach five harnesses unasked, and the user's own rules come back as they were", async () => {
  const { project } = withKit(FILTERED);
  project.write({
    ".claude/settings.json": json({ permissions: { deny: ["Read(.env)", "mcp__db__wipe"] } }),
    "opencode.json": '{ "permission": "ask" }\n',
  });
  const before = contents(project);
  const result = await project.ok("install", "acme/kit", "docs", "db", "--json");
  expect(new Set(noteText(result, { code: "widened" }).match(/\S+\.json/g))).toEqual(
    new Set([".vscode/mcp.json", ".cursor/mcp.json"]),
  );
  expect(configOf(project, ".mcp.json").mcpServers).toMatchObject({
    docs: { tools: ["find"] },
    db: { excludeTools: ["drop", "wipe"] },
  });
  const { permissions, hooks } = configOf(project, ".claude/settings.json");
  expect(permissions.deny).toEqual(["Read(.env)", "mcp__db__wipe", "mcp__db__drop"]);
  expect(hooks.PreToolUse.map(({ matcher }) => matcher)).toEqual(["mcp__docs__.*"]);
  // OpenCode takes the last rule that matches.
  const { permission, tools } = configOf(project, "opencode.json");
  expect(JSON.stringify([permission, tools])).toBe(
    '[{"*":"ask","db_drop":"deny","db_wipe":"deny"},{"docs_**":false,"docs_find":true}]',
  );
  await project.ok("check", "--strict", "--sources");
  await project.ok("remove", "docs", "db");
  expect(contents(project)).toEqual(before);
});

test.each(["claude,copilot", "claude"])(
  "adopting a server for %s keeps its filter, once",
  async (targets) => {
    const { project } = withKit(FILTERED, targets);
    await project.ok("install", "acme/kit", "docs");
    await project.ok("adopt", "docs");
    expect(manifestOf(project).mcp.docs).toEqual({ url: URL, includeTools: ["find"] });
  },
);
