import { readFileSync } from "node:fs";
import { convert } from "@palm/targets";
import { describe, expect, test } from "vitest";
import { adapterContract } from "../src";
import { codex } from "./support/codex";

const command = (line, more) => ({ type: "command", command: line, ...more });
const FILES = {
  "skills/tdd/SKILL.md": "---\nname: Test first\ndisable-model-invocation: true\n---\nRed, then green.\n",
  "commands/review.md": "---\ndescription: Reviews\n---\nReview $ARGUMENTS.\n",
  ".claude/agents/scout.md":
    '---\nname: scout\ndescription: Says "hi"\ntools: Read, Grep\nmodel: opus\n---\nLook.\nReport.\n',
  ".cursor/rules/sql.mdc": "---\nglobs: db/**\nalwaysApply: false\n---\nUse migrations.\n",
  "hooks/hooks.json": JSON.stringify({
    hooks: {
      PreToolUse: [
        {
          matcher: "Bash|Edit|WebFetch",
          hooks: [command('sh "${CLAUDE_PLUGIN_ROOT}/guard.sh"', { timeout: 5, once: true })],
        },
      ],
      SessionStart: [{ matcher: "startup", hooks: [command("echo $CLAUDE_PROJECT_DIR")] }],
      Notification: [{ hooks: [command("true")] }],
    },
  }),
  ".mcp.json": JSON.stringify({
    mcpServers: {
      plain: {
        command: "node",
        args: ["a.js"],
        env: { MODE: "quiet", TOKEN: "${TOKEN}" },
        excludeTools: ["drop"],
      },
      renamed: { command: "node", args: ["${FILE}"], env: { KEY: "${OTHER}" }, cwd: "tools" },
      remote: {
        url: "https://example.com/mcp",
        headers: { Authorization: "Bearer ${TOKEN}", "X-Team": "${TEAM}", "X-Mode": "a" },
      },
      joined: { url: "https://example.com/mcp", headers: { "X-Team": "team ${TEAM}" } },
      events: { type: "sse", url: "https://example.com/sse" },
    },
  }),
};

test("the rebuilt Codex adapter imports the public entry alone", () => {
  const source = readFileSync(new URL("./support/codex.ts", import.meta.url), "utf8");
  expect(source.match(/from ".*"/g)).toEqual(['from "@palm/targets"']);
});

describe("the rebuilt Codex adapter keeps the contract", () => {
  // The contract wants an id that no built-in adapter has.
  test.each(adapterContract({ ...codex, id: "codex-rebuilt" }))("$name", ({ run }) => run());
});

describe.each(["project", "global"])("in the %s scope it renders as the built-in one does", (scope) => {
  test.each(Object.entries(FILES))("%s", (path, content) => {
    // The wrapper serves the built-in harnesses alone.
    const [rebuilt, builtIn] = [codex, "codex"].map((to) =>
      convert({ path, content }, { to, scope, pluginRoot: "kit", bridgeHooks: false }),
    );
    expect([...builtIn.files, ...builtIn.fragments]).not.toEqual([]);
    // As text, so that the order of keys counts.
    expect(JSON.stringify(rebuilt, undefined, 1)).toBe(JSON.stringify(builtIn, undefined, 1));
  });
});
