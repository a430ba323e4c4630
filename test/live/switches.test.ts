import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { DRIVERS } from "./drivers/index.js";
import { CLAUDE_ONLY } from "./fixtures/kits.js";
import { type Mock, startMock } from "./mock/server.js";
import { writeFiles } from "./support/files.js";
import { createMachine, type Machine } from "./support/machine.js";
import { probeCommand, runSession } from "./support/session.js";

const OFF = { disableAllHooks: true };
const FEATURE = "[features]\nhooks = false\n";

/** Keys to add to a JSON file, or a whole file's text. `<project>` and `<command>` are filled in. */
const SWITCHES: Record<string, [file: string, content: object | string][]> = {
  claude: [
    [".claude/settings.json", OFF],
    [".claude/settings.local.json", OFF],
    ["~/.claude/settings.json", OFF],
    [".claude/settings.json", { env: { CURSOR_PROJECT_DIR: "x" } }],
    ["~/.claude/settings.json", { env: { CLAUDE_CODE_SIMPLE: "1" } }],
    ["~/.claude/settings.json", { env: { CLAUDE_CODE_SAFE_MODE: "1" } }],
  ],
  codex: [
    [".codex/config.toml", FEATURE],
    ["~/.codex/config.toml", FEATURE],
    [".codex/hooks.json", { version: 1 }],
    [
      "~/.codex/config.toml",
      '[hooks.state."<project>/.codex/hooks.json:pre_tool_use:0:0"]\nenabled = false\n',
    ],
  ],
  copilot: [
    [".claude/settings.json", OFF],
    [".github/copilot/settings.json", OFF],
    [".github/copilot/settings.local.json", OFF],
  ],
  gemini: [
    [".gemini/settings.json", { hooksConfig: { enabled: false } }],
    ["~/.gemini/settings.json", { hooksConfig: { disabled: ["<command>"] } }],
  ],
};

let mock: Mock;
let machine: Machine;

beforeAll(async () => {
  mock = await startMock();
  machine = await createMachine(
    Object.fromEntries(Object.entries(CLAUDE_ONLY).filter(([path]) => !path.startsWith("rules/"))),
  );
  const manifest = "targets: [claude, codex, copilot, cursor, gemini]\n";
  writeFiles(machine.project, { "palm.yaml": manifest });
  for (const { home = {} } of DRIVERS) writeFiles(machine.home, home);
  await machine.install();
});

afterAll(() => {
  mock?.close();
  machine?.dispose();
});

/** Sets a switch until the end of the test. */
function set(file: string, content: object | string): void {
  const [folder, name] = file.startsWith("~/") ? [machine.home, file.slice(2)] : [machine.project, file];
  const before = existsSync(join(folder, name)) ? readFileSync(join(folder, name), "utf8") : undefined;
  const { hooks } = JSON.parse(readFileSync(join(machine.project, ".gemini/settings.json"), "utf8"));
  const text =
    typeof content === "string" ? content : JSON.stringify({ ...JSON.parse(before ?? "{}"), ...content });
  const filled = text
    .replace("<project>", () => machine.project)
    .replace('"<command>"', () => JSON.stringify(hooks.BeforeTool[0].hooks[0].command));
  writeFiles(folder, { [name]: filled });
  onTestFinished(() =>
    before === undefined ? rmSync(join(folder, name)) : writeFiles(folder, { [name]: before }),
  );
}

describe.for(DRIVERS.filter(({ id }) => id in SWITCHES))("$id", { timeout: 150_000 }, (driver) => {
  async function observe() {
    const session = await runSession(driver, machine, mock, { commands: [probeCommand("forbidden")] });
    const report: string = await machine.palm("check", "--strict").then(
      () => "passed",
      ({ message }) => message,
    );
    return { isGuarded: session.last.count("RAN_forbidden") === 0, report };
  }

  test("with no switch set, the guard blocks and check --strict passes", async () => {
    expect(await observe()).toEqual({ isGuarded: true, report: "passed" });
  });

  test.for(SWITCHES[driver.id] ?? [])(
    "%s with %j lets the command run, and fails check --strict",
    async ([file, content]) => {
      set(file, content);
      expect(await observe()).toEqual({ isGuarded: false, report: expect.stringContaining(` in ${file}`) });
    },
  );
});
