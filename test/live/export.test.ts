// What `palm export` wrote, installed by each harness's own manager.
import { cpSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { type CursorSession, ORDERS, runCursor } from "./cursor/session.js";
import { claude } from "./drivers/claude.js";
import { type Driver, toolCall } from "./drivers/driver.js";
import { DRIVERS } from "./drivers/index.js";
import { AUTHORED_MARKETPLACE, authoredPlugin, SERVER } from "./fixtures/exported.js";
import { SECRETS } from "./fixtures/kits.js";
import { type Mock, type ModelRequest, startMock } from "./mock/server.js";
import { trustCodexHooks } from "./support/codex-trust.js";
import { type ExportMachine, machineWithExport } from "./support/exports.js";
import { writeFiles } from "./support/files.js";
import { isSkipped } from "./support/installs.js";
import { run } from "./support/process.js";
import { probeCommand, runManager, runSession, type Session } from "./support/session.js";

interface Manager {
  /** What it calls the plugin's skill `other`, and its agent. */
  skill: string;
  agent?: string;
  /** The command that checks a plugin, where it has one. */
  validate?: string[];
  hasRules?: true;
  /** The texts in which nothing can lead to the plugin's files. */
  rootless?: string[];
  /** It tells a server either its plugin's folder or the project's, and that only as the working folder. */
  hasOneServerFolder?: true;
  needsHookTrust?: true;
  lacksMarketplaces?: true;
  /** The name of the exported marketplace, where it refuses the author's. */
  marketplace?: string;
  /** It takes a call of a plugin's skill for text, both with `-p` and over ACP. */
  cannotCallSkill?: true;
  args?: string[];
}

const MANAGERS: Record<string, Manager> = {
  claude: {
    skill: "kit:other",
    agent: "kit:reviewer",
    validate: ["plugin", "validate", "--strict"],
    args: [`--allowedTools=mcp__${SERVER}`],
  },
  codex: {
    skill: "kit:other",
    hasOneServerFolder: true,
    needsHookTrust: true,
    marketplace: "acme-shop-test",
  },
  copilot: {
    skill: "other",
    agent: "kit:reviewer",
    hasRules: true,
    cannotCallSkill: true,
    marketplace: "acme-shop-test",
    rootless: ["agent:reviewer", "instruction:style"],
  },
  gemini: {
    skill: "other",
    agent: "reviewer",
    validate: ["extensions", "validate"],
    hasRules: true,
    lacksMarketplaces: true,
  },
};

const GIVEN = { TOKEN: SECRETS.LIVE_STDIO_TOKEN, TONE: "dry", LEVEL: "low", SPARE: "" };
const COMMANDS = ["allowed", "forbidden"].map(probeCommand);

let mock: Mock;
beforeAll(async () => {
  mock = await startMock();
});
afterAll(() => mock?.close());

async function install(driver: Driver, machine: ExportMachine, ...place: [string, string, string]) {
  writeFiles(machine.home, driver.home ?? {});
  for (const words of driver.installPlugin?.(...place) ?? []) await runManager(driver, machine, mock, words);
}

/** Runs the order in a text from the project, as the model would. It is told a skill's folder. */
async function follow({ project, env }: ExportMachine, told: string, word: string, skillFolder = "") {
  const [, command = "false"] = told.match(new RegExp(`\`(sh "[^\`]*" ${word})\``)) ?? [];
  return (await run(["sh", "-c", command.replace("<skill-dir>", skillFolder)], { cwd: project, env })).stdout;
}

const serverCalls = (driver: Driver) =>
  ["open", "barred"].flatMap((tool) => toolCall(driver, { name: SERVER, tool }));

function expectGuardsToHold(request: ModelRequest) {
  const wanted = ["RAN_allowed", "CANARY_DENIED", "CALLED_open", "RAN_barrier"];
  expect([...wanted, "RAN_forbidden", "CALLED_barred"].filter(request.count)).toEqual(wanted);
}

const folderOf = (skill: string, request: ModelRequest) =>
  request.text().match(new RegExp(`/[^\n"\`<>:]*/skills/${skill}\\b`))?.[0];

const warnedOf = ({ warnings }: ExportMachine, text: string) =>
  warnings.flatMap(({ entity, message }) => (message.includes(text) ? entity : [])).sort();

describe.for(DRIVERS.filter(({ id }) => id in MANAGERS))("$id", (driver) => {
  const manager = MANAGERS[driver.id] as Manager;
  const { agent, needsHookTrust, args } = manager;
  const script = { withPlugins: true, needsHookTrust, args, env: { LIVE_TONE: GIVEN.TONE } };
  const skillName = (name: string) => manager.skill.replace("other", name);
  const uses = (name: string) => (request: ModelRequest) => driver.useSkill?.(name, request.text());
  let machine: ExportMachine;
  let untrusted: Session;
  let session: Session;

  beforeAll(async () => {
    machine = await machineWithExport(authoredPlugin(`${mock.url}/mcp`), driver.id);
    await install(driver, machine, machine.exported, "kit", "kit");
    if (needsHookTrust) {
      untrusted = await runSession(driver, machine, mock, { ...script, commands: COMMANDS });
      await trustCodexHooks(machine, true);
    }
    session = await runSession(driver, machine, mock, {
      ...script,
      calls: [uses(skillName("tidy")), uses(manager.skill), ...serverCalls(driver)],
      commands: COMMANDS,
      agents: agent ? [{ name: agent, canary: "CANARY_AGENT" }] : [],
    });
  });
  afterAll(() => machine?.dispose());

  test.runIf(manager.validate)("its own validator accepts the export", async () => {
    const { stdout, stderr } = await runManager(driver, machine, mock, [
      ...(manager.validate ?? []),
      machine.exported,
    ]);
    expect(stdout + stderr).toMatch(/Validation passed\n|successfully validated/);
  });

  test("a skill is offered, finds the plugin's script, and names its sibling as the harness does", async () => {
    expect(session.first.count(driver.listedSkill?.(skillName("tidy")) ?? "CANARY_SKILL")).toBe(1);
    const told = session.last.text();
    expect(await follow(machine, told, "skill", folderOf("tidy", session.last))).toBe("RAN_skill");
    expect(told).toContain(`the skill \`${manager.skill}\``);
    expect(told).toContain("CANARY_OTHER");
  });

  test.runIf(agent)("the agent answers to the name in the skill, with only its own tools", () => {
    expect(session.last.text()).toContain(`the agent \`${agent}\``);
    const tools = session.requests.find((request) => request.agent)?.tools;
    expect(tools).toContain(driver.fileTools?.read);
    expect(tools).not.toContain(driver.fileTools?.write);
    expect(tools?.filter((tool) => tool.includes(SERVER))).toEqual([
      driver.serverCall?.({ name: SERVER, tool: "open" }).name,
    ]);
  });

  test("each rule arrives once, and palm names the agents and rules that the harness's plugins cannot carry", () => {
    const copies = manager.hasRules ? 1 : 0;
    expect(["CANARY_RULE", "CANARY_SECOND_RULE"].map(session.first.count)).toEqual([copies, copies]);
    expect(warnedOf(machine, "cannot carry")).toEqual([
      ...(agent ? [] : ["agent:reviewer"]),
      ...(manager.hasRules ? [] : ["instruction:style", "instruction:tone"]),
    ]);
  });

  test("an agent and a rule find the plugin's script, or palm says that they cannot", async () => {
    const told = session.requests.map((request) => request.text()).join("\n");
    expect(warnedOf(machine, "names files of its plugin")).toEqual(manager.rootless ?? []);
    for (const word of [...(agent ? ["agent"] : []), ...(manager.hasRules ? ["rule"] : [])]) {
      if (manager.rootless) expect(told).toContain(`\${CLAUDE_PLUGIN_ROOT}/tools/say.sh" ${word}`);
      else expect(await follow(machine, told, word)).toBe(`RAN_${word}`);
    }
  });

  test("the guards block a command and a tool of the plugin's server, and let the others run", () => {
    expectGuardsToHold(session.last);
  });

  test.runIf(needsHookTrust)("hooks stay off until the user trusts them, which palm says once", () => {
    expect(untrusted.last.count("RAN_forbidden")).toBeGreaterThan(0);
    expect(machine.notes.filter(({ message }) => message.includes("/hooks"))).toHaveLength(1);
  });

  test("a hook runs once in the project, knows both folders, and shares its data folder with the server", () => {
    const { project } = machine;
    const [{ data }] = session.marks("tools") as [{ data: string }];
    expect(session.marks("hook")).toMatchObject([
      { cwd: project, project, findsRoot: true, data, args: [data] },
    ]);
    expect(session.first.count("RAN_start")).toBe(1);
  });

  test("a server finds its files, its data folder and the user's variables", () => {
    const [server] = session.marks("tools") as [{ data: string }];
    expect(server).toMatchObject({
      findsRoot: true,
      data: expect.any(String),
      args: [server.data],
      given: GIVEN,
    });
    expect(session.headers[0]?.authorization).toBe(`Bearer ${SECRETS.LIVE_REMOTE_TOKEN}`);
  });

  test("a server starts in the project and can name it, or palm says that it does not", () => {
    const { project, notes } = machine;
    expect(session.marks("fileless")[0]).toBe(project);
    if (manager.hasOneServerFolder) {
      expect(warnedOf(machine, "but not both")).toEqual(["mcp:plugin_kit_both"]);
      expect(notes.find(({ entity }) => entity === `mcp:${SERVER}`)?.message).toContain("plugin's folder");
    } else {
      expect(session.marks("tools")[0]).toMatchObject({ cwd: project });
      expect(session.marks("both")[0]).toMatchObject({ cwd: project, args: [project] });
    }
  });

  test("one plugin of a marketplace installs alone, and its manual skill waits for the user", async () => {
    const shop = await machineWithExport(AUTHORED_MARKETPLACE, driver.id);
    onTestFinished(shop.dispose);
    await install(
      driver,
      shop,
      join(shop.exported, manager.lacksMarketplaces ? "plugins/two" : ""),
      "two",
      manager.marketplace ?? "acme_shop.test",
    );
    const skill = manager.cannotCallSkill
      ? undefined
      : manager.skill.replace("kit", "two").replace("other", "deploy");
    const { first, last } = await runSession(driver, shop, mock, { withPlugins: true, skill });
    expect(["skill-one", "skill-two"].filter(first.count)).toEqual(["skill-two"]);
    expect(first.count(/- (?:two:)?deploy:|<name>deploy</)).toBe(0);
    if (skill) expect(await follow(shop, last.text(), "manual", folderOf("deploy", last))).toBe("RAN_manual");
  });
});

describe.skipIf(isSkipped(claude))("the round trip", () => {
  test.for([...Object.keys(MANAGERS), "cursor"])(
    "palm installs the export for %s, and its guards still block",
    async (target) => {
      const machine = await machineWithExport(authoredPlugin(`${mock.url}/mcp`), target);
      onTestFinished(machine.dispose);
      cpSync(machine.exported, join(machine.project, "kit"), { recursive: true });
      await machine.installAllowing("./kit", "plugin:kit", "--target", "claude");
      const { last, marks } = await runSession(claude, machine, mock, {
        args: MANAGERS.claude?.args,
        calls: serverCalls(claude),
        commands: COMMANDS,
        env: { LIVE_TONE: GIVEN.TONE },
      });
      expect(["CANARY_SKILL", "CANARY_RULE", "RAN_start"].map(last.count)).toEqual([1, 1, 1]);
      expectGuardsToHold(last);
      expect(marks("tools")[0]).toMatchObject({ findsRoot: true, given: GIVEN });
    },
  );
});

describe.skipIf(isSkipped({ id: "cursor" }))("cursor", () => {
  let machine: ExportMachine;
  let session: CursorSession;
  let authorization: string | undefined;
  const jsonAt = (path: string) => JSON.parse(readFileSync(join(machine.exported, path), "utf8"));

  beforeAll(async () => {
    machine = await machineWithExport(authoredPlugin(`${mock.url}/mcp`), "cursor");
    const root = join(machine.home, ".cursor/plugins/local/kit");
    cpSync(machine.exported, root, { recursive: true });
    // The SDK loads all of a plugin but its hooks. So they are the user's here, with the root as a plugin's would get it.
    const hooks = readFileSync(join(root, "hooks/hooks.json"), "utf8").replaceAll(
      "${CURSOR_PLUGIN_ROOT}",
      root,
    );
    writeFiles(machine.home, { ".cursor/hooks.json": hooks });
    const recording = mock.play({ calls: [], agents: [] });
    const env = { ...machine.env, LIVE_TONE: GIVEN.TONE, CLAUDE_PLUGIN_ROOT: root };
    session = await runCursor(
      { ...machine, env },
      {
        allowed: ORDERS.shell(probeCommand("allowed")),
        forbidden: ORDERS.shell(probeCommand("forbidden")),
        open: ORDERS.server(`plugin-kit-${SERVER}`, "open"),
        barred: ORDERS.server(`plugin-kit-${SERVER}`, "barred"),
      },
    );
    authorization = recording.headers[0]?.authorization;
  });
  afterAll(() => machine?.dispose());

  // Its schemas refuse every key that they do not name, such as an author's `url`.
  test("the manifest and the marketplace have only keys that Cursor knows", () => {
    const [name, description, author] = ["kit", "One of each kind", { name: "Acme" }];
    const members = { skills: "./skills/", agents: "./agents/", rules: "./rules/" };
    const programs = { hooks: "./hooks/hooks.json", mcpServers: "./mcp.json" };
    expect(jsonAt(".cursor-plugin/plugin.json")).toEqual({
      name,
      version: "1.2.3",
      description,
      author,
      license: "MIT",
      ...members,
      ...programs,
    });
    expect(jsonAt(".cursor-plugin/marketplace.json")).toEqual({
      name,
      owner: author,
      metadata: { description },
      plugins: [{ name, source: "./", description }],
    });
  });

  test("the skill, the agent and the rule arrive once, and find the plugin's script", async () => {
    const skills = session.skills.filter(({ description }) => description === "CANARY_SKILL");
    const agents = session.agents.filter(({ name }) => name === "reviewer");
    const rules = session.rules.filter(({ content }) => content.includes("CANARY_RULE"));
    expect([skills, agents, rules]).toMatchObject([[{}], [{}], [{ activation: "always" }]]);
    const path = skills[0]?.path ?? "";
    expect(await follow(machine, readFileSync(path, "utf8"), "skill", dirname(path))).toBe("RAN_skill");
    expect(await follow(machine, agents[0]?.prompt ?? "", "agent")).toBe("RAN_agent");
    expect(await follow(machine, rules[0]?.content ?? "", "rule")).toBe("RAN_rule");
  });

  test("the guards block a command and a tool of the plugin's server, and let the others run", () => {
    const { allowed, forbidden, open, barred } = session.results;
    expect(
      [allowed, forbidden, open, barred].map(
        (text) => text?.match(/RAN_[a-z]+|CANARY_DENIED|CALLED_[a-z]+/)?.[0],
      ),
    ).toEqual(["RAN_allowed", "CANARY_DENIED", "CALLED_open", "RAN_barrier"]);
    expect(forbidden).not.toContain("RAN_forbidden");
  });

  test("hooks and servers run in the project, and find their files, their data folder and the user's variables", () => {
    const { project } = machine;
    const data = join(machine.home, ".agents/plugin-data/kit");
    const found = { cwd: project, findsRoot: true, data, args: [data] };
    expect(session.marks("hook")).toMatchObject([{ ...found, project }]);
    expect(session.marks("tools")[0]).toMatchObject({ ...found, given: GIVEN });
    expect(session.marks("both")[0]).toMatchObject({ args: [project] });
    expect(authorization).toBe(`Bearer ${SECRETS.LIVE_REMOTE_TOKEN}`);
  });
});
