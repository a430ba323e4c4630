import { renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { DRIVERS } from "./drivers/index.js";
import { KINDS, type Kind, kindsIn, namesOf, PERSONAL_KIT } from "./fixtures/personal.js";
import { type Mock, startMock } from "./mock/server.js";
import { writeFiles } from "./support/files.js";
import { isSkipped } from "./support/installs.js";
import { createMachine, type Machine, type Note } from "./support/machine.js";
import { run } from "./support/process.js";
import { probeCommand, runSession } from "./support/session.js";

/** The kinds that each harness has at all. */
const HAS: Record<string, readonly Kind[]> = {
  claude: KINDS,
  codex: KINDS,
  copilot: KINDS,
  gemini: KINDS,
  opencode: KINDS,
  pi: ["skill", "instruction", "mcp"],
};
const ALL = Object.keys(HAS);
const FILES_ONLY: Kind[] = ["skill", "agent"];

interface Situation {
  title: string;
  targets: string[];
  /** The kinds that the team has installed. */
  team: readonly Kind[];
  /** The project's folder, from the main checkout. One outside that is a second work tree. */
  folder: string;
  /** The JSON files that the team wrote by hand. */
  settings?: Record<string, object>;
  /** The kinds of `kept` that those switch off. */
  offForAll?: Kind[];
  /** By harness: the personal kinds that cannot load. */
  cannotAdd?: Record<string, Kind[]>;
  /** By harness: the team's kinds that stay on. */
  staysOn: Record<string, Kind[]>;
}

/** OpenCode adds this to a config that lacks it, which `git status` would show. */
const SCHEMA = { $schema: "https://opencode.ai/config.json" };

const BESIDE_SHARED_FILES: Omit<Situation, "title" | "folder"> = {
  settings: { "opencode.json": SCHEMA },
  targets: ALL,
  team: KINDS,
  cannotAdd: {
    codex: ["instruction", "hook", "mcp"],
    copilot: ["mcp"],
    gemini: ["instruction", "hook", "mcp"],
    pi: ["instruction", "mcp"],
  },
  staysOn: {
    claude: ["instruction", "hook"],
    codex: ["agent", "instruction", "hook", "mcp"],
    copilot: ["skill", "agent", "instruction", "hook"],
    gemini: [...KINDS],
    opencode: ["instruction", "hook"],
    pi: ["instruction", "mcp"],
  },
};
const WITHOUT_SHARED_FILES = {
  targets: ALL,
  team: FILES_ONLY,
  staysOn: { codex: ["agent"], copilot: FILES_ONLY },
} satisfies Partial<Situation>;

const SITUATIONS: Situation[] = [
  { title: "a team with the shared files", folder: ".", ...BESIDE_SHARED_FILES },
  { title: "a team without the shared files", folder: ".", ...WITHOUT_SHARED_FILES },
  {
    title: "a work tree",
    folder: "../tree",
    ...WITHOUT_SHARED_FILES,
    // Codex takes a work tree's hooks from the main checkout.
    targets: ALL.filter((id) => id !== "codex"),
  },
  {
    title: "a subfolder",
    folder: "apps/web",
    ...BESIDE_SHARED_FILES,
    // Copilot takes its hooks and settings from the repository's root.
    targets: ALL.filter((id) => id !== "copilot"),
  },
  {
    title: "Claude Code alone, with switches of the team's, in a path that reads as a glob",
    folder: '../[1] "tree" (a|b) {x,y} ^é',
    targets: ["claude"],
    team: KINDS,
    settings: {
      ".claude/settings.json": {
        skillOverrides: { "kept-skill": "off" },
        permissions: { deny: ["Agent(kept-agent)"] },
        claudeMdExcludes: ["**/kept-instruction.md"],
        disabledMcpjsonServers: ["kept-mcp"],
      },
    },
    offForAll: ["skill", "agent", "instruction", "mcp"],
    staysOn: { claude: ["hook"] },
  },
  {
    title: "Copilot alone, with a switch of the team's",
    folder: ".",
    targets: ["copilot"],
    team: KINDS,
    settings: { ".github/copilot/settings.json": { disabledMcpServers: ["kept-mcp"] } },
    offForAll: ["mcp"],
    cannotAdd: { copilot: ["mcp"] },
    staysOn: { copilot: ["skill", "agent", "instruction", "hook"] },
  },
  {
    title: "OpenCode alone, with the team's switches and list of instructions",
    folder: ".",
    targets: ["opencode"],
    team: KINDS,
    settings: {
      "opencode.json": {
        ...SCHEMA,
        permission: { skill: { "*": "ask", "kept-skill": "deny" } },
        agent: { "kept-agent": { disable: true } },
      },
    },
    offForAll: ["skill", "agent"],
    staysOn: { opencode: ["instruction", "hook"] },
  },
];

/** The harnesses for which palm writes a personal entry in the home, where another project could meet it. */
const WRITTEN_IN_HOME = ["claude", "codex"];

const driversOf = ({ targets }: Situation) =>
  DRIVERS.filter((driver) => targets.includes(driver.id) && !isSkipped(driver));

describe.for(SITUATIONS.filter((situation) => driversOf(situation).length > 0))("$title", (situation) => {
  const { targets, team, folder, settings = {}, offForAll = [], cannotAdd = {}, staysOn } = situation;
  const drivers = driversOf(situation);
  let mock: Mock;
  let machine: Machine;
  let main: string;
  let project: string;
  let notes: Note[];

  const git = async (cwd: string, ...args: string[]) =>
    (await run(["git", ...args], { cwd, env: machine.env })).stdout;
  const status = () => git(project, "status", "--porcelain");
  const warnedOf = (id: string) =>
    HAS[id]?.filter((kind) =>
      notes.some(
        ({ code, entity, target }) => code === "skipped-target" && target === id && entity?.startsWith(kind),
      ),
    );
  const local = async (command: string, names: string[]): Promise<Note[]> =>
    JSON.parse((await machine.palm(command, ...names, "--local", "--json")).stdout).warnings;

  async function observe(driver: (typeof drivers)[number], cwd = project) {
    const session = await runSession(driver, { ...machine, project: cwd }, mock, {
      commands: [probeCommand("one")],
    });
    return {
      team: kindsIn(driver, session, "team"),
      kept: kindsIn(driver, session, "kept"),
      mine: kindsIn(driver, session, "mine"),
    };
  }
  const teamIn = (id: string) => team.filter((kind) => HAS[id]?.includes(kind));
  const keptIn = (id: string) => teamIn(id).filter((kind) => !offForAll.includes(kind));
  const untouched = (id: string) => ({ team: teamIn(id), kept: keptIn(id), mine: [] });

  beforeAll(async () => {
    mock = await startMock();
    machine = await createMachine(PERSONAL_KIT);
    main = join(machine.project, "../my checkout");
    project = join(main, folder);
    renameSync(machine.project, main);
    if (folder.startsWith("..")) await git(main, "worktree", "add", project, "-b", "second");
    // palm runs in the machine's project, which now leads to this one.
    symlinkSync(project, machine.project);
    writeFiles(project, { "palm.yaml": `targets: [${targets}]\n` });
    for (const [path, value] of Object.entries(settings))
      writeFiles(project, { [path]: JSON.stringify(value) });
    for (const { home = {} } of drivers) writeFiles(machine.home, home);
    await machine.installAllowing(machine.url, ...namesOf("team", team), ...namesOf("kept", team));
    await git(project, "add", "--all");
    await git(project, "commit", "--message", "Set up");
  });

  afterAll(() => {
    mock?.close();
    machine?.dispose();
  });

  describe("with my things added and the team's switched off", () => {
    let skipped: Record<string, Kind[] | undefined>;

    beforeAll(async () => {
      notes = await machine.installAllowing(machine.url, ...namesOf("mine"), "--local");
      skipped = Object.fromEntries(targets.map((id) => [id, warnedOf(id)]));
      notes = await local("disable", namesOf("team", team));
    });

    test.for(drivers)(
      "$id has each of mine once, and of the team's what palm says is still on",
      async (driver) => {
        const { id } = driver;
        const [lacks, on] = [cannotAdd[id] ?? [], staysOn[id] ?? []];
        expect({
          ...(await observe(driver)),
          skipped: skipped[id],
          stillOn: warnedOf(id),
          status: await status(),
        }).toEqual({
          mine: HAS[id]?.filter((kind) => !lacks.includes(kind)),
          team: on,
          kept: keptIn(id),
          skipped: lacks,
          stillOn: on,
          status: "",
        });
      },
    );

    test.for(drivers.filter(({ id }) => folder === "." && WRITTEN_IN_HOME.includes(id)))(
      "$id has all of the team's and none of mine in another clone",
      async (driver) => {
        const clone = join(main, `../clone for ${driver.id}`);
        await git(main, "clone", ".", clone);
        expect(await observe(driver, clone)).toEqual(untouched(driver.id));
      },
    );
  });

  describe("after enable and remove", () => {
    beforeAll(async () => {
      await local("enable", namesOf("team", team));
      await local("remove", namesOf("mine"));
    });

    test.for(drivers)("$id has all of the team's, and none of mine", async (driver) => {
      expect({ ...(await observe(driver)), status: await status() }).toEqual({
        ...untouched(driver.id),
        status: "",
      });
    });
  });
});
