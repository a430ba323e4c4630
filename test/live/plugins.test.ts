import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { claude } from "./drivers/claude.js";
import { below, marketplace, PLUGIN_NAMES } from "./fixtures/plugins/index.js";
import { SETTINGS } from "./fixtures/plugins/parts.js";
import { cloned } from "./fixtures/plugins/paths.js";
import { filesOf, type Need } from "./fixtures/plugins/plugin.js";
import { type Mock, startMock } from "./mock/server.js";
import { writeFiles } from "./support/files.js";
import { isSkipped } from "./support/installs.js";
import { createMachine } from "./support/machine.js";
import {
  checksWithout,
  type Installation,
  installWithPalm,
  type Outcome,
  shownBy,
  tryPlugins,
} from "./support/plugins.js";
import { runSession } from "./support/session.js";

const SERVERS = [
  "data-kit_db",
  "data-kit_index",
  "data-kit_ledger",
  "roots_finder",
  "memo_store",
  "tuned_local",
  "tuned_remote",
];
/** Each server is allowed with and without its plugin's prefix, since a text may use either name. */
const ALLOWED = [
  "Bash",
  "Skill",
  "Agent",
  ...SERVERS.flatMap((name) => [`mcp__plugin_${name}`, `mcp__${name.split("_")[1]}`]),
];

const STARTS: { start: string; scope: "project" | "global"; folder: string; lacks: Need[] }[] = [
  { start: "a project, from its root", scope: "project", folder: "", lacks: [] },
  // Claude Code reads a project's hooks only when it starts in the root.
  {
    start: "a project, from a subfolder",
    scope: "project",
    folder: "src",
    lacks: ["a start at the root", "hooks"],
  },
  {
    start: "the global scope, from a subfolder",
    scope: "global",
    folder: "src",
    lacks: ["a start at the root"],
  },
];

let mock: Mock;
let native: Installation;
const nativeOutcomes: Record<string, Outcome> = {};

async function installNatively(): Promise<Installation> {
  const machine = await createMachine(marketplace(`${mock.url}/mcp`));
  const pluginConfigs = Object.fromEntries(
    Object.entries(SETTINGS).map(([name, options]) => [`${name}@inline`, { options }]),
  );
  // Only the scripts go to the fixed paths, so that Claude Code does not load the plugin twice.
  const scripts = Object.fromEntries(
    Object.entries(filesOf(cloned)).filter(([path]) => path.endsWith(".sh")),
  );
  writeFiles(machine.home, {
    ".claude/settings.json": JSON.stringify({ pluginConfigs }),
    ...below(".claude/skills/cloned", scripts),
  });
  writeFiles(machine.project, below(".claude", scripts));
  const loadedFrom = PLUGIN_NAMES.map((name) => join(machine.source, "plugins", name));
  return { machine, loadedFrom, args: loadedFrom.flatMap((folder) => ["--plugin-dir", folder]) };
}

const tryFrom = (installation: Installation, folder: string, lacks: Need[]) =>
  tryPlugins(claude, installation, mock, checksWithout(lacks), {
    folder,
    args: [`--allowedTools=${ALLOWED}`],
  });

const type = ({ machine, args }: Installation, skill: string) =>
  runSession(claude, machine, mock, { skill, args });

function testTypedNames(installation: () => Installation) {
  test("/trace starts the skill, not the command of the same name", async () => {
    expect(shownBy(await type(installation(), "trace"), "twin")).toEqual(["skill"]);
  });

  test("/init stays Claude Code's own", async () => {
    const session = await type(installation(), "init");
    expect(session.first.count("create a CLAUDE.md file")).toBeGreaterThan(0);
    expect(shownBy(session, "init")).toEqual([]);
  });
}

beforeAll(async () => {
  if (isSkipped(claude)) return;
  mock = await startMock();
  native = await installNatively();
  nativeOutcomes[""] = await tryFrom(native, "", []);
  nativeOutcomes.src = await tryFrom(native, "src", ["a start at the root"]);
});

afterAll(() => {
  mock?.close();
  native?.machine.dispose();
});

describe.skipIf(isSkipped(claude))("under claude --plugin-dir", { timeout: 150_000 }, () => {
  for (const { id, what, expected, needs } of checksWithout([]))
    test(`${id}: ${what}`, () => {
      expect(nativeOutcomes[""]?.[id]).toEqual(expected);
      if (!needs?.includes("a start at the root")) expect(nativeOutcomes.src?.[id]).toEqual(expected);
    });

  testTypedNames(() => native);
});

const SCOPES = isSkipped(claude) ? [] : (["project", "global"] as const);

describe.for(SCOPES)("through palm", { timeout: 150_000 }, (scope) => {
  let palm: Awaited<ReturnType<typeof installWithPalm>>;

  beforeAll(async () => {
    palm = await installWithPalm(mock, scope);
  });

  afterAll(() => palm?.machine.dispose());

  describe.for(STARTS.filter((start) => start.scope === scope))("in $start", ({ folder, lacks }) => {
    let outcome: Outcome;

    beforeAll(async () => {
      outcome = await tryFrom(palm, folder, lacks);
    });

    for (const { id, what } of checksWithout(lacks))
      test(`${id}: ${what}`, () => {
        expect(outcome[id]).toEqual(nativeOutcomes[folder]?.[id]);
      });
  });

  if (scope === "project") {
    testTypedNames(() => palm);

    test("its output style can be chosen", async () => {
      const args = ["--settings", JSON.stringify({ outputStyle: "terse" })];
      const { first } = await runSession(claude, palm.machine, mock, { args });
      expect(first.count("Say little.")).toBeGreaterThan(0);
    });

    test("palm names the language server, which Claude Code takes only from a plugin", () => {
      expect(palm.notes.map(({ message }) => message)).toContainEqual(
        expect.stringMatching(/language server/),
      );
    });
  }
});
