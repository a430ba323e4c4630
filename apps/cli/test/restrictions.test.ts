import { expect, test } from "vitest";
import { agent, withKit } from "./support/world";

const json = (value) => `${JSON.stringify(value, undefined, 2)}\n`;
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
