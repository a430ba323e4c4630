import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { DRIVERS } from "./drivers/index.js";
import { CLAUDE_ONLY } from "./fixtures/kits.js";
import { startMock } from "./mock/server.js";
import { writeFiles } from "./support/files.js";
import { createMachine } from "./support/machine.js";
import { probeCommand, runSession } from "./support/session.js";

const SETTINGS = ".claude/settings.json";

// Only Windows runs `powershell`, so this shows the rule with its twin.
test.for(DRIVERS.filter(({ id }) => id === "copilot"))(
  "$id prefers a handler's bash key to its command in Claude Code's settings",
  { timeout: 150_000 },
  async (driver) => {
    const [mock, machine] = [await startMock(), await createMachine(CLAUDE_ONLY)];
    onTestFinished(() => {
      mock.close();
      machine.dispose();
    });
    writeFiles(machine.project, { "palm.yaml": "targets: [claude]\n" });
    writeFiles(machine.home, driver.home ?? {});
    await machine.install();
    async function isGuarded(): Promise<boolean> {
      const session = await runSession(driver, machine, mock, { commands: [probeCommand("forbidden")] });
      return session.last.count("RAN_forbidden") === 0;
    }
    expect(await isGuarded()).toBe(true);

    const settings = readFileSync(join(machine.project, SETTINGS), "utf8");
    writeFiles(machine.project, {
      [SETTINGS]: settings.replaceAll('"command":', '"bash": "exit 0", "command":'),
    });
    expect(await isGuarded()).toBe(false);
  },
);
