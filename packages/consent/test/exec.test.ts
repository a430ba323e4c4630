import { hashOfExec, sealed } from "@palm/consent";
import { expect, test } from "vitest";

const digest = (digit) => `sha256:${digit.repeat(64)}`;

// Trust in existing locks depends on these, so they never change. Each was computed with Python's hashlib
// from the encoding: the SHA-256 of UTF-8 JSON with sorted keys and no spaces, in which commands are sorted
// by their own JSON, and files are `[path, hash, executable]`, sorted by path.
const VECTORS = [
  [
    "one command and no files",
    {
      version: 1,
      commands: [{ type: "command", variant: "claude", event: "Stop", command: "echo done" }],
      root: "",
      files: [],
    },
    "sha256:14e1cd2c7abbe8e5b5d363e16b8bc9b856398533eb3cc37f7c587c318800e959",
  ],
  [
    "handlers and files out of order",
    {
      version: 1,
      commands: [
        { type: "command", variant: "cursor", event: "Stop", command: "sh ${CLAUDE_PLUGIN_ROOT}/hooks/b.sh" },
        {
          type: "command",
          variant: "claude",
          event: "PreToolUse",
          matcher: "Bash",
          if: "Bash(git push:*)",
          command: 'sh "${CLAUDE_PLUGIN_ROOT}/hooks/Z.sh"',
        },
      ],
      root: "plugins/gate",
      files: [
        { path: "plugins/gate/hooks/b.sh", hash: digest("b"), executable: false },
        { path: "plugins/gate/hooks/Z.sh", hash: digest("a"), executable: true },
      ],
    },
    "sha256:4dc83871ca39810b335919624fdccc80f9f9efd55b59f2e21d6d22963380043d",
  ],
  [
    "a server with a folder, variables and text that needs escapes",
    {
      version: 1,
      commands: [
        {
          type: "stdio",
          command: "node",
          args: ["café ☕", "a\\b\n"],
          cwd: "${CLAUDE_PLUGIN_ROOT}",
          env: { b: digest("c"), KEY: "${KEY}" },
        },
      ],
      root: "",
      files: [{ path: "server.js", hash: digest("d"), executable: false }],
    },
    "sha256:fd013fe436df3334dceaee5d2f1601c16547f78d71af3e90ebccaf4c1b4c23f5",
  ],
];

test.each(VECTORS)("the hash of %s is fixed", (_, exec, hash) => {
  expect(hashOfExec(exec)).toBe(hash);
  expect(hashOfExec({ ...exec, commands: exec.commands.toReversed(), files: exec.files.toReversed() })).toBe(
    hash,
  );
});

test("a literal value is kept as its digest, and a reference as it is", () => {
  const values = { MODE: "fast", KEY: "${KEY}" };
  const kept = {
    MODE: "sha256:115dc3606fbf8691fb69f2aefec86f2ecd302362a0502b3a9648bf2c4dc8290f",
    KEY: "${KEY}",
  };
  expect(sealed({ type: "http", env: values, headers: values })).toEqual({
    type: "http",
    env: kept,
    headers: kept,
  });
});
