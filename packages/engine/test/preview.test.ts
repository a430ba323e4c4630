import { memoryTree } from "@palm/core";
import { previewTree } from "@palm/engine";
import { describe, expect, test } from "vitest";
import { agent, skill } from "../../../apps/cli/test/support/world";

const findingsOf = async (files, ...targets) => (await previewTree(memoryTree(files), { targets })).findings;
const faultsOf = async (files, ...targets) =>
  (await findingsOf(files, ...targets)).filter(({ level }) => !level);

const scout = (...lines) => ({ "agents/scout.md": agent("scout", ...lines) });
const server = (definition) => ({ ".mcp.json": JSON.stringify({ mcpServers: { docs: definition } }) });
const hook = (event, handler, matcher?) => ({
  "hooks/hooks.json": JSON.stringify({
    hooks: { [event]: [{ matcher, hooks: [{ type: "command", command: "true", ...handler }] }] },
  }),
});
const URL = "https://docs.example.com/mcp";

test.each([
  "color: blue",
  "model: sonnet",
  "reasoningEffort: high",
  "display_name: Scout",
  "last-updated: May",
])("%s is cosmetic, and its author is not told to take it out", async (line) => {
  expect(await findingsOf(scout(line), "codex", "gemini")).toMatchObject([
    { level: "info", fix: "None is needed." },
  ]);
});

describe("a fix", () => {
  test.each([
    [
      /^Allow as much/,
      "codex",
      scout("tools: Read, Grep, Glob"),
      scout("tools: Read, Grep, Glob, WebSearch"),
    ],
    [/^Take those tools off/, "gemini", scout("tools: Read, KillShell"), scout("tools: Read")],
    [/^Take the key out/, "codex", scout("maxTurns: 3"), scout()],
    [
      /in place of \$ARGUMENTS/,
      "codex",
      { "commands/fix.md": "Fix $ARGUMENTS.\n" },
      { "commands/fix.md": "Fix what the user asked for.\n" },
    ],
    [/streamable HTTP/, "codex", server({ type: "sse", url: URL }), server({ type: "http", url: URL })],
    [/URL without a variable/, "codex", server({ url: `${URL}/\${TEAM}` }), server({ url: URL })],
    [/^Take the matcher out/, "codex", hook("PreToolUse", {}, "Read"), hook("PreToolUse", {})],
    [/type command/, "gemini", hook("PreToolUse", { type: "http", url: URL }), hook("PreToolUse", {})],
  ])("that says %s removes the finding for %s", async (fix, target, before, after) => {
    expect(await faultsOf(before, target)).toMatchObject([{ fix: expect.stringMatching(fix) }]);
    expect(await faultsOf(after, target)).toEqual([]);
  });

  test.each([
    ["agents", "pi", scout()],
    ["servers", "agents", server({ url: URL })],
    ["references to variables", "antigravity", server({ command: "docs", env: { TOKEN: "${TOKEN}" } })],
    ["such an event", "windsurf", hook("SessionStart", {})],
    ["a way to add context", "grok", hook("SessionStart", {})],
  ])("asks for no change to the source where a harness lacks %s", async (_, target, files) => {
    expect(await faultsOf(files, target)).toMatchObject([
      { harnessLimit: true, fix: "If that harness does not matter, leave it out of --target." },
    ]);
  });
});

test("a skill's path into its plugin is alive for a harness whose hooks are in the home folder", async () => {
  const files = {
    ".claude-plugin/plugin.json": '{ "name": "kit" }',
    "skills/tdd/SKILL.md": `${skill("tdd")}Run \${CLAUDE_PLUGIN_ROOT}/run.sh\n`,
    "run.sh": "exit 0\n",
    ...hook("PreToolUse", { command: "sh ${CLAUDE_PLUGIN_ROOT}/run.sh" }),
  };
  expect(await faultsOf(files, "hermes")).toEqual([]);
});
