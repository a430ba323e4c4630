import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { bridgeInProject } from "./bridge-support";

const saying = (json) => `cat <<'END'\n${JSON.stringify(json, undefined, 2)}\nEND`;
const claudes = (fields) => saying({ hookSpecificOutput: { hookEventName: "PreToolUse", ...fields } });
const REASON = 'Not "that" $one & \\ no';
const DENY = claudes({ permissionDecision: "deny", permissionDecisionReason: REASON });
const VERDICT = { permissionDecision: "deny", permissionDecisionReason: REASON };

describe.each([
  ["with Node", true],
  ["with no Node on the PATH", false],
])("%s", (_, hasNode) => {
  const { root, send } = bridgeInProject({ hasNode });
  const call = (tool_name, tool_input = {}) => ({ cwd: root, tool_name, tool_input });
  const replyTo = (harness, command, input = call("Bash", { command: "ls" })) =>
    send(harness, "PreToolUse", command, input).reply;

  /** The input of each run of the hook. */
  function seenBy(harness, input, ...options) {
    writeFileSync(join(root, "seen"), "");
    send(harness, "PreToolUse", "{ cat; echo; } >> seen", input, { options });
    const lines = readFileSync(join(root, "seen"), "utf8").split("\n").filter(Boolean);
    return lines.map((line) => JSON.parse(line));
  }

  test.each([
    ["codex", { hookSpecificOutput: { hookEventName: "PreToolUse", ...VERDICT } }],
    ["copilot", VERDICT],
    ["gemini", { decision: "block", reason: REASON }],
    ["cursor", { permission: "deny", agent_message: REASON }],
    ["antigravity", { decision: "deny", reason: REASON }],
  ])("%s gets a refusal and its reason, from JSON or from exit code 2", (harness, refusal) => {
    const exit = `printf %s '${REASON}' >&2; exit 2`;
    expect([replyTo(harness, DENY), replyTo(harness, exit)]).toMatchObject([refusal, refusal]);
  });

  test.each(["codex", "copilot", "gemini", "cursor"])(
    "%s gets neither a refusal nor an approval from a hook that allows, chats, crashes or cannot start",
    (harness) => {
      const commands = [
        claudes({ permissionDecision: "allow" }),
        "echo checked",
        "exit 1",
        "no-such-program 2>/dev/null",
      ];
      expect(commands.map((command) => replyTo(harness, command))).toEqual([{}, {}, {}, {}]);
    },
  );

  test("what a hook prints besides an answer goes to the harness's log", () => {
    const { stderr } = send("gemini", "PostToolUse", "echo formatted; echo slowly >&2", {});
    expect(stderr).toContain("formatted");
    expect(stderr).toContain("slowly");
  });

  test("Codex, which would let the tool run, gets a question as a refusal", () => {
    const { hookSpecificOutput } = replyTo("codex", claudes({ permissionDecision: "ask" }));
    expect(hookSpecificOutput.permissionDecision).toBe("deny");
  });

  test("a new input reaches each harness under its own key", () => {
    const updatedInput = { command: 'echo "{a}"', env: { A: "1" } };
    const replies = ["copilot", "gemini", "cursor"].map((id) => replyTo(id, claudes({ updatedInput })));
    expect(replies).toEqual([
      { hookSpecificOutput: { hookEventName: "PreToolUse", updatedInput } },
      { hookSpecificOutput: { tool_input: updatedInput } },
      { updated_input: updatedInput },
    ]);
  });

  test("what a session-start hook prints is context", () => {
    const { reply } = send("gemini", "SessionStart", `echo 'Mind "the"'; echo gap`, {});
    expect(reply.hookSpecificOutput.additionalContext).toBe('Mind "the"\ngap');
  });

  test("a session-start matcher that the harness would ignore is applied by the bridge", () => {
    const options = ["only=startup|clear"];
    const replies = ["new", "resume"].map(
      (source) => send("copilot", "SessionStart", "echo hi", { source }, { options }).reply,
    );
    expect(replies.map((reply) => reply.additionalContext)).toEqual(["hi", undefined]);
  });

  test.each([
    ["gemini", call("run_shell_command", { command: "ls" }), "Bash", { command: "ls" }],
    [
      "copilot",
      call("Write", { path: "a", file_text: "x" }),
      "Write",
      { file_path: `${root}/a`, content: "x" },
    ],
    [
      "antigravity",
      { toolCall: { name: "run_command", args: { CommandLine: "ls" } } },
      "Bash",
      { command: "ls" },
    ],
  ])("a call in %s reaches the hook as Claude Code's", (harness, input, tool_name, tool_input) => {
    expect(seenBy(harness, input)).toMatchObject([{ tool_name, tool_input }]);
  });

  test("a patch reaches the hook once for each file", () => {
    const command = "*** Begin Patch\n*** Add File: a b.txt\n+x\n*** Delete File: /c\n*** End Patch\n";
    expect(seenBy("codex", call("apply_patch", { command }))).toMatchObject([
      { tool_name: "Write", tool_input: { file_path: `${root}/a b.txt` } },
      { tool_name: "Edit", tool_input: { file_path: "/c" } },
    ]);
    expect(seenBy("codex", call("apply_patch", { command }), "if=Edit(*.txt)")).toHaveLength(1);
  });

  test("a hook with if runs only on what that names", () => {
    const commands = ["git push", "if ls; then A=1 git  push origin; fi", "git pull", "echo git push"];
    const runs = commands.map((command) => seenBy("codex", call("Bash", { command }), "if=Bash(git push:*)"));
    expect(runs.map(({ length }) => length)).toEqual([1, 1, 0, 0]);
  });

  test("a matcher that the harness cannot state is applied by the bridge", () => {
    const runs = ["docs-find", "Bash"].map((tool) => seenBy("copilot", call(tool), "only=mcp__.*"));
    expect(runs.map(({ length }) => length)).toEqual([1, 0]);
  });

  test("an MCP tool gets its server's name as the project's config spells it", () => {
    writeFileSync(join(root, ".mcp.json"), '{"mcpServers":{"my":{"command":"a"},"my-docs":{"command":"b"}}}');
    writeFileSync(join(root, ".codex/config.toml"), '[mcp_servers.my-docs]\ncommand = "b"\n');
    const seen = [seenBy("copilot", call("my-docs-find")), seenBy("codex", call("mcp__my_docs__find"))];
    expect(seen.flat().map(({ tool_name }) => tool_name)).toEqual([
      "mcp__my-docs__find",
      "mcp__my-docs__find",
    ]);
  });

  test("a tool whose hyphen Codex replaced gets it back from the hook's command", () => {
    const command = "case $(cat) in *mcp__db__drop-all*) exit 2 ;; esac";
    expect(replyTo("codex", command, call("mcp__db__drop_all")).hookSpecificOutput.permissionDecision).toBe(
      "deny",
    );
  });

  test.each([
    ["gemini:BeforeTool", { tool_name: "run_shell_command", tool_input: { command: "ls" } }],
    ["cursor:beforeShellExecution", { command: "ls" }],
    ["copilot:preToolUse", { toolName: "bash", toolArgs: { command: "ls" } }],
  ])("a script for %s gets that harness's input in Claude Code", (dialect, expected) => {
    expect(seenBy("claude", call("Bash", { command: "ls" }), `from=${dialect}`)).toMatchObject([expected]);
  });
});
