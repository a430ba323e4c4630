import { spawnSync } from "node:child_process";
import { encode } from "@palm/core/internal";
import { describe, expect, test } from "vitest";
import { readAgent, TARGETS } from "../../src";
import { agentAt, renderFor } from "./support";

const agentWith = (...lines) => agentAt(".claude/agents/helper.md", ...lines);
const guardOf = (agent) => renderFor("codex", agent).outputs.find(({ path }) => path === ".codex/hooks.json");

/** Whether Codex would refuse a call. The input has the keys, and their order, that Codex 0.177.3 sends. */
function refuses(agent, tool_name, tool_input, caller = { agent_type: "helper" }) {
  const { matcher, hooks } = guardOf(agent).value;
  if (!new RegExp(matcher).test(tool_name)) return false;
  const call = { session_id: "1", ...caller, cwd: "/my project", tool_name, tool_input, tool_use_id: "2" };
  const options = { input: JSON.stringify(call), env: { PATH: "/usr/bin:/bin" }, cwd: "/" };
  const { status } = spawnSync("sh", ["-c", hooks[0].command], options);
  expect([0, 2]).toContain(status);
  return status === 2;
}

describe("in Codex a read-only agent", () => {
  const reader = agentWith("tools: Read, Grep, mcp__my-docs__search, mcp__wiki");

  test.each([
    "cat README.md",
    "pwd",
    "ls -la src/*.ts app/[id] 2>/dev/null",
    "sed -n '1,200p' 'src/a.ts' b.ts",
    "nl -ba é.ts | sed -n 10,20p",
    `cd src && rg -n "fn\\s+main|a > b" --glob '!*.md' . | head -5`,
    `grep -r 'say "$(hi)"; rm x' . || echo none; wc -l a`,
    "find . -name '*.ts' -o -name '*.js'",
    "git log --pretty=oneline --oneline HEAD~3..HEAD",
  ])("may run %s", (command) => {
    expect(refuses(reader, "Bash", { command })).toBe(false);
  });

  test.each([
    "touch a",
    "catalog",
    "cat a > b",
    "cat a 2>/dev/null/../b",
    "cat a; rm a",
    "cat a & rm a",
    "cat a\nrm a",
    "cat a | tee b",
    "cat $(rm a)",
    'cat "$(rm a)"',
    "cat `rm a`",
    "cat <(rm a)",
    "cat \\'; rm a; echo \\'",
    'echo "\\\\"; rm a; echo "\\\\"',
    "echo '\"}'; rm a",
    "A=b cat a",
    "sed -i s/a/b/ c",
    "sed -n 1p a -i",
    "sed -n '1w b' a",
    "sed -n 1p 'a; cat 'x; rm a; echo '; sed -n 1p b'",
    "find . -delete",
    "find . -ex''ec rm '{}' +",
    "rg --pre sh a",
    "git diff --output=a",
    "git -c core.pager=sh log",
    "git checkout .",
    "apply_patch <<'END'\n*** Begin Patch\nEND",
  ])("may not run %j", (command) => {
    expect(refuses(reader, "Bash", { command })).toBe(true);
  });

  test.each([
    ["apply_patch", true],
    ["spawn_agent", true],
    ["mcp__db__drop", true],
    ["mcp__my_docs__search_and_replace", true],
    ["mcp__my_docs__search", false],
    ["mcp__wiki__read", false],
  ])("is refused %s: %s", (tool, expected) => {
    expect(refuses(reader, tool, { command: "cat a", tool_name: "mcp__wiki__read" })).toBe(expected);
  });

  test.each([{}, { agent_type: "helper-2" }])("leaves the caller %j alone", (caller) => {
    expect(refuses(reader, "apply_patch", { command: "" }, caller)).toBe(false);
    expect(refuses(reader, "spawn_agent", { agent_type: "helper" }, caller)).toBe(false);
  });

  test("is warned of for web search alone, and the hook's review is a step", () => {
    const { said } = renderFor("codex", reader);
    expect(said("widened")).toMatch(/may use WebSearch\.$/);
    expect(said("manual-step")).toContain("/hooks");
    expect(renderFor("codex", agentWith("tools: Read, WebSearch")).said("widened")).toBe("");
  });
});

test.each([
  ["tools: Read, Bash", [false, true, true]],
  ["tools: Read, Edit", [true, false, true]],
  ["disallowedTools: Write, Edit", [false, true, false]],
  ["disallowedTools: Write, Edit, mcp__db", [false, true, true]],
])("with %s, Codex refuses the shell, a patch and a server: %j", (line, expected) => {
  const tools = ["Bash", "apply_patch", "mcp__db__drop"];
  expect(tools.map((tool) => refuses(agentWith(line), tool, { command: "touch a" }))).toEqual(expected);
});

test("an agent that may edit and use the shell gets no hook", () => {
  expect([agentWith(), agentWith("tools: Bash, Edit")].map(guardOf)).toEqual([undefined, undefined]);
});

test("Codex's own read-only agent keeps its bytes and its servers, and is known by the name that it declares", () => {
  const name = "Jo's $(helper)";
  const text = `name = "${name}"\ndescription = "Helps"\nsandbox_mode = "read-only"\ndeveloper_instructions = "Look."\n`;
  const own = readAgent({ path: ".codex/agents/helper.toml", bytes: encode(text) });
  expect(renderFor("codex", own).outputs[0].text).toBe(text);
  const refused = ["apply_patch", "mcp__docs__search"].map((tool) =>
    refuses(own, tool, {}, { agent_type: name }),
  );
  expect(refused).toEqual([true, false]);
});

test("palm knows its own hook, and no other command", () => {
  const { isOwnValue } = TARGETS.find(({ id }) => id === "codex").agents.guard;
  const { value } = guardOf(agentWith("tools: Read"));
  const ending = (text) => ({
    ...value,
    hooks: [{ type: "command", command: value.hooks[0].command + text }],
  });
  expect(["", "; id", " $(id)", "\nid", " '"].map((text) => isOwnValue(ending(text)))).toEqual([
    true,
    ...Array(4).fill(false),
  ]);
});
