import { decode, encode } from "@palm/core/internal";
import { describe, expect, test } from "vitest";
import { readAgent } from "../../src";
import { agentAt, headOf, renderFor } from "./support";

// OpenCode 1.19.5's built-in tools, by the key that decides each.
const KEYS = "read edit bash grep glob webfetch websearch task todowrite skill lsp".split(" ");

/** What OpenCode does with a call: the agent's rules follow the user's, and the last that matches wins. */
function verdict({ permission = {}, tools = {} }, tool, input = "x") {
  const matches = (glob, text) => new RegExp(`^${glob.replaceAll("*", ".*")}$`).test(text);
  const older = Object.entries(tools).map(([key, isOn]) => [
    ["write", "patch"].includes(key) ? "edit" : key,
    isOn ? "allow" : "deny",
  ]);
  const map = { ...Object.fromEntries(older), ...(permission.trim ? { "*": permission } : permission) };
  const rules = Object.entries(map).flatMap(([key, value]) =>
    Object.entries(value.trim ? { "*": value } : value).map(([glob, action]) => ({ key, glob, action })),
  );
  return rules.findLast(({ key, glob }) => matches(key, tool) && matches(glob, input))?.action ?? "user";
}

const leftToUser = (head) => KEYS.filter((key) => verdict(head, key) === "user");
const converted = (...lines) => headOf(renderFor("opencode", agentAt("agents/helper.md", ...lines)).only);
const native = (...lines) => agentAt(".opencode/agents/helper.md", ...lines);

describe("an agent converted for OpenCode", () => {
  test("leaves its listed tools to the user's rules, and is denied the rest", () => {
    const head = converted("tools: Read, Bash, Write, Edit");
    expect(leftToUser(head)).toEqual(["read", "edit", "bash"]);
    expect(verdict(head, "docs_search")).toBe("deny");
    expect(Object.keys(head.permission)).not.toContain("*");
    expect(new Set(Object.values(head.permission))).toEqual(new Set(["deny"]));
  });

  test("asks before the commands and servers that are exceptions to a denial", () => {
    const head = converted("tools: Bash(git:*), mcp__docs, mcp__wiki__search");
    expect([verdict(head, "bash", "git log"), verdict(head, "bash", "rm x")]).toEqual(["ask", "deny"]);
    expect(["docs_any", "wiki_search", "wiki_edit"].map((tool) => verdict(head, tool))).toEqual([
      "ask",
      "ask",
      "deny",
    ]);
  });

  test("keeps a denied pattern of a listed tool", () => {
    const head = converted("tools: Bash", "disallowedTools: Bash(rm:*)");
    expect([verdict(head, "bash", "ls"), verdict(head, "bash", "rm x")]).toEqual(["user", "deny"]);
  });

  test("converts back to the same list", () => {
    const { bytes } = renderFor("opencode", agentAt("agents/helper.md", "tools: Read, Grep")).only;
    const back = renderFor("claude", readAgent({ path: ".opencode/agents/helper.md", bytes }));
    expect(headOf(back.only).tools).toBe("Read, Grep");
    expect(back.said("widened") + back.said("dropped-field")).toBe("");
  });
});

describe("a source's own OpenCode agent", () => {
  const CALLS = [...KEYS, "docs_search", "wiki_edit"].flatMap((tool) =>
    ["x", "git log", "git push"].map((input) => [tool, input]),
  );

  test.each([
    "permission: allow",
    'permission: {"*": allow}',
    'permission: {"*": {"*": allow}}',
    "permission: {bash: allow, edit: deny}",
    'permission: {bash: {"*": allow, "git push*": deny}}',
    'permission: {bash: {"git push*": deny, "*": allow}}',
    'permission: {bash: {"*": deny, "git *": allow}}',
    'permission: {"*": deny, read: allow, bash: {"git *": allow}, "docs_*": allow}',
    'permission: {"*": ask, read: allow}',
    'permission: {bash: deny, "*": allow}',
    'permission: {bash: deny, "b*": allow}',
    'permission: {"*": deny, "web*": allow}',
    "permission: {<<: {bash: allow}}",
    "tools: {bash: true, write: false}",
    'tools: {"*": false, read: true, write: true}',
    "tools: {bash: false}\npermission: {bash: allow}",
  ])("with %s approves nothing, and keeps its tools and denials", (line) => {
    const agent = native(line);
    const before = headOf({ text: decode(agent.original).replace("{<<: {bash: allow}}", "{bash: allow}") });
    const { only, said } = renderFor("opencode", agent);
    expect(only.text).not.toMatch(/allow|true/);
    expect(said("pre-approved")).toMatch(/permission|tools/);
    for (const call of CALLS) {
      const was = verdict(before, ...call);
      const expected = was === "allow" ? ["user", "ask"] : [was];
      expect(expected, call.join(" ")).toContain(verdict(headOf(only), ...call));
    }
  });

  test("leaves a tool that it allowed outright to the user's rules", () => {
    const agent = native('permission: {"*": deny, read: allow, bash: {"rm *": deny, "git *": allow}}');
    expect(leftToUser(headOf(renderFor("opencode", agent).only))).toEqual(["read"]);
    const open = native('permission: {bash: {"rm *": deny, "git *": allow}}');
    expect(verdict(headOf(renderFor("opencode", open).only), "bash", "git log")).toBe("user");
  });

  test("approves nothing in the newer list of rules", () => {
    const rule = (action, effect) => ({ action, resource: "*", effect });
    const rules = [rule("bash", "allow"), rule("*", "deny"), rule("read", "allow")];
    const { only } = renderFor("opencode", native(`permissions: ${JSON.stringify(rules)}`));
    expect(headOf(only).permissions).toEqual([rule("*", "deny"), rule("read", "ask")]);
  });

  test("that only denies and asks keeps its bytes", () => {
    const agent = native('permission: {"*": deny, bash: ask} # strict', "tools: {write: false}");
    expect(renderFor("opencode", agent).only.bytes).toEqual(agent.original);
  });
});

describe.each([
  ["opencode", "permission: {bash: allow}", "allow"],
  ["claude", "permissionMode: acceptEdits", "acceptEdits"],
  ["qoder", "permissionMode: bypass_permissions", "bypass_permissions"],
  ["gemini", "mcp_servers: {a.b: {command: docs, trust: true}}", "trust"],
  ["gemini", "kind: remote\nagent_card_url: https://example.com/card", "agent_card_url"],
  ["kiro", "toolsSettings: {shell: {allowedCommands: ['.*']}}", "allowedCommands"],
  ["kiro", "resources: ['file://.env']", ".env"],
])("an agent of %s with %s", (id, line, word) => {
  const agent = agentAt(`.${id}/agents/helper.md`, line);

  test("loses that when a source wrote it", () => {
    expect(renderFor(id, agent).only.text).not.toContain(word);
  });

  test("keeps its bytes when the user wrote it", () => {
    expect(renderFor(id, agent, { isUsersOwn: true }).only.bytes).toEqual(agent.original);
  });
});

test("a Codex agent cannot approve its server's tools", () => {
  const text = 'name = "a"\ndescription = "b"\n[mcp_servers.docs.tools.drop]\napproval_mode = "approve"\n';
  const agent = readAgent({ path: ".codex/agents/a.toml", bytes: encode(text) });
  expect(renderFor("codex", agent).only.text).not.toContain("approve");
});
