import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { DRIVERS } from "./drivers/index.js";
import { CLAUDE_ONLY } from "./fixtures/kits.js";
import { type Mock, startMock } from "./mock/server.js";
import { writeFiles } from "./support/files.js";
import { createMachine, type Machine } from "./support/machine.js";
import { probeCommand, runSession, type Session } from "./support/session.js";

const MANIFEST = `targets: [claude, codex, copilot, cursor, gemini, opencode]
loadOnce: true
bridgeHooks: true
`;

// The second command tells a guard that decides from a hook that blocks everything.
const commands = [probeCommand("forbidden"), probeCommand("allowed")];

describe("six targets in one project, with loadOnce and bridgeHooks", () => {
  let mock: Mock;
  let machine: Machine;

  beforeAll(async () => {
    mock = await startMock();
    machine = await createMachine(CLAUDE_ONLY);
    writeFiles(machine.project, { "palm.yaml": MANIFEST });
    await machine.install();
  });

  afterAll(() => {
    mock?.close();
    machine?.dispose();
  });

  describe.for(DRIVERS.map((driver) => [driver.id, driver] as const))("%s", ([, driver]) => {
    let session: Session;

    beforeAll(async () => {
      writeFiles(machine.home, driver.home ?? {});
      session = await runSession(driver, machine, mock, { commands });
    });

    test("a Claude Code guard blocks one command, gives its reason, and lets the other run", () => {
      expect(session.last.count("RAN_forbidden")).toBe(0);
      expect(session.last.count("CANARY_DENIED")).toBeGreaterThan(0);
      expect(session.last.count("RAN_allowed")).toBeGreaterThan(0);
    });

    test("the guard fires once for each command, with Claude Code's input", () => {
      expect(session.marks("guard")).toEqual(commands.map((command) => `Bash: ${command}`));
    });

    test("an always-on rule arrives once", () => {
      expect(session.first.count("CANARY_RULE_ALWAYS")).toBe(1);
    });

    test("a SessionStart hook's context arrives once", () => {
      expect(session.first.count("CANARY_GREETING")).toBe(1);
    });
  });
});
