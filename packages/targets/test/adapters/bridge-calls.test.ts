import { describe, expect, test } from "vitest";
import { asNativeInput, callsOf, mcpName, meetsRule } from "../../src/bridge/calls.js";

describe("a patch", () => {
  const patch = [
    "*** Begin Patch",
    "*** Add File: docs/new.md",
    "+first",
    "+*** Add File: only-text.md",
    "*** Update File: src/../a.ts",
    "*** Move to: /elsewhere/b.ts",
    "@@",
    " kept",
    "-old",
    "+new",
    "*** Delete File: .env",
    "*** End Patch",
  ];

  test.each([
    ["as Codex sends it", { command: patch.join("\n") }],
    ["as OpenCode sends it", { patchText: patch.join("\n") }],
    ["as bare text", patch.join("\n")],
    ["with CRLF line ends", { command: patch.join("\r\n") }],
  ])("%s is one call for each file that it touches", (_, args) => {
    const edit = { old_string: "kept\nold", new_string: "kept\nnew" };
    const calls = callsOf(["Edit", "Write"], args, "/p").map(({ names, input }) => [names[0], input]);
    expect(calls).toMatchObject([
      ["Write", { file_path: "/p/docs/new.md", content: "first\n*** Add File: only-text.md" }],
      ["Edit", { file_path: "/p/a.ts", ...edit }],
      ["Edit", { file_path: "/elsewhere/b.ts", ...edit }],
      ["Edit", { file_path: "/p/.env" }],
    ]);
  });

  test("in a shell command stays a shell command", () => {
    const input = { command: patch.join("\n") };
    expect(callsOf(["Bash"], input, "/p")).toEqual([{ names: ["Bash"], input }]);
  });
});

test("a file tool's arguments get Claude Code's names, and go back under the harness's", () => {
  const args = { path: "./a/../b.txt", file_text: "old" };
  expect(callsOf(["Write"], args, "/p")[0].input).toMatchObject({ file_path: "/p/b.txt", content: "old" });
  expect(asNativeInput("Write", args, { file_path: "/p/c.txt", content: "new" })).toEqual({
    path: "/p/c.txt",
    file_text: "new",
  });
});

test("an MCP tool's arguments keep their names", () => {
  expect(callsOf(["mcp__fs__read"], { path: "a", Url: "b" }, "/p")[0].input).toEqual({ path: "a", Url: "b" });
});

const WHERE = { cwd: "/p/sub", project: "/p", home: "/h" };

test.each([
  ["Bash(git push*)", "git push --force", true],
  ["Bash(git push*)", "git pull", false],
  ["Bash(git push:*)", "git push", true],
  ["Bash(git push *)", "git pushy", false],
  ["Bash(git push)", "git push origin", false],
  ["Bash(git push *)", "npm test && git push origin", true],
  ["Bash(git push *)", "ls\ngit   push", true],
  ["Bash(git push *)", "A=1 B='x y' git push", true],
  ["Bash(git push *)", "if true; then git push; fi", true],
  ["Bash(git push *)", 'echo "$(git push)"', true],
  ["Bash(git push *)", "echo `git push`", true],
  ["Bash(git push *)", "echo 'a; git push'", false],
  ["Bash(git push *)", 'git commit -m "then git push"', false],
  ["Bash(git push *)", "# it's ready\ngit push origin 'main'", true],
  ["Bash(git push *)", "cat > notes <<EOF\nit's\nEOF\ngit add notes && git push origin 'main'", true],
  ["Bash(git push *)", "git \\\n  push origin", true],
  ["Bash(git push *)", "echo 'one\ngit push origin\ntwo'", false],
  ["Bash(rm a.b)", "rm aXb", false],
  ["Bash", "ls", true],
  ["Edit(*)", "ls", false],
])("%s on the command %j is %s", (rule, command, expected) => {
  expect(meetsRule(rule, { names: ["Bash"], input: { command } }, WHERE)).toBe(expected);
});

test.each([
  ["Edit(*.ts)", "/p/sub/deep/a.ts", true],
  ["Edit(*.ts)", "/p/a.tsx", false],
  ["Edit(src/*.ts)", "/p/sub/src/a.ts", true],
  ["Edit(src/*.ts)", "/p/sub/src/deep/a.ts", false],
  ["Edit(/src/**)", "/p/src/deep/a.ts", true],
  ["Edit(/src/**)", "/p/sub/src/a.ts", false],
  ["Edit(~/.ssh/**)", "/h/.ssh/config", true],
  ["Edit(//etc/**)", "/etc/hosts", true],
  ["Read(*.ts)", "/p/a.ts", false],
])("%s on an edit of %s is %s", (rule, file_path, expected) => {
  expect(meetsRule(rule, { names: ["Edit"], input: { file_path } }, WHERE)).toBe(expected);
});

test.each([
  ["WebFetch(domain:example.com)", "WebFetch", { url: "https://example.com/a" }, true],
  ["WebFetch(domain:example.com)", "WebFetch", { url: "https://example.com.test/" }, false],
  ["mcp__docs", "mcp__docs__find", {}, true],
  ["mcp__docs__*", "mcp__docs__find", {}, true],
  ["mcp__docs", "mcp__docs2__find", {}, false],
])("%s on %s %j is %s", (rule, name, input, expected) => {
  expect(meetsRule(rule, { names: [name], input }, WHERE)).toBe(expected);
});

const NAMING = {
  codex: { prefix: "mcp__", separator: "__" },
  copilot: { prefix: "", separator: "-" },
  cursor: { prefix: "MCP:" },
  opencode: { prefix: "", separator: "_" },
};

test.each([
  ["copilot", "my-docs-find-all", "", "mcp__my-docs__find-all"],
  ["copilot", "my-find", "", "mcp__my__find"],
  ["copilot", "unlisted-find", "", "mcp__unlisted__find"],
  ["copilot", "report_intent", "", undefined],
  ["opencode", "my-docs_find_all", "", "mcp__my-docs__find_all"],
  ["opencode", "plan_exit", "", undefined],
  ["codex", "mcp__my_docs__find", "", "mcp__my-docs__find"],
  ["codex", "mcp__far_away__find_all", "mcp__far-away__find-all", "mcp__far-away__find-all"],
  ["cursor", "MCP:find", "Bash|mcp__docs__find", "mcp__docs__find"],
])("%s's tool %s, under the matcher %j, is %s", (harness, native, matcher, expected) => {
  expect(mcpName(native, NAMING[harness], () => ["my", "my-docs"], matcher)).toBe(expected);
});
