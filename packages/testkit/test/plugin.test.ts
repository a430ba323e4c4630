import { assertNothingLost, convertPlugin, snapshotOf } from "@palm/testkit";
import { expect, test } from "vitest";
import { agent, createWorld, TRIO } from "../../../apps/cli/test/support/world";

test("a folder converts as its files do inline", async () => {
  const { path } = createWorld().folder("plugin").write(TRIO);
  expect(await convertPlugin(path)).toEqual(await convertPlugin(TRIO));
});

test("a loss fails for the targets that have it, with its line and fix", async () => {
  const conversion = await convertPlugin(
    { "agents/scout.md": agent("scout", "tools: Read") },
    { targets: ["codex", "gemini"] },
  );
  assertNothingLost(conversion, ["gemini"]);
  expect(() => assertNothingLost(conversion)).toThrow(
    /agents\/scout.md:4 agent:scout \(codex\)\n.*widened.*\n {2}fix: \w/,
  );
  expect(() => assertNothingLost(conversion, ["cursor"])).toThrow(/not converted for "cursor"/);
});

test("a snapshot shows a binary file by its size and hash", async () => {
  const conversion = await convertPlugin(
    { ...TRIO, "skills/tdd/a.bin": new Uint8Array([0]) },
    { names: ["tdd"], targets: ["pi"] },
  );
  expect(snapshotOf(conversion)).toContain(
    "=== pi .pi/skills/tdd/a.bin\n(1 bytes, sha256:6e340b9cffb37a989ca544e6bb780a2c78901d3fb33738768511a30617afa01d)",
  );
});

test.each([["relative/folder"], [{ "../a.md": "" }], [{ "a.md": 7 }], [null]])(
  "%j is a coded error",
  async (plugin) => {
    await expect(convertPlugin(plugin)).rejects.toMatchObject({ code: "E_USAGE" });
  },
);
