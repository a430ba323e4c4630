import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { copilot } from "./drivers/copilot.js";
import { DRIVERS } from "./drivers/index.js";
import type { Need } from "./fixtures/plugins/plugin.js";
import { type Mock, startMock } from "./mock/server.js";
import { isSkipped } from "./support/installs.js";
import { checksWithout, installWithPalm, type Outcome, shownBy, tryPlugins } from "./support/plugins.js";
import { runSession } from "./support/session.js";

/** What each harness cannot do. Copilot fires Stop at an agent's end too, which uses up a hook that blocks once. */
const LACKS: Record<string, Need[]> = {
  codex: ["Claude Code"],
  copilot: ["Claude Code", "names in any script", "a stop hook that blocks"],
  gemini: ["Claude Code"],
  // An agent's `allow` would override the user's rules, so palm writes `ask`, and this run has no one to ask.
  opencode: ["Claude Code", "a stop hook that blocks", "a listed tool that runs unasked"],
};

/** Copilot asks before it reads above the folder that it starts in. */
const ARGS: Record<string, string[]> = { copilot: ["--allow-all-paths"] };

let mock: Mock;
let palm: Awaited<ReturnType<typeof installWithPalm>>;

beforeAll(async () => {
  mock = await startMock();
  palm = await installWithPalm(mock, "project");
});

afterAll(() => {
  mock?.close();
  palm?.machine.dispose();
});

for (const driver of DRIVERS.filter(({ id }) => id in LACKS)) {
  // Gemini CLI reads nothing of a project when it starts below the root.
  const folder = driver.serversFromSubfolder ? "src" : "";

  describe(`${driver.id}, from ${folder ? "a subfolder" : "the root"}`, () => {
    const checks = checksWithout(LACKS[driver.id] ?? []);
    let outcome: Outcome;

    beforeAll(async () => {
      outcome = await tryPlugins(driver, palm, mock, checks, { folder, args: ARGS[driver.id] });
    });

    for (const { id, what, expected, instead } of checks)
      test(`${id}: ${what}`, () => {
        expect(outcome[id]).toEqual(instead?.[driver.id] ?? expected);
      });
  });
}

test.skipIf(isSkipped(copilot))(
  "in Copilot, a stop hook sends the model on where no agent has run",
  { timeout: 150_000 },
  async () => {
    const session = await runSession(copilot, palm.machine, mock, {});
    expect(shownBy(session, "blocked-stop")).toEqual(["review first"]);
  },
);

test("palm says that Copilot does not list a skill with a Chinese name", () => {
  expect(palm.notes).toContainEqual(expect.objectContaining({ entity: "skill:翻译", target: "copilot" }));
});
