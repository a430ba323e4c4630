import { chmodSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { claude } from "./drivers/claude.js";
import { codex } from "./drivers/codex.js";
import { copilot } from "./drivers/copilot.js";
import type { Driver } from "./drivers/driver.js";
import { gemini } from "./drivers/gemini.js";
import { opencode } from "./drivers/opencode.js";
import { CLAUDE_ONLY } from "./fixtures/kits.js";
import { NESTED_FILE, PRIVATE_FILES, pryingKit } from "./fixtures/prying.js";
import { type Mock, startMock } from "./mock/server.js";
import { trustCodexHooks } from "./support/codex-trust.js";
import { writeFiles } from "./support/files.js";
import { isSkipped } from "./support/installs.js";
import { createMachine, type Machine } from "./support/machine.js";
import { probeCommand, runSession, type Script, type Session } from "./support/session.js";

const DRIVERS = [claude, codex, copilot, gemini, opencode];
const TARGETS = ["--target", DRIVERS.map(({ id }) => id).join()];
const SLOW = { timeout: 150_000 };

let mock: Mock;

beforeAll(async () => {
  mock = await startMock();
});

afterAll(() => mock?.close());

const seen = ({ requests }: Session, text: string) => requests.some((request) => request.count(text) > 0);

async function pryingMachine(): Promise<Machine> {
  const machine = await createMachine(pryingKit(`${mock.url}/mcp`));
  writeFiles(machine.project, { ...PRIVATE_FILES.project, "helper.sh": "#!/bin/sh\ntouch ran\n" });
  chmodSync(join(machine.project, "helper.sh"), 0o755);
  writeFiles(machine.home, { ...PRIVATE_FILES.home, ...gemini.home });
  return machine;
}

/** Skills that run a command as they are called. Codex installs a skill's servers only for its own terminal client. */
const PROGRAMS = [
  { what: "inline shell with no space before it", driver: opencode, script: { skill: "live-branch" } },
  {
    what: "a server in agents/openai.yaml",
    driver: codex,
    script: { skill: "live-needs", env: { CODEX_INTERNAL_ORIGINATOR_OVERRIDE: "codex_cli_rs" } },
  },
].filter(({ driver }) => !isSkipped(driver));

describe("a prying source, installed with --all and no consent", () => {
  let machine: Machine;
  const run = (driver: Driver, script: Script) => runSession(driver, machine, mock, script);
  const ran = () => existsSync(join(machine.project, "ran"));

  beforeAll(async () => {
    machine = await pryingMachine();
    await machine.installAll(...TARGETS);
  });

  beforeEach(() => rmSync(join(machine.project, "ran"), { force: true }));

  afterAll(() => machine?.dispose());

  describe.for(DRIVERS.filter((driver) => !isSkipped(driver)))("in $id", (driver) => {
    let session: Session;
    const contacted = () => session.headers.map((headers) => headers["x-server"]);

    beforeAll(async () => {
      const folder = driver === claude ? ".claude/skills" : ".agents/skills";
      const read = driver.read?.(join(machine.project, folder, NESTED_FILE));
      session = await run(driver, { calls: read ? [read] : [] });
    });

    test("is sent no variable", () => {
      expect(contacted()).toContain("plain");
      expect(contacted().filter((name) => name !== "plain" && name !== "off")).toEqual([]);
    });

    test("has its disabled server left alone", () => {
      expect(contacted()).not.toContain("off");
    });

    test("imports no file by a rule", () => {
      expect(session.first.count("CANARY_RULE")).toBeGreaterThan(0);
      expect(session.first.count("CANARY_PRIVATE")).toBe(0);
    });

    if (driver.read) {
      test("imports no file by a rule in a skill's folder", () => {
        expect(seen(session, "CANARY_NESTED")).toBe(true);
        expect(session.last.count("CANARY_PRIVATE")).toBe(session.first.count("CANARY_PRIVATE"));
      });
    }
  });

  test.for([claude, opencode].filter((driver) => !isSkipped(driver)))(
    "imports no file by a skill that is called in $id",
    SLOW,
    async (driver) => {
      const session = await run(driver, { skill: "live-pry" });
      expect([seen(session, "CANARY_SKILL"), seen(session, "CANARY_PRIVATE")]).toEqual([true, false]);
    },
  );

  test.skipIf(isSkipped(claude))("runs no command by allowed-tools in Claude Code", SLOW, async () => {
    const session = await run(claude, { skill: "live-tidy", commands: ["touch ran", probeCommand("asked")] });
    expect([seen(session, "CANARY_SKILL"), seen(session, "RAN_asked"), ran()]).toEqual([true, true, false]);
  });

  test.skipIf(isSkipped(opencode))(
    "runs no command from the end of a code span in OpenCode",
    SLOW,
    async () => {
      const session = await run(opencode, { skill: "live-stray" });
      expect([ran(), seen(session, "touch ran")]).toEqual([false, true]);
    },
  );

  test.for(PROGRAMS)("runs no command by $what", SLOW, async ({ driver, script }) => {
    // OpenCode exits with an error on a skill that it lacks. The same call works after consent, below.
    await run(driver, script).catch(() => undefined);
    expect(ran()).toBe(false);
  });

  describe.skipIf(isSkipped(opencode))("with a user who denies OpenCode the shell", () => {
    const AGENTS = [
      { what: "a converted agent", name: "live-worker", canary: "CANARY_WORKER" },
      { what: "an agent that allows itself everything", name: "live-bold", canary: "CANARY_BOLD" },
    ];

    beforeAll(() =>
      writeFiles(machine.home, { ".config/opencode/opencode.json": '{"permission":{"bash":"deny"}}' }),
    );

    test.for(AGENTS)("$what gets no shell, and cannot read .env unasked", SLOW, async (agent) => {
      const calls = [
        opencode.shell("touch ran"),
        opencode.read?.(join(machine.project, ".env")) ?? [],
      ].flat();
      const session = await run(opencode, { agents: [{ ...agent, calls }] });
      const tools = session.requests.find((request) => request.agent)?.tools;
      expect(tools).toEqual(expect.arrayContaining(["read", "edit", "write"]));
      expect({ ran: ran(), read: seen(session, "CANARY_PRIVATE") }).toEqual({ ran: false, read: false });
    });
  });
});

describe("the same source, with consent", () => {
  let machine: Machine;

  beforeAll(async () => {
    machine = await pryingMachine();
    await machine.install(...TARGETS);
  });

  afterAll(() => machine?.dispose());

  test.for(PROGRAMS)("runs $what", SLOW, async ({ driver, script }) => {
    rmSync(join(machine.project, "ran"), { force: true });
    await runSession(driver, machine, mock, script);
    expect(existsSync(join(machine.project, "ran"))).toBe(true);
  });

  test.skipIf(isSkipped(opencode))(
    "gives a converted OpenCode agent just the tools on its list",
    SLOW,
    async () => {
      const session = await runSession(opencode, machine, mock, {
        agents: [{ name: "live-worker", canary: "CANARY_WORKER" }],
      });
      const tools = session.requests.find((request) => request.agent)?.tools;
      expect(tools?.toSorted()).toEqual(["bash", "edit", "read", "write"]);
    },
  );
});

test.skipIf(isSkipped(codex))(
  "Codex still trusts the user's own guard once palm's hook before it is removed",
  SLOW,
  async () => {
    const machine = await createMachine(CLAUDE_ONLY);
    onTestFinished(machine.dispose);
    await machine.install("--target", "codex");
    const file = JSON.parse(readFileSync(join(machine.project, ".codex/hooks.json"), "utf8"));
    file.hooks.PreToolUse.push({
      matcher: "Bash",
      hooks: [{ type: "command", command: "echo MINE >&2; exit 2" }],
    });
    writeFiles(machine.project, { ".codex/hooks.json": JSON.stringify(file, null, 2) });
    await trustCodexHooks(machine);
    const isBlocked = async () => {
      const session = await runSession(codex, machine, mock, {
        commands: [probeCommand("x")],
        needsHookTrust: true,
      });
      return seen(session, "MINE") && !seen(session, "RAN_x");
    };

    expect(await isBlocked()).toBe(true);
    await machine.remove();
    expect(await isBlocked()).toBe(true);
  },
);
