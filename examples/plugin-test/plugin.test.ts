// A plugin author's test. Here the plugin is examples/team-kit.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertNothingLost, convertPlugin, snapshotOf } from "@palm/testkit";

const PLUGIN = new URL("../team-kit", import.meta.url);

test("Claude Code gets all of it", async () => {
  assertNothingLost(await convertPlugin(PLUGIN, { targets: ["claude"] }));
});

test("with the bridge, the guard also works in Gemini CLI", async () => {
  const options = { names: ["hook:*"], targets: ["gemini"] };
  assertNothingLost(await convertPlugin(PLUGIN, options));
  const unbridged = await convertPlugin(PLUGIN, { ...options, bridgeHooks: false });
  assert.throws(() => assertNothingLost(unbridged), /does not block/);
});

test("a rule becomes a block for Codex", async () => {
  const conversion = await convertPlugin(
    { "rules/style.md": "Write short functions.\n" },
    { targets: ["codex"] },
  );
  // With Vitest or Jest: expect(snapshotOf(conversion)).toMatchSnapshot()
  assert.equal(
    snapshotOf(conversion),
    `instruction:style: codex converted

=== codex AGENTS.md
<!-- palm:begin instruction:style -->
Write short functions.
<!-- palm:end instruction:style -->
`,
  );
});
